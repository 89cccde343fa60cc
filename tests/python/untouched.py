"""Fails if asking, with the GIL, leaves a mark on the interpreter that Python code can see."""

import ctypes
import gc
import sys
import threading

driver = ctypes.PyDLL("libcuda.so.1")
driver.cuInit(0)
done, seen_disabled = threading.Event(), []


def größe():
    for attribute in range(1, 100):
        for _ in range(16):
            driver.cuDeviceGetAttribute(ctypes.byref(ctypes.c_int()), attribute, 0)


def watch():
    while not done.is_set() and not seen_disabled:
        if not gc.isenabled():
            seen_disabled.append(True)


size = sys.getsizeof(größe.__code__.co_name)  # grows if Python is asked for the name in UTF-8
watcher = threading.Thread(target=watch)
watcher.start()
größe()
done.set()
watcher.join()
assert gc.isenabled() and not seen_disabled
assert sys.getsizeof(größe.__code__.co_name) == size
