// Packaged operators at run time: choosing a kernel, calling the tiling function, and launching.
#include <ascend_sim/package.h>

#include <map>
#include <memory>
#include <set>

#include "connection.h"

using std::string, std::to_string, std::vector;

struct aclTensor : gert::Tensor {
  bool contiguous = true;
};

struct aclOpExecutor {
  gert::TilingContext context;
  aclrtFuncHandle kernel = nullptr;
  string type;
};

namespace {

constexpr aclnnStatus NULL_POINTER = 161001, INVALID_PARAMETER = 161002;

struct Kernel {
  const char* function;
  std::string_view image;
  aclrtFuncHandle handle = nullptr;
};

std::map<string, ops::OpDef> definitions;
std::map<std::tuple<string, size_t, uint64_t>, Kernel> kernels;

aclnnStatus refuse(const string& type, const string& problem, aclnnStatus status = INVALID_PARAMETER) {
  return host::ask("refuse_operator", type, problem), status;
}

// The position in the `DataType` lists at which every tensor has its type, or -1.
int row_for(const ops::OpDef& definition, const gert::NodeContext& context) {
  for (size_t row = 0; row < definition.ascend_sim_outputs[0].types.size(); ++row) {
    auto fit = [&](auto& declared, auto& given) {
      return std::equal(declared.begin(), declared.end(), given.begin(), [&](auto& a, auto& b) { return a.types[row] == b.GetDataType(); });
    };
    if (fit(definition.ascend_sim_inputs, context.ascend_sim_inputs) && fit(definition.ascend_sim_outputs, context.ascend_sim_outputs)) return row;
  }
  return -1;
}

aclnnStatus prepare(aclOpExecutor& call) {
  const ops::OpDef& definition = definitions.at(call.type);
  int row = row_for(definition, call.context);
  if (row < 0) return refuse(call.type, "no position in its `DataType` lists has the types of these tensors");
  if (definition.ascend_sim_core.tiling(&call.context)) return refuse(call.type, "its tiling function has failed");
  if (!call.context.ascend_sim_blocks) return refuse(call.type, "its tiling function has set no number of blocks");
  auto found = kernels.find({call.type, row, call.context.ascend_sim_key});
  if (found == kernels.end()) return refuse(call.type, "its kernel has no `TILING_KEY_IS(" + to_string(call.context.ascend_sim_key) + ")`");
  Kernel& kernel = found->second;
  aclrtBinHandle binary;
  if (!kernel.handle && (aclrtBinaryLoadFromData(kernel.image.data(), kernel.image.size(), nullptr, &binary) ||
                         aclrtBinaryGetFunction(binary, kernel.function, &kernel.handle))) {
    return INVALID_PARAMETER;
  }
  return call.kernel = kernel.handle, ACLNN_SUCCESS;
}

// A launch may wait in its stream, so tiling data stay on the device. Equal ones share their copy.
void* on_device(const vector<uint8_t>& data) {
  static std::map<vector<uint8_t>, void*> copies;
  void*& copy = copies[data];
  if (!copy && !data.empty() && !aclrtMalloc(&copy, data.size(), ACL_MEM_MALLOC_HUGE_FIRST)) {
    aclrtMemcpy(copy, data.size(), data.data(), data.size(), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  return copy;
}

aclnnStatus launch(aclOpExecutor& call, void* workspace, aclrtStream stream) {
  vector<void*> pointers, arguments;
  for (auto* tensors : {&call.context.ascend_sim_inputs, &call.context.ascend_sim_outputs}) {
    for (auto& tensor : *tensors) pointers.push_back(tensor.GetAddr());
  }
  pointers.insert(pointers.end(), {workspace, on_device(call.context.ascend_sim_data)});
  for (void*& pointer : pointers) arguments.push_back(&pointer);
  return aclrtLaunchKernelWithArgsArray(call.kernel, call.context.ascend_sim_blocks, stream, nullptr, arguments.data());
}

struct Node : ge::EagerExecuteOp, ge::ShapeInferOp {
  explicit Node(const ops::OpDef& definition) : definition(definition) {}

  ge::graphStatus InferShape(gert::InferShapeContext* context) override {
    return definition.ascend_sim_infer_shape ? definition.ascend_sim_infer_shape(context) : ge::GRAPH_FAILED;
  }
  ge::graphStatus InferDataType(gert::InferDataTypeContext* context) override {
    return definition.ascend_sim_infer_type ? definition.ascend_sim_infer_type(context) : ge::GRAPH_FAILED;
  }
  ge::graphStatus Execute(gert::EagerOpExecutionContext* context) override {
    aclOpExecutor call{{}, nullptr, definition.ascend_sim_type};
    static_cast<gert::NodeContext&>(call.context) = *context;
    for (auto& each : definition.ascend_sim_attributes) call.context.ascend_sim_attributes.values.push_back({each.value});
    void* workspace = nullptr;
    bool failed = prepare(call);
    if (size_t size = call.context.ascend_sim_workspace; size && !failed) failed = aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    failed = failed || launch(call, workspace, context->GetStream()) || aclrtSynchronizeStream(context->GetStream());
    if (workspace) aclrtFree(workspace);
    return failed ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
  }

  const ops::OpDef& definition;
};

}  // namespace

namespace ascend_sim {

bool define_operator(const ops::OpDef& definition) { return definitions.insert_or_assign(definition.ascend_sim_type, definition).second; }
ge::BaseCustomOp* node_of(const char* type) { return new Node(definitions.at(type)); }

bool add_kernel(const char* type, size_t row, uint64_t key, const char* function, std::string_view image) {
  return kernels.insert_or_assign({type, row, key}, Kernel{function, image}).second;
}

void print_operators() {
  for (auto& [type, definition] : definitions) {
    printf("[\"operator\",\"%s\",%d]\n", type.c_str(), definition.ascend_sim_core.tiling != nullptr);
    for (auto* tensors : {&definition.ascend_sim_inputs, &definition.ascend_sim_outputs}) {
      for (auto& each : *tensors) {
        printf("[\"%s\",\"%s\",%d,%zu", tensors == &definition.ascend_sim_inputs ? "input" : "output", each.name.c_str(), each.required, each.formats);
        for (int code : each.types) printf(",%d", code);
        printf("]\n");
      }
    }
    for (auto& each : definition.ascend_sim_attributes) printf("[\"attribute\",\"%s\",\"%s\"]\n", each.name.c_str(), each.type.c_str());
    for (auto& unit : definition.ascend_sim_core.units) printf("[\"unit\",\"%s\"]\n", unit.c_str());
  }
}

aclnnStatus prepare_call(const char* type, vector<const aclTensor*> tensors, vector<double> attributes,
                         uint64_t* workspace_size, aclOpExecutor** executor) {
  if (!workspace_size || !executor) return refuse(type, "it is given a null pointer", NULL_POINTER);
  auto call = std::make_unique<aclOpExecutor>(aclOpExecutor{{}, nullptr, type});
  for (size_t at = 0; at < tensors.size(); ++at) {
    if (!tensors[at]) return refuse(type, "it is given a null tensor", NULL_POINTER);
    if (!tensors[at]->contiguous) return refuse(type, "tensor " + to_string(at) + " is not contiguous");
    bool is_input = at < definitions.at(type).ascend_sim_inputs.size();
    (is_input ? call->context.ascend_sim_inputs : call->context.ascend_sim_outputs).push_back(*tensors[at]);
  }
  for (double value : attributes) call->context.ascend_sim_attributes.values.push_back({value});
  if (aclnnStatus status = prepare(*call)) return status;
  *workspace_size = call->context.ascend_sim_workspace;
  return *executor = call.release(), ACLNN_SUCCESS;
}

aclnnStatus make_call(void* workspace, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream) {
  if (!executor) return refuse("", "the executor is null", NULL_POINTER);
  // It is never freed, so that a second use can be named.
  if (!executor->kernel) return refuse(executor->type, "an executor serves one call: ask `GetWorkspaceSize` again");
  size_t needed = executor->context.ascend_sim_workspace;
  if (needed && (!workspace || workspace_size < needed)) return refuse(executor->type, "it needs a workspace of " + to_string(needed) + " bytes");
  aclnnStatus status = launch(*executor, workspace, stream);
  return executor->kernel = nullptr, executor->context = {}, status;
}

}  // namespace ascend_sim

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType type, const int64_t* strides, int64_t offset,
                           aclFormat, const int64_t*, uint64_t, void* data) {
  auto* tensor = new aclTensor;
  tensor->ascend_sim_type = ge::DataType(type);  // The two enumerations agree.
  tensor->ascend_sim_address = static_cast<char*>(data) + offset * ge::GetSizeByDataType(tensor->ascend_sim_type);
  for (uint64_t axis = 0; axis < rank; ++axis) tensor->ascend_sim_shape.AppendDim(dims[axis]);
  for (int64_t axis = rank - 1, dense = 1; strides && axis >= 0; dense *= dims[axis--]) {
    tensor->contiguous &= dims[axis] == 1 || strides[axis] == dense;
  }
  return tensor;
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return delete tensor, ACLNN_SUCCESS; }
aclnnStatus aclnnInit(const char* path) { return aclInit(path); }
aclnnStatus aclnnFinalize() { return aclFinalize(); }
