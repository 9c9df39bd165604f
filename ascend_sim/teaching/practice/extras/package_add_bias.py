import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

PLAN = """\
struct Plan {        // the kernel has the same struct
    uint32_t rows;   // in all
    uint32_t width;  // of a row, in elements
    uint32_t share;  // rows for each block
};
"""
KERNEL = f"""
#include "kernel_operator.h"
using namespace AscendC;
{PLAN}
extern "C" __global__ __aicore__ void add_bias(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> xGm, biasGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    biasGm.SetGlobalBuffer((__gm__ float*)bias);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> biasQueue, inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    DataCopyExtParams span{{1, plan.width * uint32_t{{sizeof(float)}}, 0, 0, 0}};
    pipe.InitBuffer(biasQueue, 1, span.blockLen);
    pipe.InitBuffer(inQueue, 2, span.blockLen);
    pipe.InitBuffer(outQueue, 2, span.blockLen);
    LocalTensor<float> offsets = biasQueue.AllocTensor<float>();
    DataCopyPad(offsets, biasGm, span, DataCopyPadExtParams<float>());
    biasQueue.EnQue(offsets);
    offsets = biasQueue.DeQue<float>();
    uint32_t first = GetBlockIdx() * plan.share;
    for (uint32_t row = first; row < first + plan.share && row < plan.rows; ++row) {{
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, xGm[row * plan.width], span, DataCopyPadExtParams<float>());
        inQueue.EnQue(in);
        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Add(out, in, offsets, plan.width);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
        out = outQueue.DeQue<float>();
        DataCopyPad(yGm[row * plan.width], out, span);
        outQueue.FreeTensor(out);
    }}
    biasQueue.FreeTensor(offsets);
}}
"""
SIGNATURE = "void call(float* x, float* bias, float* y, int axes, int batch, int rows, int width, aclrtStream stream)"
LAUNCHER = f"""
#include "aclnn_add_bias.h"
{SIGNATURE}
{{
    int64_t shape[] = {{batch, rows, width}};
    auto tensor = [&](float* data, int rank) {{
        int64_t* last = shape + 3 - rank;
        return aclCreateTensor(last, rank, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, last, rank, data);
    }};
    uint64_t size;
    aclOpExecutor* executor;
    if (aclnnAddBiasGetWorkspaceSize(tensor(x, axes), tensor(bias, 1), tensor(y, axes), &size, &executor)) return;
    aclnnAddBias(nullptr, size, executor, stream);
}}
"""
SOLUTION = f"""
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

{PLAN}
static ge::graphStatus Tiling(gert::TilingContext* context)
{{
    Plan* plan = context->GetTilingData<Plan>();
    //>> fill in the plan, and set the number of blocks
    const gert::Shape& shape = context->GetInputShape(0)->GetOriginShape();
    plan->width = shape.GetDim(shape.GetDimNum() - 1);
    if (context->GetInputShape(1)->GetOriginShape().GetShapeSize() != plan->width) return ge::GRAPH_FAILED;
    plan->rows = shape.GetShapeSize() / plan->width;
    uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    plan->share = (plan->rows + cores - 1) / cores;
    context->SetSimdNumBlocks((plan->rows + plan->share - 1) / plan->share);
    //<<
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}}

namespace ops {{
class AddBias : public OpDef {{
public:
    explicit AddBias(const char* name) : OpDef(name)
    {{
        Input("x").ParamType(REQUIRED).DataType({{ge::DT_FLOAT}}).Format({{ge::FORMAT_ND}});
        Input("bias").ParamType(REQUIRED).DataType({{ge::DT_FLOAT}}).Format({{ge::FORMAT_ND}});
        Output("y").ParamType(REQUIRED).DataType({{ge::DT_FLOAT}}).Format({{ge::FORMAT_ND}});
        AICore().SetTiling(Tiling).AddConfig("ascend950");
    }}
}};
OP_ADD(AddBias);
}}  // namespace ops
"""

exercise = Exercise(
    title="A tiling function for any number of axes",
    statement="""
        `AddBias` adds a vector to every row of `x`. A row runs along the last axis, and has 1 to 4096 elements. `x` may
        have one, two or three axes: the last so many of `batch`, `rows` and `width`.

        The kernel is written. Block `b` handles the rows from `b * share` up to `(b + 1) * share`, but none beyond the
        last. Write its tiling function, so that every row is covered and a large tensor keeps the vector cores busy.
    """,
    signature=SIGNATURE,
    given=KERNEL,
    driver=LAUNCHER,
    shapes=[{"axes": 3, "batch": 7, "rows": 71, "width": 1000}],
    hidden=[{"axes": 1, "batch": 1, "rows": 1, "width": 3}],
    inputs=lambda rng, axes, batch, rows, width: {
        "x": rng.standard_normal((batch, rows, width)[-axes:], np.float32),
        "bias": rng.standard_normal(width, np.float32),
    },
    reference=lambda x, bias: {"y": x + bias},
    chips=["dav-3510"],
    budget=1.5,
    starter_says="has set no number of blocks",
    hints=[
        "Which axis gives the width, however many there are? How do you get the rows from that?",
        "The rows are `GetShapeSize()` over the width. Divide them among `GetCoreNumAiv()` cores, rounding up.",
        "The number of blocks is the rows over the share, rounded up again.",
    ],
    solution=SOLUTION,
    explanation="""
        To the kernel, a tensor of any rank is rows and a width: flattening it is the tiling function's work. Rounding
        the share up may leave some cores with nothing, so the blocks are counted from the share. A bias of another
        length is refused here, since nothing else would.
    """,
    wrong=[
        Wrong({"shape.GetShapeSize() / plan->width": "shape.GetDim(0)"}, says="wrong-result"),
        Wrong({"(plan->rows + cores - 1) / cores": "plan->rows"}, says="over the budget"),
    ],
)
