"""Polls device 1 through nvidia-ml-py, as a serving stack does, while its readings change."""

import ctypes

import pynvml as nvml

FREE_MEMORY, TEMPERATURE = 301, 302  # keys of fake.h
fake = ctypes.CDLL("libfake.so")

for session in range(3):
    nvml.nvmlInit()
    for poll in range(10):
        fake.fake_set(1, FREE_MEMORY, poll)
        fake.fake_set(1, TEMPERATURE, 40 + poll)
        device = nvml.nvmlDeviceGetHandleByIndex(1)
        print(
            nvml.nvmlDeviceGetCount(),
            nvml.nvmlDeviceGetName(device),
            nvml.nvmlDeviceGetUUID(device),
            nvml.nvmlDeviceGetMaxClockInfo(device, nvml.NVML_CLOCK_SM),
            nvml.nvmlDeviceGetMemoryInfo(device).free >> 20,
            nvml.nvmlDeviceGetMemoryInfo(device, nvml.nvmlMemory_v2).free >> 20,
            nvml.nvmlDeviceGetUtilizationRates(device).gpu,
            nvml.nvmlDeviceGetTemperature(device, nvml.NVML_TEMPERATURE_GPU),
            nvml.nvmlDeviceGetPowerUsage(device),
            nvml.nvmlDeviceGetClockInfo(device, nvml.NVML_CLOCK_SM),
        )
    nvml.nvmlShutdown()
    try:
        nvml.nvmlDeviceGetMaxClockInfo(device, nvml.NVML_CLOCK_SM)
    except nvml.NVMLError_Uninitialized:
        print("session", session, "is over")
