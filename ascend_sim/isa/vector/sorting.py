"""Sorting and merging, largest first. A record is two 32-bit words: a score's bits and an index."""

import numpy as np

from ascend_sim.chips import CHIPS, Work
from ascend_sim.instructions import Array, Fields, Footprint, Instruction, Operand, spreads
from ascend_sim.isa.vector.extents import MOST_REPEATS, note_empty
from ascend_sim.isa.vector.gathers import deferred
from ascend_sim.isa.vector.lanewise import instruction
from ascend_sim.isa.vector.overlaps import require_apart
from ascend_sim.isa.vector.results import register
from ascend_sim.isa.vector.support import FLOATS, Types, in_ub
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import UINT16, UINT32, NumberType

_GROUP = 32
RECORD_BYTES = 8  # A score and its index.
_QUEUES = {3: 2, 7: 3, 15: 4}  # By `validBit`.


def _records(operand: Operand, repeats: int, count: int, pitch: int, align: int | None = None) -> Footprint:
    strides = (pitch * RECORD_BYTES, RECORD_BYTES, 4)
    return Footprint(operand.viewed_as(UINT32), (repeats, count, 2), strides, align=align)


def _descending(scores: Array) -> Array:
    """Equal scores keep their order."""
    return np.argsort(-scores, axis=-1, kind="stable")


@declares("vector.sort32")
def sort_groups(call: Call, dst: Operand, scores: Operand, indices: Operand, repeats: int) -> Steps:
    dst, scores, indices = in_ub(call, dst, scores, indices, any_chip=True)
    Types(FLOATS).require(call, scores.type)
    call.require_range("repeatTime", repeats, 0, MOST_REPEATS)
    if not repeats:
        note_empty(call)
    reads = [Footprint.rows(each, repeats, _GROUP, _GROUP * each.type.size) for each in (scores, indices)]
    out = _records(dst, repeats, _GROUP, _GROUP)
    require_apart(call, out, *reads)

    def arranged(values: Array, *columns: Array) -> Array:
        return np.take_along_axis(np.stack(columns, axis=-1), _descending(scores.type.decode(values))[..., None], 1)

    def compute(values: Array, places: Array) -> Array:
        return arranged(values, values.view(f"u{values.itemsize}"), places)

    def spread(values: Array, score_marks: Array, index_marks: Array) -> Array:
        """An unwritten score could have come anywhere in its group."""
        return np.maximum(
            arranged(values, score_marks, index_marks), spreads.along_last_axis(score_marks)[:, None, None]
        )

    return instruction(call, reads, [out], compute, (Work.SORT, repeats, _GROUP), spread, steering=1)


@declares("vector.of_older_chips")
def of_older_chips(call: Call, instead: str) -> Steps:
    message = f"{call.site.api} belongs to older chips: neither {' nor '.join(sorted(CHIPS))} has it"
    raise call.fault("unsupported-on-arch", message, help=instead)


def _merged_order(number_type: NumberType, queues: tuple[Array, ...]) -> Array:
    """A merge only sees the heads of its queues, so a record cannot pass a smaller one before it."""
    words = [np.ascontiguousarray(queue[..., 0]).astype(f"u{number_type.size}") for queue in queues]
    return _descending(
        np.concatenate([np.minimum.accumulate(number_type.decode(each), axis=1) for each in words], axis=1)
    )


@declares("vector.merge")
def merge(call: Call, dst: Operand, sources: tuple[Operand, ...], info: Fields) -> Steps:
    Types(FLOATS).require(call, dst.type)
    if info.validBit not in _QUEUES:
        raise call.fault(
            "bad-argument", f"{call.site.api} got {info.validBit} for `validBit`, which must be 3, 7 or 15"
        )
    all_lengths = info.elementLengths[: _QUEUES[info.validBit]]
    for length in all_lengths:
        call.require_range("elementLengths", length, 0, 4095)
    numbers = [number for number, length in enumerate(all_lengths) if length]
    dst, *queues = in_ub(call, dst, *(sources[number] for number in numbers), any_chip=True)
    lengths = [all_lengths[number] for number in numbers]
    total, repeats = sum(lengths), _merge_repeats(call, queues, lengths, info)
    if not total * repeats:
        note_empty(call)
        return None
    reads = [
        _records(queue, repeats, length, total, RECORD_BYTES) for queue, length in zip(queues, lengths, strict=True)
    ]
    require_apart(call, _records(dst, repeats, total, total), *reads)

    def arranged(values: tuple[Array, ...], moved: tuple[Array, ...], count: int) -> Array:
        return np.take_along_axis(np.concatenate(moved, axis=1), _merged_order(dst.type, values)[:, :count, None], 1)

    def merging(taken: Array) -> Instruction:
        count, steering = int(taken.sum()), len(reads)
        return instruction(
            call,
            reads,
            [_records(dst, repeats, count, total), register("merged", UINT16, 4)],
            lambda *values: (arranged(values, values, count), taken),
            (Work.SORT, repeats, count),
            lambda *both: (arranged(both[:steering], both[steering:], count), 0),
            steering,
        )

    def until_one_is_empty(*values: Array) -> Instruction:
        owners = np.repeat(numbers, lengths)[_merged_order(dst.type, values)[0]]
        end = min(np.flatnonzero(owners == number)[-1] for number in numbers)
        return merging(np.bincount(owners[: end + 1], minlength=4))

    if info.ifExhaustedSuspension:
        return deferred(reads, until_one_is_empty)
    return merging(np.bincount(np.repeat(numbers, lengths), minlength=4))


def _merge_repeats(call: Call, queues: list[Operand], lengths: list[int], info: Fields) -> int:
    call.require_range("repeatTimes", info.repeatTimes, 0, MOST_REPEATS)
    gaps = np.diff([queue.address for queue in queues])
    regular = len(lengths) == 4 and len(set(lengths)) == 1 and (gaps == lengths[0] * RECORD_BYTES).all()
    if info.repeatTimes > 1 and (info.ifExhaustedSuspension or not regular):
        call.report(
            "bad-argument",
            f"{call.site.api} cannot repeat this merge {info.repeatTimes} times, so it runs once",
            "warning",
            help="repeats need four queues of one length, back to back, and `ifExhaustedSuspension` false",
        )
        return 1
    return int(info.repeatTimes)
