"""Probes for CUDA, then uses it through ctypes and through a module, in threads and in a child."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor

print("probe:", hasattr(ctypes.CDLL(None), "cuDeviceGetAttribute"))
driver = ctypes.CDLL("libcuda.so.1")
module = ctypes.CDLL("uses-12.so", os.RTLD_LOCAL)
ask = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int).in_dll(module, "module")


def query(_=None):
    value, properties = ctypes.c_int(), ctypes.create_string_buffer(1032)
    codes = ask(properties, 1), driver.cuDeviceGetAttribute(ctypes.byref(value), 1, 1)
    return codes, properties.value, value.value


print("first:", query(), flush=True)
if os.fork() == 0:
    print("child:", query(), flush=True)
    os._exit(0)
os.wait()
with ThreadPoolExecutor(4) as pool:
    print("threads:", set(pool.map(query, range(50))))
