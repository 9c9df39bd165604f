"""Inputs and references that the exercises on matrix products share."""

import numpy as np

from ascend_sim.instructions import Array


def small_integers(rng: np.random.Generator, *shape: int, dtype: type = np.float16) -> Array:
    """Their sums of products are exact in `float`, in any order, so an answer can be held to equality."""
    return rng.integers(-4, 5, shape).astype(dtype)


def factors(rng: np.random.Generator, m: int, k: int, n: int) -> dict[str, Array]:
    return {"a": small_integers(rng, m, k), "b": small_integers(rng, k, n)}


def layer(rng: np.random.Generator, m: int, k: int, n: int) -> dict[str, Array]:
    return {**factors(rng, m, k, n), "bias": small_integers(rng, n, dtype=np.float32)}


def product(a: Array, b: Array) -> dict[str, Array]:
    return {"c": a.astype(np.float32) @ b.astype(np.float32)}


def dense(a: Array, b: Array, bias: Array) -> dict[str, Array]:
    """The course's dense layer, whose LeakyRelu has a slope of 1/8."""
    linear = product(a, b)["c"] + bias
    return {"c": np.maximum(linear, linear / 8)}
