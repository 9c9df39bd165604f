// Calls the packaged operator directly, on the first argument's number of elements, and then as a node of a graph.
#include "../../common/host.h"
#include "aclnn_scale_by.h"
#include "ge/ge_api.h"
#include "op_proto.h"
#include "ops_proto_legacy.h"

int main(int argc, char** argv)
{
    int64_t n = argc > 1 ? std::atol(argv[1]) : 10000;
    std::vector<float> values = host::random_floats(n, 1);
    host::Device device;
    host::Array<float> xGm(values), yGm(n);

    // region: call
    aclTensor* x = aclCreateTensor(&n, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &n, 1, xGm.data);
    aclTensor* y = aclCreateTensor(&n, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &n, 1, yGm.data);
    uint64_t workspaceSize = 0;
    aclOpExecutor* executor = nullptr;
    CHECK(aclnnScaleByGetWorkspaceSize(x, 0.5, y, &workspaceSize, &executor));

    void* workspace = nullptr;
    if (workspaceSize > 0) CHECK(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclnnScaleBy(workspace, workspaceSize, executor, device.stream));
    CHECK(aclrtSynchronizeStream(device.stream));
    // endregion: call
    if (workspace != nullptr) CHECK(aclrtFree(workspace));
    CHECK(aclDestroyTensor(x));
    CHECK(aclDestroyTensor(y));
    if (host::report(yGm.read(), [&](size_t i) { return 0.5f * values[i]; }) != 0) return 1;

    ge::TensorDesc description(ge::Shape({n}), ge::FORMAT_ND, ge::DT_FLOAT);
    // region: node
    auto input = ge::op::Data("input").set_attr_index(0);
    auto doubled = ge::op::ScaleBy("doubled").set_input_x(input);
    // endregion: node
    input.update_input_desc_x(description);
    input.update_output_desc_y(description);
    ge::Graph graph("double");
    graph.SetInputs({input}).SetOutputs(std::vector<ge::Operator>{doubled});
    std::map<ge::AscendString, ge::AscendString> options = {{"ge.exec.precision_mode", "must_keep_origin_dtype"}};
    std::vector<ge::Tensor> inputs{ge::Tensor(description, (uint8_t*)values.data(), n * sizeof(float))}, outputs;
    CHECK(ge::GEInitialize(options));
    ge::Session session(options);
    CHECK(session.AddGraph(0, graph));
    CHECK(session.RunGraph(0, inputs, outputs));
    auto* first = reinterpret_cast<const float*>(outputs[0].GetData());
    return host::report(std::vector<float>(first, first + n), [&](size_t i) { return 2 * values[i]; });
}
