"""loops.py additions|restarts|triton: a loop whose saving is to be predicted. Prints its time."""

import sys
import time
from importlib import import_module


def additions():
    torch = import_module("torch")
    numbers = torch.ones(16, device="cuda")
    return 240_000, lambda: numbers + numbers


def restarts():
    nvml = import_module("pynvml")

    def restart():
        nvml.nvmlInit()
        nvml.nvmlDeviceGetName(nvml.nvmlDeviceGetHandleByIndex(0))
        nvml.nvmlShutdown()

    return 100, restart


def triton():
    utilities = import_module("triton").runtime.driver.active.utils
    return 2000, lambda: utilities.get_device_properties(0)


times, work = {"additions": additions, "restarts": restarts, "triton": triton}[sys.argv[1]]()
work()
start = time.perf_counter()
for _ in range(times):
    work()
print(f"{time.perf_counter() - start:.3f} s")
