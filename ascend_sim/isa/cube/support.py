"""What the cube's declarations share: the paths and types of each chip, and moves of fractals."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ascend_sim.chips import Feature, Pipe, Space, Trait, chips_with
from ascend_sim.chips.layouts import Layout
from ascend_sim.chips.traits import TRAITS
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.instructions.instruction import unchanged
from ascend_sim.isa.copy import paths
from ascend_sim.isa.copy.paths import PATHS, Path
from ascend_sim.machine.calls import DECLARATIONS, Call, Steps, declares
from ascend_sim.numbers.types import NumberType
from ascend_sim.timing import costs, cube, traffic

Key = TypeVar("Key", bound=Trait)
Arrange = Callable[[Array], Array]
_LOADS_OVERLAP = "nothing promises that two loads into the same bytes finish in order, though vendor code relies on it"

PATHS.update(
    {
        route: Path(pipe, needs, cube.bytes_per_cycle(route[1]), to_partner=Space.UB in route)
        for route, pipe, needs in [
            ((Space.GM, Space.L1), Pipe.MTE2, None),
            ((Space.GM, Space.L0A), Pipe.MTE2, Feature.GM_TO_L0),
            ((Space.GM, Space.L0B), Pipe.MTE2, Feature.GM_TO_L0),
            ((Space.UB, Space.L1), Pipe.MTE3, None),
            ((Space.L1, Space.GM), Pipe.MTE3, Feature.L1_TO_GM),
            ((Space.L1, Space.UB), Pipe.MTE1, Feature.DIRECT_PATHS),
            ((Space.L1, Space.L0A), Pipe.MTE1, None),
            ((Space.L1, Space.L0B), Pipe.MTE1, None),
            ((Space.L1, Space.BIAS), Pipe.MTE1, None),
            ((Space.L1, Space.FIXBUF), Pipe.FIX, None),
            ((Space.L1, Space.L0A_MX), Pipe.MTE1, Feature.MX),
            ((Space.L1, Space.L0B_MX), Pipe.MTE1, Feature.MX),
            ((Space.L1, Space.L0B_INDEX), Pipe.MTE1, Feature.SPARSE),
        ]
    }
)


@declares("cube.on_chip")
def on_chip(call: Call, *arguments: Any) -> Steps:
    """A spelling that only some chips have. It ends with the real declaration's name, and the trait that it needs."""
    *rest, name, trait = arguments
    call.require(TRAITS[trait], f"this form of {call.site.api}")
    return DECLARATIONS[name](call, *rest)


@declares("cube.not_simulated")
def not_simulated(call: Call, *_: object) -> Steps:
    raise call.not_implemented(f"this form of {call.site.api}")


@declares("cube.into")
def into(call: Call, dst: Operand, *arguments: Any) -> Steps:
    """A C function, whose name gives the memory of `dst`. It ends with a declaration's name, and a trait or `any`."""
    *rest, space, name, trait = arguments
    if trait != "any":
        call.require(TRAITS[trait], f"this form of {call.site.api}")
    return DECLARATIONS[name](call, call.place(dst, Space[space]), *rest)


def require_listed(call: Call, what: str, choice: object, listed: Mapping[Key, Collection[object]], fix: str) -> None:
    """Insist that `choice` is listed under one of the chip's traits, and otherwise name the chips where it is."""
    traits = [trait for trait, choices in listed.items() if choice in choices]
    if any(map(call.chip.has, traits)):
        return
    other = chips_with(*traits)
    message = f"{call.site.api} does not support {what} on {call.chip.arch}"
    raise call.fault("unsupported-on-arch", message, help=f"it needs {other}; or {fix}" if other else fix)


def require_ranges(call: Call, params: Any, **ranges: tuple[int, int]) -> None:
    for name, (lowest, highest) in ranges.items():
        call.require_range(name, getattr(params, name), lowest, highest)


def require_multiple(call: Call, what: str, value: int, unit: int, reason: str) -> None:
    if value % unit:
        message = f"{call.site.api} got {value} for `{what}`, which must be a multiple of {unit} {reason}"
        raise call.fault("bad-argument", message, on_chip="the result is undefined, or the core faults")


def beside(operand: Operand, space: Space, address: int, kind: NumberType) -> Operand:
    """Memory that a call reaches without naming it, such as the scales that go with a matrix in L0A."""
    return Operand(space, address, kind, is_tensor=operand.is_tensor)


def in_layout(operand: Operand, layout: Layout, *, align: int | None = None) -> Footprint:
    """A matrix in fractals. The layout counts units of storage, so two 4-bit values are one element."""
    return Footprint(operand, layout.shape, tuple(step * operand.type.size for step in layout.strides), align=align)


def transfer_cost(call: Call, dst: Footprint, src: Footprint, *, by_squares: bool = False) -> costs.Cost:
    if in_gm := next((side for side in (dst, src) if side.operand.space is Space.GM), None):
        return traffic.alone(call.chip, in_gm)
    return cube.move(call.chip, dst.operand.space, dst.byte_count, by_squares=by_squares)


def move(
    call: Call, dst: Footprint, src: Footprint, arrange: Arrange = unchanged, *, by_squares: bool = False
) -> Instruction:
    """Copy storage along one of the cube's paths. `arrange` may reorder it and add zeros."""
    cycles, latency = transfer_cost(call, dst, src, by_squares=by_squares)
    instruction = replace(paths.move(call, dst, src, arrange), cycles=cycles, latency=latency)
    return replace(instruction, tolerated_overlap=_LOADS_OVERLAP) if instruction.pipe is Pipe.MTE1 else instruction


def by_values(instruction: Instruction) -> Instruction:
    """Make a move arrange values, not bytes, where a byte packs two of them."""
    if instruction.reads[0].operand.type.bits != 4:
        return instruction
    arrange = instruction.spread

    def compute(stored: Array) -> Array:
        values = arrange(np.stack([stored & 0xF, stored >> 4], axis=-1).reshape(*stored.shape[:-1], -1))
        return np.asarray(values[..., ::2] | values[..., 1::2] << 4)

    def spread(marks: Array) -> Array:
        arranged = arrange(marks.repeat(2, axis=-1))
        return np.asarray(np.maximum(arranged[..., ::2], arranged[..., 1::2]))

    return replace(instruction, compute=compute, spread=spread)
