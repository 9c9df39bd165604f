import numpy as np
import pytest

# Each kernel copies 2 KB of `x` to UB, zeroes 2 KB for `y`, calls its function, and copies that out.
HARNESS = """
using namespace AscendC::Reg;
template <class T> void enter(__ubuf__ uint8_t* in, __ubuf__ uint8_t* out, GM_ADDR x, GM_ADDR y) {
  asc_copy_gm2ub(in, x, 2048);  // fill
  asc_copy_gm2ub(out, y, 2048);
  asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
  asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
}
#define CASE(name, T, U) \\
  __simd_vf__ void name##_vf(__ubuf__ T* in, __ubuf__ U* out, uint32_t n); \\
  __global__ __vector__ void name(GM_ADDR x, GM_ADDR y, uint32_t n) { \\
    __ubuf__ uint8_t out[2048]; \\
    __ubuf__ uint8_t in[2048]; \\
    __ubuf__ uint8_t spare[2048]; \\
    enter<T>(in, out, x, y); \\
    asc_vf_call<name##_vf>((__ubuf__ T*)in, (__ubuf__ U*)out, n); \\
    asc_sync(); \\
    asc_copy_ub2gm(y, out, 2048); \\
  } \\
  __simd_vf__ void name##_vf(__ubuf__ T* in, __ubuf__ U* out, uint32_t n)
"""


@pytest.fixture(scope="session")
def functions(build):
    """For a source of CASEs, a function from a name and values to the run and its output."""

    def of(source, **options):
        library = build(HARNESS + source, **options)

        def call(name, values, dtype=None, n=0, check=True):
            x, y = np.zeros(2048, np.uint8), np.zeros(2048, np.uint8)
            x[: values.nbytes] = values.view(np.uint8)
            run = getattr(library, name)[1](x, y, n, check=check)
            assert not check or not [finding for finding in run.findings if finding.severity != "advice"]
            return run, y.view(dtype or values.dtype)

        call.library = library
        return call

    return of
