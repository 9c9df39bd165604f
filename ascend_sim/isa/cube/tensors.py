"""The Tensor API's tensors: a pointer with a layout, read as a batch of matrices."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Generation, Space
from ascend_sim.instructions import Fields, Footprint, Operand
from ascend_sim.isa.cube.load import MX_RATIO, SCALES
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import SPACE_BYTES

_TRANSPOSED = {"ND": "DN", "NZ": "ZN", "ZZ": "NN", "ScaleADN": "ScaleBND"}
_TRANSPOSED |= {second: first for first, second in _TRANSPOSED.items()}
_PLAIN = {"NDExt": "ND", "DNExt": "DN", "ScaleAND": "ND", "ScaleBDN": "DN"}
_FEATURE_MAPS = {"NCHW": ("DN", "NCHW"), "NHWC": ("ND", "NHWC"), "NC1HWC0": ("NZ", "NCHW0")}


class Axis(NamedTuple):
    """Rows or columns, in `groups` of `inner`. Strides count elements."""

    inner: int
    groups: int
    inner_stride: int
    stride: int

    @classmethod
    def of(cls, shape: Any, stride: Any) -> "Axis":
        return cls(*shape, *stride) if isinstance(shape, tuple) else cls(1, shape, 0, stride)

    @property
    def length(self) -> int:
        return self.inner * self.groups

    def offsets(self, length: int) -> Any:
        group, inside = np.divmod(np.arange(length), self.inner)
        return group * self.stride + inside * self.inner_stride


@dataclass(frozen=True)
class Matrices:
    """A feature map counts as one matrix of W x C for each of its H lines."""

    operand: Operand
    kind: str
    down: Axis
    across: Axis
    count: int = 1
    apart: int = 0
    is_feature_map: bool = False

    @property
    def transposed(self) -> "Matrices":
        return replace(self, kind=_TRANSPOSED[self.kind], down=self.across, across=self.down)

    def bytes(self, elements: int) -> int:
        return -(-elements * self.operand.type.bits // 8)

    def each(self, count: int) -> list[Operand]:
        return [self.operand.shifted(self.bytes(number * self.apart)) for number in range(count)]

    def part(self, count: int, rows: int, columns: int) -> Footprint:
        """The top left of each matrix. It reshapes to (count, rows, units of storage in a row)."""
        down, across, size = self.down, self.across, self.operand.type.size
        if self.operand.type.bits == 4:  # Two neighbours in a row share a byte.
            columns = self.bytes(columns)
            down = Axis(down.inner, down.groups, down.inner_stride // 2, down.stride // 2)
            across = across if across.inner == 1 else Axis(across.inner // 2, across.groups, 1, across.stride // 2)
        apart = self.bytes(self.apart)
        if rows % down.inner or columns % across.inner:
            index = (down.offsets(rows)[:, None] + across.offsets(columns)) * size
            return Footprint.scattered(self.operand, np.arange(count)[:, None, None] * apart + index)
        shape = (count, rows // down.inner, down.inner, columns // across.inner, across.inner)
        steps = (down.stride, down.inner_stride, across.stride, across.inner_stride)
        return Footprint(self.operand, shape, (apart, *(step * size for step in steps)))


def matrices_of(call: Call, operand: Operand, layout: Fields) -> Matrices:
    shape, stride, pattern = layout.shape, layout.stride, layout.pattern
    operand = replace(operand, bypasses_l2=bool(layout.bypassesL2))
    if pattern in _FEATURE_MAPS:
        kind, order = _FEATURE_MAPS[pattern]
        size, step = (dict(zip(order, each, strict=True)) for each in (shape, stride))
        call.require_range("N", size["N"], 1, 1)
        across = Axis(size.get("0", 1), size["C"], step.get("0", 0), step["C"])
        return Matrices(operand, kind, Axis.of(size["W"], step["W"]), across, size["H"], step["H"], is_feature_map=True)
    count, apart = 1, 0
    if len(shape) == 2 and isinstance(shape[0], int) and isinstance(shape[1], tuple):
        (count, shape), (apart, stride) = shape, stride
    if len(shape) == 1:
        shape, stride = (1, *shape), (0, *stride)
    if len(shape) != 2 or any(np.shape(each) not in ((), (2,)) for each in shape):
        message = f"{call.site.api} needs a matrix or a batch of them, but the shape of this layout is {layout.shape}"
        raise call.fault("bad-argument", message, at=operand, help="build it with `MakeFrameLayout`")
    down, across = map(Axis.of, shape, stride)
    if min(count, apart, *down, *across) < 0:
        message = f"{call.site.api} got a tensor of shape {layout.shape} and stride {layout.stride}"
        raise call.fault("bad-argument", message, at=operand, help="a slice must start inside its tensor")
    return Matrices(operand, _PLAIN.get(pattern, pattern) or _kind_of(down, across), down, across, count, apart)


def _kind_of(down: Axis, across: Axis) -> str:
    """For a layout that was built from a shape and a stride alone."""
    if down.inner == across.inner == 1:
        return "DN" if down.stride == 1 and across.stride != 1 else "ND"
    return "NZ" if across.inner_stride == 1 else "ZN"


@declares("tensor.place")
def place(call: Call, offset: int, location: str) -> Steps:
    """Replies with the place in a core's address range of an offset in one of its memories."""
    call.require(Generation.C310, "the Tensor API")
    space = Space[location]
    return call.reply(space * SPACE_BYTES + offset % (SPACE_BYTES // (MX_RATIO if space in SCALES.values() else 1)))
