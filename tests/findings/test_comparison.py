"""`run.compare` says which elements are wrong, in what pattern, and which line wrote them."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.findings import FindingsError

SOURCE = """
#include "simt_api/asc_simt.h"
__global__ __vector__ void shares(__gm__ float* x, __gm__ float* z, int lazy) {
    __ubuf__ float tile[64];
    asc_copy_gm2ub(tile, x + (block_idx == lazy ? 0 : 64 * block_idx), 256);
    asc_sync();
    asc_copy_ub2gm(z + 64 * block_idx, tile, 256);  // copy
}
__global__ void threads(float* x, float* z, int from) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < from) z[i] = x[i];  // right
    if (i >= from && i < 250) z[i] = -x[i];  // wrong
}
"""
X = np.arange(1, 257, dtype=np.float32)


def test_one_core_s_share(build, marked):
    comparison = build(SOURCE).shares[4](X, ascend_sim.empty(256), 2).compare("z", X)
    (finding,) = comparison.findings
    assert not comparison
    assert np.flatnonzero(comparison.wrong).tolist() == list(range(128, 192))
    assert (marked(finding), "all lie in the share of core 2" in finding.why) == ({"copy"}, True)
    with pytest.raises(FindingsError, match=r"`z\[128\]` is 1.0, and should be 129.0"):
        comparison.check()


def test_a_thread_s_store_is_named(build, marked):
    (finding,) = build(SOURCE).threads[4, 64](X, ascend_sim.empty(256), 100).compare("z", X).findings
    assert marked(finding) == {"wrong"}
    assert "the tail, from element 100 on; 6 of them were never written" in finding.why


def test_a_right_result_in_any_shape(build):
    run = build(SOURCE).shares[4](X, ascend_sim.empty(256), -1)
    assert run.compare("z", X.reshape(16, 16)).check()
    assert repr(run.compare("z", X.tolist())) == "all 256 elements of `z` are right"
    assert "transposed" in repr(run.compare("z", X.reshape(16, 16).T))
    with pytest.raises(ValueError, match="shape"):
        run.compare("z", X[:8])


def test_a_workspace_is_no_result(build):
    kernel = build("""
    __global__ __vector__ void spill(__gm__ float* workspace, __gm__ float* z) {
        __ubuf__ float fresh[8];
        asc_copy_ub2gm(z ? z : workspace, fresh, 32);
    }""").spill
    assert kernel[1](ascend_sim.empty(8), None).ok
    assert not kernel[1](ascend_sim.empty(8), ascend_sim.empty(8), check=False).ok
