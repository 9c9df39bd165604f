"""Crowds are a shortcut: with them, a region must meet just the regions that share a byte with it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_sim.checks.regions import CROWDED_FROM, Regions
from ascend_sim.chips import Space
from ascend_sim.instructions import Footprint, Operand
from ascend_sim.numbers.types import UINT8

SHAPES = st.tuples(st.sampled_from([0, 0, 0, 1000, 1000, 2040]), st.sampled_from([1, 1, 1, 3]), st.integers(1, 1500))

LENGTHS = """
__global__ __vector__ void rows(__gm__ float* x, int count, int careless, int spoilt) {
    GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer(x);
    LocalTensor<float> row(TPosition::VECIN, 0, 512), junk(TPosition::VECIN, 4096, 512);
    InitSocState();
    for (int at = 1; at <= count; ++at) {
        DataCopy(row, xGm, 8 * at);  // fill
        if (at != careless) { SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); }
        Adds(row, row, 1.0f, 8 * at);  // use
        if (at == spoilt) Adds(row[8], junk, 1.0f, 8);  // spoil
        SetFlag<HardEvent::V_MTE3>(0); WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(xGm[512 * at], row, 8 * at);
        PipeBarrier<PIPE_ALL>();
    }
}"""


@given(st.lists(SHAPES, min_size=4 * CROWDED_FROM, max_size=60, unique=True))
def test_neighbours_are_those_that_share_a_byte(shapes):
    regions, made = Regions(), {}
    for start, rows, length in shapes:
        footprint = Footprint.rows(Operand(Space.UB, start, UINT8), rows, length, 1600)
        made[regions.at(start, footprint)] = {start + 1600 * row + at for row in range(rows) for at in range(length)}
    for region, own in made.items():
        assert set(region.neighbours()) == {other for other, theirs in made.items() if not own.isdisjoint(theirs)}


def test_mistakes_are_found_among_rows_of_many_lengths(build, marked):
    def problems(careless=0, spoilt=0):
        run = build(LENGTHS).rows[1](np.zeros(512 * 41, np.float32), 40, careless, spoilt, check=False)
        return [(each.kind, marked(each)) for each in run.findings if each.severity != "advice"]

    assert problems() == []
    assert problems(careless=30) == [("race", {"fill", "use"})]
    assert problems(spoilt=30) == [("uninitialized", {"spoil"})]


LEFTOVERS = """
__global__ __vector__ void leftovers(__gm__ float* out, int by_scalar) {
    InitSocState();
    LocalTensor<float> far(TPosition::VECIN, 100000 / 32 * 32, 8);
    if (GetBlockIdx() == 1) out[0] = far.GetValue(7);  // read
    else if (by_scalar) far.SetValue(7, 1.0f);
    else Duplicate(far, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
}"""


@pytest.mark.parametrize("by_scalar", [0, 1])
def test_a_block_never_finds_what_an_earlier_one_left(build, marked, by_scalar):
    run = build(LEFTOVERS).leftovers[2](np.zeros(1, np.float32), by_scalar, check=False)
    assert [(each.kind, marked(each)) for each in run.errors] == [("uninitialized", {"read"})]
    assert np.isnan(run["out"][0])
