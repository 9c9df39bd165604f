"""Normalisations, their gradients, and Welford's running mean and variance."""

from functools import partial
from typing import Any

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.formulas import sqrt
from ascend_sim.isa.high_level.recipes import (
    Source,
    Temporary,
    api,
    cook,
    dense,
    matrix,
    padded,
    require,
    require_whole_blocks,
    row_sum,
    scalar,
)
from ascend_sim.isa.vector.support import FLOATS, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import FLOAT

_WIDER = Types(FLOATS, "bfloat16_t")
_LONGEST_DEEP_ROW = 2040


def _mean(x: Array, used: int | None = None) -> Array:
    return row_sum(x[..., :used]) * (1 / (used or x.shape[-1]))


def _moments(x: Array, used: int | None = None) -> tuple[Array, Array, Array]:
    """The distances from each row's mean, the mean and the variance."""
    mean = _mean(x, used)
    centred = x - mean
    return centred, mean, _mean(centred * centred, used)


def _layer_norm(x: Array, gamma: Array, beta: Array, epsilon: Any, used: int | None = None) -> tuple[Array, ...]:
    centred, mean, variance = _moments(x, used)
    return centred * (1 / sqrt(variance + epsilon)) * gamma + beta, mean, variance


def _shape(call: Call, src: Operand, tiling: Fields, basic: int = 0) -> tuple[int, int, int]:
    """Rows, their length, and that length without padding."""
    Types(FLOATS).require(call, src.type)
    rows, width = tiling.bLength * tiling.sLength, tiling.hLength
    require(call, rows * width, "a tiling with the shape of its source", "fill the tiling on the host first")
    require_whole_blocks(call, "hLength", width, src.type)
    call.require_range("originalHLength", tiling.originalHLength, 1, width)
    rule = f"a multiple of 8 rows of a multiple of 64 elements for `isBasicBlock`, not {rows} of {width}"
    require(call, not basic or (rows % 8 == 0 and width % 64 == 0), rule)
    return rows, width, tiling.originalHLength


def _reused(footprint: Footprint, reuse: int) -> list[Footprint]:
    return [footprint] if reuse and footprint.operand.type is FLOAT else []


@api("LayerNorm")
def layer_norm(
    call: Call, dst: Operand, mean: Operand, variance: Operand, src: Operand, gamma: Operand, beta: Operand,
    tmp: Temporary, epsilon: Any, tiling: Fields, reuse: int,
) -> Steps:  # fmt: skip
    rows, width, used = _shape(call, src, tiling)
    outs, x = [dense(dst, rows, width), dense(mean, rows, 1), dense(variance, rows, 1)], dense(src, rows, width)
    sources: list[Source] = [x, dense(gamma, width), dense(beta, width), scalar(epsilon, src.type)]
    return cook(call, partial(_layer_norm, used=used), outs, sources, tmp, in_place=True, reused=_reused(x, reuse))


@api("DeepNorm")
def deep_norm(
    call: Call, dst: Operand, mean: Operand, variance: Operand, src: Operand, sublayer: Operand, beta: Operand,
    gamma: Operand, tmp: Temporary, alpha: Any, epsilon: Any, tiling: Fields, reuse: int, basic: int,
) -> Steps:  # fmt: skip
    """The docs call the third result `rstd`, but the vendor's own example expects the variance there."""
    rows, width, used = _shape(call, src, tiling, basic)
    call.require_range("hLength", width, 1, _LONGEST_DEEP_ROW)
    alpha, epsilon = scalar(alpha, src.type), scalar(epsilon, src.type)
    outs, x = [dense(dst, rows, width), dense(mean, rows, 1), dense(variance, rows, 1)], dense(src, rows, width)
    sources = [x, dense(sublayer, rows, width), dense(gamma, width), dense(beta, width)]

    def recipe(x: Array, sublayer: Array, gamma: Array, beta: Array) -> tuple[Array, ...]:
        return _layer_norm(x * alpha + sublayer, gamma, beta, epsilon, used)

    return cook(call, recipe, outs, sources, tmp, in_place=bool(reuse), reused=_reused(x, reuse))


@api("RmsNorm")
def rms_norm(
    call: Call, dst: Operand, src: Operand, gamma: Operand, tmp: Temporary, epsilon: Any, tiling: Fields, basic: int
) -> Steps:
    rows, width, used = _shape(call, src, tiling, basic)
    require(call, dst.address != gamma.address, "a destination apart from gamma")
    epsilon = scalar(epsilon, src.type)

    def recipe(x: Array, gamma: Array) -> Any:
        return x * (1 / sqrt(_mean(x * x, used) + epsilon)) * gamma

    sources = [dense(src, rows, width), dense(gamma, width)]
    return cook(call, recipe, [dense(dst, rows, width)], sources, tmp, in_place=True)


