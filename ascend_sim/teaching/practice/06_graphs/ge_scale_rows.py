import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "ge/ge_api.h"
#include "graph/custom_op.h"
#include "ops_proto_legacy.h"
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

// z[row] = x[row] * y: every row of x is scaled by the same vector.
__global__ __vector__ void scale_rows(
    __gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t rows, uint32_t columns)
{
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    zGm.SetGlobalBuffer(z);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));
    DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};

    for (uint32_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
        uint32_t count = columns;
        DataCopyExtParams span{1, count * uint32_t{sizeof(float)}, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, xGm[row * columns], span, noPadding);
        DataCopyPad(in[TILE], yGm[0], span, noPadding);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Mul(out, in, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(zGm[row * columns], out, span);
        outQueue.FreeTensor(out);
    }
}

namespace ge {
REG_OP(ScaleRows)
    .INPUT(weights, TensorType({DT_FLOAT}))
    .INPUT(x, TensorType({DT_FLOAT}))
    .OUTPUT(z, TensorType({DT_FLOAT}))
    .OP_END_FACTORY_REG(ScaleRows);

class ScaleRows : public EagerExecuteOp, public ShapeInferOp {
public:
    graphStatus InferShape(gert::InferShapeContext* context) override
    {
        //>> set the output's shape (1 line)
        *context->GetOutputShape(0) = *context->GetInputShape(1);
        //<<
        return GRAPH_SUCCESS;
    }
    graphStatus InferDataType(gert::InferDataTypeContext* context) override
    {
        return context->SetOutputDataType(0, DT_FLOAT);
    }
    graphStatus Execute(gert::EagerOpExecutionContext* context) override
    {
        //>> get both inputs, allocate the output, and launch 4 blocks (about 5 lines)
        const gert::Tensor *weights = context->GetInputTensor(0), *x = context->GetInputTensor(1);
        gert::Tensor* z = context->MallocOutputTensor(0, x->GetShape(), x->GetFormat(), DT_FLOAT);
        uint32_t rows = x->GetStorageShape().GetDim(0), columns = x->GetStorageShape().GetDim(1);
        scale_rows<<<4, 0, context->GetStream()>>>(
            (float*)x->GetAddr(), (float*)weights->GetAddr(), (float*)z->GetAddr(), rows, columns);
        //<<
        return GRAPH_SUCCESS;
    }
};
REG_AUTO_MAPPING_OP(ScaleRows);
}  // namespace ge

ge::Tensor fetch(float* data, std::vector<int64_t> shape)
{
    std::vector<uint8_t> bytes(ge::Shape(shape).GetShapeSize() * sizeof(float));
    aclrtMemcpy(bytes.data(), bytes.size(), data, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
    return ge::Tensor(ge::TensorDesc(ge::Shape(shape), ge::FORMAT_ND, ge::DT_FLOAT), bytes.data(), bytes.size());
}

// Runs relu(ScaleRows(weights, x)) as a graph. Leave it as it is.
void launch(float* weights, float* x, float* z, uint32_t rows, uint32_t columns, aclrtStream stream)
{
    auto first = ge::op::Data("weights").set_attr_index(0), second = ge::op::Data("x").set_attr_index(1);
    auto scaled = ge::op::ScaleRows("scaled").set_input_weights(first).set_input_x(second);
    ge::Graph graph("exercise");
    graph.SetInputs({first, second}).SetOutputs(std::vector<ge::Operator>{ge::op::Relu("relu").set_input_x(scaled)});
    std::map<ge::AscendString, ge::AscendString> options;
    std::vector<ge::Tensor> inputs{fetch(weights, {columns}), fetch(x, {rows, columns})}, outputs;
    ge::GEInitialize(options);
    ge::Session session(options);
    session.AddGraph(0, graph);
    if (session.RunGraph(0, inputs, outputs) != ge::SUCCESS) return;
    size_t room = rows * columns * sizeof(float);
    aclrtMemcpy(z, room, outputs[0].GetData(), outputs[0].GetSize(), ACL_MEMCPY_HOST_TO_DEVICE);
}
"""

exercise = Exercise(
    title="Put a kernel into a graph",
    statement="""
        The operator `ScaleRows` takes `weights`, of shape `[columns]`, and then `x`, of shape `[rows, columns]`. It
        multiplies each row of `x` by `weights`. The kernel and the graph are written: complete the class. A shape's
        sizes are `GetDim(0)`, `GetDim(1)` and so on.
    """,
    signature="void launch(float* weights, float* x, float* z, uint32_t rows, uint32_t columns, aclrtStream stream)",
    chips=["dav-3510"],
    shapes=[{"rows": 8, "columns": 2048}],
    hidden=[{"rows": 3, "columns": 5}],
    inputs=lambda rng, rows, columns: {
        "weights": rng.standard_normal(columns, np.float32),
        "x": rng.standard_normal((rows, columns), np.float32),
    },
    reference=lambda weights, x: {"z": np.maximum(x * weights, 0)},
    rtol=1e-6,
    starter_says="error",
    hints=[
        "Inputs are numbered in the prototype's order. Which of them has the output's shape?",
        "Follow `Multiply`, but take the shape from input 1. The kernel wants `x` first, and the weights second.",
    ],
    solution=SOLUTION,
    explanation="""
        `InferShape` and `MallocOutputTensor` must agree, since the `Relu` and the memory plan were compiled from the
        first. A careful operator would also return `GRAPH_FAILED` if the two inputs' widths differ.
    """,
    wrong=[
        Wrong({"GetInputShape(1)": "GetInputShape(0)"}, says="another shape or type"),
        Wrong({"rows, columns);\n        return": "1, columns);\n        return"}, says="error"),
    ],
)
