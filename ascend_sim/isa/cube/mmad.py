"""`Mmad`: C = A x B, plus what is in L0C or a row of biases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Feature, Generation, Pipe, Space, Trait, chips_with
from ascend_sim.chips.layouts import FRACTAL_BYTES, SIDE, c0_of, count, layout_in, padded, zz
from ascend_sim.instructions import Array, Fields, Footprint, Instruction, Operand
from ascend_sim.isa.cube import unit_flags
from ascend_sim.isa.cube.load import indices_of, scales_of
from ascend_sim.isa.cube.support import beside, in_layout, require_listed, require_multiple, require_ranges
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers import types
from ascend_sim.numbers.types import BFLOAT16, FLOAT, FP8_E8M0, HALF, HIFLOAT8, INT4, INT8, INT32
from ascend_sim.timing import cube

RESULT_ALIGNMENT = 1024
SELF_ORDERING_FRACTALS = 10  # From this many fractals of C on, one Mmad needs no barrier after another.
MX_GROUP = 32

_FP8 = [(a, b, FLOAT) for a in (types.FP8_E4M3FN, types.FP8_E5M2) for b in (types.FP8_E4M3FN, types.FP8_E5M2)]
_FP4 = [(a, b, FLOAT) for a in (types.FP4X2_E2M1, types.FP4X2_E1M2) for b in (types.FP4X2_E2M1, types.FP4X2_E1M2)]
_COMMON = [(INT8, INT8, INT32), *((each, each, FLOAT) for each in (HALF, BFLOAT16, FLOAT))]
TYPES: dict[str, dict[Trait, list[Any]]] = {
    "dense": {
        Generation.C220: [*_COMMON, (INT4, INT4, INT32)],
        Generation.C310: [*_COMMON, *_FP8, (HIFLOAT8, HIFLOAT8, FLOAT)],
    },
    "mx": {Feature.MX: [*_FP8, *_FP4]},
    "sparse": {Feature.SPARSE: [(INT8, INT8, INT32)]},
}
_SMALL_OVERLAP = (
    f"with fewer than {SELF_ORDERING_FRACTALS} fractals in C, the documentation asks for a barrier "
    "between two products into the same part of L0C"
)


@dataclass(frozen=True)
class MmadParams:
    """The C++ struct, for callers in Python."""

    m: int
    n: int
    k: int
    unitFlag: int = 0
    cmatrixSource: bool = False
    cmatrixInitVal: bool = True
    isBias: bool = False
    kDirectionAlign: bool = False
    disableGemv: bool = False


class Factor(NamedTuple):
    """A, or B transposed: what is read for it, and how that becomes a matrix with K along its rows."""

    reads: list[Footprint]
    values: Callable[..., Array]


@declares("cube.set_mode")
def set_mode(call: Call, value: int, register: str) -> Steps:
    """The cube's switches: HF32, its rounding, and reading fp8 as hifloat8."""
    call.set(**{register: value or None})
    return None


@declares("cube.mmad_mx", "cube.mmad_sparse")
def mmad_variant(call: Call, dst: Operand, a: Operand, b: Operand, bias: Operand | None, params: Any) -> Steps:
    return mmad(call, dst, a, b, bias, params, call.name.rpartition("_")[2])


@declares("cube.mmad_pointers")
def mmad_pointers(call: Call, dst: Operand, a: Operand, b: Operand, params: Fields, option: bool, form: str) -> Steps:
    """In the C API, one argument is `kDirectionAlign` or `disableGemv`, by the generation."""
    name = "disableGemv" if call.chip.has(Generation.C310) else "kDirectionAlign"
    if form == "s4":
        a, b, form = a.viewed_as(INT4), b.viewed_as(INT4), "dense"
    return mmad(call, dst, a, b, None, Fields.of(**dict(params.items) | {name: option}), form)


