"""Asks through a package: train.py PyDLL|CDLL. Only PyDLL keeps the GIL during a call."""

import sys

import gpu_package


def step():
    gpu_package.clock(sys.argv[1])  # site: python


for _ in range(20):
    step()
