"""GE's own operators. We have no kernels for them, so NumPy computes them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascend_sim.graph_engine.graph import Description, GraphError, Node
from ascend_sim.instructions import Array

ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "RealDiv": np.divide, "Maximum": np.maximum,
    "Neg": np.negative, "Abs": np.abs, "Exp": np.exp, "Sqrt": np.sqrt, "Tanh": np.tanh,
    "Relu": lambda x: np.maximum(x, 0), "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}  # fmt: skip
# Each takes the node's attributes by name.
OTHERS: dict[str, Callable[..., Any]] = {
    "MatMul": lambda a, b, transpose_x1=0, transpose_x2=0: (a.T if transpose_x1 else a) @ (b.T if transpose_x2 else b),
    "TransposeD": lambda x, perm: x.transpose(perm),
    "Reshape": lambda x, shape: x.reshape(shape),
}


def is_built_in(node: Node) -> bool:
    return node.type in ELEMENTWISE or node.type in OTHERS


def describe(node: Node) -> Description:
    given = [value.description for value in node.inputs]
    try:
        if any(each.dtype != given[0].dtype for each in given):
            raise ValueError
        if node.type in ELEMENTWISE:
            return Description(given[0].dtype, np.broadcast_shapes(*(each.shape for each in given)))
        if node.type != "MatMul":
            return Description(
                given[0].dtype, OTHERS[node.type](np.empty(given[0].shape, "V0"), **node.attributes).shape
            )
        flips = (node.attributes.get(f"transpose_x{side}") for side in "12")
        (m, k), (other_k, n) = (each.shape[:: -1 if flip else 1] for each, flip in zip(given, flips, strict=True))
        if k != other_k:
            raise ValueError
        return Description(given[0].dtype, (m, n))
    except ValueError:
        raise GraphError(f"{node} cannot take {' and '.join(map(str, given))}") from None


def compute(node: Node, operands: Sequence[Array]) -> Array:
    """16-bit floats are computed in 32 bits, and rounded once."""
    dtype = node.outputs[0].dtype
    wide = [each.astype(np.float32) if dtype.itemsize == 2 and dtype.kind not in "iu" else each for each in operands]
    with np.errstate(all="ignore"):
        return np.asarray((ELEMENTWISE | OTHERS)[node.type](*wide, **node.attributes)).astype(dtype)
