"""A test suite as PyTorch projects have them: each worker asks for a GPU, and then uses it."""

import pytest
import torch

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("size", [1, 100, 10_000, 1_000_000])  # type: ignore[misc]
@pytest.mark.parametrize("name", ["exp", "sin", "relu", "sigmoid", "tanh", "abs"])  # type: ignore[misc]
def test_the_gpu_agrees_with_the_processor(name: str, size: int) -> None:
    function, numbers = getattr(torch, name), torch.linspace(-3, 3, size)
    torch.testing.assert_close(function(numbers.to("cuda")).cpu(), function(numbers))
