"""Asks 20 times, without the GIL."""

import ctypes

driver = ctypes.CDLL("libcuda.so.1")
driver.cuInit(0)


def größe():
    for _ in range(20):
        yield driver.cuDeviceGetAttribute(ctypes.byref(ctypes.c_int()), 13, 0)  # site: ask


assert not any(größe())
