"""layers.py DEPTH: asks through the standard library, and that many more frames of a package."""

import contextlib
import sys

import gpu_package


def step():
    stack = contextlib.ExitStack()
    stack.callback(gpu_package.descend, int(sys.argv[1]))
    stack.close()  # site: layers


for _ in range(20):
    step()
