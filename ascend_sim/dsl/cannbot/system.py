"""Loops and conditions, the core's own numbers, barriers, printing, and what the host may ask about the chip."""

import builtins
import json
import math
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ascend_sim.chips import Unit
from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import regions, registers, tensors
from ascend_sim.dsl.cannbot.locks import locked
from ascend_sim.dsl.cannbot.storage import CHIP, ROOM
from ascend_sim.dsl.cannbot.tensors import MemLoc, Tensor, is_static
from ascend_sim.dsl.code import Line, current
from ascend_sim.dsl.flow import Range
from ascend_sim.dsl.language import Fixed
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.statements import run_time_range
from ascend_sim.dsl.values import INT64, Number, Scalar, cpp, described

REGISTER_BYTES = 256
USUAL_DUMP_BYTES, MOST_VF_DUMP_BYTES, MOST_DUMP_AXES = 1024, 1952, 8
PIPE = Enum("PIPE", "S V M MTE1 MTE2 MTE3 FIXPIPE ALL")


def range(*bounds: Number, unroll: int | None = None, unroll_full: bool = False) -> Range:
    """A run-time loop. Unrolling is a hint, which changes neither results nor our estimate."""
    current()
    if unroll is not None and (unroll_full or values.constant(unroll, "`unroll`") < 1):
        raise MistakeError("give either a positive `unroll` or `unroll_full`, not both")
    return run_time_range(
        *bounds, pragma="#pragma unroll" if unroll_full else f"#pragma unroll {unroll}" * bool(unroll)
    )


def range_constexpr(*bounds: Number) -> builtins.range:
    fix = "use `range` for a run-time loop"
    return builtins.range(*(values.constant(bound, "a bound of `range_constexpr`", fix) for bound in bounds))


def const_expr(value: Any) -> Fixed:
    if values.has_run_time_part(value):
        message = f"this condition must be known when the kernel is compiled, and it is {described(value)}"
        raise MistakeError(message, "use a plain `if` or `while`")
    return Fixed(bool(value))


const_expr.gives = Fixed  # type: ignore[attr-defined]


def cast(value: Number, dtype: Any) -> Scalar:
    if not values.is_number(value):
        raise MistakeError(f"`cast` takes a number, not {described(value)}", "a register has `vcast`")
    return values.cast(value, tensors.element_type(dtype))


def _query(name: str, call: str) -> Any:
    def query() -> Scalar:
        return Scalar(current().declare("int64_t", f"{call}()"), INT64)

    query.__name__ = name
    return query


QUERIES = [
    _query("get_block_idx", "::get_block_idx"),
    _query("get_block_num", "::get_block_num"),
    _query("get_subblock_id", "GetSubBlockIdx"),
    _query("get_subblock_dim", "GetSubBlockNum"),
    _query("get_system_cycle", "GetSystemCycle"),
]


def get_vf_len() -> Scalar:
    return values.cast(REGISTER_BYTES, INT64)


def _barrier(name: str, unit: str) -> Any:
    def wait(pipe: Any) -> None:
        regions.outside(f"`{name}`")
        current().emit(f"PipeBarrier<PIPE_{PIPE(pipe).name.removesuffix('PIPE')}>();", unit=unit)

    wait.__name__ = name
    return wait


BARRIERS = [_barrier("vec_sync_pipe", "AIV"), _barrier("cube_sync_pipe", "AIC")]


@dataclass
class Meetings:
    """Which cores meet depends on the kinds of core that the whole kernel turns out to use."""

    lines: list[Line] = field(default_factory=list)


def global_sync_all() -> None:
    regions.outside("`global_sync_all`")
    current().emit("PipeBarrier<PIPE_ALL>();")
    current().state(Meetings).lines.append(current().emit("SyncAll();"))


def _label(desc: Any) -> int:
    """Text is printed before the dump, whose own label is then the number of its line."""
    if isinstance(desc, str):
        current().emit(f'printf("%s\\n", {json.dumps(desc, ensure_ascii=False)});')
    return current().place.line if desc is None or isinstance(desc, str) else values.constant(desc, "`desc`")


def _dump_size(given: Any, usual: Number, size: int, most: float) -> Number:
    count = usual if given is None else values.integer(given, "`dump_size`")
    if is_static(count) and not 0 < count * size <= most:
        raise MistakeError(f"a dump here holds 1 to {most} bytes, and this has {count * size}")
    return count


