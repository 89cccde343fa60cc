"""nyxus_regions.py SIZE COUNT: the moments of COUNT² discs of SIZE pixels across, by Nyxus.

It asks for the device's properties in each sum of a weighted moment. This script needs Pillow too.
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
from nyxus import Nyxus
from PIL import Image

size, count = map(int, sys.argv[1:])

y, x = np.indices((size, size)) - (size - 1) / 2
disc = np.hypot(x, y) < size / 2 - 1
labels = np.kron(np.arange(1, count * count + 1).reshape(count, count), disc)
image = np.random.default_rng(1).integers(1, 4096, labels.shape)
# Nyxus allocates its buffers on the GPU only for images that it reads from files.
with TemporaryDirectory() as images, TemporaryDirectory() as masks:
    for folder, pixels in ((images, image), (masks, labels)):
        Image.fromarray(pixels.astype(np.uint16)).save(f"{folder}/discs.tif")
    features = Nyxus(["*GEOMOMS*"], use_gpu_device=0).featurize_directory(images, masks)
# The logarithm lets one tolerance serve features of every magnitude.
for total in features.filter(regex="^(WEIGHTED_)?SPAT_MOMENT").abs().sum():
    print("result", np.log1p(total))
