"""Compiles and runs a few steps of gradient descent."""

from typing import Any

import jax
import jax.numpy as jnp


def loss(weights: Any) -> Any:
    return jax.nn.softmax(jnp.tanh(weights @ weights)).var()


for size in (16, 64, 256):
    step = jax.jit(lambda weights: weights - jax.grad(loss)(weights))
    step(jax.random.normal(jax.random.key(0), (size, size))).block_until_ready()
