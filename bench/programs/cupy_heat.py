"""Spreads heat over a plate with CuPy, in many small kernels."""

import cupy

plate = cupy.zeros((512, 512))
plate[0] = 100
for step in range(3000):
    plate[1:-1, 1:-1] = (
        plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    ) / 4
    if step % 500 == 0:
        print(cupy.asnumpy(plate).sum())
