"""Trains a small network from forked data loaders, and prints its losses and weights exactly."""

import hashlib
import os

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"  # cuBLAS repeats its results only with this

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(1)
torch.use_deterministic_algorithms(True)
model = nn.Sequential(
    nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 30 * 30, 10)
).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
data = TensorDataset(torch.randn(512, 3, 32, 32), torch.randint(10, (512,)))
loader = DataLoader(data, 32, num_workers=2, pin_memory=True, multiprocessing_context="fork")

for _ in range(3):  # each epoch forks again, with CUDA running
    for images, labels in loader:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(images.cuda()), labels.cuda())
        loss.backward()
        optimiser.step()
        print(loss.item().hex())
for weights in model.parameters():
    print(hashlib.sha256(weights.detach().cpu().numpy().tobytes()).hexdigest())
