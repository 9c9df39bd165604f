"""`mem_copy` and `matmul`. The two memories and layouts decide which instruction a copy is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ascend_sim.chips.layouts import SIDE
from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import regions
from ascend_sim.dsl.cannbot.locks import locked
from ascend_sim.dsl.cannbot.tensors import MemLoc, Shape, Tensor, equal, is_static, shorter, shown, tensor
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.values import Number, Scalar, ceil_div, cpp
from ascend_sim.isa.cube.mmad import SELF_ORDERING_FRACTALS

BLOCK = 32
MOST_AXES = 5
GM, UB, L1, L0A, L0B, L0C, BIAS = (MemLoc[name] for name in ("GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS"))
_NARROWING = {("float32", "float16"): "F322F16", ("float32", "bfloat16"): "F322BF16"}


@dataclass(frozen=True)
class CopyEngine:
    kind: str = "auto"
    format_transform: str | None = None
    transpose: bool | None = None
    split_axis: int | None = None
    split_alignment: int = 1
    relu: bool = False


def make_copy_engine(**options: Any) -> CopyEngine:
    later = ("layout_transform", "tail_alignment", "padding_mode", "block_mapping", "smallc0", "dst_nd_arrangement")
    if lacking := [name for name in later if options.pop(name, None)]:
        raise gap(f"`{lacking[0]}`")
    engine = CopyEngine(**options)
    if engine.format_transform not in (None, "identity", "nd2nz", "nz2nd", "transpose"):
        raise gap(f"the transform {engine.format_transform!r}")
    if engine.kind not in ("auto", "nddma") or engine.split_axis not in (None, 0, 1):
        raise MistakeError('`kind` is "auto" or "nddma", and `split_axis` is 0 or 1')
    return engine


class Axis(NamedTuple):
    size: Number
    target: Number  # Strides, in elements.
    source: Number


@dataclass
class Copy:
    dst: Tensor
    src: Tensor
    given: tuple[Tensor, Tensor]  # As the learner wrote them.
    engine: CopyEngine
    transposes: bool
    unit: str
    subblock: Number
    unit_flag: Number

    def emit(self, function: str, *parameters: str, target: Number = 0, source: Number = 0) -> None:
        arguments = ", ".join((self.dst._at(target), self.src._at(source), *parameters))
        current().emit(f"{function}({arguments});", *self.given, unit=self.unit)

    def extent(self, target: Shape | None = None) -> Shape:
        """What both sides cover. They may differ only where a tile has been cut short."""
        sizes = []
        for wanted, offered in zip(target or self.dst.shape, self.src.shape, strict=True):
            if is_static(wanted, offered) and (wanted > offered if self.dst.memloc is GM else wanted < offered):
                raise self.misfit()
            sizes.append(shorter(wanted, offered))
        return tuple(sizes)

    def misfit(self) -> MistakeError:
        message = f"`src` has shape {shown(self.src.shape)}, and `dst` has {shown(self.dst.shape)}"
        return MistakeError(message, "take a part of the larger with `tile_slice`")

    def axes(self) -> list[Axis]:
        """Outermost first, and as few as can be."""
        if self.dst.rank != self.src.rank:
            self.dst, self.src = _squeezed(self.dst), _squeezed(self.src)
        if self.dst.rank != self.src.rank:
            raise self.misfit()
        merged: list[Axis] = []
        for axis in map(Axis, self.extent(), self.dst.stride, self.src.stride):
            if merged and all(equal(merged[-1][side], axis.size * axis[side]) for side in (1, 2)):
                merged[-1] = axis._replace(size=merged[-1].size * axis.size)
            elif not equal(axis.size, 1):
                merged.append(axis)
        return merged or [Axis(1, 1, 1)]


def _squeezed(view: Tensor) -> Tensor:
    kept = [(size, step) for size, step in zip(view.shape, view.stride, strict=True) if not equal(size, 1)] or [(1, 1)]
    return Tensor(view._memory, view.dtype, *zip(*kept, strict=True), view._offset)  # type: ignore[call-arg]


def _listed(*numbers: Number) -> str:
    return ", ".join(map(cpp, numbers))


def _each(outer: list[Axis], write: Callable[[Number, Number], None], target: Number = 0, source: Number = 0) -> None:
    """Loops over the axes that one instruction cannot cover."""
    if not outer:
        return write(target, source)
    code, (axis, *rest) = current(), outer
    index = Scalar(code.fresh("int64_t", "plane"), values.INT64)
    with code.block() as lines:
        _each(rest, write, target + index * axis.target, source + index * axis.source)
    return code.enclose(f"for (int64_t {cpp(index)} = 0; {cpp(index < axis.size)}; ++{cpp(index)})", lines)


def _rows(copy: Copy) -> None:
    """Between GM and UB. A row in UB starts on a block, and the end of its last block is filled with zeros."""
    axes, inward, size = copy.axes(), copy.src.memloc is GM, copy.src.dtype.sizeof()
    *outer, rows, row = [Axis(1, 0, 0), *axes][len(axes) > 1 :]
    pitch, far = (rows.target, rows.source) if inward else (rows.source, rows.target)
    is_plain = equal(row.target, 1) and equal(row.source, 1)
    is_aligned = all(is_static(step) and step * size % BLOCK == 0 for step in (axis[2 - inward] for axis in axes[:-1]))
    if inward and (copy.engine.kind == "nddma" or not (is_plain and is_aligned)):
        return _nddma(copy, axes)
    if not is_plain or not (is_aligned or (equal(pitch, row.size) and not outer)):
        message = "a copy out of UB writes whole rows, and needs each to start on a 32-byte block of UB"
        raise MistakeError(message, "pad the rows with `capacity`; to transpose, `permute` what you copy in")
    length = values.named(row.size * size, "bytes")
    gaps = [far * size - length, pitch * size // BLOCK - ceil_div(length, BLOCK) if is_aligned else 0]
    gaps = [0, 0] if len(axes) == 1 else gaps if inward else gaps[::-1]
    parameters = [f"DataCopyExtParams({_listed(rows.size, length, *gaps, 0)})"]
    if inward:
        per_block, element = BLOCK // size, copy.src.dtype.cpp
        padding = (per_block - row.size % per_block) % per_block
        parameters.append(f"DataCopyPadExtParams<{element}>(true, 0, {cpp(padding)}, {element}(0))")
    function = "DataCopyPad" if is_aligned else f"DataCopyPad<{copy.src.dtype.cpp}, PaddingMode::Compact>"
    return _each(outer, lambda target, source: copy.emit(function, *parameters, target=target, source=source))


def _nddma(copy: Copy, axes: list[Axis]) -> None:
    if len(axes) > MOST_AXES:
        raise MistakeError(f"a strided copy has at most {MOST_AXES} axes")
    lists = (
        ", ".join(cpp(values.cast(getattr(axis, name), values.DTYPES[dtype])) for axis in reversed(axes))
        for name, dtype in (("source", "uint64"), ("target", "uint32"), ("size", "uint32"))
    )
    loops = ", ".join(f"{{{each}}}" for each in lists)
    current().emit("NdDmaDci();", unit=copy.unit)
    copy.emit("DataCopy", f"NdDmaParams<{copy.src.dtype.cpp}, {len(axes)}>{{{{{loops}}}, {{}}}}")


def _blocks(copy: Copy) -> None:
    """Whole blocks, from one ND tensor to another."""
    axes, size = copy.axes(), copy.src.dtype.sizeof()
    *outer, row = axes
    if not (equal(row.target, 1) and equal(row.source, 1)):
        raise MistakeError(f"a copy from {copy.src.memloc.name} to {copy.dst.memloc.name} needs a last stride of 1")
    if copy.dst.memloc is BIAS:
        return copy.emit("DataCopy", f"DataCopyParams(1, {cpp(ceil_div(row.size * size, BLOCK))}, 0, 0)")
    if copy.src.memloc is GM:
        length, element = cpp(row.size * size), copy.src.dtype.cpp
        call = ("DataCopyPad", f"DataCopyExtParams(1, {length}, 0, 0, 0)", f"DataCopyPadExtParams<{element}>()")
        return _each(outer, lambda target, source: copy.emit(*call, target=target, source=source))
    return _each(outer, lambda target, source: copy.emit("DataCopy", cpp(row.size), target=target, source=source))


def _matrix(view: Tensor) -> Tensor:
    if view.rank != 2:
        raise MistakeError(f"this copy moves a matrix, and {view.noun} is not one")
    return view


def _into_l1(copy: Copy) -> None:
    if not copy.dst._memory.rows:
        return _blocks(copy)
    source = _matrix(copy.src)
    if not any(equal(step, 1) for step in source.stride):
        raise MistakeError("the rows or the columns of a matrix must lie side by side to be copied into L1")
    by_rows = equal(source.stride[1], 1)
    fields = _listed(1, *copy.extent(), 0, source.stride[not by_rows], copy.dst._memory.rows, 1, 0)
    return copy.emit("DataCopy", f"{'Nd2Nz' if by_rows else 'Dn2Nz'}Params({fields})")


def _across_to_l1(copy: Copy) -> None:
    current().defines.add("ENABLE_CV_COMM_VIA_SSBUF=true")
    _into_l1(copy)


def _into_l0(copy: Copy) -> None:
    if not copy.src._memory.rows:
        raise MistakeError("L0A and L0B are loaded from an Nz matrix, and this tensor is ND")
    rows, columns = copy.extent(copy.dst.shape[::-1] if copy.transposes else None)
    steps = ceil_div(rows, SIDE), ceil_div(columns, copy.src._c0)
    strides = copy.src._memory.rows // SIDE, ceil_div(copy.dst.shape[0], SIDE)
    copy.emit("LoadData", f"LoadData2DParamsV2({_listed(0, 0, *steps, *strides, copy.transposes, 0)})")


def _out_of_l0c(copy: Copy) -> None:
    code, target, axis = current(), _matrix(copy.dst), copy.engine.split_axis
    types = copy.src.dtype.name, target.dtype.name
    if types[0] != types[1] and types not in _NARROWING:
        raise gap(f"a copy from {types[0]} in L0C to {types[1]}")
    if not equal(target.stride[1], 1):
        raise MistakeError("a copy out of L0C writes whole rows, so `dst` needs a last stride of 1")
    rows, columns = copy.extent(tuple(size * (2 if at == axis else 1) for at, size in enumerate(target.shape)))
    fields = _listed(columns, rows, ceil_div(copy.src.shape[0], SIDE) * SIDE, target.stride[0])
    name = code.fresh("", "params")
    code.emit(f"FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> {name}({fields});")
    settings = {"reluEn": copy.engine.relu, "unitFlag": copy.unit_flag, "subBlockId": copy.subblock}
    for field, value in (settings | {"dualDstCtl": 0 if axis is None else axis + 1}).items():
        if isinstance(value, Scalar) or value:
            code.emit(f"{name}.{field} = {cpp(value)};")
    if types in _NARROWING:
        code.emit(f"{name}.quantPre = QuantMode_t::{_NARROWING[types]};")
    config = "CFG_ROW_MAJOR"
    if target.memloc is UB:
        config = code.constant("FixpipeConfig", "{CO2Layout::ROW_MAJOR, true}", "to_ub")
    copy.emit(f"Fixpipe<{target.dtype.cpp}, {copy.src.dtype.cpp}, {config}>", name)


_PATHS: dict[tuple[MemLoc, MemLoc], tuple[str, str, Callable[[Copy], None]]] = {
    (GM, UB): ("MTE2", "AIV", _rows),
    (UB, GM): ("MTE3", "AIV", _rows),
    (UB, UB): ("V", "AIV", _blocks),
    (GM, L1): ("MTE2", "AIC", _into_l1),
    (UB, L1): ("MTE3", "AIV", _across_to_l1),
    (L1, L0A): ("MTE1", "AIC", _into_l0),
    (L1, L0B): ("MTE1", "AIC", _into_l0),
    (L1, BIAS): ("MTE1", "AIC", _blocks),
    (L0C, GM): ("FIX", "AIC", _out_of_l0c),
    (L0C, UB): ("FIX", "AIC", _out_of_l0c),
}


def _part(whole: Tensor, engine: CopyEngine, part_id: Number) -> Tensor:
    """One of the two halves of a matrix."""
    axis = engine.split_axis or 0
    size = _matrix(whole).shape[axis]
    half = ceil_div(ceil_div(size, 2), engine.split_alignment) * engine.split_alignment
    start = values.integer(part_id, "`part_id`") * half
    length = half if is_static(size) and size == 2 * half else values.smaller(half, size - start)
    if axis:
        return whole._window((0, start), (whole.shape[0], length))
    return whole._window((start, 0), (length, whole.shape[1]))


def mem_copy(
    dst: Any, src: Any, *, engine: CopyEngine | None = None, transpose: bool | None = None, part_id: Number = None,
    dst_subblock: Number = 0, unit_flag: Number = 0, l2_cache_ctl: int = 0, atomic_add: bool = False, **more: Any,
) -> None:  # fmt: skip
    """`l2_cache_ctl` changes no result, and the time model does not follow it."""
    regions.outside("`mem_copy`")
    later = ("deq_scale", "pad_value", "left_padding", "right_padding", "mx_scale", "actual", "axis")
    for name, value in more.items():
        if name not in later or value is not None:
            raise gap(f"`{name}` in `mem_copy`") if name in later else MistakeError(f"`mem_copy` takes no `{name}`")
    if isinstance(dst, list | tuple) or isinstance(src, list | tuple):
        raise gap("`mem_copy` with several sources or targets")
    given = target, source = tensor(dst, "`dst`"), tensor(src, "`src`")
    engine, path = engine or CopyEngine(), (source.memloc, target.memloc)
    route = f"from {path[0].name} to {path[1].name}"
    if path in ((L1, UB), (L0C, L1), (L1, MemLoc.FBUF)):
        raise gap(f"`mem_copy` {route}")
    if path not in _PATHS:
        onward = " or ".join(end.name for start, end in _PATHS if start is path[0]) or "nowhere"
        raise MistakeError(f"the chip has no path {route}", f"from {path[0].name}, data can go to {onward}")
    pipe, unit, write = _PATHS[path]
    transposes = bool(transpose or engine.transpose or engine.format_transform == "transpose")
    unfit = {
        "`transpose`": transposes and write is not _into_l0,
        "`nd2nz`": engine.format_transform == "nd2nz" and not (write is _into_l1 and target._memory.rows),
        "`relu` or `nz2nd`": (engine.relu or engine.format_transform == "nz2nd") and write is not _out_of_l0c,
        "`nddma`": engine.kind == "nddma" and path != (GM, UB),
        "`atomic_add`": atomic_add and path[1] is not GM,
        "`split_axis`": engine.split_axis is not None and (UB not in path or path == (UB, UB)),
        "this `l2_cache_ctl`": l2_cache_ctl not in ((0, 1, 2, 4) if GM in path else (0,)),
    }
    for option in filter(unfit.__getitem__, unfit):
        raise MistakeError(f"{option} does not apply to this copy {route}")
    if (part_id is None) == (engine.split_axis is not None and path[0] is not L0C):
        raise MistakeError("`part_id` goes with an engine that has a `split_axis`, except out of L0C")
    if source.dtype is not target.dtype and path[0] is not L0C and path[1] is not BIAS:
        raise MistakeError(f"`src` holds {source.dtype}, and `dst` holds {target.dtype}", "a copy does not convert")
    if part_id is not None and path[0] is GM:
        source = _part(source, engine, part_id)
    elif part_id is not None:
        target = _part(target, engine, part_id)
    code = current()
    with locked(pipe, unit, [source._memory.slot, target._memory.slot]):
        if atomic_add:
            code.emit(f"SetAtomicAdd<{target.dtype.cpp}>();", unit=unit)
        write(Copy(target, source, given, engine, transposes, unit, dst_subblock, unit_flag))
        if atomic_add:
            code.emit("DisableDmaAtomic();", unit=unit)


def matmul(
    dst: Any, lhs: Any, rhs: Any, *, bias: Any = None, init: Any = True, unit_flag: int = 0, disable_gemv: bool = True
) -> None:
    """L0B holds the right matrix by its columns: `lhs` is (M, K), `rhs` is (N, K), and `dst` gets `lhs @ rhs.T`."""
    regions.outside("`matmul`")
    operands = [tensor(dst, "`dst`", L0C), tensor(lhs, "`lhs`", L0A), tensor(rhs, "`rhs`", L0B)]
    operands += [] if bias is None else [tensor(bias, "`bias`", BIAS)]
    (m, k), (n, depth) = lhs.shape, rhs.shape
    if any(is_static(*pair) and pair[0] != pair[1] for pair in ((k, depth), (m, dst.shape[0]), (n, dst.shape[1]))):
        shapes = ", ".join(shown(each.shape) for each in operands[:3])
        raise MistakeError(f"`dst`, `lhs` and `rhs` must be (M, N), (M, K) and (N, K), and they are {shapes}")
    code, starts = current(), values.truth(init)
    if bias is not None and starts is not True:
        raise gap("a `bias` with any `init` but `True`")
    name, flag = code.fresh("", "params"), values.integer(unit_flag, "`unit_flag`")
    code.emit(f"MmadParams {name}({_listed(m, n, k, flag, bias is not None, bias is None and starts)});")
    code.emit(f"{name}.disableGemv = {cpp(bool(disable_gemv))};")
    with locked("M", "AIC", [each._memory.slot for each in operands]):
        code.emit(f"Mmad({', '.join(each._at() for each in operands)}, {name});", *operands, unit="AIC")
        # Ascend C asks for a barrier between small products, and CANNBotDSL promises that its users need none.
        is_small = ceil_div(m, SIDE) * ceil_div(n, SIDE) < SELF_ORDERING_FRACTALS
        if isinstance(is_small, Scalar) or is_small:
            code.emit("PipeBarrier<PIPE_M>();", unit="AIC")
