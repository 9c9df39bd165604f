"""One thread strays after hundreds have run the same line well. The short cut for such lines must not miss it."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascend_sim

BLOCKS, THREADS, PHASES = 2, 256, 3
ALL = BLOCKS * THREADS
SOURCE = """
#include "simt_api/asc_simt.h"
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

// In each phase a thread reads one cell and writes one; -1 is none.
template <class T, bool shared> __global__ void follow(T* in_gm, const int* reads, const int* writes) {
  __ubuf__ T in_ub[512];
  T* cells = shared ? in_ub : in_gm;
  if (shared) in_ub[threadIdx.x] = in_ub[threadIdx.x + 256] = 0;
  for (int at = ID; at < 3 * 512; at += 512) {
    asc_syncthreads();
    T seen = reads[at] < 0 ? 0 : cells[reads[at]];
    if (writes[at] >= 0) cells[writes[at]] = seen * 0 + 1 + at;
  }
}
__global__ void at_bytes(const uint8_t* x, const int* offsets, int* out) {
  out[ID] = *reinterpret_cast<const int*>(x + offsets[ID]);  // load
}
__global__ void other_width(int* x, int who, int victim) {
  if (ID == who) reinterpret_cast<int16_t*>(x)[2 * victim + 1] = 7;  // narrow
  x[ID] = 1 << 20;  // wide
}
__global__ void late_atomic(int* x, int who, int victim) {
  if (ID == who) asc_atomic_add(x + victim, 1);  // atomic
  x[ID] = 5;  // plain
}
"""


@pytest.fixture(scope="module")
def k(build):
    return build(SOURCE)


def has_race(reads, writes, shared):
    """By the definition: two threads, one cell, a write, and no barrier of their own block between them."""
    by_cell = {}
    for is_write, table in enumerate((reads, writes)):
        for phase, thread in np.argwhere(table >= 0).tolist():
            cell = (table[phase, thread], shared and thread // THREADS)
            by_cell.setdefault(cell, []).append((thread, phase, is_write))
    return any(
        one != other and (writes_one or writes_other) and (phase == other_phase or one // THREADS != other // THREADS)
        for accesses in by_cell.values()
        for (one, phase, writes_one), (other, other_phase, writes_other) in combinations(accesses, 2)
    )


anyone = st.sampled_from([40, 41, 100, 200, 296, 297, 360, 5])  # The warps of all but the last are not sampled.


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    element=st.sampled_from([("int16_t", np.int16), ("int", np.int32), ("int64_t", np.int64)]),
    shared=st.booleans(),
    busy=st.lists(st.booleans(), min_size=2 * PHASES, max_size=2 * PHASES),
    strays=st.lists(st.tuples(st.integers(0, 2 * PHASES - 1), anyone, anyone), min_size=1, max_size=2),
)
def test_a_race_is_reported_exactly_when_there_is_one(k, element, shared, busy, strays):
    tables = np.where(np.array(busy)[:, None], np.arange(ALL, dtype=np.int32), -1)
    for table, thread, cell in strays:
        tables[table, thread] = cell
    reads, writes = tables.reshape(2, PHASES, ALL)
    name, dtype = element
    run = k.follow.of(name, shared)[BLOCKS, THREADS](np.zeros(ALL, dtype), reads, writes, check=False)
    assert {finding.kind for finding in run.errors} == ({"race"} if has_race(reads, writes, shared) else set())


@pytest.mark.parametrize("who", [45, 200, 300])
@pytest.mark.parametrize(
    ("offset", "kind"),
    [(-4, "out-of-bounds"), (4 * ALL + 4, "out-of-bounds"), (6, "misaligned"), (4 * ALL, "uninitialized")],
)
def test_one_bad_address(k, marked, who, offset, kind):
    x, offsets = ascend_sim.empty(ALL + 1, np.int32), np.arange(ALL, dtype=np.int32) * 4
    x[:ALL], offsets[who] = 1, offset
    (finding,) = k.at_bytes[BLOCKS, THREADS](x, offsets, ascend_sim.empty(ALL, np.int32), check=False).findings
    assert (finding.kind, marked(finding)) == (kind, {"load"})
    assert f"thread {who % THREADS}" in str(finding)


@pytest.mark.parametrize(
    ("kernel", "lines"), [("other_width", {"narrow", "wide"}), ("late_atomic", {"atomic", "plain"})]
)
@pytest.mark.parametrize(("who", "victim"), [(40, 50), (50, 40), (40, 300), (40, 40)])
def test_an_access_of_another_kind_comes_between(k, marked, kernel, lines, who, victim):
    run = getattr(k, kernel)[BLOCKS, THREADS](np.zeros(ALL, np.int32), who, victim, check=False)
    assert [marked(finding) for finding in run.findings if finding.kind == "race"] == [lines] * (who != victim)
