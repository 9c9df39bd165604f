"""Broadcasts, padding and changes of layout."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.chips.layouts import SIDE
from ascend_sim.instructions import Array, Fields, Operand
from ascend_sim.isa.high_level.elementwise import NUMBERS
from ascend_sim.isa.high_level.recipes import Temporary, api, cook, dense, padded, require, require_whole_blocks
from ascend_sim.isa.vector.extents import require_count
from ascend_sim.isa.vector.support import B8, B16, B32, FLOATS, Types
from ascend_sim.machine.calls import Call, Steps

_NOWHERE = -1
_WORDS = f"{B16} {B32} {FLOATS}"
_MOST_AXES = 9


def _places(call: Call, *shape: int) -> Array:
    require(call, math.prod(shape), f"a shape with elements, not {list(shape)}", "fill the tiling on the host first")
    require_count(call, math.prod(shape))
    return np.arange(math.prod(shape)).reshape(shape)


def _arrange(
    call: Call, dst: Operand, src: Operand, places: Array, filler: Any = 0, *, in_place: bool = False
) -> Steps:
    """Element i of `dst` is element `places[i]` of `src`, or `filler`."""
    places = places.ravel()
    real, value = places != _NOWHERE, np.asarray(filler).astype(dst.type.storage)
    recipe = (lambda x: x[places]) if real.all() else lambda x: np.where(real, x[places], value)
    out, x = dense(dst, len(places)), dense(src, int(places.max()) + 1)
    return cook(call, recipe, [out], [x], stored=True, in_place=in_place)


def _in_whole(places: Array, *axes: int) -> Array:
    """With these axes padded to whole fractals."""
    gaps = [(0, -length % SIDE if axis in axes else 0) for axis, length in enumerate(places.shape)]
    return np.pad(places, gaps, constant_values=_NOWHERE)


def _to_nz(places: Array) -> Array:
    whole = _in_whole(places, places.ndim - 2, places.ndim - 1)
    return whole.reshape(*whole.shape[:-1], -1, SIDE).swapaxes(-3, -2)


def _inverse(arranged: Array, shape: Sequence[int]) -> Array:
    """Where each element of an array of `shape` is, given which one each place of `arranged` holds."""
    flat = arranged.ravel()
    places = np.full(math.prod(shape), _NOWHERE)
    places[flat[flat != _NOWHERE]] = np.flatnonzero(flat != _NOWHERE)
    return places.reshape(shape)


@api("Broadcast")
def broadcast(
    call: Call, dst: Operand, src: Operand, wanted: tuple[int, ...], shape: tuple[int, ...], tmp: Temporary,
    axis: int | None,
) -> Steps:  # fmt: skip
    """`axis` is None in the form that takes a tiling."""
    Types(f"{B8} {FLOATS}", f"{NUMBERS} bool hifloat8_t fp8_e5m2_t fp8_e4m3fn_t").require(call, dst.type)
    if axis is None:
        call.require(Generation.C310, "`Broadcast` with a tiling")
    call.require_range("dim", len(shape), 1, _MOST_AXES if axis is None else 2)
    for place, (have, want) in enumerate(zip(shape, wanted, strict=True)):
        stretches = have == 1 and axis in (None, place)
        where = "" if axis is None else f" along axis {axis}"
        require(call, have == want or stretches, f"a source that stretches to {list(wanted)}{where}, not {list(shape)}")
    if call.chip.has(Generation.C220) and axis == 0 and len(shape) == 2 and shape[1] > 1 and shape != wanted:
        require_whole_blocks(call, "srcShape[1]", shape[1], src.type)
    return cook(call, lambda x: x, [dense(dst, *wanted)], [dense(src, *shape)], stored=True)


@api("Pad")
def pad(call: Call, dst: Operand, src: Operand, sides: Fields, tmp: Temporary, tiling: Fields) -> Steps:
    Types(_WORDS).require(call, src.type)
    places, used = _places(call, tiling.srcHeight, tiling.srcWidth), tiling.srcOriWidth
    call.require_range("srcOriWidth", used, 1, tiling.srcWidth)
    width = padded(tiling.srcWidth, src.type)
    require(call, not sides.leftPad or width != tiling.srcWidth, "`leftPad` to be 0 for rows of whole blocks")
    call.require_range("leftPad + rightPad", sides.leftPad + sides.rightPad, 1, width - used)
    gaps = [(0, 0), (sides.leftPad, width - used - sides.leftPad)]
    places = np.pad(places[:, :used], gaps, constant_values=_NOWHERE)
    return _arrange(call, dst, src, places, sides.padValue, in_place=True)


@api("UnPad")
def unpad(call: Call, dst: Operand, src: Operand, sides: Fields, tmp: Temporary, tiling: Fields) -> Steps:
    Types(_WORDS).require(call, src.type)
    places = _places(call, tiling.srcHeight, tiling.srcWidth)
    require_whole_blocks(call, "srcWidth", tiling.srcWidth, src.type)
    call.require_range("rightPad", sides.rightPad, 1, padded(1, src.type) - 1)
    return _arrange(call, dst, src, places[:, : -sides.rightPad], in_place=True)


_PERMUTATIONS = {"TRANSPOSE_ND2ND_021": (0, 2, 1), "TRANSPOSE_ND2ND_102": (1, 0, 2), "TRANSPOSE_ND2ND_210": (2, 1, 0)}


@api("Transpose")
def transpose(call: Call, dst: Operand, src: Operand, tmp: Temporary, kind: str, tiling: Fields) -> Steps:
    shape = tiling.shape[: tiling.rank]
    if kind in _PERMUTATIONS:
        Types(c310=f"{_WORDS} {B8} bfloat16_t").require(call, src.type)
        call.require_range("the number of axes", len(shape), 2 if kind.endswith("021") else 3, 3)
        return _arrange(call, dst, src, _places(call, *(1, *shape)[-3:]).transpose(_PERMUTATIONS[kind]))
    if kind == "TRANSPOSE_ND2NZ_WITH_INTLV":
        raise call.not_implemented(f"`{kind}`")
    Types(_WORDS).require(call, src.type)
    if kind == "TRANSPOSE_ND2ND_ONLY":
        require(call, len(shape) == 2 and not any(each % SIDE for each in shape), "two axes, multiples of 16")
        return _arrange(call, dst, src, _places(call, *shape).T)
    require(call, kind.startswith("TRANSPOSE_NZ2"), f"another kind than `{kind}`")
    require(call, len(shape) == 4, "a tiling for the shape [B, N, S, H/N]")
    batch, heads, length, width = shape
    joined = (batch, length, heads * width)
    if kind.endswith("WITH_N"):
        places = _inverse(_to_nz(_places(call, *joined)), (batch, length, heads, width)).swapaxes(1, 2)
    else:
        places = _inverse(_to_nz(_places(call, *shape)), shape).swapaxes(1, 2)
        places = places.reshape(joined) if kind.endswith("WITHOUT_N") else places
    return _arrange(call, dst, src, _to_nz(places) if "NZ2NZ" in kind else _in_whole(places, places.ndim - 1))


@api("TransData")
def change_format(
    call: Call, dst: Operand, src: Operand, tmp: Temporary, src_shape: tuple[int, ...], dst_shape: tuple[int, ...],
    source: str, target: str,
) -> Steps:  # fmt: skip
    Types(f"{B16} half bfloat16_t").require(call, src.type)
    shape, other = (src_shape, target) if source == "NCDHW" else (dst_shape, source)
    known = "NCDHW" in (source, target) and other in ("NDC1HWC0", "FRACTAL_Z_3D") and len(shape) == 5
    require(call, known, "NCDHW, with five axes, on one side and NDC1HWC0 or FRACTAL_Z_3D on the other")
    n, c, d, h, w = shape
    plain = _places(call, n, c, d, padded(h * w, src.type))
    split = _in_whole(plain[..., : h * w], *((1,) if other == "NDC1HWC0" else (0, 1)))
    split = split.reshape(len(split), -1, SIDE, d, h * w)
    arranged = split.transpose((0, 3, 1, 4, 2) if other == "NDC1HWC0" else (3, 1, 4, 0, 2))
    return _arrange(call, dst, src, arranged if source == "NCDHW" else _inverse(arranged, plain.shape))
