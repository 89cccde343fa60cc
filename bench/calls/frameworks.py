"""frameworks.py triton|cupy|pytorch|pynvml: times one work of that, as harness.h describes."""

import os
import sys
import time
from collections.abc import Callable
from importlib import import_module

Work = Callable[[int], object]  # takes the device


def triton() -> Work:
    query: Work = import_module("triton").runtime.driver.active.utils.get_device_properties
    return query


def cupy() -> Work:
    query: Work = import_module("cupy").cuda.runtime.getDeviceProperties
    return query


def pynvml() -> Work:
    nvml = import_module("pynvml")

    def restart(device: int) -> None:
        nvml.nvmlInit()
        nvml.nvmlDeviceGetName(nvml.nvmlDeviceGetHandleByIndex(device))
        nvml.nvmlShutdown()

    return restart


def pytorch() -> Work:
    torch = import_module("torch")
    model = import_module("torchvision").models.resnet18().cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    images = torch.randn(32, 3, 224, 224, device="cuda")
    labels = torch.randint(1000, (32,), device="cuda")

    def step(device: int) -> None:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimiser.step()
        torch.cuda.synchronize(device)

    return step


def nanoseconds_a_call(work: Work, seconds: float) -> float:
    work(0)
    calls, batch = 0, 1
    start = now = time.perf_counter()
    while now - start < seconds:
        for _ in range(batch):
            work(0)
        calls += batch
        before, now = now, time.perf_counter()
        batch *= 2 if now - before < 100e-6 else 1
    return (now - start) * 1e9 / calls


def main() -> None:
    work = {"triton": triton, "cupy": cupy, "pytorch": pytorch, "pynvml": pynvml}[sys.argv[1]]()
    for _ in range(5):
        work(0)
    print("ready", flush=True)
    for request in sys.stdin:
        _work, _repeat, seconds, *cpus = request.split()
        os.sched_setaffinity(0, map(int, cpus))
        print(nanoseconds_a_call(work, float(seconds)), flush=True)


main()
