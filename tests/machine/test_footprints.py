"""Footprints and clocks against plain sets and lists."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.checks import clocks
from ascend_sim.chips import Space
from ascend_sim.instructions import Footprint, Operand
from ascend_sim.instructions.footprints import first_overlap
from ascend_sim.numbers.types import HALF

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@st.composite
def footprints(draw):
    shape = tuple(draw(st.lists(st.integers(1, 4), min_size=1, max_size=3)))
    strides = tuple(draw(st.sampled_from([-8, 0, 2, 4, 6, 8, 16, 32])) for _ in shape)
    mask = draw(st.none() | st.lists(st.booleans(), min_size=shape[-1], max_size=shape[-1]).filter(any).map(np.array))
    return Footprint(Operand(Space.UB, 0, HALF), shape, strides, draw(st.integers(0, 20)), mask)


def bytes_of(footprint):
    places = (place for place in np.ndindex(footprint.shape) if footprint.mask is None or footprint.mask[place[-1]])
    return {footprint.offset + int(np.dot(place, footprint.strides)) + byte for place in places for byte in (0, 1)}


@seeded
@given(footprints())
def test_runs_and_span_cover_exactly_the_bytes_touched(footprint):
    expected = bytes_of(footprint)
    assert [byte for run in zip(*footprint.runs, strict=True) for byte in range(*run)] == sorted(expected)
    assert footprint.span == (min(expected), max(expected) + 1)


@seeded
@given(footprints(), footprints(), st.integers(-30, 30))
def test_first_overlap(first, second, distance):
    common = bytes_of(first) & {byte + distance for byte in bytes_of(second)}
    found = first_overlap(first.runs, second.runs, distance)
    assert (found and found[0]) == min(common, default=None)


lanes = st.lists(st.integers(0, 3) | st.integers(0, clocks.LANE), min_size=14, max_size=14)


def packed(counts):
    return sum(count << lane * clocks.LANE_BITS for lane, count in enumerate(counts))


@seeded
@given(lanes, lanes)
def test_clocks_work_lane_by_lane(first, second):
    joined = list(map(max, first, second))
    assert clocks.join(packed(first), packed(second)) == packed(joined)
    assert clocks.covers(packed(first), packed(second)) == (joined == first)
    assert clocks.covers(packed(joined), packed(second))
