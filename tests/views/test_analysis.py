from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.chips import CHIPS, Pipe
from ascend_sim.timing import analysis


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    cores=st.sampled_from([1, 3, 70]),
    tiles=st.integers(1, 5),
    tile=st.sampled_from([8, 512, 4096]),
    buffers=st.integers(1, 3),
)
def test_a_trace_adds_up(samples, cores, tiles, tile, buffers):
    n = cores * tiles * tile
    trace = samples.add(n, cores, tile, buffers).launches[0].trace
    path = analysis.critical_path(trace)
    assert path[0].start == trace.cores[path[0].core]["start"]
    assert path[-1].end == max(core["end"] for core in trace.cores)
    for first, second in pairwise(path):
        assert first.end == pytest.approx(second.start) if first.core == second.core else first.end < second.start
    assert analysis.gm_bytes(trace) == 3 * 4 * n
    assert analysis.bytes_moved(trace)["UB", "read"] == 3 * 4 * n
    assert analysis.arithmetic(trace) == {(Pipe.V, "float"): n}
    assert all(0 < share <= 1 for share in analysis.utilisation(trace).values())


def test_with_one_buffer_every_add_is_on_the_critical_path(samples):
    trace = samples.add(5 * 4096, 1, 4096, 1).launches[0].trace
    on_path = [step.pipe for step in analysis.critical_path(trace) if step.pipe is not Pipe.S]
    assert on_path == [Pipe.MTE2, Pipe.MTE2, Pipe.V] * 5 + [Pipe.MTE3]


def test_stalls_name_the_call_that_ends_them(samples):
    trace = samples.add(5 * 4096, 1, 4096, 1).launches[0].trace
    stalls = {stall.line: stall for stall in analysis.stalls(trace)}
    waiting = stalls[samples.line_of("inX.AllocTensor")]
    assert waiting.cause == f"waits for V to give a buffer back (FreeTensor, line {samples.line_of('inX.FreeTensor')})"
    assert (waiting.pipe, waiting.times) == (Pipe.MTE2, 4)
    lengths = (trace.rows["end"] - trace.rows["start"])[~analysis.is_kind(trace, "instruction")]
    assert sum(stall.cycles for stall in analysis.stalls(trace)) == pytest.approx(np.sum(lengths))


def test_the_cube_multiplies_a_block_of_halves_a_cycle(arch):
    assert analysis.peak_per_cycle(CHIPS[arch], Pipe.M, "half") == 2 * 16**3
