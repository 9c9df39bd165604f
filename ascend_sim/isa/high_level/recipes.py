"""Turns a recipe into work for pipe V, and checks what all high-level calls have in common."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ascend_sim.chips import Pipe, Space, Work
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.isa import formulas
from ascend_sim.isa.high_level.probes import Probe, Recipe, marks_of
from ascend_sim.isa.high_level.temporaries import Need, need_of
from ascend_sim.isa.memory import spare
from ascend_sim.isa.vector.extents import note_empty, require_count, values_per_unit
from ascend_sim.isa.vector.overlaps import require_apart, share_bytes
from ascend_sim.isa.vector.support import arithmetic_saturates
from ascend_sim.machine.calls import Call, Declaration, Step, Steps, declares
from ascend_sim.machine.layout import POISON, UNWRITTEN_ON_CHIP
from ascend_sim.numbers.types import UINT8, NumberType
from ascend_sim.timing.high_level import LANES, Pass, sequence

Source = Footprint | Array  # An array is a constant.
Temporary = Operand | None  # None: the call takes spare UB.


def api(*names: str) -> Callable[[Declaration], Declaration]:
    """Declare `high_level.NAME`. A record ends with whether it holds the parameter `tmp`."""

    def register(function: Declaration) -> Declaration:
        parameters = list(inspect.signature(function).parameters)[1:]

        def declaration(call: Call, *arguments: Any) -> Steps:
            *given, has_tmp = arguments
            if "tmp" in parameters and not has_tmp:
                given.insert(parameters.index("tmp"), None)
            return function(call, *given)

        declares(*(f"high_level.{name}" for name in names))(declaration)
        return function

    return register


def name_of(call: Call) -> str:
    return call.name.rpartition(".")[2]


def require(call: Call, condition: object, rule: str, help: str = "") -> None:
    if not condition:
        raise call.fault("bad-argument", f"{call.site.api} needs {rule}", help=help)


def require_whole_blocks(call: Call, what: str, count: int, number_type: NumberType) -> None:
    per_block = 8 * BLOCK_BYTES // number_type.bits
    if count % per_block:
        raise call.fault(
            "misaligned",
            f"{call.site.api} needs rows of whole 32 B blocks, but `{what}` is {count} `{number_type}`s",
            on_chip="the results are wrong, or the core faults",
            help=f"pad each row to {padded(count, number_type)} elements",
        )


def padded(count: int, number_type: NumberType) -> int:
    return count + -count % (8 * BLOCK_BYTES // number_type.bits)


def length_of(operand: Operand) -> int:
    return 8 * (operand.size or 0) // operand.type.bits


def matrix(operand: Operand, rows: int, columns: int, pitch: int | None = None) -> Footprint:
    """Rows that start `pitch` elements apart, or else lie back to back."""
    bytes_apart = (columns if pitch is None else pitch) * operand.type.bits // 8
    return Footprint.rows(operand, rows, -(-columns // values_per_unit(operand.type)), bytes_apart)


def dense(operand: Operand, *shape: int) -> Footprint:
    strides = tuple(math.prod(shape[axis + 1 :]) * operand.type.size for axis in range(len(shape)))
    return Footprint(operand, shape, strides)


def scalar(value: Any, number_type: NumberType) -> Array:
    """A number as recipes see it, once C++ has converted it to `number_type`."""
    return number_type.decode(np.asarray(value).astype(number_type.storage))


def row_max(x: Array) -> Array:
    result: Array = np.maximum.reduce(x, axis=-1, keepdims=True)
    return result


def row_sum(x: Array) -> Array:
    result: Array = np.add.reduce(x, axis=-1, keepdims=True)
    return result


def cook(
    call: Call,
    recipe: Recipe,
    outs: Sequence[Footprint],
    sources: Sequence[Source],
    tmp: Temporary = None,
    *,
    in_place: bool = False,
    reused: Sequence[Footprint] = (),
    stored: bool = False,
    steering: Callable[[Array], Array] | None = None,
    passes: Sequence[Pass] = (),
    need: Need | None = None,
) -> list[Step]:
    """`recipe` maps the values of `sources` to those of `outs`, which are rounded once.

    in_place: a result may start where a source does.
    reused: sources that `isReuseSource` lets the call destroy.
    stored: the recipe takes and gives storage, not values.
    steering: the first source only decides what goes where; this says how its own marks spread.
    passes: instructions that running the recipe does not reveal.
    """
    call.set(mask=None, mask_is_count=None)
    reads = [source for source in sources if isinstance(source, Footprint)]
    for footprint in (*outs, *reads):
        call.place(footprint.operand, Space.UB)
        require_count(call, math.prod(footprint.shape))
    if any(0 in footprint.shape for footprint in (*outs, *reads)):
        note_empty(call)
        return []
    for index, out in enumerate(outs):
        apart = [read for read in reads if not (in_place and read.operand.address == out.operand.address)]
        require_apart(call, out, *apart, *outs[:index])

    dish = _Dish(call, recipe, outs, sources, stored)
    if steering:
        spread = partial(dish.steered_spread, steering)
        made = dish.passes(np.zeros(reads[0].shape, reads[0].operand.type.storage))
    else:
        spread, made = dish.spread, dish.passes()  # type: ignore[assignment]

    if need is None:
        largest = max(reads or outs, key=lambda footprint: math.prod(footprint.shape))
        rows = largest.shape[0] if len(largest.shape) > 1 else 1
        columns = math.prod(largest.shape) // rows
        need = need_of(call.chip, name_of(call), rows, columns, largest.operand.type.size, bool(reused))
    lost = [each for each in reused if not any(share_bytes(each, out) for out in outs)]
    rounds = 1
    if need.least:
        lost.append(scratch := _scratch(call, tmp, need, [*outs, *reads]))
        rounds = -(-need.most // scratch.byte_count)
    all_passes = [*made, *passes] or [(Work.SIMPLE, -(-outs[0].byte_count // REPEAT_BYTES))]
    cycles, latency = sequence(call.chip, all_passes, rounds)
    work = Instruction(Pipe.V, reads, outs, dish.compute, cycles, latency, spread, steering=int(bool(steering)))
    return [work, *map(_spoiling, lost)]


class _Dish:
    """A recipe with its operands: as a function of storage, and as a function of marks."""

    def __init__(
        self, call: Call, recipe: Recipe, outs: Sequence[Footprint], sources: Sequence[Source], stored: bool
    ) -> None:
        self.recipe, self.outs, self.stored = recipe, outs, stored
        self.reads = [source for source in sources if isinstance(source, Footprint)]
        self.constants = [(place, each) for place, each in enumerate(sources) if not isinstance(each, Footprint)]
        self.decoders: list[Any] = [np.asarray if stored else read.operand.type.decode for read in self.reads]
        self.encoders = [np.asarray if stored else _encoder(call, out.operand.type) for out in outs]

    def _results(self, arguments: list[Any]) -> tuple[Any, ...]:
        for place, constant in self.constants:
            arguments.insert(place, constant)
        with np.errstate(all="ignore"):
            results = self.recipe(*arguments)
        return results if isinstance(results, tuple) else (results,)

    def compute(self, *arrays: Array) -> Any:
        results = self._results([decode(each) for decode, each in zip(self.decoders, arrays, strict=True)])
        return _one_or_all([encode(each) for encode, each in zip(self.encoders, results, strict=False)])

    def _probed(self, marks: Sequence[Array], passes: list[Pass], first: Array | None) -> list[Array]:
        probes: list[Any] = [
            Probe.of(each.repeat(values_per_unit(read.operand.type), -1), passes)
            for each, read in zip(marks, self.reads, strict=True)
        ]
        if first is not None:
            probes[0] = self.decoders[0](first)
        results = zip(map(marks_of, self._results(probes)), self.outs, strict=False)
        return [
            np.maximum(each[..., ::2], each[..., 1::2]) if out.operand.type.bits == 4 and not self.stored else each
            for each, out in results
        ]

    def spread(self, *marks: Array) -> Any:
        return _one_or_all(self._probed(marks, [], None))

    def steered_spread(self, steering: Callable[[Array], Array], first: Array, *marks: Array) -> Any:
        return _one_or_all([np.maximum(each, steering(marks[0])) for each in self._probed(marks, [], first)])

    def passes(self, first: Array | None = None) -> list[Pass]:
        passes: list[Pass] = []
        self._probed([np.zeros(read.shape, np.uint8) for read in self.reads], passes, first)
        narrow = [
            each for each in (*self.reads, *self.outs) if each.operand.type.is_float and each.operand.type.size < 4
        ]
        return passes + [(Work.CAST, -(-math.prod(each.shape) // LANES)) for each in narrow if not self.stored]


def _one_or_all(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _encoder(call: Call, number_type: NumberType) -> Callable[[Array], Array]:
    if number_type.is_float and number_type.size == 2 and arithmetic_saturates(call, number_type):
        return lambda values: number_type.encode(formulas.saturated(values, number_type))
    return number_type.encode


def _scratch(call: Call, tmp: Temporary, need: Need, operands: Sequence[Footprint]) -> Footprint:
    """The bytes of the temporary buffer that the call uses."""
    why = "this least size is the simulator's own; the vendor's library may need more"
    if tmp is None:
        start, end = spare(call, Space.UB)
        if end - start < need.least:
            message = f"{call.site.api} needs {need.least} bytes of spare UB, but the buffers leave {end - start}"
            raise call.fault("capacity", message, why=why, help="shrink the tiles, or pass a `sharedTmpBuffer`")
        place = Operand(Space.UB, start, UINT8, end - start, (start, end), is_tensor=True)
    else:
        place = call.place(tmp, Space.UB).viewed_as(UINT8)
        if (place.size or 0) < need.least:
            raise call.fault(
                "out-of-bounds",
                f"{call.site.api} needs {need.least} temporary bytes, but `{call.site.name_of(tmp)}` has {place.size}",
                at=tmp,
                why=why,
                help="on the host, get the size from this API's `Get...TmpSize` function",
            )
    scratch = Footprint.linear(place, min(place.size or 0, need.most))
    if clash := next((each.operand for each in operands if share_bytes(scratch, each)), None):
        owner = f"`{call.site.name_of(tmp)}`" if tmp else "the UB that no `InitBuffer` or allocator has taken"
        raise call.fault(
            "bad-argument",
            f"{call.site.api} keeps its temporary data in {owner}, which overlaps `{call.site.name_of(clash)}`",
            at=clash,
            on_chip="no error, and the results are wrong",
            help="pass a `sharedTmpBuffer` that holds nothing else",
        )
    return scratch


def _spoiling(footprint: Footprint) -> Instruction:
    """What the call leaves in these bytes is of no use to the kernel."""
    size = footprint.operand.type.size
    as_bytes = Footprint(replace(footprint.operand, type=UINT8), (*footprint.shape, size), (*footprint.strides, 1))
    return Instruction(
        Pipe.V, [], [as_bytes], lambda: POISON, 0, spread=lambda: UNWRITTEN_ON_CHIP, makes_junk=True, in_order=True,
        arithmetic=0,
    )  # fmt: skip
