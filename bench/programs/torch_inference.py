"""Classifies random images with torchvision's ResNet-18, whose weights are random too."""

import torch
from torchvision.models import resnet18

torch.manual_seed(1)
model = resnet18().eval().to("cuda")
images = torch.randn(16, 3, 224, 224).to("cuda")
with torch.inference_mode():
    for _ in range(200):
        scores = model(images)
print(scores.argmax(1).tolist(), f"{scores.abs().mean().item():.4g}")
