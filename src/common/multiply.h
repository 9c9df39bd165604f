// The kernel that the projects of chapters 5 and 6 call.
#pragma once

// region: kernel
#include "kernel_operator.h"

constexpr uint32_t TILE = 2048;  // elements

// z = x * y, for any n and any number of blocks.
__global__ __vector__ void multiply(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    using namespace AscendC;
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    zGm.SetGlobalBuffer(z, n);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(float));  // a tile of x, then one of y
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopyExtParams span{1, count * uint32_t{sizeof(float)}, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, xGm[at], span, DataCopyPadExtParams<float>{false, 0, 0, 0});
        DataCopyPad(in[TILE], yGm[at], span, DataCopyPadExtParams<float>{false, 0, 0, 0});
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Mul(out, in, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(zGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}
// endregion: kernel
