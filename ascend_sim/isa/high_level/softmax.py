"""Softmax along rows, its running forms for attention, and its gradient."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Space
from ascend_sim.chips.layouts import SIDE
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.formulas import exp
from ascend_sim.isa.high_level.probes import Recipe
from ascend_sim.isa.high_level.recipes import (
    Temporary,
    api,
    cook,
    dense,
    matrix,
    name_of,
    require,
    require_whole_blocks,
    row_max,
    row_sum,
    scalar,
)
from ascend_sim.isa.vector.support import FLOATS, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import FLOAT, TYPES

_MEAN_PARTS = 8


@dataclass(frozen=True)
class Rows:
    """`count` rows of `width` elements, of which the first `used` count towards a row's maximum and sum."""

    call: Call
    count: int
    width: int
    used: int
    fractal: bool = False
    packed_statistics: bool = False  # One number a row, not one block.

    @classmethod
    def of(cls, call: Call, src: Operand, shape: Fields, nz: int = 0, basic: int = 0, packed: int = 0) -> "Rows":
        Types(FLOATS).require(call, src.type)
        require(
            call,
            shape.srcM and shape.srcK,
            "the shape of its source",
            "pass a `SoftMaxShapeInfo`: {rows, padded columns, rows, columns}",
        )
        require_whole_blocks(call, "srcK", shape.srcK, src.type)
        call.require_range("oriSrcM", shape.oriSrcM, 1, shape.srcM)
        call.require_range("oriSrcK", shape.oriSrcK, 1, shape.srcK)
        require(call, not nz or shape.srcK % SIDE == 0, f"`srcK` to be a multiple of {SIDE} in the NZ format")
        require(
            call,
            not basic or (shape.srcM % 8 == 0 and shape.srcK % 64 == 0),
            f"a multiple of 8 rows of a multiple of 64 elements for `isBasicBlock`, not {shape.srcM} of {shape.srcK}",
        )
        return cls(call, shape.srcM, shape.srcK, shape.oriSrcK, bool(nz), bool(packed))

    def data(self, operand: Operand) -> Footprint:
        if not self.fractal:
            return dense(operand, self.count, self.width)
        size, shape = operand.type.size, (self.count, self.width // SIDE, SIDE)
        return Footprint(operand, shape, (SIDE * size, self.count * SIDE * size, size))

    def statistic(self, operand: Operand) -> Footprint:
        """Where a number for each row is written: all over a block."""
        return dense(operand, self.count, 1 if self.packed_statistics else BLOCK_BYTES // operand.type.size)

    def given(self, operand: Operand) -> Footprint:
        return matrix(operand, self.count, 1, self.statistic(operand).shape[1])

    def max(self, x: Array) -> Array:
        return row_max(x[:, : self.used])

    def sum(self, x: Array) -> Array:
        return row_sum(x[:, : self.used])

    def exponentials(self, x: Array, top: Array) -> tuple[Array, Array]:
        weights = exp(x - top)
        return weights, self.sum(weights)

    def cook(
        self, recipe: Recipe, outs: Sequence[Footprint], sources: Sequence[Footprint], tmp: Temporary,
        in_place: bool = True,
    ) -> Steps:  # fmt: skip
        def on_fractals(*arrays: Array) -> tuple[Array, ...]:
            results = recipe(*(each.reshape(self.count, -1) for each in arrays))
            pairs = zip(results if isinstance(results, tuple) else [results], outs, strict=False)
            return tuple(each.reshape(out.shape) if len(out.shape) == 3 else each for each, out in pairs)

        return cook(self.call, on_fractals if self.fractal else recipe, outs, sources, tmp, in_place=in_place)


def _require_statistics(call: Call, src: Operand, total: Operand) -> None:
    require(call, total.type in (src.type, FLOAT), f"sums and maxima of `{src.type}` or `float`")


def _softmax(rows: Rows, x: Array) -> tuple[Array, Array, Array]:
    top = rows.max(x)
    weights, total = rows.exponentials(x, top)
    return weights / total, total, top


@api("SoftMax", "LogSoftMax")
def softmax(
    call: Call, dst: Operand, total: Operand, top: Operand, src: Operand, tmp: Temporary, shape: Fields, nz: int,
    basic: int,
) -> Steps:  # fmt: skip
    rows = Rows.of(call, src, shape, nz, basic)
    _require_statistics(call, src, total)
    outs = [rows.data(dst), rows.statistic(total), rows.statistic(top)]

    def logarithms(x: Array) -> tuple[Array, ...]:
        """To base 10, as documented."""
        shares, *statistics = _softmax(rows, x)
        return np.log10(shares), *statistics

    if name_of(call) == "LogSoftMax":
        return rows.cook(logarithms, outs, [rows.data(src)], tmp, in_place=False)
    return rows.cook(lambda x: _softmax(rows, x), outs, [rows.data(src)], tmp)


@api("alone.SoftMax")
def softmax_alone(call: Call, dst: Operand, src: Operand, tmp: Temporary, shape: Fields, basic: int) -> Steps:
    rows = Rows.of(call, src, shape, basic=basic)
    return rows.cook(lambda x: _softmax(rows, x), [rows.data(dst)], [rows.data(src)], tmp)


@api("SimpleSoftMax")
def simple_softmax(
    call: Call, dst: Operand, total: Operand, top: Operand, src: Operand, tmp: Temporary, shape: Fields, nz: int,
    basic: int,
) -> Steps:  # fmt: skip
    rows = Rows.of(call, src, shape, nz, basic)
    _require_statistics(call, src, total)
    sources = [rows.data(src), rows.given(total), rows.given(top)]
    return rows.cook(lambda x, total, top: exp(x - top) / total, [rows.data(dst)], sources, tmp)


def _flash(rows: Rows, x: Array, old_total: Array | None = None, old_top: Array | None = None) -> tuple[Array, ...]:
    """The weights, sum and maximum; after an update, also the factor for earlier results and this piece's maximum."""
    own_top = rows.max(x)
    if old_total is None or old_top is None:
        return *rows.exponentials(x, own_top), own_top
    top = np.maximum(own_top, old_top)
    weights, total = rows.exponentials(x, top)
    factor = exp(old_top - top)
    return weights, factor * old_total + total, top, factor, own_top


@api("SoftmaxFlash", "SoftmaxFlashV2")
def flash(
    call: Call, dst: Operand, total: Operand, top: Operand, src: Operand, factor: Operand, old_total: Operand,
    old_top: Operand, tmp: Temporary, shape: Fields, update: int, nz: int, basic: int, packed: int,
    own_top: Operand | None = None,
) -> Steps:  # fmt: skip
    rows = Rows.of(call, src, shape, nz, basic, packed)
    _require_statistics(call, src, total)
    outs, sources = [rows.data(dst), rows.statistic(total), rows.statistic(top)], [rows.data(src)]
    if update:
        outs += [rows.statistic(each) for each in (factor, own_top) if each]
        sources += [rows.given(old_total), rows.given(old_top)]

    def normalised(x: Array, *old: Array) -> tuple[Array, ...]:
        weights, total, top, *rest = _flash(rows, x, *old)
        return weights / total, total, top, *([rest[0] * old[0] / total] if old else [])

    recipe = normalised if name_of(call) == "SoftmaxFlash" else lambda *arrays: _flash(rows, *arrays)
    return rows.cook(recipe, outs, sources, tmp)


@api("with_maximum.SoftmaxFlashV2")
def flash_with_maximum(
    call: Call, dst: Operand, own_top: Operand, total: Operand, top: Operand, src: Operand, factor: Operand,
    old_total: Operand, old_top: Operand, tmp: Temporary, shape: Fields, update: int, packed: int,
) -> Steps:  # fmt: skip
    require(call, packed, "the mode `SOFTMAX_OUTPUT_WITHOUT_BRC` when it has `outReduceMax`, or it computes nothing")
    return flash(call, dst, total, top, src, factor, old_total, old_top, tmp, shape, update, 0, 0, packed, own_top)


@api("SoftmaxFlashV3")
def flash_about_means(
    call: Call, dst: Operand, mean: Operand, total: Operand, top: Operand, src: Operand, factor: Operand,
    old_mean: Operand, old_total: Operand, old_top: Operand, tmp: Temporary, given: Fields, update: int,
) -> Steps:  # fmt: skip
    """Each eighth of a row is first shifted by how far its mean lies from the row's."""
    Types("half>float").require(call, src.type, mean.type)
    rows = Rows.of(call, src, given)
    regular = rows.width >= 512 and rows.width % 64 == 0 and rows.count % 8 == 0 and rows.used == rows.width
    require(call, regular, "a multiple of 8 unpadded rows, each a multiple of 64 elements and at least 512")
    call.require_range("splitMeanCnt", given.splitMeanCnt, _MEAN_PARTS, _MEAN_PARTS)
    require(call, given.loopCnt or not update, "`loopCnt` to be at least 1")
    with np.errstate(all="ignore"):
        gain = given.alpha / (1 - given.alpha)

    def recipe(x: Array, *old: Array) -> tuple[Array, ...]:
        # The documented order: blocks of the first 512 elements, then the later repeats on top.
        lanes = row_sum(x[:, :512].reshape(rows.count, 64, 8))[..., 0]
        lanes = lanes + np.add.reduce(x[:, 512:].reshape(rows.count, rows.width // 64 - 8, 64), axis=1)
        local = row_sum(lanes.reshape(rows.count, _MEAN_PARTS, 8)) * (_MEAN_PARTS / rows.width)
        own = row_sum(local[..., 0]) * (1 / _MEAN_PARTS)
        x = (x.reshape(rows.count, _MEAN_PARTS, -1) - (own[..., None] - local) * gain).reshape(x.shape)
        if not old:
            return *_flash(rows, x), own
        mean = (own + old[0] * (given.loopCnt - 1)) / given.loopCnt
        shifted = _flash(rows, x + (own - mean) * gain, old[1], old[2] + (old[0] - mean) * gain)
        return *shifted[:3], mean, shifted[3]

    outs = [rows.data(dst), *map(rows.statistic, (total, top, mean, factor)[: 3 + update])]
    sources = [rows.data(src), *map(rows.given, (old_mean, old_total, old_top) if update else ())]
    return rows.cook(recipe, outs, sources, tmp)


@api("SoftmaxGrad", "SoftmaxGradFront")
def gradient(
    call: Call, dst: Operand, grad: Operand, src: Operand, tmp: Temporary, shape: Fields, front: int, nz: int
) -> Steps:
    rows = Rows.of(call, src, shape, nz)
    sources = [rows.data(grad), rows.data(src)]
    if front:
        return rows.cook(lambda dy, y: rows.sum(dy * y), [rows.statistic(dst)], sources, tmp)
    return rows.cook(lambda dy, y: (dy - rows.sum(dy * y)) * y, [rows.data(dst)], sources, tmp)


@api("AdjustSoftMaxRes")
def adjust(call: Call, result: Operand, top: Operand, bits: int, to: Any, shape: Fields, nz: int, step: int) -> Steps:
    """Fills the rows whose maximum has these bits. The header finds out whether there is one."""
    Types(FLOATS).require(call, top.type)
    rows = replace(Rows.of(call, result, shape, nz), packed_statistics=bool(step))
    as_bits = call.place(top, Space.UB).viewed_as(TYPES[f"uint{top.type.bits}_t"])
    wanted, value, data = bits % (1 << top.type.bits), scalar(to, result.type), rows.data(result)
    return rows.cook(lambda x, top: np.where(top == wanted, value, x), [data], [data, rows.given(as_bits)], None)
