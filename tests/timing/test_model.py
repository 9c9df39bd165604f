"""What helps on the chip helps here, by about as much as the chip's limits say."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from ascend_sim.chips import CHIPS
from ascend_sim.timing.traffic import Demand, Traffic

TILE = 8192


def on_cores(run):
    return run.estimated_us - run.launches[0].spent_us["launch"]


@pytest.fixture
def read(compiled, arch):
    def run(cores=1, tiles=16, apart=16, every=None, passes=1, width=512, shift=0, bypass=False):
        every = every or cores * tiles
        x = np.zeros(every * TILE + shift, np.float32)
        return compiled(arch).read[cores](x, tiles, apart, every, passes, width, shift, bypass, compute=False)

    return run


def test_each_step_of_a_ladder_helps(twice, arch):
    steps = [{"tile": 256, "buffers": 1}, {"buffers": 1}, {}, {"cores": 4}]
    times = [twice(arch, **step).estimated_us for step in steps]
    assert all(before > 1.4 * after for before, after in pairwise(times)), times


def test_time_is_the_same_in_every_order(twice, arch):
    run = twice(arch, cores=100, tile=256, lopsided=30)
    assert {run.rerun(seed=seed).estimated_us for seed in range(3)} == {run.estimated_us}
    assert run.rerun(seed=1).profile().metrics == pytest.approx(run.profile().metrics)


def test_all_cores_together_get_about_the_peak_of_hbm(read, arch):
    chip = CHIPS[arch]
    cores = chip.cores["AIV"]
    rate = cores * 16 * TILE * 4 / on_cores(run := read(cores)) / 1000
    assert 0.7 < rate / chip.hbm_bytes_per_ns < 1.1
    assert run.profile().bound == "HBM"


def test_a_second_pass_comes_from_l2_unless_it_is_bypassed(read):
    once, cached, bypassed = (on_cores(read(48, **each)) for each in ({}, {"passes": 2}, {"passes": 2, "bypass": True}))
    assert cached - once < 0.6 * once
    assert bypassed == pytest.approx(2 * once, rel=0.1)


def test_what_cores_share_comes_from_hbm_once(read):
    own, shared = read(48, 48, 48), read(48, 48, 1, every=48)
    assert on_cores(shared) < 0.6 * on_cores(own)
    assert shared.profile().bound == "MTE2"


def test_misaligned_rows_cost_more(read):
    assert on_cores(read(48, width=128, shift=1)) > 1.1 * on_cores(read(48, width=128))


def test_cores_that_read_one_address_take_turns(read):
    together, staggered = (read(48, 48, apart, every=48) for apart in (0, 1))
    assert together.estimated_us > 1.2 * staggered.estimated_us
    assert (together.profile().bound, staggered.profile().spent_us["same_address"]) == ("same address", 0)


@pytest.mark.parametrize(("tiles", "misses"), [(7, 7), (9, 18)])
def test_l2_forgets_what_does_not_fit(tiles, misses):
    traffic = Traffic(replace(CHIPS["dav-3510"], l2_bytes=8 * 1024), 1, 1)
    addresses = [*range(0, tiles * 1024, 1024)] * 2
    charges = [traffic.charge(Demand(1024, 8, 1, 2), "x", tiles * 1024, each, False, False) for each in addresses]
    assert sum(missed for *_, missed in charges) == misses


@pytest.mark.parametrize(
    ("arch", "at_b", "at_c", "stride", "per_repeat"),
    [
        ("dav-2201", 32768, 65536, 1, 2),  # The two sources meet in a group.
        ("dav-2201", 32768 + 256, 65536, 1, 1),
        ("dav-2201", 32768 + 256, 49152, 1, 2),  # The result meets a source in a bank.
        ("dav-2201", 32768, 65536, 16, 8),
        ("dav-2201", 32768, 65536, 8, 4),
        ("dav-2201", 32768, 65536, 17, 1),
        ("dav-3510", 32768, 65536, 1, 2),
        ("dav-3510", 32768 + 256, 65536, 1, 1.5),  # Two loads and a store, two a cycle.
        ("dav-3510", 32768, 65536, 16, 8),
        ("dav-3510", 32768, 65536, 17, 1),
    ],
)
def test_bank_conflicts(compiled, arch, at_b, at_c, stride, per_repeat):
    trace = compiled(arch).sums[1](at_b, at_c, stride, 1).launches[0].trace
    (row,) = (row for row in trace.rows if trace.operations[row["operation"]]["api"] in ("Add", "Adds"))
    assert row["end"] - row["start"] == pytest.approx(32 * per_repeat + CHIPS[arch].timing.vector_latency)


def test_scalar_loads_pay_for_each_line_of_gm(compiled, arch):
    x, y = np.ones(16 * 256, np.float32), np.zeros(1, np.float32)
    near, far = (on_cores(compiled(arch).scalar_sum[1](x, y, 256, stride)) for stride in (1, 16))
    assert far > 5 * near > 5 * 256 / CHIPS[arch].ghz / 1000


def test_independent_register_steps_overlap(compiled):
    one, two = (on_cores(compiled("dav-3510").chains[1](two)) for two in (0, 1))
    assert one / two == pytest.approx(2, rel=0.1)


def test_atomics_on_one_line_take_turns(compiled):
    def cycles(apart, among, used):
        return on_cores(compiled(chip.arch).count[8, 256](bins, apart, among, used)) * chip.ghz * 1000

    bins, chip = np.zeros(2048 * 32, np.int32), CHIPS["dav-3510"]
    same = cycles(1, 1, used=True)
    assert same == pytest.approx(2048 * chip.timing.gm_atomic, rel=0.05)
    assert cycles(1, 32, used=True) == pytest.approx(same)
    assert cycles(32, 2048, used=True) < same / 50

    # With the old value unused, a warp updates the different words of a line at once.
    assert cycles(1, 1, used=False) == pytest.approx(2048 * chip.timing.posted_atomic, rel=0.05)
    assert cycles(1, 32, used=False) == pytest.approx(64 * chip.timing.posted_atomic, rel=0.25)


def test_our_half_arithmetic_is_not_the_kernel_s_work(compiled):
    kernels, n = compiled("dav-3510"), 2**15
    floats = kernels.add_floats[1, 1024](np.ones(n, np.float32), np.zeros(n, np.float32), n)
    pairs = kernels.add_pairs[1, 1024](np.ones(2 * n, np.float16), np.zeros(2 * n, np.float16), n)
    assert on_cores(pairs) < 1.3 * on_cores(floats)


def test_a_gather_waits_twice_unless_its_table_is_cached(compiled):
    def time(places):
        table, y = np.ones(places.max() + 1, np.float32), np.zeros(n, np.float32)
        return on_cores(compiled("dav-3510").look_up[1, 32](places.astype(np.uint32), table, y, n))

    n, random = 2**12, np.random.default_rng(0)
    in_order, near, far = time(np.arange(n)), time(random.integers(64, size=n)), time(random.integers(2**20, size=n))
    assert far == pytest.approx(2 * in_order, rel=0.1)
    assert near < 1.25 * in_order
