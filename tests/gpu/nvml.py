"""Asks NVML through nvidia-ml-py: while it runs, and after each shutdown."""

import pynvml


def ask_clocks(device: object) -> None:
    for clock in [*range(pynvml.NVML_CLOCK_COUNT), 99] * 3:
        try:
            print(clock, pynvml.nvmlDeviceGetMaxClockInfo(device, clock))
        except pynvml.NVMLError as error:
            print(clock, "error", error.value)


for _ in range(2):
    pynvml.nvmlInit()
    handle = pynvml.nvmlDeviceGetHandleByIndex(0)
    print(pynvml.nvmlDeviceGetName(handle), pynvml.nvmlDeviceGetUUID(handle))
    ask_clocks(handle)
    pynvml.nvmlShutdown()
    ask_clocks(handle)
