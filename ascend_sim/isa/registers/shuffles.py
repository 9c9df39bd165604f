"""Steps that make masks, and those in which lanes meet: reductions, interleaving, packing and squeezing."""

import numpy as np

from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import on_stored
from ascend_sim.isa.registers.arithmetic import BYTES, INTEGERS, REAL, WIDE
from ascend_sim.isa.registers.operations import (
    REGISTER_BYTES,
    Lanes,
    Operation,
    Shape,
    describes,
    require_type,
    types,
    unsigned,
)
from ascend_sim.isa.vector.reductions import tree_sum
from ascend_sim.isa.vector.support import arithmetic_saturates
from ascend_sim.machine.calls import Call
from ascend_sim.numbers.types import BOOL, INT32, TYPES, UINT8

BITS = Lanes.mask(REGISTER_BYTES)
CLAIM = Lanes.of(INT32, 2)  # The bytes of UB that the latest squeeze has claimed: from, to.
HISTOGRAM_BINS = 128


@describes("first_lanes")
def first_lanes(call: Call, count: int, implied: int) -> Operation:
    lane = np.arange(count)
    unit = "free" if implied else "mask"
    return Operation(unit, (), (Lanes.mask(count),), lambda first: lane < first, numbered=True, role="first_lanes")


@describes("pattern")
def pattern(call: Call, count: int) -> Operation:
    lane = np.arange(count)
    lowest = [lane < first for first in (count, 1, 2, 3, 4, 8, 16, 32, 64, 128)]
    table = np.array([*lowest, lane % 3 == 0, lane % 4 == 0, lane < count // 2, lane < count // 4, lane < 0, lane < 0])

    def chosen(numbers: Array) -> Array:
        for number in (numbers.min(), numbers.max()):
            call.require_range("pattern", int(number), 0, len(table) - 1)
        return np.asarray(table[numbers[:, 0]])

    return Operation("mask", (), (Lanes.mask(count),), chosen, numbered=True)


@describes("mask_register")
def mask_register(call: Call, size: int) -> Operation:
    call.require_range("sizeof(T)", size, 2, 4)
    bits = np.array([call.get("mask", -1) >> lane & 1 for lane in range(REGISTER_BYTES // size)], bool)
    return Operation("mask", (), (BITS,), lambda: bits.repeat(size))


@describes("mask_logic")
def mask_logic(call: Call, name: str) -> Operation:
    if name == "select":
        return Operation("mask", (BITS, BITS), (BITS,), np.copy, BITS, "select")
    logic: dict[str, formulas.Formula] = {
        "and": np.logical_and,
        "or": np.logical_or,
        "xor": np.logical_xor,
        "not": np.logical_not,
        "move": np.copy,
    }
    return Operation("mask", (BITS,) * (1 if name in ("not", "move") else 2), (BITS,), logic[name], BITS)


@describes("from_bits")
def from_bits(call: Call, spacing: int, implied: int) -> Operation:
    """A spacing of 0 keeps every second bit."""
    bit = np.arange(REGISTER_BYTES) // spacing if spacing else np.arange(REGISTER_BYTES) * 2

    def byte_of(part: Array) -> Array:
        if part.any():
            call.require_range("part", int(part.min() if part.min() < 0 else part.max()), 0, 8 * spacing - 1)
        return np.asarray((bit + part * (bit[-1] + 1)) // 8)

    def expand(data: Array, part: Array) -> Array:
        return np.asarray(np.take_along_axis(data, byte_of(part), axis=1) >> bit % 8 & 1)

    unit = "free" if implied else "single"
    return Operation(unit, (Lanes.of(UINT8),), (BITS,), expand, numbered=True, depends="bits", bytes_read=byte_of)


@describes("to_bits")
def to_bits(call: Call, spacing: int) -> Operation:
    count = REGISTER_BYTES // spacing
    lanes = (Lanes.mask(count),), (Lanes.of(UINT8, count // 8),)
    return Operation("free", *lanes, lambda bits: np.packbits(bits, axis=1, bitorder="little"), depends="span")


@describes("reduce")
def reduce(call: Call, to: Shape, of: Shape, kind: str, span: str) -> Operation:
    (target, _), (source, count) = to, of
    require_type(call, source, {"register": REAL | WIDE, "block": REAL | WIDE - types("int64 uint64")}.get(span, REAL))
    widens = kind == "SUM" and source.is_integer and source.size == 2
    wanted = TYPES[source.name.replace("16", "32")] if widens else source
    if target is not wanted:
        raise call.fault("bad-argument", f"{call.site.api} of `{source}` needs a `{wanted}` register for its result")
    width = {"register": count, "block": BLOCK_BYTES // source.size, "pair": 2}[span]
    saturate = source.is_float and arithmetic_saturates(call, source)
    add = on_stored(formulas.add, [target] * 2, target, saturate=True) if saturate else formulas.add

    def total(values: Array, mask: Array | None) -> Array:
        chosen = values if mask is None else np.where(mask, values, values.dtype.type(0))
        return tree_sum(add, chosen.astype(target.storage, copy=False), width).reshape(len(values), -1)

    extremes = (source.lowest, source.largest) if source.is_integer else (-np.inf, np.inf)
    worst = source.storage.type(extremes[kind == "MIN"])
    find, better = (np.ndarray.argmax, formulas.maximum) if kind == "MAX" else (np.ndarray.argmin, formulas.minimum)

    def extreme(values: Array, mask: Array | None) -> Array:
        chosen = (values if mask is None else np.where(mask, values, worst)).reshape(-1, width)
        places = find(source.decode(chosen), axis=1)
        best = chosen[np.arange(len(chosen)), places]
        if source.is_float and np.count_nonzero(best) < len(best):  # The two zeros differ here.
            best = tree_sum(better, chosen, width)
            places = (chosen.view(f"u{source.size}") == best.view(f"u{source.size}")[:, None]).argmax(axis=1)
        if span != "register":
            return np.reshape(best, (len(values), -1))
        both = np.empty((len(best), 2), best.dtype)
        both[:, 0] = best
        both.view(f"u{source.size}")[:, 1] = places if mask is None else np.maximum(places, mask.argmax(axis=1))
        return both

    indexed = kind != "SUM" and span == "register"
    results: tuple[Lanes, ...] = (Lanes.of(target, 2 if indexed else count // width),)
    if count * source.size > REGISTER_BYTES:
        results += (Lanes.of(target, 0)._replace(count=1),)  # A pair's result is two registers wide.
    compute = total if kind == "SUM" else extreme
    return Operation(
        "reduce",
        (Lanes.of(*of),),
        results,
        compute if len(results) == 1 else lambda values, mask: (compute(values, mask), 0),
        Lanes.mask(count),
        "given",
        depends="all" if span == "register" else "span",
    )


def _elements(size: int, *, of_mask: bool) -> Lanes:
    return Lanes(unsigned(size), REGISTER_BYTES // size, size) if size > 1 or not of_mask else BITS


@describes("interleave")
def interleave(call: Call, size: int, implied: int, of_masks: int = 0) -> Operation:
    lanes = _elements(size, of_mask=bool(of_masks))

    def weave(even: Array, odd: Array) -> tuple[Array, Array]:
        woven = np.stack([even, odd], axis=2).reshape(len(even), -1)
        return woven[:, : lanes.count], woven[:, lanes.count :]

    return Operation("free" if implied else "single", (lanes, lanes), (lanes, lanes), weave, depends="move")


@describes("deinterleave")
def deinterleave(call: Call, size: int, implied: int, of_masks: int = 0) -> Operation:
    lanes = _elements(size, of_mask=bool(of_masks))

    def unweave(first: Array, second: Array) -> tuple[Array, Array]:
        both = np.concatenate([first, second], axis=1)
        return both[:, 0::2], both[:, 1::2]

    return Operation("free" if implied else "single", (lanes, lanes), (lanes, lanes), unweave, depends="move")


def _require_double(call: Call, narrow: Shape, wide: Shape) -> None:
    require_type(call, narrow[0], INTEGERS)
    require_type(call, wide[0], WIDE)
    if wide[0].size != 2 * narrow[0].size:
        message = f"{call.site.api} doubles or halves the width, which `{narrow[0]}` and `{wide[0]}` do not"
        raise call.fault("bad-argument", message)


def _half_of(lanes: Lanes, count: int, high: int) -> Lanes:
    return lanes._replace(count=count, offset=high * REGISTER_BYTES // 2)


@describes("pack")
def pack(call: Call, to: Shape, of: Shape, high: int) -> Operation:
    _require_double(call, to, of)
    low_halves = Lanes(to[0], of[1], of[0].size)
    return Operation("single", (low_halves,), (_half_of(Lanes.of(*to), of[1], high),), np.asarray)


@describes("unpack")
def unpack(call: Call, to: Shape, of: Shape, high: int) -> Operation:
    _require_double(call, of, to)
    return Operation("single", (_half_of(Lanes.of(*of), to[1], high),), (Lanes.of(*to),), np.asarray)


@describes("pack_mask")
def pack_mask(call: Call, high: int) -> Operation:
    return Operation("single", (Lanes.mask(128),), (_half_of(BITS, 128, high),), np.asarray)


@describes("unpack_mask")
def unpack_mask(call: Call, high: int) -> Operation:
    return Operation("single", (_half_of(BITS, 128, high),), (Lanes.mask(128),), np.asarray)


@describes("squeeze")
def squeeze(call: Call, to: Shape, of: Shape) -> Operation:
    lanes = Lanes.of(unsigned(of[0].size))

    def close_up(values: Array, mask: Array | None) -> Array:
        if mask is None:
            return values
        return np.take_along_axis(values * mask, np.argsort(~mask, axis=1, kind="stable"), axis=1)

    return Operation("single", (lanes,), (lanes,), close_up, Lanes.mask(lanes.count), "given", depends="picked")


@describes("unsqueeze")
def unsqueeze(call: Call, shape: Shape) -> Operation:
    require_type(call, shape[0], INTEGERS - types("int64 uint64"))
    lanes = (Lanes.mask(shape[1]),), (Lanes.of(*shape),)
    return Operation("single", *lanes, lambda mask: mask.cumsum(axis=1) - mask, depends="all")


@describes("counter")
def counter(call: Call, action: str, shape: Shape) -> Operation:
    """AR is kept as the bytes that the latest squeeze has claimed; its value is their end."""
    size, count = shape[0].size, shape[1]

    def claim(ar: Array, mask: Array) -> Array:
        lengths = mask.sum(axis=1) * size
        ends = ar[1] + lengths.cumsum()
        claims = np.stack([ends - lengths, ends], axis=1)
        ar[:] = claims[-1]
        return claims

    def clear(ar: Array) -> Array:
        ar[:] = 0
        return ar

    if action == "claim":
        return Operation("free", (Lanes.mask(count),), (CLAIM,), claim, depends="all", counter=True)
    return Operation("free", (), (CLAIM,), clear if action == "clear" else np.copy, counter=True)


@describes("permute")
def permute(call: Call, shape: Shape, index: Shape) -> Operation:
    lanes = Lanes.of(unsigned(shape[0].size))
    require_type(call, index[0], {lanes.type} & (BYTES | types("uint16 uint32")))

    def pick(values: Array, places: Array) -> Array:
        return np.take_along_axis(values, places.astype(np.intp) % lanes.count, axis=1)

    return Operation("single", (lanes, lanes), (lanes,), pick, depends="picked")


@describes("histogram")
def histogram(call: Call, to: Shape, of: Shape, upper: int, cumulative: int) -> Operation:
    require_type(call, to[0], types("uint16"))
    require_type(call, of[0], types("uint8"))

    def count(values: Array, before: Array, mask: Array | None) -> Array:
        places = values + np.arange(len(values))[:, None] * 256
        counts = np.bincount(places.ravel() if mask is None else places[mask], minlength=places.size).reshape(-1, 256)
        counts = counts.cumsum(axis=1) if cumulative else counts
        after: Array = before + counts[:, upper * HISTOGRAM_BINS :][:, :HISTOGRAM_BINS]
        return after

    bins = Lanes.of(*to)
    return Operation("reduce", (Lanes.of(*of), bins), (bins,), count, Lanes(BOOL, 256, 1), "given", depends="all")
