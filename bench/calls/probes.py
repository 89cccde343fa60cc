"""probes.py ctypes|torch|memory|smi|import [work]: short Python programs that want to know the GPU."""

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
    import torch

    assert torch.cuda.is_available()
    if "work" in sys.argv:
        ones = torch.ones(64, 64, device="cuda")
        print(torch.cuda.get_device_name(), (ones @ ones).sum().item())


def free_memory() -> None:
    runtime, free, total = ctypes.CDLL("lib/libcudart.so.13"), ctypes.c_size_t(), ctypes.c_size_t()
    assert runtime.cudaMemGetInfo(ctypes.byref(free), ctypes.byref(total)) == 0


def through_nvidia_smi() -> None:
    import subprocess  # at the top, it would double the time of the ctypes probe

    for _ in range(3):
        subprocess.run(["nvidia-smi", "-L"], check=True)


def only_import() -> None:
    """Prints the nanoseconds of the import, and skips the slow exit."""
    start = time.perf_counter_ns()
    importlib.import_module("torch")
    print(time.perf_counter_ns() - start, flush=True)
    os._exit(0)


{
    "ctypes": through_ctypes,
    "torch": through_torch,
    "memory": free_memory,
    "smi": through_nvidia_smi,
    "import": only_import,
}[sys.argv[1]]()
