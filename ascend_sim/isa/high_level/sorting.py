"""Whole sorts and top-k. Equal values keep their order."""

import math
from typing import Any

import numpy as np

from ascend_sim.chips import Work
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.high_level.elementwise import NUMBERS
from ascend_sim.isa.high_level.recipes import Source, Temporary, api, cook, dense, matrix, padded, require, row_max
from ascend_sim.isa.high_level.temporaries import need_of
from ascend_sim.isa.vector.extents import MOST_REPEATS
from ascend_sim.isa.vector.sorting import RECORD_BYTES, sort_groups
from ascend_sim.isa.vector.support import B32, B64, FLOATS, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import UINT32, NumberType
from ascend_sim.timing.high_level import LANES, Pass

_GROUP = 32
_LONGEST_ROW = 4096


def _order(stored: Array, number_type: NumberType, *, descending: bool, nan_first: bool) -> Array:
    keys = number_type.decode(stored)
    if descending:
        keys = -keys if number_type.is_float else ~keys
    if nan_first and number_type.is_float:
        return np.lexsort((keys, ~np.isnan(keys)))
    return np.argsort(keys, axis=-1, kind="stable")


def _passes(rows: int, count: int) -> list[Pass]:
    """Groups of 32 are sorted, then merged four at a time."""
    merges = math.ceil(math.log(max(count / _GROUP, 1), 4))
    return [(Work.SORT, rows * -(-count // LANES))] * (1 + merges)


def _field(records: Operand, number_type: NumberType, offset: int, count: int) -> Footprint:
    return Footprint(records.viewed_as(number_type), (count,), (RECORD_BYTES,), offset)


@api("records.Sort")
def sort_records(
    call: Call, dst: Operand, scores: Operand, indices: Operand, tmp: Temporary, repeats: int, whole: int
) -> Steps:
    if not whole or repeats <= 1:
        return sort_groups(call, dst, scores, indices, repeats)
    Types(FLOATS).require(call, scores.type)
    call.require_range("repeatTime", repeats, 0, MOST_REPEATS)
    count, bits = repeats * _GROUP, f"u{scores.type.size}"

    def recipe(keys: Array, values: Array, indices: Array) -> tuple[Array, Array]:
        order = _order(keys, scores.type, descending=True, nan_first=False)
        return (values if values.itemsize == 1 else values.view(bits))[order], indices[order]  # Marks are bytes.

    outs, x = [_field(dst, UINT32, offset, count) for offset in (0, 4)], dense(scores, count)
    sources = [x, x, dense(indices, count)]
    return cook(call, recipe, outs, sources, tmp, stored=True, steering=row_max, passes=_passes(1, count))


@api("Extract")
def extract(call: Call, values: Operand, indices: Operand, records: Operand, repeats: int) -> Steps:
    Types(FLOATS).require(call, values.type)
    call.require_range("repeatTime", repeats, 0, MOST_REPEATS)
    count = repeats * _GROUP
    fields = [_field(records, values.type, 0, count), _field(records, UINT32, 4, count)]
    outs = [dense(values, count), dense(indices, count)]
    return cook(call, lambda *both: both, outs, fields, stored=True, passes=[(Work.SIMPLE, repeats)] * 2)


@api("Sort")
def sort(call: Call, *given: Any) -> Steps:
    """The results, the sources, perhaps a temporary buffer, a count, the config and the number of tensors."""
    *tensors, count, config, tensor_count = given
    tmp = tensors.pop() if len(tensors) > tensor_count else None
    dst, src = tensors[0], tensors[1 if len(tensors) == 2 else 2]
    Types(c310=FLOATS if config.type == "MERGE_SORT" else NUMBERS).require(call, src.type)
    require(call, config.type != "MERGE_SORT" or count % _GROUP == 0, "a multiple of 32 elements for `MERGE_SORT`")
    outs, x = [dense(dst, count)], dense(src, count)
    if len(tensors) > 2:
        Types(f"{B32} {B64}").require(call, tensors[1].type)
        outs.append(dense(tensors[1], count))

    def recipe(keys: Array, values: Array, *indices: Array) -> tuple[Array, Array]:
        order = _order(keys, src.type, descending=config.isDescend, nan_first=False)
        return values[order], indices[0][order] if indices else order

    sources = [x, x, *(dense(each, count) for each in tensors[3:])]
    return cook(call, recipe, outs, sources, tmp, stored=True, steering=row_max, passes=_passes(1, count))


@api("TopK")
def top_k(
    call: Call, values: Operand, indices: Operand, src: Operand, given_indices: Operand, finished: Operand,
    tmp: Temporary, k: int, shape: Fields, largest: int, has_indices: int, has_finished: int, mode: str, config: Fields,
) -> Steps:  # fmt: skip
    by_radix, small, rows = config.algo == "RADIX_SELECT", mode == "TOPK_NSMALL", shape.outter
    (Types(c310=NUMBERS) if by_radix else Types(FLOATS)).require(call, src.type)
    require(call, shape.inner % _GROUP == 0, f"`inner` to be a multiple of {_GROUP}, not {shape.inner}")
    call.require_range("outter", rows, 1, call.chip.usable_ub)
    call.require_range("inner", shape.inner, _GROUP, _GROUP if small else _LONGEST_ROW)
    call.require_range("n", shape.n, 1, shape.inner)
    call.require_range("k", k, 1, shape.n)
    require(call, not (small and has_finished), "`isHasfinish` to be false in `TOPK_NSMALL` mode")
    descending = bool(largest) if config.order == "UNSET" else config.order == "LARGEST"
    x, each_row = matrix(src, rows, shape.n, shape.inner), np.arange(rows)[:, None]
    labels: Source = np.arange(shape.n)[None]
    if has_indices:
        labels = matrix(given_indices, rows if small else 1, shape.n, shape.inner)

    def recipe(keys: Array, values: Array, labels: Array, *done: Array) -> tuple[Array, Array]:
        order = _order(keys, src.type, descending=descending, nan_first=True)[:, :k]
        chosen = labels[each_row % len(labels), order]
        return values[each_row, order], np.where(done[0], shape.n, chosen) if done else chosen

    outs = [matrix(each, rows, k, k if small else padded(k, each.type)) for each in (values, indices)]
    sources = [x, x, labels, *([dense(finished, rows, 1)] if has_finished else [])]
    need = need_of(call.chip, "TopK", rows, shape.inner, src.type.size)
    passes = _passes(rows, shape.inner)
    return cook(call, recipe, outs, sources, tmp, stored=True, steering=row_max, passes=passes, need=need)
