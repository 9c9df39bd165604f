"""Inputs and references that the exercises on matrix products and softmax share."""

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


def scores(rng: np.random.Generator, rows: int, columns: int) -> dict[str, Array]:
    """Rows near -200, 200 and 0, whose powers are out of range unless the right number is subtracted."""
    return {"x": (rng.normal(0, 3, (rows, columns)) + np.resize([-200, 200, 0], (rows, 1))).astype(np.float32)}


def softmax(x: Array) -> dict[str, Array]:
    powers = np.exp(x.astype(np.float64) - x.max(axis=1, keepdims=True))
    return {"y": (powers / powers.sum(axis=1, keepdims=True)).astype(np.float32)}
