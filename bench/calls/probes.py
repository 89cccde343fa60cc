"""probes.py ctypes|torch|import [work]: short Python programs that want to know the GPU."""

import ctypes
import importlib
import os
import sys
import time


def through_ctypes() -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    count, device, major, minor = (ctypes.c_int() for _ in range(4))
    name, uuid = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    memory = ctypes.c_size_t()
    codes = [
        driver.cuInit(0),
        driver.cuDeviceGetCount(ctypes.byref(count)),
        driver.cuDeviceGet(ctypes.byref(device), 0),
        driver.cuDeviceGetName(name, len(name), device),
        driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), device),
        driver.cuDeviceTotalMem_v2(ctypes.byref(memory), device),
        driver.cuDeviceGetUuid_v2(uuid, device),
    ]
    assert not any(codes), codes
    print(count.value, name.value, major.value, minor.value, memory.value, uuid.raw.hex())


def through_torch() -> None:
    """Prints the nanoseconds of the call, or with `work` the result of some."""
    import torch

    start = time.perf_counter_ns()
    assert torch.cuda.is_available()
    elapsed = time.perf_counter_ns() - start
    if "work" in sys.argv:
        ones = torch.ones(64, 64, device="cuda")
        print(torch.cuda.get_device_name(), (ones @ ones).sum().item())
    else:
        print(elapsed)


def only_import() -> None:
    """Prints the nanoseconds of the import, and skips the slow exit."""
    start = time.perf_counter_ns()
    importlib.import_module("torch")
    print(time.perf_counter_ns() - start, flush=True)
    os._exit(0)


{"ctypes": through_ctypes, "torch": through_torch, "import": only_import}[sys.argv[1]]()
