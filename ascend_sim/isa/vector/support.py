"""What each chip lets a vector call do: its types, its overflow switches and its scratch memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ascend_sim.checks.bounds import Buffer
from ascend_sim.chips import Generation, Space, chips_with
from ascend_sim.chips.parts import KB
from ascend_sim.findings import Finding
from ascend_sim.instructions import Operand
from ascend_sim.machine.calls import Action, Call
from ascend_sim.machine.core import Core
from ascend_sim.numbers.casts import DEFAULT_SATURATION, Saturation
from ascend_sim.numbers.types import NumberType

SCRATCH_BYTES = 8 * KB

FLOATS = "half float"
SIGNED = "int16_t int32_t"
B8 = "int8_t uint8_t"
B16 = "int16_t uint16_t"
B32 = "int32_t uint32_t"
B64 = "int64_t uint64_t"
INTEGERS = f"{B8} {B16} {B32} {B64}"
COMPLEX = "complex32 complex64"
SMALL_FLOATS = "fp4x2_e2m1_t fp4x2_e1m2_t hifloat8_t fp8_e8m0_t fp8_e5m2_t fp8_e4m3fn_t"


@dataclass(frozen=True)
class Types:
    """The types that a call takes, as names with spaces between. `a>b` is source `a` with destination `b`."""

    common: str = ""
    c310: str = ""  # In that generation alone.

    @property
    def by_generation(self) -> Mapping[Generation, list[str]]:
        common = self.common.split()
        return {Generation.C220: common, Generation.C310: list(dict.fromkeys(common + self.c310.split()))}

    def require(self, call: Call, source: NumberType, target: NumberType | None = None) -> None:
        name = source.name if target in (None, source) else f"{source}>{target}"
        here = self.by_generation[call.chip.generation]
        if name in here:
            return
        if not here:
            call.require(Generation.C310)
        advice = f"it takes {', '.join(map(_spelt, here))} here"
        if others := chips_with(*(generation for generation, names in self.by_generation.items() if name in names)):
            advice += f"; {_spelt(name)} needs {others}"
        if "float" in here and source.is_float:
            advice += "; `Cast` to `float` first"
        message = f"{call.site.api} does not support {_spelt(name)} on {call.chip.arch}"
        raise call.fault(
            "unsupported-on-arch",
            message,
            why="each call exists only for the types that this chip's vector unit has an instruction for",
            on_chip="the kernel does not build",
            help=advice,
        )


def _spelt(name: str) -> str:
    return " to ".join(f"`{part}`" for part in name.split(">"))


def in_ub(call: Call, *operands: Operand, any_chip: bool = False) -> list[Operand]:
    """The operands, which must be in UB. Unless `any_chip`, the pointer form of the call is one generation's alone."""
    if not (any_chip or call.chip.has(Generation.C220) or operands[0].is_tensor):
        call.report(
            "unsupported-on-arch",
            f"{call.site.api} on UB pointers is documented for {chips_with(Generation.C220)} only",
            "warning",
            why=f"on {call.chip.arch} the C API computes in registers, inside a `__simd_vf__` function",
            on_chip="the vendor's own examples do it, but nothing promises that it will keep working",
            help="load into registers and use the register form, or use the call on `LocalTensor`s",
        )
    return [call.place(operand, Space.UB) for operand in operands]


def require_same_type(call: Call, first: Operand, others: Sequence[Operand]) -> None:
    for other in others:
        if other.type is not first.type:
            names = call.site.name_of(first), call.site.name_of(other)
            message = (
                f"{call.site.api} needs one type, but `{names[0]}` is `{first.type}` and `{names[1]}` is `{other.type}`"
            )
            raise call.fault("bad-argument", message, at=other, help="convert one of them with `Cast`")


def saturation(call: Call) -> Saturation:
    control = call.get("ctrl")
    if control is None:
        return DEFAULT_SATURATION
    return Saturation(floats=not control >> 48 & 1, integers=not control >> 59 & 1, keep_nan=bool(control >> 50 & 1))


def arithmetic_saturates(call: Call, number_type: NumberType) -> bool:
    if number_type.is_integer:
        return bool(call.get("ctrl", 0) >> 53 & 1)
    return saturation(call).floats and (number_type.name == "half" or call.chip.has(Generation.C220))


def using_scratch(call: Call) -> Action:
    """The step of a call that keeps its own data in the top of UB."""
    start = call.chip.capacity[Space.UB] - SCRATCH_BYTES
    tensors_seen = -1

    def clash(buffer: Buffer) -> Finding:
        finding = call.finding(
            "capacity",
            f"{call.site.api} uses the top 8 KB of UB as scratch, and a buffer reaches into it",
            label=f"overwrites UB from byte {start} up",
            why="the top of UB is reserved for API calls that need room of their own",
            on_chip="no error, and the data there is silently destroyed",
            help=f"keep all buffers within the first {call.chip.usable_ub} bytes",
        )
        finding.locations.append(buffer.site.mark(f"this buffer ends at byte {buffer.end}"))
        return finding

    def check(core: Core) -> None:
        nonlocal tensors_seen
        if tensors_seen != len(core.placed_tensors):  # Any other new buffer makes a new plan.
            tensors_seen = len(core.placed_tensors)
            high = (buffer for buffer in core.known_buffers() if buffer.space is Space.UB and buffer.end > start)
            if buffer := next(high, None):
                core.report((call.site, "scratch"), partial(clash, buffer))

    return check
