"""A CANNBotDSL tensor is a view: memory, a shape and strides. Making one moves nothing, and writes no code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NoReturn

from ascend_sim.chips.layouts import SIDE, c0_of
from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import regions
from ascend_sim.dsl.cannbot.locks import Slot, locked
from ascend_sim.dsl.code import current, is_compiling
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.values import DType, Number, Scalar, Value, cpp, described

Shape = tuple[Number, ...]


class MemLoc(Enum):
    """By the `TPosition` that stands for each."""

    GM = "GM"
    UB = "VECCALC"
    L1 = "A1"
    L0A = "A2"
    L0B = "B2"
    L0C = "CO1"
    BIAS = "C2"
    FBUF = "C2PIPE2GM"
    SSBUF = "none"


def is_static(*numbers: Number) -> bool:
    return not any(isinstance(number, Scalar) for number in numbers)


def equal(first: Number, second: Number) -> bool:
    """Whether that is certain at compile time."""
    return cpp(first) == cpp(second)


def shorter(first: Number, second: Number) -> Number:
    """Of two sizes. It remembers a constant that bounds it, so that a tile is not cut to its slot twice."""
    for size, other in ((first, second), (second, first)):
        if equal(size, other) or (is_static(other) and (getattr(size, "_most", None) or math.inf) <= other):
            return size
    size = values.named(values.smaller(first, second), "size")
    if isinstance(size, Scalar):
        size._most = next(filter(is_static, (first, second)), None)
    return size


def dense(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def integers(given: Any, what: str) -> Shape:
    listed = given if isinstance(given, tuple | list) else (given,)
    return tuple(each if isinstance(each, int) else values.integer(each, what) for each in listed)


def shown(shape: Shape) -> str:
    return f"({', '.join('?' if isinstance(size, Scalar) else str(size) for size in shape)}{',' * (len(shape) == 1)})"


@dataclass(eq=False, repr=False)
class Memory:
    """What views share."""

    memloc: MemLoc
    dtype: DType
    text: str = ""  # A `GlobalTensor` or `LocalTensor` in C++.
    slot: Slot | None = None
    size: int | None = None  # In bytes, on the chip.
    rows: int = 0  # Of an Nz matrix, padded. 0 for ND.
    data: Any = None  # In a host function: the caller's array.


@dataclass(eq=False, repr=False)
class Tensor(Value):
    _memory: Memory
    dtype: DType
    shape: Shape
    stride: Shape
    _offset: Number = 0  # In elements.

    @property
    def noun(self) -> str:  # type: ignore[override]
        return f"a {self.memloc.name} tensor of {self.dtype}, {shown(self.shape)}"

    @property
    def memloc(self) -> MemLoc:
        return self._memory.memloc

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def data_format(self) -> str:
        return "nz" if self._memory.rows else "nd"

    physical_format = data_format

    @property
    def _c0(self) -> int:
        return SIDE if self.memloc is MemLoc.L0C else c0_of(self.dtype.number.bits)

    @property
    def _is_dense(self) -> bool:
        axes = zip(self.shape, self.stride, dense(self.shape), strict=True)
        return all(equal(size, 1) or equal(stride, wanted) for size, stride, wanted in axes)

    def _whole(self) -> str:
        if not is_compiling():
            raise MistakeError("a host function sees only a tensor's shape and dtype", "read and write it in a kernel")
        if not self._memory.text:
            raise MistakeError(
                "this part of `UB.view` is not a buffer yet", "give it to `make_buffer` or `make_channel`"
            )
        cast = "" if self.dtype is self._memory.dtype else f".ReinterpretCast<{self.dtype.cpp}>()"
        return self._memory.text + cast

    def _at(self, offset: Number = 0) -> str:
        """As a C++ tensor that starts `offset` elements into this view."""
        offset = self._offset + offset
        return self._whole() + ("" if equal(offset, 0) else f"[{cpp(offset)}]")

    def _pointer(self, offset: Number) -> str:
        """Likewise, inside a vector function."""
        if self.memloc is not MemLoc.UB:
            raise MistakeError(
                f"a vector function reaches only UB, and this is {self.noun}", "`mem_copy` it there first"
            )
        wish = f"{self._whole().partition('.')[0].partition('[')[0]}_at"
        name = regions.inside().pointer(self._memory.text, self.dtype.cpp, self._memory.slot, wish)
        offset = self._offset + values.integer(offset, "an offset")
        return name if equal(offset, 0) else f"{name} + {values.operand(offset)}"

    def _window(self, starts: Shape, shape: Shape) -> "Tensor":
        """`starts` and `shape` are for the last axes. The others are dropped."""
        stride = self.stride[self.rank - len(shape) :]
        if not self._memory.rows:
            offset = sum(start * step for start, step in zip(starts, stride, strict=True))
            return replace(self, shape=shape, stride=stride, _offset=self._offset + offset)
        if len(shape) != 2 or (self.memloc is not MemLoc.L1 and not all(equal(start, 0) for start in starts)):
            raise gap("views of an Nz matrix other than two-dimensional ones, which in L0 start at its corner")
        for start, unit in zip(starts, (SIDE, self._c0), strict=True):
            require_multiple(start, unit)
        return replace(self, shape=shape, _offset=self._offset + starts[0] * self._c0 + starts[1] * self._memory.rows)

    def __getitem__(self, index: Any) -> Any:
        parts = self._parts(index)
        if all(map(values.is_number, parts)):
            return self._element(parts)
        starts, shape = zip(*(_range(part, size) for part, size in zip(parts, self.shape, strict=True)), strict=True)
        return self._window(starts, shape)

    def __setitem__(self, index: Any, value: Any) -> None:
        parts = self._parts(index)
        if not all(map(values.is_number, (*parts, value))):
            raise MistakeError("`=` writes one number into one element", "move more with `mem_copy`")
        self._element(parts, values.cast(value, self.dtype))

    def _parts(self, index: Any) -> tuple[Any, ...]:
        parts = index if isinstance(index, tuple) else (index,)
        if len(parts) != self.rank:
            raise MistakeError(f"{self.noun} takes {self.rank} indices, not {len(parts)}", "`None` keeps a whole axis")
        return parts

    def _element(self, parts: Shape, value: Scalar | None = None) -> Scalar:
        """Reads it, or writes `value` to it."""
        whole, code = self._whole(), current()
        if self.memloc not in (MemLoc.GM, MemLoc.UB):
            raise MistakeError(f"the scalar unit cannot reach {self.memloc.name}")
        view = self._window(tuple(_range(part, size)[0] for part, size in zip(parts, self.shape, strict=True)), parts)
        name = "" if value is not None else code.declare(self.dtype.cpp, f"{self.dtype.cpp}(0)")
        if regions.open_function():
            place = f"*({view._pointer(0)})"
            code.emit(f"{name} = {place};" if value is None else f"{place} = {cpp(value)};")
        else:
            unit, at = "AIV" if self.memloc is MemLoc.UB else "", cpp(view._offset)
            access = f"{name} = {whole}.GetValue({at});" if value is None else f"{whole}.SetValue({at}, {cpp(value)});"
            with locked("S", unit, [self._memory.slot]):
                code.emit(access, self, unit=unit)
        return Scalar(name, self.dtype)

    def __iter__(self) -> NoReturn:
        raise MistakeError("a tensor cannot be unpacked or gone through", "index it")

    def view(self, *shape: Any, size: Any = None, dtype: DType | None = None) -> "Tensor":
        if bool(shape) + (size is not None) + (dtype is not None) != 1:
            raise MistakeError("`view` takes either a shape or a dtype")
        if self._memory.rows:
            raise MistakeError(f"`view` needs an ND tensor, and {self.noun} is Nz")
        given = dtype or size or (shape[0] if len(shape) == 1 else shape)
        if isinstance(given, DType):
            return self._retyped(given)
        sizes, count = integers(given, "a size"), math.prod(self.shape)
        if sum(equal(each, -1) for each in sizes) == 1:
            rest = math.prod(each for each in sizes if not equal(each, -1))
            sizes = tuple(count // rest if equal(each, -1) else each for each in sizes)
        wanted = math.prod(sizes)
        if not self._is_dense or (is_static(count, wanted) and (count != wanted or min(sizes) < 0)):
            why = "" if self._is_dense else ", whose elements are not side by side,"
            raise MistakeError(f"{self.noun}{why} cannot be viewed as {shown(integers(given, ''))}")
        return replace(self, shape=sizes, stride=dense(sizes))

    def _retyped(self, dtype: DType) -> "Tensor":
        if dtype is values.BOOL or not equal(self.stride[-1], 1):
            raise MistakeError("a dtype view cannot be of bool, and needs a last stride of 1")
        last, *stride = (self._counted_in(dtype, each) for each in (self.shape[-1], *self.stride[:-1]))
        return Tensor(
            self._memory, dtype, (*self.shape[:-1], last), (*stride, 1), self._counted_in(dtype, self._offset)
        )

    def _counted_in(self, dtype: DType, elements: Number, extra_bytes: Number = 0) -> Number:
        size = elements * self.dtype.sizeof() + extra_bytes
        if is_static(size) and size % dtype.sizeof():
            raise MistakeError(f"{size} bytes are not a whole number of {dtype}")
        return size // dtype.sizeof()

    def reinterpret(self, dtype: Any = None, shape: Any = None, *, stride: Any = None, offset: Number = 0) -> "Tensor":
        """`offset` counts bytes."""
        if self._memory.rows:
            raise gap("`reinterpret` of an Nz matrix")
        dtype = element_type(dtype or self.dtype)
        sizes = self.shape if shape is None else integers(shape, "a size")
        steps = integers(stride, "a stride") if stride else self.stride if shape is None else dense(sizes)
        if len(steps) != len(sizes):
            raise MistakeError(f"the shape {shown(sizes)} needs {len(sizes)} strides")
        start = self._counted_in(dtype, self._offset, values.integer(offset, "`offset`"))
        view = Tensor(self._memory, dtype, sizes, steps, start)
        end, room = (start + view._extent) * dtype.sizeof(), self._memory.size
        if room and is_static(end) and (start < 0 or end > room):
            raise MistakeError(f"this view covers bytes {start * dtype.sizeof()} to {end} of a buffer of {room}")
        return view

    @property
    def _extent(self) -> Number:
        return 1 + sum((size - 1) * step for size, step in zip(self.shape, self.stride, strict=True))


def require_multiple(start: Number, unit: int) -> None:
    if is_static(start) and start % unit:
        raise MistakeError(f"an Nz matrix can be cut only between fractals: {start} is not a multiple of {unit}")


def _range(part: Any, size: Number) -> tuple[Number, Number]:
    """The start and the length that one index selects."""
    if part is None:
        return 0, size
    if not isinstance(part, slice):
        part = slice(index := values.integer(part, "an index"), None)
        length, stop = 1, index + 1
    elif part.step is not None or (part.start is None and part.stop is None):
        raise MistakeError("a slice is `start:stop`, with no step", "`None` keeps a whole axis")
    else:
        part = slice(*(None if each is None else values.integer(each, "an index") for each in (part.start, part.stop)))
        stop = size if part.stop is None else part.stop
        length = stop - (0 if part.start is None else part.start)
    start = 0 if part.start is None else part.start
    if any(is_static(each) and each < least for each, least in ((start, 0), (length, 1))):
        raise MistakeError("an index cannot be negative, and a slice cannot be empty")
    if is_static(stop, size) and stop > size:
        raise MistakeError(f"this reaches element {stop - 1} of an axis of {size}")
    return start, length


def tensor(value: Any, what: str, *places: MemLoc) -> Tensor:
    if type(value).__name__ == "Channel":
        raise MistakeError(f"{what} is a whole `Channel`", "choose a slot with its `produce()` or `consume()`")
    if not isinstance(value, Tensor) or (places and value.memloc not in places):
        where = f" in {' or '.join(place.name for place in places)}" if places else ""
        raise MistakeError(f"{what} must be a tensor{where}, not {described(value)}")
    return value


def element_type(dtype: Any) -> DType:
    if not isinstance(dtype, DType) or dtype is values.BOOL:
        raise MistakeError(f"`dtype` must be a type such as `dtypes.float32`, not {described(dtype)}")
    return dtype


class Tiler(tuple[Number, ...]):
    pass


def make_tiler(shape: Any, alignment: Any = None) -> Tiler:
    """`alignment` is a promise to the vendor's optimiser."""
    return Tiler(integers(shape, "a tile's size"))


