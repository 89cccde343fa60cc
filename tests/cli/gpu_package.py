"""The tests install this in a site-packages directory."""

import ctypes


def clock(loader):
    driver = getattr(ctypes, loader)("libcuda.so.1")
    driver.cuInit(0)
    driver.cuDeviceGetAttribute(ctypes.byref(ctypes.c_int()), 13, 0)


def descend(depth):
    return descend(depth - 1) if depth else clock("CDLL")
