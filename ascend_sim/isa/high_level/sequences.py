"""Calls that read nothing: progressions and random numbers."""

from typing import Any

import numpy as np

from ascend_sim.instructions import Array, Fields, Operand
from ascend_sim.isa.formulas import multiply_long
from ascend_sim.isa.high_level.recipes import api, cook, dense, require, scalar
from ascend_sim.isa.vector.extents import MOST_ELEMENTS, require_count
from ascend_sim.isa.vector.support import B32, FLOATS, SIGNED, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import FLOAT
from ascend_sim.timing.high_level import LANES, passes_of

# Philox4x32, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
_MULTIPLIERS: Any = np.array([0xD2511F53, 0xCD9E8D57], np.uint32)
_KEY_STEPS = np.array([0x9E3779B9, 0xBB67AE85], np.uint32)
_FRACTION_BITS = 23


@api("Arange")
def arange(call: Call, dst: Operand, first: Any, step: Any, count: int) -> Steps:
    Types(f"{FLOATS} {SIGNED}", "int64_t").require(call, dst.type)
    call.require_range("count", count, 1, MOST_ELEMENTS)
    first, step = scalar(first, dst.type), scalar(step, dst.type)
    require(call, step >= 0, f"a step of at least 0, not {step}")
    return cook(call, lambda: np.arange(count) * step + first, [dense(dst, count)], [])


def _philox(key: tuple[int, ...], counter: tuple[int, ...], steps: Array, rounds: int) -> Array:
    """Four words for each of `steps`, which are added to the 128-bit counter."""
    words, carry, keys = [], steps.astype(np.uint64), np.array(key, np.uint32)
    for word in counter:
        total = carry + np.uint64(word)
        words.append(total.astype(np.uint32))
        carry = total >> np.uint64(32)
    for _ in range(rounds):
        (low, high), (far_low, far_high) = map(multiply_long, words[::2], _MULTIPLIERS)
        words = [far_high ^ words[1] ^ keys[0], far_low, high ^ words[3] ^ keys[1], low]
        keys = keys + _KEY_STEPS
    return np.stack(words, axis=-1).ravel()


@api("PhiloxRandom")
def philox_random(
    call: Call, dst: Operand, key: tuple[int, ...], counter: tuple[int, ...], extent: int | Fields, rounds: int
) -> Steps:
    Types(c310=f"{B32} float").require(call, dst.type)
    require(call, rounds in (7, 10), f"7 or 10 rounds, not {rounds}")
    if isinstance(extent, Fields):
        rows, columns, stride = extent.row, extent.column, extent.stride
        fits = columns % 4 == stride % 4 == 0 and stride >= columns
        require(call, fits, "`column` and `stride` to be multiples of 4, and `stride` at least `column`")
    else:
        rows, columns, stride = 1, extent, 0
    count = rows * columns
    require_count(call, count)

    def recipe() -> Array:
        steps = np.arange(rows)[:, None] * (stride // 4) + np.arange(-(-columns // 4))
        words = _philox(key, counter, steps, rounds)[:count]
        return words % (1 << _FRACTION_BITS) / (1 << _FRACTION_BITS) if dst.type is FLOAT else words

    return cook(call, recipe, [dense(dst, count)], [], passes=passes_of("philox_round", -(-count // LANES)) * rounds)