def _affine_rows(
    call: Call, dst: Operand, src: Operand, gamma: Operand, beta: Operand, shape: Fields, config: Fields
) -> tuple[Footprint, list[Source]]:
    """The result, and x, gamma and beta, of the calls that take an [A, R] shape."""
    _WIDER.require(call, src.type)
    require(call, gamma.type in (src.type, FLOAT), f"gamma and beta of `{src.type}` or `float`")
    require(call, not config.isOnlyOutput, "`isOnlyOutput` to be false")
    require_whole_blocks(call, "rLengthWithPadding", shape.rLengthWithPadding, src.type)
    call.require_range("rLength", shape.rLength, 1, shape.rLengthWithPadding)
    out, x = (matrix(each, shape.aLength, shape.rLength, shape.rLengthWithPadding) for each in (dst, src))
    return out, [
        x,
        scalar(1, FLOAT) if config.isNoGamma else dense(gamma, shape.rLength),
        scalar(0, FLOAT) if config.isNoBeta else dense(beta, shape.rLength),
    ]


@api("separate.LayerNorm")
def layer_norm_with_rstd(
    call: Call, dst: Operand, mean: Operand, rstd: Operand, src: Operand, gamma: Operand, beta: Operand, epsilon: Any,
    tmp: Temporary, shape: Fields, config: Fields,
) -> Steps:  # fmt: skip
    out, sources = _affine_rows(call, dst, src, gamma, beta, shape, config)
    if not config.isOutputRstd:
        call.require(Generation.C310, "`isOutputRstd = false`")

    def recipe(x: Array, gamma: Array, beta: Array) -> tuple[Array, ...]:
        y, mean, variance = _layer_norm(x, gamma, beta, epsilon)
        return y, mean, 1 / sqrt(variance + epsilon) if config.isOutputRstd else variance

    return cook(call, recipe, [out, dense(mean, shape.aLength, 1), dense(rstd, shape.aLength, 1)], sources, tmp)


@api("Normalize")
def normalize(
    call: Call, dst: Operand, rstd: Operand, mean: Operand, variance: Operand, src: Operand, gamma: Operand,
    beta: Operand, tmp: Temporary, epsilon: Any, shape: Fields, config: Fields,
) -> Steps:  # fmt: skip
    out, sources = _affine_rows(call, dst, src, gamma, beta, shape, config)
    require(call, config.aLength in (-1, shape.aLength), "the same `aLength` in its config and its parameters")
    align = FLOAT.size if config.aLength == 1 and call.chip.has(Generation.C310) else None
    column, *moments = (
        Footprint.rows(each, shape.aLength, 1, FLOAT.size, align=align) for each in (rstd, mean, variance)
    )

    def recipe(x: Array, gamma: Array, beta: Array, mean: Array, variance: Array) -> tuple[Array, ...]:
        factor = 1 / sqrt(variance + epsilon)
        return (x - mean) * factor * gamma + beta, factor

    return cook(call, recipe, [out, column], [*sources, *moments], tmp)


@api("BatchNorm")
def batch_norm(
    call: Call, dst: Operand, mean: Operand, variance: Operand, src: Operand, gamma: Operand, beta: Operand,
    tmp: Temporary, epsilon: Any, tiling: Fields,
) -> Steps:  # fmt: skip
    Types(FLOATS).require(call, src.type)
    batch, width = tiling.originalBLength, tiling.meanVarSize
    require(call, batch * width, "a tiling with the shape of its source", "fill the tiling on the host first")
    require_whole_blocks(call, "S * H", width, src.type)
    size = src.type.size
    out, x = (Footprint(each, (width, batch), (size, width * size)) for each in (dst, src))
    sources: list[Source] = [x, dense(gamma, batch), dense(beta, batch), scalar(epsilon, src.type)]
    return cook(call, _layer_norm, [out, dense(mean, width, 1), dense(variance, width, 1)], sources, tmp, in_place=True)


@api("GroupNorm")
def group_norm(
    call: Call, dst: Operand, mean: Operand, variance: Operand, src: Operand, gamma: Operand, beta: Operand,
    tmp: Temporary, epsilon: Any, tiling: Fields, reuse: int,
) -> Steps:  # fmt: skip
    """Each channel's H * W elements are padded to whole blocks (inferred)."""
    Types(FLOATS).require(call, src.type)
    n, groups, area = tiling.n, tiling.g, tiling.hw
    require(call, n * groups * area and tiling.c % groups == 0, "a tiling whose groups divide its channels")
    members, size, epsilon = tiling.c // groups, src.type.size, scalar(epsilon, src.type)
    pitch = padded(area, src.type) * size
    out, x = (Footprint(each, (n * groups, members, area), (members * pitch, pitch, size)) for each in (dst, src))

    def recipe(x: Array, gamma: Array, beta: Array) -> tuple[Array, ...]:
        centred, mean, variance = _moments(x.reshape(n * groups, -1))
        normal = (centred * (1 / sqrt(variance + epsilon))).reshape(n, tiling.c, area)
        return (normal * gamma + beta).reshape(x.shape), mean, variance

    outs = [out, dense(mean, n * groups, 1), dense(variance, n * groups, 1)]
    sources = [x, dense(gamma, tiling.c, 1), dense(beta, tiling.c, 1)]
    return cook(call, recipe, outs, sources, tmp, in_place=True, reused=_reused(x, reuse))


