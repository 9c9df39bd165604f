"""A read that races only with a copy of the bytes that are already there."""

import numpy as np
import pytest

SOURCE = """
__global__ __vector__ void share(__gm__ int* x, __gm__ int* shared, __gm__ int* y, int step, bool waits) {
  asc_init();
  __ubuf__ int mine[8], back[8];
  asc_copy_gm2ub(mine, x + step * block_idx, 32);
  asc_sync();
  asc_copy_ub2gm(shared, mine, 32);
  if (waits) asc_sync();
  asc_copy_gm2ub(back, shared, 32);
  asc_sync();
  asc_copy_ub2gm(y + 8 * block_idx, back, 32);
}
"""


@pytest.mark.parametrize(("step", "waits", "harmless"), [(0, True, True), (8, True, False), (0, False, False)])
def test_it_is_harmless_only_after_waiting_for_a_copy_of_the_same_bytes(build, step, waits, harmless):
    x, shared, y = np.arange(16, dtype=np.int32), np.zeros(8, np.int32), np.zeros(16, np.int32)
    run = build(SOURCE).share[2](x, shared, y, step, waits, check=False)
    reads = [each for each in run.findings if any("back, shared" in place.text for place in each.locations)]
    assert reads
    assert all(each.severity == "warning" for each in reads) == harmless
