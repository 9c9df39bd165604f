"""A pool that hands out its own memory, through EXTERN_IMPL_BUFPOOL."""

import numpy as np

import ascend_sim

SOURCE = """
struct Spaced {
    __aicore__ Spaced() { Init(); }
    template <class Buffer> __aicore__ void Give(Buffer& buffer, uint8_t count, uint32_t bytes, uint32_t step) {
        TBufHandle first = GetBufHandle(GetCurBufSize());
        buffer.InitStartBufHandle(first, count, bytes);
        for (int i = 0; i < count; ++i) {
            buffer.InitBufHandle(this, i, first, GetCurAddr(), bytes);
            SetCurAddr(GetCurAddr() + step);
        }
        SetCurBufSize(GetCurBufSize() + count);
    }
    EXTERN_IMPL_BUFPOOL(Spaced, TPosition::VECCALC, 4);
};
__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, __gm__ int64_t* places, int step) {
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x), to.SetGlobalBuffer(y);
    TPipe pipe;
    TBuf<> before, spare;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    Spaced pool;
    pipe.InitBuffer(before, 96);
    pipe.InitBufPool(pool, 2048);
    pool.Give(in, 2, 256, step), pool.Give(spare, 1, 256, step), pool.Give(out, 1, 256, step);
    for (int i = 0; i < 3; ++i) {
        auto a = in.AllocTensor<float>(), b = out.AllocTensor<float>(), c = spare.Get<float>();
        places[i] = (a.GetPhyAddr() - before.Get<float>().GetPhyAddr());
        DataCopy(a, from[64 * i], 64), in.EnQue(a), a = in.DeQue<float>();
        Mul(c, a, a, 64), PipeBarrier<PIPE_V>(), Adds(b, c, 1.0f, 64), PipeBarrier<PIPE_V>();
        in.FreeTensor(a), out.EnQue(b), b = out.DeQue<float>();
        DataCopy(to[64 * i], b, 64), out.FreeTensor(b);
    }
    pool.Reset();
    places[3] = pool.GetCurAddr();
}
"""


def test_buffers_lie_where_the_pool_puts_them(build):
    x, y, places = np.arange(192, dtype="f"), ascend_sim.empty(192), np.zeros(4, np.int64)
    build(SOURCE).square[1](x, y, places, 512)
    np.testing.assert_array_equal(y, x * x + 1)
    assert places.tolist() == [96, 96 + 512, 96, 96]


def test_a_buffer_past_the_pool_s_end_is_refused(build):
    run = build(SOURCE).square[1](np.zeros(192, "f"), ascend_sim.empty(192), np.zeros(4, np.int64), 640, check=False)
    assert [finding.kind for finding in run.errors] == ["capacity"]