def dump_tensor(
    tensor: Any, *, desc: Any = None, dump_size: Any = None, offset: Number = 0, shape: Any = None, dtype: Any = None
) -> None:
    """In the order of memory. Sizes count elements."""
    view = tensors.tensor(tensor, "`tensor`", MemLoc.GM, MemLoc.UB, MemLoc.L1, MemLoc.L0C, MemLoc.BIAS, MemLoc.FBUF)
    count = math.prod(view.shape)
    if dtype is not None:
        count = view._counted_in(tensors.element_type(dtype), count)
        view = Tensor(view._memory, dtype, (count,), (1,), view._counted_in(dtype, view._offset))
    code, size, in_function = current(), view.dtype.sizeof(), regions.open_function()
    if is_static(offset := values.integer(offset, "`offset`"), count) and not 0 <= offset < count:
        raise MistakeError(f"`offset` must be one of this tensor's {count} elements, and is {offset}")
    usual = values.smaller(count - offset, USUAL_DUMP_BYTES // size)
    count = _dump_size(dump_size, usual, size, MOST_VF_DUMP_BYTES if in_function else 1 << 30)
    alignment = {MemLoc.UB: 32, MemLoc.L1: 32, MemLoc.L0C: 1024}.get(view.memloc, 1)
    if is_static(start := (view._offset + offset) * size) and start % alignment:
        raise MistakeError(f"a dump of {view.memloc.name} starts on a multiple of {alignment} bytes, not at {start}")
    if shape is not None and (in_function or not 0 < len(shape) <= MOST_DUMP_AXES):
        raise MistakeError(f"`shape` has at most {MOST_DUMP_AXES} axes, and cannot be given inside `with vf():`")
    label = f"{_label(desc)}, {cpp(count)}"
    if in_function:
        code.emit(f"asc_dump_ubuf<{view.dtype.cpp}>({view._pointer(offset)}, {label});", tensor)
        return
    if shape is not None:
        sizes = code.array("uint32_t", [str(values.constant(each, "a size")) for each in shape], "sizes")
        label += f", ShapeInfo({len(shape)}, {sizes})"
    unit = {MemLoc.GM: "", MemLoc.UB: "AIV"}.get(view.memloc, "AIC")
    with locked("S", unit, [view._memory.slot]):
        code.emit(f"DumpTensor({view._at(offset)}, {label});", tensor, unit=unit)


def dump_reg(register: Any, *, desc: Any = None, dump_size: Any = None, dtype: Any = None) -> None:
    own = registers.register(register, "register").dtype
    if dtype not in (None, own):
        register = registers.RawVReg(own := tensors.element_type(dtype), register)
    count = _dump_size(dump_size, REGISTER_BYTES // own.sizeof(), own.sizeof(), REGISTER_BYTES)
    current().emit(f"asc_dump_reg<{own.cpp}>({cpp(register)}, {_label(desc)}, {cpp(count)});")


def print(value: Any, *, label: str | None = None, mode: str = "ring") -> None:
    """At run time. Every call prints, whatever the `mode`."""
    if not isinstance(value, Scalar):
        dump_tensor(tensors.tensor(value, "what `print` shows", MemLoc.UB, MemLoc.L1, MemLoc.L0C), desc=label)
        return
    is_float = value.dtype.is_float()
    form = "%f" if is_float else "%lu" if value.dtype.is_unsigned() else "%ld"
    number = values.cast(value, values.FLOAT32 if is_float else values.UINT64 if form == "%lu" else INT64)
    heading = json.dumps(f"{label}: " if label else "", ensure_ascii=False)
    current().emit(f'printf("%s{form}\\n", {heading}, {cpp(number)});')


@dataclass(frozen=True)
class PlatformInfo:
    soc_version: str = f"DAV_{CHIP.number}"
    short_soc_version: str = CHIP.families[0]
    npu_arch: str = CHIP.arch
    core_num: int = CHIP.cores[Unit.AIC]
    cube_core_num: int = CHIP.cores[Unit.AIC]
    vector_core_num: int = CHIP.cores[Unit.AIV]
    ai_cpu_num: int = 0  # None is simulated.
    available: bool = True


def get_platform_info(force_refresh: bool = False, stream: Any = None) -> PlatformInfo:
    return PlatformInfo()


def get_mem_size(mem_type: str) -> int:
    places = {{MemLoc.BIAS: "bt", MemLoc.FBUF: "fb0"}.get(place, place.name.lower()): place for place in ROOM}
    if mem_type.lower() not in places:
        raise ValueError(f"there is no memory {mem_type!r}: choose from {', '.join(places)}")
    return ROOM[places[mem_type.lower()]]
