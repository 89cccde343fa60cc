"""Lets Triton's autotuner choose a kernel's block, for arrays of several sizes."""

import torch
import triton
import triton.language as tl

BLOCKS = [triton.Config({"BLOCK": block}) for block in (256, 1024, 4096)]


@triton.autotune(configs=BLOCKS, key=["size"])  # type: ignore[misc]
@triton.jit  # type: ignore[misc]
def twice(source, target, size, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, 2 * tl.load(source + at, mask=at < size), mask=at < size)


def doubled(numbers: torch.Tensor) -> torch.Tensor:
    result, size = torch.empty_like(numbers), numbers.numel()
    twice[lambda chosen: (triton.cdiv(size, chosen["BLOCK"]),)](numbers, result, size)
    return result


for size in 1 << 16, 1 << 22:
    print(doubled(torch.arange(size, device="cuda")).sum().item())
