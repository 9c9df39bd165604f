#include "kernel_operator.h"
#include "scale_tiling.h"
using namespace AscendC;

// region: kernel
extern "C" __global__ __aicore__ void scale_by(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(plan, tiling);
    using T = DTYPE_X;
    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x, plan.length);
    yGm.SetGlobalBuffer((__gm__ T*)y, plan.length);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, plan.tile * sizeof(T));
    pipe.InitBuffer(outQueue, 2, plan.tile * sizeof(T));

    for (uint32_t at = GetBlockIdx() * plan.tile; at < plan.length; at += GetBlockNum() * plan.tile) {
        uint32_t count = plan.length - at < plan.tile ? plan.length - at : plan.tile;
        DataCopyExtParams span{1, count * uint32_t{sizeof(T)}, 0, 0, 0};
        LocalTensor<T> in = inQueue.AllocTensor<T>();
        DataCopyPad(in, xGm[at], span, DataCopyPadExtParams<T>{false, 0, 0, 0});
        inQueue.EnQue(in);

        in = inQueue.DeQue<T>();
        LocalTensor<T> out = outQueue.AllocTensor<T>();
        Muls(out, in, static_cast<T>(plan.factor), count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<T>();
        DataCopyPad(yGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}
// endregion: kernel