def tile_slice(input: Any, tiler: Any, coord: Any) -> Tensor:
    """`coord` counts tiles. The last tile of an axis is as short as what is left."""
    whole, sizes, places = tensor(input, "`input`"), integers(tiler, "a tile's size"), integers(coord, "`coord`")
    if not 0 < len(sizes) == len(places) <= whole.rank:
        raise MistakeError(f"`tiler` and `coord` need the same number of axes, from 1 to {whole.rank}")
    if not is_static(*sizes) and not (isinstance(tiler, Tiler) and whole.memloc is MemLoc.GM):
        raise MistakeError("a tile whose size is a run-time value must be in GM, and come from `make_tiler`")
    starts, shape = [], []
    units = (SIDE, whole._c0) if whole._memory.rows else (1,) * len(sizes)
    for size, place, length, unit in zip(sizes, places, whole.shape[-len(sizes) :], units, strict=False):
        if is_static(size) and size <= 0:
            raise MistakeError(f"a tile's size must be positive, not {size}")
        if is_static(size, place, length) and not 0 <= place * size < length:
            raise MistakeError(f"an axis of {length} has no tile {place} of size {size}", "`coord` counts tiles")
        if not equal(place, 0):
            require_multiple(size, unit)
        starts.append(place * size)
        divides = is_static(size, length) and length % size == 0
        shape.append(size if divides else shorter(size, length - starts[-1]))
    return whole._window(tuple(starts), tuple(shape))


def permute(input: Any, dims: Sequence[int]) -> Tensor:
    whole = tensor(input, "`input`", MemLoc.GM)
    axes = [values.constant(axis, "an axis") for axis in dims]
    axes = [axis + whole.rank * (axis < 0) for axis in axes]
    if sorted(axes) != list(range(whole.rank)):
        raise MistakeError(f"`dims` must name each of the {whole.rank} axes once, and is {tuple(dims)}")
    shape, stride = (tuple(each[axis] for axis in axes) for each in (whole.shape, whole.stride))
    return replace(whole, shape=shape, stride=stride)


def ceil_div(a: Any, b: Any) -> Any:
    if isinstance(a, tuple | list):
        return tuple(ceil_div(*pair) for pair in zip(a, b, strict=True))
    return values.ceil_div(*integers((a, b), "what `ceil_div` takes"))
