"""`test_chips.py` runs these, in a process for which the files of `invented/` lie in `ascend_sim/chips/`."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascend_sim
from ascend_sim import views

WITH_THREADS, WITHOUT = "dav-3599", "dav-2299"
both = pytest.mark.parametrize("chip", [WITH_THREADS, WITHOUT])
A, B = np.random.default_rng(0).integers(-4, 5, (2, 16, 16)).astype(np.float16)


@cache
def kernels(chip):
    return ascend_sim.compile(Path(__file__).with_name("kernels.asc"), arch=chip)


def twice(chip, blocks=1, tile=2048, waits=True):
    x = np.arange(blocks * tile, dtype=np.float32)
    return kernels(chip).twice[blocks](x, ascend_sim.empty(len(x)), tile, waits, check=False)


def product(chip, skips_l1=False):
    return kernels(chip).product[1](A, B, ascend_sim.empty((16, 16)), skips_l1, check=False)


def reverse(chip, shared_bytes=0):
    return kernels(chip).reverse[1, 64, shared_bytes](
        np.arange(64, dtype=np.float32), ascend_sim.empty(64), check=False
    )


def assert_clean_and_drawn(run, *more):
    assert run.ok
    assert run.estimated_us > 0
    assert run.arch in str(run.profile())
    for view in (run.timeline(), *more):
        assert view.png().startswith(b"\x89PNG")


@pytest.mark.parametrize(("chip", "cores"), [(WITH_THREADS, 6), (WITHOUT, 4)])
def test_a_vector_kernel_runs_on_the_chips_own_cores(chip, cores):
    run = twice(chip, cores)
    assert run["y"].tolist() == list(range(0, 2 * cores * 2048, 2))
    assert_clean_and_drawn(run, run.player(), run.memory(banks=True), run.roofline(), views.chip(chip))
    assert f"{cores} vector cores" in views.chip(chip).summary()
    filled, one_more, two_more = (twice(chip, cores + extra).estimated_us for extra in (0, 1, 2))
    assert one_more - filled > 3 * abs(two_more - one_more)  # The first block too many starts a second round.


@both
def test_a_race_is_found(chip, marked):
    race = twice(chip, waits=False).errors[0]
    assert (race.kind, marked(race)) == ("race", {"load", "multiply"})


@pytest.mark.parametrize(("chip", "size"), [(WITH_THREADS, 131072), (WITHOUT, 98304)])
def test_ub_has_the_chips_own_size(chip, size):
    (error,) = twice(chip, tile=40_000).errors
    assert (error.kind, f"{chip} has {size}" in error.message) == ("capacity", True)


@both
def test_a_cube_kernel(chip):
    run = product(chip)
    np.testing.assert_array_equal(run["c"], A.astype(float) @ B.T)
    assert_clean_and_drawn(run, run.player(), run.roofline())


def test_a_simt_kernel_has_the_chips_own_shared_memory():
    run = reverse(WITH_THREADS)
    assert run["y"].tolist() == list(range(63, -1, -1))
    assert_clean_and_drawn(run, run.threads())
    assert run.launches[0].threads["cache_bytes"] == 120 * 1024
    (error,) = reverse(WITH_THREADS, 100_000).errors
    assert error.message.endswith("the most is 90112")
    assert error.help.startswith("of UB's 128 KB, 8 KB are reserved")


def test_a_vector_function_takes_the_chips_own_time():
    usual, slow = (kernels(chip).count[1]().estimated_us for chip in ("dav-3510", WITH_THREADS))
    assert slow > 3 * usual


@pytest.mark.parametrize(
    ("run", "ending"),
    [
        (lambda: kernels(WITH_THREADS).lock[1](check=False), "it needs dav-3510"),
        (lambda: product(WITHOUT, skips_l1=True), "it needs dav-2201"),
        (lambda: product("dav-3510", skips_l1=True), "it needs dav-2201"),
        (lambda: kernels(WITHOUT).count[1](check=False), "it needs dav-3510 or dav-3599"),
        (lambda: kernels(WITHOUT).bytes[1](check=False), "`int8_t` needs dav-3510 or dav-3599"),
        (lambda: reverse(WITHOUT), "SIMT needs dav-3510 or dav-3599"),
    ],
)
def test_what_a_chip_lacks_is_refused_with_the_chips_that_have_it(run, ending):
    (error,) = run().errors
    assert error.kind == "unsupported-on-arch"
    assert error.help.endswith(ending) or error.message.endswith(ending)


def test_a_chip_has_the_types_of_its_generation():
    assert kernels(WITH_THREADS).bytes[1]().ok


@pytest.mark.parametrize(("soc", "answer"), [("", "2299 4 98304"), ("Ascend950Mini_1", "3599 6 122880")])
def test_a_program_learns_about_the_chip(tmp_path, soc, answer):
    source = tmp_path / "ask.asc"
    source.write_text(f"""
        #include <cstdio>
        #include "tiling/platform/platform_ascendc.h"
        using namespace platform_ascendc;
        int main() {{
            auto* chip = PlatformAscendCManager::GetInstance("{soc}");
            uint64_t ub;
            chip->GetCoreMemSize(CoreMemType::UB, ub);
            printf("%d %d %d", int(chip->GetCurNpuArch()), chip->GetCoreNumAiv(), int(ub));
        }}""")
    command = [sys.executable, "-m", "ascend_sim.cli", "run", source, "--arch", WITHOUT]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == answer
