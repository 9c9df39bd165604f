"""A graph of operators."""

import math
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

MOST_NODES = 2000
# The values of `ge::DataType`.
_TYPES = {0: "f4", 1: "f2", 2: "i1", 3: "i4", 4: "u1", 6: "i2", 7: "u2", 8: "u4", 9: "i8", 10: "u8", 11: "f8", 12: "?"}
DATA_TYPES = {code: np.dtype(name) for code, name in _TYPES.items()} | {27: np.dtype(ml_dtypes.bfloat16)}
TYPE_CODES = {dtype: code for code, dtype in DATA_TYPES.items()}


class GraphError(Exception):
    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.fix = fix


class Description(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @classmethod
    def from_numbers(cls, code: int, *shape: int) -> "Description":
        if code not in DATA_TYPES or min(shape, default=0) < 0:
            raise GraphError(f"a tensor has no known type and shape: type {code}, shape {list(shape)}")
        return cls(DATA_TYPES[code], shape)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __str__(self) -> str:
        return f"{self.dtype.name}{list(self.shape)}"


class Value(NamedTuple):
    node: "Node"
    output: int = 0

    @property
    def description(self) -> Description:
        return self.node.outputs[self.output]


@dataclass(eq=False, repr=False)
class Node:
    name: str
    type: str
    inputs: list[Value] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: list[Description] = field(default_factory=list)
    fused: list["Node"] = field(default_factory=list)  # What it computes on the way, in order.

    def __str__(self) -> str:
        return f"node `{self.name}` ({self.type})"

    @property
    def steps(self) -> list["Node"]:
        return [*self.fused, self]

    @property
    def operands(self) -> list[Value]:
        """What it reads from memory."""
        return list(
            dict.fromkeys(value for step in self.steps for value in step.inputs if value.node not in self.fused)
        )

    @property
    def values(self) -> list[Value]:
        return [Value(self, number) for number in range(len(self.outputs))]

    @property
    def is_task(self) -> bool:
        return self.type not in ("Data", "Const")


@dataclass
class Graph:
    name: str
    nodes: list[Node]
    inputs: list[Node]
    outputs: list[Value]

    def sort(self) -> None:
        """Producers come before their consumers; otherwise the order is kept."""
        if len(self.nodes) > MOST_NODES:
            raise GraphError(f"graph `{self.name}` has {len(self.nodes)} nodes; the simulator takes {MOST_NODES}")
        sorter = TopologicalSorter({node: [value.node for value in node.inputs] for node in self.nodes})
        try:
            sorter.prepare()
        except CycleError as error:
            raise GraphError(f"graph `{self.name}` has a cycle: {' -> '.join(n.name for n in error.args[1])}") from None
        position, ready, self.nodes = {node: at for at, node in enumerate(self.nodes)}, list[Node](), []
        while ready := sorted([*ready, *sorter.get_ready()], key=position.__getitem__, reverse=True):
            self.nodes.append(ready.pop())
            sorter.done(self.nodes[-1])
