"""nyxus_regions.py SIZE COUNT: the moments of COUNT² discs of SIZE pixels across, by Nyxus.

It asks for the device's properties in each sum of a weighted moment. On the GPU, Nyxus 0.11.0 fails
in its Gabor filters, and in the moments of discs of 16 pixels.
"""

import sys
from pathlib import Path

import numpy as np
from nyxus import Nyxus
from PIL import Image

size, count = map(int, sys.argv[1:])

y, x = np.indices((size, size)) - (size - 1) / 2
disc = np.hypot(x, y) < size / 2 - 1
labels = np.kron(np.arange(1, count * count + 1).reshape(count, count), disc)
image = np.random.default_rng(1).integers(1, 4096, labels.shape)
# Nyxus allocates its buffers on the GPU only for images that it reads from files.
for folder, pixels in (("images", image), ("labels", labels)):
    Path(folder).mkdir()
    Image.fromarray(pixels.astype(np.uint16)).save(f"{folder}/discs.tif")
features = Nyxus(["*GEOMOMS*"], use_gpu_device=0).featurize_directory("images", "labels")
# The logarithm lets one tolerance serve features of every magnitude.
for total in features.filter(regex="^(WEIGHTED_)?SPAT_MOMENT").abs().sum():
    print("result", np.log1p(total))