@api("LayerNormGrad")
def layer_norm_grad(
    call: Call, dx: Operand, normal: Operand, dy: Operand, src: Operand, variance: Operand, mean: Operand,
    gamma: Operand, tmp: Temporary, epsilon: Any, tiling: Fields, reuse: int,
) -> Steps:  # fmt: skip
    rows, width, used = _shape(call, src, tiling)
    epsilon = scalar(epsilon, src.type)

    def recipe(dy: Array, x: Array, variance: Array, mean: Array, gamma: Array) -> tuple[Array, ...]:
        scaled, centred, rstd = dy * gamma, x - mean, 1 / sqrt(variance + epsilon)
        slope = _mean(scaled * centred, used) * (rstd * rstd * rstd)
        return (scaled - _mean(scaled, used)) * rstd - (centred - _mean(centred, used)) * slope, centred * rstd

    *outs, upstream, x = (dense(each, rows, width) for each in (dx, normal, dy, src))
    sources = [upstream, x, dense(variance, rows, 1), dense(mean, rows, 1), dense(gamma, width)]
    return cook(call, recipe, outs, sources, tmp, in_place=True, reused=_reused(x, reuse))


@api("LayerNormGradBeta")
def layer_norm_grad_beta(
    call: Call, dgamma: Operand, dbeta: Operand, normal: Operand, dy: Operand, tmp: Temporary, tiling: Fields,
    reuse: int,
) -> Steps:  # fmt: skip
    rows, width, _ = _shape(call, dy, tiling)
    outs, sources = [dense(dgamma, width), dense(dbeta, width)], [dense(each, rows, width) for each in (normal, dy)]

    def recipe(normal: Array, dy: Array) -> tuple[Array, ...]:
        return np.add.reduce(normal * dy, axis=0), np.add.reduce(dy, axis=0)

    return cook(call, recipe, outs, sources, tmp, in_place=True, reused=_reused(sources[1], reuse))


@api("WelfordUpdate")
def welford_update(
    call: Call, mean: Operand, squares: Operand, old_mean: Operand, old_squares: Operand, src: Operand, tmp: Temporary,
    given: Fields, reuse: int, keeps_rest: int,
) -> Steps:  # fmt: skip
    _WIDER.require(call, src.type)
    Types("float").require(call, mean.type)
    call.require_range("rnLength", given.rnLength, 1, 1)
    require_whole_blocks(call, "abLength", given.abLength, src.type)
    call.require_range("abComputeLength", given.abComputeLength, 1, given.abLength)
    count = given.abLength if keeps_rest else given.abComputeLength
    active = np.arange(count) < given.abComputeLength

    def recipe(mean: Array, squares: Array, x: Array) -> tuple[Array, ...]:
        distance = x - mean
        new_mean = mean + distance * given.nRec
        new_squares = squares + distance * (x - new_mean)
        return np.where(active, new_mean, mean), np.where(active, new_squares, squares)

    outs, sources = (
        [dense(mean, count), dense(squares, count)],
        [dense(each, count) for each in (old_mean, old_squares, src)],
    )
    return cook(call, recipe, outs, sources, tmp, in_place=True, reused=_reused(sources[2], reuse))


@api("WelfordFinalize")
def welford_finalize(
    call: Call, mean: Operand, variance: Operand, means: Operand, squares: Operand, tmp: Temporary, given: Fields,
    corrects: int,
) -> Steps:  # fmt: skip
    lengths = [given.headCountLength, given.tailCountLength]
    require(call, sum(lengths) == given.abLength, "`headCountLength` and `tailCountLength` to add up to `abLength`")
    call.require_range("abLength", given.abLength, 1, call.chip.usable_ub)
    counts = np.repeat([given.headCount, given.tailCount], lengths) if given.tailCountLength else given.rnLength
    return _merge_lanes(call, mean, variance, means, squares, scalar(counts, FLOAT), tmp, given, corrects)


@api("counted.WelfordFinalize")
def welford_finalize_counted(
    call: Call, mean: Operand, variance: Operand, means: Operand, squares: Operand, counts: Operand, tmp: Temporary,
    given: Fields, corrects: int,
) -> Steps:  # fmt: skip
    return _merge_lanes(call, mean, variance, means, squares, dense(counts, given.abLength), tmp, given, corrects)


def _merge_lanes(
    call: Call, mean: Operand, variance: Operand, means: Operand, squares: Operand, counts: Source, tmp: Temporary,
    given: Fields, corrects: int,
) -> Steps:  # fmt: skip
    require_whole_blocks(call, "abLength", given.abLength, FLOAT)
    if corrects:
        call.require(Generation.C310, "`isCorrection`")

    def recipe(means: Array, squares: Array, counts: Array) -> tuple[Array, ...]:
        mean = row_sum(means * counts) * given.rRec if counts.ndim else row_sum(means) * given.abRec
        distance = means - mean
        total = row_sum(squares + distance * distance * counts)
        return mean, total * (given.rRecWithCorrection if corrects else given.rRec)

    sources = [dense(means, given.abLength), dense(squares, given.abLength), counts]
    return cook(call, recipe, [dense(mean, 1), dense(variance, 1)], sources, tmp)