@declares("cube.mmad")
def mmad(
    call: Call, dst: Operand, a: Operand, b: Operand, bias: Operand | None, params: Any, form: str = "dense"
) -> Steps:
    dst, a, b = call.place(dst, Space.L0C), call.place(a, Space.L0A), call.place(b, Space.L0B)
    chosen = f"`{a.type}` x `{b.type}` into `{dst.type}`"
    usual = "use inputs of one type, with a `float` result (`int32_t` for `int8_t`)"
    require_listed(call, chosen, (a.type, b.type, dst.type), TYPES[form], usual)
    require_ranges(call, params, m=(0, 4095), n=(0, 4095), k=(0, 4095))
    m, n, k = params.m, params.n, params.k
    if not m * n * k:
        return None
    if call.get("fp8_as_hifloat8") and a.type is b.type is types.FP8_E4M3FN:
        a, b = a.viewed_as(HIFLOAT8), b.viewed_as(HIFLOAT8)

    gemv = m == 1 and not (params.disableGemv and call.chip.has(Generation.C310))
    left, right = _factors(call, a, b, params, form, gemv=gemv)
    fractals = in_layout(
        dst, layout_in(call.chip, Space.L0C, m, n, 32), align=RESULT_ALIGNMENT if dst.is_tensor else None
    )
    strips, rows = count(n, SIDE), 1 if gemv else padded(m, SIDE)
    result = replace(fractals, shape=(strips, rows, SIDE), strides=(fractals.strides[2], SIDE * 4, 4))
    start = _start(call, result, bias, params)

    split, end = len(left.reads), len(left.reads) + len(right.reads)
    multiply = _integer_product if dst.type is INT32 else _float_product

    def compute(*values: Array) -> Array:
        return multiply(left.values(*values[:split]), right.values(*values[split:end]), *values[end:])

    def spread(*marks: Array) -> Array:
        """A result depends on one row of A and one column of B. The padding beyond `k` takes no part."""
        of_rows, of_columns = (
            np.max([_rows(each)[:, : _depth(read, k, form)].max(axis=1) for each, read in side], axis=0)
            for side in (zip(marks[:split], left.reads, strict=True), zip(marks[split:end], right.reads, strict=True))
        )
        both = np.maximum(of_rows[:, None], of_columns.reshape(-1, 1, SIDE))
        return np.asarray(np.maximum(both, marks[end]) if start else both)

    hf32 = bool(call.get("hf32"))
    cycles, latency = cube.mmad(call.chip, m, n, k // 2 if form == "sparse" else k, a.type.bits, hf32=hf32)
    large = (m // SIDE) * (n // SIDE) >= SELF_ORDERING_FRACTALS
    instruction = Instruction(
        Pipe.M, [*left.reads, *right.reads, *start], [result], compute, cycles, latency, spread,
        in_order=large, arithmetic=2 * m * n * k, tolerated_overlap=_SMALL_OVERLAP,
    )  # fmt: skip
    return unit_flags.guarded(call, instruction, fractals, params.unitFlag)


def _start(call: Call, result: Footprint, bias: Operand | None, params: Any) -> list[Footprint]:
    """What the product is added to: nothing, the old result, or one row of the bias table."""
    dst = result.operand
    if bias is None:
        if params.cmatrixInitVal and not params.isBias:
            return []
        if not params.cmatrixSource:
            return [result]
        bias = beside(dst, Space.BIAS, 0, dst.type)
    bias = call.place(bias, Space.BIAS, Space.L0C)
    if bias.space is Space.L0C:
        return [result]
    if bias.type is not dst.type:
        message = f"{call.site.api} needs a bias of the result's type, `{dst.type}`, not `{bias.type}`"
        raise call.fault("bad-argument", message, at=bias, help="`DataCopy` converts it on the way to the bias table")
    return [Footprint(bias, (result.shape[0], 1, SIDE), (SIDE * 4, 0, 4))]


def _factors(call: Call, a: Operand, b: Operand, params: Any, form: str, *, gemv: bool) -> tuple[Factor, Factor]:
    m, n, k = params.m, params.n, params.k
    bits, c0 = 8 * a.type.size, c0_of(8 * a.type.size)  # Of storage, where a byte packs two 4-bit values.
    depth = count(k * a.type.bits, bits)
    in_a = layout_in(call.chip, Space.L0A, m, depth, bits)
    if params.kDirectionAlign and call.chip.has(Feature.NZ_IN_L0A):
        message = f"`kDirectionAlign` must be false on {call.chip.arch}, whose L0A has no use for it"
        call.report("unsupported-on-arch", message, "warning", help=f"it is meant for {chips_with(Generation.C220)}")
    elif params.kDirectionAlign and a.type is FLOAT:
        in_a = zz(m, depth, c0, padded(k, SIDE))
    if form == "sparse":
        in_a, depth = zz(m, padded(k, 2 * c0), c0), count(k, 2)
    align = 2 * FRACTAL_BYTES if form == "mx" and a.type.bits == 8 else None
    left = in_layout(a, in_a, align=align)
    if gemv:
        left = replace(left, shape=(1, 1, *left.shape[2:]), strides=(0, 0, c0 * a.type.size, a.type.size))
    right = in_layout(b, layout_in(call.chip, Space.L0B, depth, n, bits).transposed, align=align)

    first, second = (Factor([each], partial(_matrix, _decoder(call, each.operand), k)) for each in (left, right))
    if form == "mx":
        require_multiple(call, "k", k, 2 * MX_GROUP, "in a product with scales")
        return _scaled(first, k), _scaled(second, k)
    if form == "sparse":
        down, _, across, _ = right.shape
        indices = Footprint(indices_of(b), (down, SIDE, across, 8), (SIDE * 8, 8, down * SIDE * 8, 1))
        return first, Factor([right, indices], partial(_expanded, k))
    return first, second


def _decoder(call: Call, operand: Operand) -> Callable[[Array], Array]:
    if operand.type is FLOAT and call.get("hf32"):
        return partial(_to_hf32, 23 - call.chip.hf32_mantissa_bits, bool(call.get("hf32_ties_to_zero")))
    return operand.type.decode


def _to_hf32(dropped: int, ties_to_zero: bool, values: Array) -> Array:
    bits = values.view(np.uint32)
    rounded = bits + ((1 << dropped - 1) - 1) + (0 if ties_to_zero else bits >> dropped & 1)
    return np.where(np.isfinite(values), (rounded >> dropped << dropped).view(np.float32), values)


def _rows(fractals: Array) -> Array:
    return fractals.reshape(fractals.shape[0] * fractals.shape[1], -1)


def _matrix(decode: Callable[[Array], Array], k: int, stored: Array) -> Array:
    rows = _rows(decode(stored))
    return rows if rows.shape[1] == k else rows[:, :k]


def _depth(read: Footprint, k: int, form: str) -> int:
    """How many units of storage in each row take part."""
    space = read.operand.space
    if form == "sparse" and space is not Space.L0A:
        return count(k, 2 if space is Space.L0B else 8)
    return count(k * read.operand.type.bits, 8 * read.operand.type.size)


def _scaled(factor: Factor, k: int) -> Factor:
    """Every 32 values along K share a power of two. A fractal of scales is 16 rows of two."""
    matrix = factor.reads[0]
    pairs = k // (2 * MX_GROUP)
    scales = Footprint(scales_of(matrix.operand), (*matrix.shape[:2], pairs, 2), (pairs * SIDE * 2, 2, SIDE * 2, 1))
    if matrix.shape[1] == 1:
        scales = replace(scales, strides=(0, 0, 2, 1))

    def values(stored: Array, exponents: Array) -> Array:
        return np.asarray(factor.values(stored) * _rows(FP8_E8M0.decode(exponents)).repeat(MX_GROUP, axis=1))

    return Factor([matrix, scales], values)


def _expanded(k: int, stored: Array, indices: Array) -> Array:
    """B with its zeros back. Of each four places, one index picks among the first three and one among the last."""
    kept = _rows(stored).astype(np.int16)
    picks = (_rows(indices)[..., None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3).reshape(len(kept), -1, 2)
    chosen = (picks + np.array([0, 1]))[..., None] == np.arange(4)
    return np.asarray((kept.reshape(len(kept), -1, 2, 1) * chosen).sum(axis=2).reshape(len(kept), -1)[:, :k])


@lru_cache(maxsize=256)
def _strip_order(rows: int, columns: int) -> Array:
    """Where each row of each strip is in a plain matrix. `take` moves short rows faster than a transposing copy."""
    return np.arange(rows * columns // SIDE).reshape(rows, -1).T.copy()


def _float_product(left: Array, right: Array, start: Array | None = None) -> Array:
    product: Array = left.dot(right.T).reshape(-1, SIDE).take(_strip_order(len(left), len(right)), 0)
    return product if start is None else np.add(product, start, out=product)


def _integer_product(left: Array, right: Array, start: Array | None = None) -> Array:
    """Doubles hold these sums exactly, and multiply far faster than NumPy's integers."""
    total = _float_product(left.astype(np.float64), right.astype(np.float64), start)
    return total.clip(INT32.lowest, INT32.largest).astype(np.int32)
