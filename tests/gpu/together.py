"""CuPy, PyTorch and Triton in one process: one array passes between them, and each asks."""

import cupy
import torch
import triton

squares = torch.arange(1000, device="cuda") ** 2
print(torch.from_dlpack(cupy.from_dlpack(squares) + 1).sum().item())
print(torch.cuda.get_device_properties(0))
utilities = triton.runtime.driver.active.utils
for _ in range(200):
    print(utilities.get_device_properties(0))  # Triton's query
    print(cupy.cuda.runtime.getDeviceProperties(0))  # CuPy's query
