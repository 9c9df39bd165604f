"""Steps that touch UB, and the barriers between them."""

import re
from itertools import product

import numpy as np

from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array
from ascend_sim.isa.registers.operations import (
    REGISTER_BYTES,
    Lanes,
    Operation,
    Shape,
    Transfer,
    describes,
    types,
    unsigned,
)
from ascend_sim.isa.registers.shuffles import CLAIM
from ascend_sim.machine.calls import Call
from ascend_sim.numbers.types import UINT8, UINT32, NumberType

BLOCKS = REGISTER_BYTES // BLOCK_BYTES
KINDS = ("VEC_LOAD", "VEC_STORE", "SCALAR_LOAD", "SCALAR_STORE")
C_KINDS = {"VLD": "VEC_LOAD", "VST": "VEC_STORE", "LD": "SCALAR_LOAD", "ST": "SCALAR_STORE"}
_WIDTHS = {"US": (1, 2), "DS": (1, 2), "UNPACK4": (1,), "E2B": (2, 4), "PACK": (2, 4, 8), "PACK4": (4,)}


def _mode(call: Call, dist: str, size: int) -> tuple[str, int]:
    """`DIST_BRC_B16` is the mode BRC on elements of 2 bytes."""
    mode, bits = re.fullmatch(r"(?:DIST_)?(.*?)(?:_B(\d+))?", dist).groups()  # type: ignore[union-attr]
    size = int(bits) // 8 if bits else size
    if size not in _WIDTHS.get(mode, (size,)) or (size == 8 and mode in ("BRC", "UNPACK")):
        raise call.fault("unsupported-on-arch", f"{call.site.api} has no {mode} mode for elements of {size} bytes")
    return mode, size


