import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

PLAN = """\
struct Plan {  // the kernel has the same struct; both count elements
    uint32_t start, length;
};
"""
KERNEL = f"""
#include "kernel_operator.h"
using namespace AscendC;
{PLAN}
extern "C" __global__ __aicore__ void window(GM_ADDR x, GM_ADDR bounds, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    constexpr uint32_t TILE = 2048;
    GlobalTensor<DTYPE_X> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x + plan.start);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y);
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, TILE * sizeof(DTYPE_X));
    uint32_t at = GetBlockIdx() * TILE, count = plan.length - at < TILE ? plan.length - at : TILE;
    DataCopyExtParams span{{1, count * uint32_t{{sizeof(DTYPE_X)}}, 0, 0, 0}};
    LocalTensor<DTYPE_X> tile = queue.AllocTensor<DTYPE_X>();
    DataCopyPad(tile, xGm[at], span, DataCopyPadExtParams<DTYPE_X>());
    queue.EnQue(tile);
    tile = queue.DeQue<DTYPE_X>();
    DataCopyPad(yGm[at], tile, span);
    queue.FreeTensor(tile);
}}
"""
SIGNATURE = "void call(float* x, float* y, half* xHalf, half* yHalf, int n, int start, int end, aclrtStream stream)"
LAUNCHER = f"""
#include "aclnn_window.h"
void cut(void* from, void* to, aclDataType type, int64_t n, int64_t start, int64_t end, aclrtStream stream)
{{
    int64_t length = end - start, both[] = {{start, end}};
    aclTensor* x = aclCreateTensor(&n, 1, type, nullptr, 0, ACL_FORMAT_ND, &n, 1, from);
    aclTensor* y = aclCreateTensor(&length, 1, type, nullptr, 0, ACL_FORMAT_ND, &length, 1, to);
    aclIntArray* bounds = aclCreateIntArray(both, 2);
    uint64_t size;
    aclOpExecutor* executor;
    if (aclnnWindowGetWorkspaceSize(x, bounds, y, &size, &executor)) return;
    aclnnWindow(nullptr, size, executor, stream);
}}
{SIGNATURE}
{{
    cut(x, y, ACL_FLOAT, n, start, end, stream);
    cut(xHalf, yHalf, ACL_FLOAT16, n, start, end, stream);
}}
"""
SOLUTION = f"""
#include "register/op_def_registry.h"

{PLAN}
static ge::graphStatus Tiling(gert::TilingContext* context)
{{
    //>> read the bounds, fill in the plan, and set the number of blocks
    const gert::Tensor* given = context->GetInputTensor(1);
    const int64_t* bounds = given->GetData<int64_t>();
    if (bounds == nullptr || given->GetShapeSize() != 2) return ge::GRAPH_FAILED;
    int64_t n = context->GetInputShape(0)->GetOriginShape().GetShapeSize(), length = bounds[1] - bounds[0];
    if (bounds[0] < 0 || length < 1 || bounds[1] > n) return ge::GRAPH_FAILED;
    if (context->GetOutputShape(0)->GetOriginShape().GetShapeSize() != length) return ge::GRAPH_FAILED;

    Plan* plan = context->GetTilingData<Plan>();
    plan->start = bounds[0];
    plan->length = length;
    context->SetSimdNumBlocks((length + 2047) / 2048);
    //<<
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}}

namespace ops {{
class Window : public OpDef {{
public:
    explicit Window(const char* name) : OpDef(name)
    {{
        std::vector<ge::Format> nd = {{ge::FORMAT_ND, ge::FORMAT_ND}};
        Input("x").ParamType(REQUIRED).DataType({{ge::DT_FLOAT, ge::DT_FLOAT16}}).Format(nd);
        Input("bounds").ParamType(REQUIRED).DataType({{ge::DT_INT64, ge::DT_INT64}}).Format(nd).ValueDepend(REQUIRED);
        Output("y").ParamType(REQUIRED).DataType({{ge::DT_FLOAT, ge::DT_FLOAT16}}).Format(nd);
        AICore().SetTiling(Tiling).AddConfig("ascend950");
    }}
}};
OP_ADD(Window);
}}  // namespace ops
"""

exercise = Exercise(
    title="An operator that reads its bounds",
    statement="""
        `Window` cuts `y = x[start:end]` out of a vector, and that is never empty. Its input `bounds` holds `start` and
        `end`. The kernel is written: each block copies one tile of 2048 elements, or what is left for the last.

        Write the tiling function. Then extend the definition, which has only floats so far, so that `x` and `y` may
        also both be half.
    """,
    signature=SIGNATURE,
    given=KERNEL,
    driver=LAUNCHER,
    shapes=[{"n": 9000, "start": 1001, "end": 6000}],
    hidden=[{"n": 2050, "start": 2, "end": 2050}, {"n": 1, "start": 0, "end": 1}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "xHalf": rng.normal(size=n).astype(np.float16)},
    reference=lambda x, xHalf, start, end: {"y": x[start:end], "yHalf": xHalf[start:end]},
    chips=["dav-3510"],
    starter=edited(SOLUTION, dict.fromkeys((", ge::FORMAT_ND", ", ge::DT_FLOAT16", ", ge::DT_INT64"), "")),
    starter_says="has set no number of blocks",
    hints=[
        "How many positions do the type lists need? What stands at each of them for `bounds`?",
        "`bounds` lists `DT_INT64` twice, and every format list has two entries. `bounds` is input 1 of the context.",
        "The length is `end - start`, and the blocks are that over 2048, rounded up.",
    ],
    solution=SOLUTION,
    explanation="""
        The lists pair up by position, so a type that never changes is repeated. The bounds come from a stranger: the
        solution checks them against both tensors before the kernel can trust them.
    """,
    wrong=[
        Wrong({"{ge::DT_INT64, ge::DT_INT64}": "{ge::DT_INT64}"}, says="must be as long as all the others"),
        Wrong({"ge::DT_FLOAT16": "ge::DT_BF16"}, says="`x` is DT_FLOAT16[9000]"),
        Wrong({"(length + 2047) / 2048": "length / 2048"}, says="wrong-result"),
    ],
)
