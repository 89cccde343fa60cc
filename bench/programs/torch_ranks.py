"""Trains a small network in each process of torchrun. Gloo, unlike NCCL, lets them share a GPU."""

import torch
from torch import distributed, nn

distributed.init_process_group("gloo")
torch.manual_seed(distributed.get_rank())
layers = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 1)).to("cuda")
model = nn.parallel.DistributedDataParallel(layers)
inputs = torch.randn(128, 64).to("cuda")
for _ in range(50):
    model.zero_grad()
    loss = (model(inputs) - inputs.sum(1, keepdim=True)).square().mean()
    loss.backward()
    with torch.no_grad():
        for weights in model.parameters():
            weights -= 0.001 * weights.grad
if distributed.get_rank() == 0:
    print(f"loss {loss.item():.5g}")
distributed.destroy_process_group()