@describes("load")
def load(call: Call, dist: str, size: int, shape: Shape) -> Transfer:
    if dist == "MASK":
        return Transfer("load", outputs=(Lanes.of(UINT8, size),), align=min(size, BLOCK_BYTES), pitch=1)
    mode, size = _mode(call, dist, size)
    element = unsigned(size)
    count = shape[0].size * shape[1] // size
    lanes, lane, block = Lanes.of(element, count), np.arange(count), BLOCK_BYTES // size
    match mode:
        case "NORM":
            return Transfer("load", outputs=(lanes,), pitch=size)
        case "ANYWHERE":
            return Transfer("load", outputs=(lanes,), pitch=size, align=size)
        case "UNALIGNED":
            return Transfer("load", outputs=(lanes,), pitch=size, align=size, position=2, role="primed")
        case "BRC":
            return Transfer("load", outputs=(lanes,), align=size)
        case "DS":
            return Transfer("wide_load", outputs=(lanes,), pitch=2 * size)
        case "UNPACK" | "UNPACK4":
            factor = 2 if mode == "UNPACK" else 4
            return Transfer("load", outputs=(Lanes(element, count // factor, size * factor),), pitch=size)
        case "DINTLV" if not dist.startswith("DIST"):
            return Transfer("wide_load", outputs=(Lanes.of(element, 2 * count),), pitch=size, position=2)
        case "US" | "BLK" | "E2B":
            offsets = {"US": lane // 2, "BLK": lane % block, "E2B": lane // block}[mode] * size
            align = BLOCKS * size if mode == "E2B" else BLOCK_BYTES
            return Transfer("load", outputs=(lanes,), places=lambda _: offsets, align=align)
    raise call.fault("bad-argument", f"{call.site.api} with {dist} needs two registers")


def _store(lanes: Lanes, *controls: Lanes, **details: object) -> Transfer:
    return Transfer("store", (lanes, *controls), kind="VEC_STORE", **{"position": 0} | details)  # type: ignore[arg-type]


@describes("store")
def store(call: Call, dist: str, size: int, shape: Shape) -> Transfer:
    if dist.endswith("MASK"):
        return _store(Lanes.of(UINT8, size), pitch=1, align=size, role="buffered" if dist != "MASK" else "")
    mode, size = _mode(call, dist, size)
    count = shape[0].size * shape[1] // size
    lanes, mask = Lanes.of(unsigned(size), count), Lanes.mask(count)
    match mode:
        case "NORM":
            return _store(lanes, mask=mask, pitch=size)
        case "ANYWHERE" | "UNALIGNED":
            return _store(lanes, mask=mask, pitch=size, align=size, role="buffered" if mode == "UNALIGNED" else "")
        case "FIRST_ELEMENT":
            return _store(lanes._replace(count=1), pitch=size, align=size)
        case "PACK" | "PACK4":
            kept = size // (2 if mode == "PACK" else 4)
            return _store(Lanes(unsigned(kept), count, size), mask=mask, pitch=kept)
        case "INTLV" if not dist.startswith("DIST"):
            return _store(lanes._replace(count=2 * count), pitch=size)
    raise call.fault("bad-argument", f"{call.site.api} with {dist} needs two registers")


@describes("blocks")
def blocks(call: Call, shape: Shape, writes: int) -> Transfer:
    size, count = shape[0].size, shape[1]
    lanes, mask = Lanes.of(unsigned(size)), Lanes.mask(count)
    block, within = np.divmod(np.arange(count) * size, BLOCK_BYTES)

    def places(stride: Array) -> Array:
        offsets: Array = block * stride * BLOCK_BYTES + within
        return offsets

    def whole_blocks(mask: Array) -> Array:
        chosen: Array = mask.reshape(len(mask), BLOCKS, -1).max(axis=2)[:, block]
        return chosen

    if writes:
        return _store(lanes, mask=mask, places=places)
    return Transfer("wide_load", outputs=(lanes,), mask=mask, places=places, active=whole_blocks)


def _indices(call: Call, index: Shape, shape: Shape) -> Lanes:
    allowed = {1: "uint16", 2: "uint16", 4: "uint32", 8: "uint32 uint64"}[shape[0].size]
    if index[0] not in types(allowed):
        message = f"{call.site.api} of `{shape[0]}` needs `{allowed.split()[0]}_t` indices, not `{index[0]}`"
        raise call.fault("bad-argument", message)
    return Lanes.of(index[0], min(index[1], shape[1]))


@describes("gather")
def gather(call: Call, shape: Shape, index: Shape, size: int) -> Transfer:
    indices = _indices(call, index, shape)
    lanes = Lanes(unsigned(size), indices.count, shape[0].size * shape[1] // indices.count)
    return Transfer(
        "gather", (indices,), (lanes,), mask=Lanes.mask(lanes.count), places=lambda _, at: at.astype(np.int64) * size
    )


@describes("gather_blocks")
def gather_blocks(call: Call, shape: Shape) -> Transfer:
    block, within = np.divmod(np.arange(0, REGISTER_BYTES, 4), BLOCK_BYTES)
    words = Lanes.of(UINT32)

    def places(_: Array, offsets: Array) -> Array:
        return np.asarray(offsets[:, block] + within)

    return Transfer(
        "wide_load",
        (Lanes.of(UINT32, BLOCKS),),
        (words,),
        mask=Lanes.mask(words.count),
        places=places,
        active=lambda mask, _: mask[:, block],
        role="whole_blocks",
    )


@describes("scatter")
def scatter(call: Call, shape: Shape, index: Shape) -> Transfer:
    indices, size = _indices(call, index, shape), shape[0].size
    lanes = Lanes(unsigned(size), indices.count, size * shape[1] // indices.count)
    return Transfer(
        "scatter",
        (lanes, indices),
        mask=Lanes.mask(lanes.count),
        kind="VEC_STORE",
        places=lambda _, at: at.astype(np.int64) * size,
        position=0,
    )


@describes("store_squeezed")
def store_squeezed(call: Call, shape: Shape) -> Transfer:
    size = shape[0].size
    offsets = np.arange(shape[1]) * size
    return _store(
        Lanes.of(unsigned(size)),
        CLAIM,
        places=lambda _, claim: claim[:, :1] + offsets,
        active=lambda _, claim: offsets < claim[:, 1:] - claim[:, :1],
        align=size,
        role="buffered",
    )


@describes("scalar")
def scalar(call: Call, writes: int, size: int) -> Transfer:
    """The value is the program's own business, so a load is needed whatever follows."""
    lanes = Lanes.of(unsigned(size), 1)
    kind = "SCALAR_STORE" if writes else "SCALAR_LOAD"
    value = lanes.type if writes else None
    return Transfer("scalar", (), (lanes,), scalar=value, kind=kind, align=1, pitch=size, position=None)


@describes("dump")
def dump(call: Call, number_type: NumberType, from_ub: int) -> Operation:
    if from_ub:
        return Operation("free", (), (Lanes.of(number_type),), role="dump_ub", scalar=UINT32)
    return Operation("free", (Lanes.of(number_type),), role="dump", scalar=UINT32)


@describes("marker")
def marker(call: Call, role: str) -> Operation:
    return Operation("load" if role == "prime" else "store", role=role)


@describes("barrier")
def barrier(call: Call, earlier: str, later: str = "") -> Operation:
    if not later:
        first, second = earlier.split("_")
        groups = [{"V": "VEC_ALL", "S": "SCALAR_ALL"}[letter] for letter in first] if second == "ALL" else []
        earlier, later = groups or (C_KINDS[first], C_KINDS[second])
    elif earlier.endswith("ALL") != later.endswith("ALL") or earlier[:6] == later[:6] == "SCALAR" or (
        earlier.endswith("LOAD") and later.endswith("LOAD")
    ):  # fmt: skip
        raise call.fault("bad-argument", f"{call.site.api} has no form from {earlier} to {later}")
    sides = [[kind for kind in KINDS if kind.startswith(side.removesuffix("ALL"))] for side in (earlier, later)]
    return Operation("barrier", role="barrier", orders=tuple(product(sides[0], sides[1])))


@describes("missing")
def missing(call: Call, what: str) -> Operation:
    raise call.not_implemented(what)
