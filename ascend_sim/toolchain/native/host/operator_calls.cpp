// The two C interfaces to a packaged operator: aclnn's two steps, and single-operator models.
#include <dlfcn.h>

#include <cstring>

#include "connection.h"
#include "packages.h"

using host::refuse;
using std::string, std::to_string, std::vector;

struct aclTensor : gert::Tensor {
  bool contiguous = true, plain_format = true, on_host = false;
  int64_t offset = 0;      // In bytes.
  vector<uint8_t> values;  // Of an array.
};
struct aclIntArray : aclTensor {};
struct aclFloatArray : aclTensor {};
struct aclBoolArray : aclTensor {};
struct aclTensorDesc : aclTensor {};

struct aclDataBuffer {
  void* data;
  size_t size;
};

// It is never freed, so that a use after its end can be named.
struct aclOpExecutor : host::OperatorCall {
  enum { ONCE, REPEATABLE, USED, DESTROYED } state = ONCE;
};

struct aclopAttr {
  std::map<string, std::pair<string, ascend_sim::Attribute>> values;  // Each as a model spells it, and as it is.
};

namespace {

constexpr aclnnStatus NULL_EXECUTOR = 561103;
constexpr char MODEL_MARK[] = "\nascend-sim model: ";  // As in `toolchain/packages/atc.py`.
std::map<string, string> models;                       // Files, by the call that each serves.

template <class Tensor>
Tensor* make(int type, const int64_t* dims, uint64_t rank, aclFormat format = ACL_FORMAT_ND) {
  if (rank && !dims) return nullptr;
  auto* tensor = new Tensor;
  tensor->ascend_sim_type = ge::DataType(type);  // The two enumerations agree.
  tensor->plain_format = format != ACL_FORMAT_FRACTAL_NZ;
  for (uint64_t axis = 0; axis < rank; ++axis) tensor->ascend_sim_shape.AppendDim(dims[axis]);
  return tensor;
}

template <class Array, class Value>
Array* make_array(aclDataType type, const Value* values, uint64_t count) {
  if (count && !values) return nullptr;
  int64_t length = count;
  Array* array = make<Array>(type, &length, 1);
  array->values.assign(reinterpret_cast<const uint8_t*>(values), reinterpret_cast<const uint8_t*>(values + count));
  return array->on_host = true, array;
}

aclnnStatus check_alive(aclOpExecutor* executor, aclnnStatus if_null = NULL_EXECUTOR) {
  if (!executor) return refuse("", "the executor is null: has `GetWorkspaceSize` succeeded?", if_null);
  if (executor->state == executor->DESTROYED) return refuse(executor->type, "this executor has been destroyed");
  if (executor->state != executor->USED) return ACLNN_SUCCESS;
  return refuse(executor->type, "an executor serves one call: ask `GetWorkspaceSize` again, or first call `aclSetAclOpExecutorRepeatable`");
}

void retire(aclOpExecutor* executor, decltype(aclOpExecutor::state) state) { *executor = {{executor->type, {}, {}}, state}; }

aclnnStatus move_tensor(aclOpExecutor* executor, bool is_output, size_t index, aclTensor* tensor, void* address) {
  if (aclnnStatus status = check_alive(executor)) return status;
  if (!tensor || !address) return refuse(executor->type, "the new address, or its tensor, is null", NULL_EXECUTOR);
  size_t inputs = executor->context.ascend_sim_inputs.size(), count = is_output ? executor->tensors.size() - inputs : inputs;
  if (index >= count) return refuse(executor->type, (is_output ? "it has no output " : "it has no input ") + to_string(index));
  tensor->ascend_sim_address = static_cast<char*>(address) + tensor->offset;
  return executor->tensors[is_output * inputs + index].ascend_sim_address = tensor->ascend_sim_address, ACLNN_SUCCESS;
}

string call_in(const char* path) {
  char tail[8192];
  FILE* file = fopen(path, "rb");
  if (!file) return "";
  fseek(file, -long(sizeof tail), SEEK_END);
  string text(tail, fread(tail, 1, sizeof tail, file));
  fclose(file);
  size_t at = text.rfind(MODEL_MARK);
  return at == text.npos ? "" : text.substr(at + strlen(MODEL_MARK));
}

aclError set_attribute(aclopAttr* attr, const char* name, const string& spelt, ascend_sim::Attribute value) {
  return attr && name ? attr->values.insert_or_assign(name, std::pair(spelt, value)), ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

}  // namespace

namespace ascend_sim {

Argument::Argument(const aclIntArray* array) : tensor(array) {}
Argument::Argument(const aclFloatArray* array) : tensor(array) {}
Argument::Argument(const aclBoolArray* array) : tensor(array) {}

aclnnStatus prepare_call(const char* type, vector<Argument> arguments, vector<Attribute> attributes,
                         uint64_t* workspace_size, aclOpExecutor** executor) {
  if (!workspace_size || !executor) return refuse(type, "`workspaceSize` or `executor` is null", host::NULL_POINTER);
  const ops::OpDef& definition = *host::definition_of(type);
  host::OperatorCall call{type, {}, attributes};
  std::map<size_t, vector<uint8_t>> values;
  for (auto [tensor] : arguments) {
    size_t at = call.tensors.size();
    string name = "`" + host::parameter(definition, at).name + "`";
    if (!tensor) return refuse(type, name + " is null", host::NULL_POINTER);
    if (!tensor->contiguous) return refuse(type, name + " is not contiguous");
    if (!tensor->plain_format) return refuse(type, name + " is not in the ND format");
    call.tensors.push_back(*tensor);
    if (tensor->on_host) call.tensors[at].ascend_sim_address = host::on_device(values[at] = tensor->values);
  }
  if (aclnnStatus status = call.prepare(values)) return status;
  *workspace_size = call.context.ascend_sim_workspace;
  return *executor = new aclOpExecutor{call}, ACLNN_SUCCESS;
}

aclnnStatus make_call(const char* type, void* workspace, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream) {
  if (aclnnStatus status = check_alive(executor, host::NULL_POINTER)) return status;
  if (executor->type != type) return refuse(type, "it is given an executor of `" + executor->type + "`");
  size_t needed = executor->context.ascend_sim_workspace;
  if (needed && (!workspace || workspace_size < needed)) return refuse(type, "it needs a workspace of " + to_string(needed) + " bytes");
  aclnnStatus status = executor->launch(workspace, stream);
  if (executor->state == executor->ONCE) retire(executor, executor->USED);
  return status;
}

}  // namespace ascend_sim

extern "C" {

aclnnStatus aclnnInit(const char* path) { return aclInit(path); }
aclnnStatus aclnnFinalize() { return aclFinalize(); }

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType type, const int64_t* strides, int64_t offset,
                           aclFormat format, const int64_t*, uint64_t, void* data) {
  aclTensor* tensor = make<aclTensor>(type, dims, rank, format);
  if (!tensor) return nullptr;
  tensor->offset = offset * ge::GetSizeByDataType(tensor->ascend_sim_type);
  tensor->ascend_sim_address = static_cast<char*>(data) + tensor->offset;
  for (int64_t axis = rank - 1, dense = 1; strides && axis >= 0; dense *= dims[axis--]) {
    tensor->contiguous &= dims[axis] == 1 || strides[axis] == dense;
  }
  return tensor;
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) { return make_array<aclIntArray>(ACL_INT64, values, count); }
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) { return make_array<aclFloatArray>(ACL_FLOAT, values, count); }
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) { return make_array<aclBoolArray>(ACL_BOOL, values, count); }
aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return delete tensor, ACLNN_SUCCESS; }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return delete array, ACLNN_SUCCESS; }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return delete array, ACLNN_SUCCESS; }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return delete array, ACLNN_SUCCESS; }

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  if (aclnnStatus status = check_alive(executor)) return status;
  return executor->state = executor->REPEATABLE, ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  if (executor && executor->state == executor->USED) host::ask("destroy_used_executor");
  else if (aclnnStatus status = check_alive(executor)) return status;
  return retire(executor, executor->DESTROYED), ACLNN_SUCCESS;
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
  return move_tensor(executor, false, index, tensor, address);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
  return move_tensor(executor, true, index, tensor, address);
}

aclTensorDesc* aclCreateTensorDesc(aclDataType type, int rank, const int64_t* dims, aclFormat format) {
  return rank < 0 ? nullptr : make<aclTensorDesc>(type, dims, rank, format);
}

void aclDestroyTensorDesc(const aclTensorDesc* description) { delete description; }
size_t aclGetTensorDescSize(const aclTensorDesc* description) { return description ? description->GetSize() : 0; }
aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }
aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) { return delete buffer, ACL_SUCCESS; }

aclopAttr* aclopCreateAttr() { return new aclopAttr; }
void aclopDestroyAttr(const aclopAttr* attr) { delete attr; }
aclError aclopSetAttrInt(aclopAttr* attr, const char* name, int64_t value) { return set_attribute(attr, name, to_string(value), value); }
aclError aclopSetAttrBool(aclopAttr* attr, const char* name, uint8_t value) { return aclopSetAttrInt(attr, name, value != 0); }

aclError aclopSetAttrFloat(aclopAttr* attr, const char* name, float value) {
  char spelt[32];
  snprintf(spelt, sizeof spelt, "%.9g", value);
  return set_attribute(attr, name, spelt, value);
}

aclError aclopSetModelDir(const char* folder) {
  char* path = folder ? realpath(folder, nullptr) : nullptr;
  if (!path) return refuse("", "`aclopSetModelDir` is given a folder that does not exist", ACL_ERROR_INVALID_PARAM);
  for (const char* level : {"/*.om", "/*/*.om", "/*/*/*.om"}) {
    for (const string& file : host::files_in(path, level)) {
      if (string call = call_in(file.c_str()); !call.empty()) models.emplace(call, file);
    }
  }
  return free(path), ACL_SUCCESS;
}

aclError aclopExecuteV2(const char* type, int inputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputData[], int outputs,
                        aclTensorDesc* outputDesc[], aclDataBuffer* outputData[], aclopAttr* attr, aclrtStream stream) {
  auto invalid = [&](const string& problem) { return refuse(type ?: "", problem, ACL_ERROR_INVALID_PARAM); };
  if (!type || inputs < 0 || outputs < 1 || (inputs && !(inputDesc && inputData)) || !outputDesc || !outputData) {
    return invalid("`aclopExecuteV2` is given a null pointer, or no output");
  }
  host::OperatorCall call{type, {}, {}};
  string spelt = type, shown;
  for (int at = 0; at < inputs + outputs; ++at) {
    aclTensorDesc* description = at < inputs ? inputDesc[at] : outputDesc[at - inputs];
    aclDataBuffer* buffer = at < inputs ? inputData[at] : outputData[at - inputs];
    string name = at < inputs ? "input " + to_string(at) : "output " + to_string(at - inputs);
    if (!description || !buffer) return invalid("the description or the buffer of " + name + " is null");
    string tensor = host::described(*description), gap = at == inputs ? " -> " : " ";
    if (!description->plain_format) return invalid(name + " is not in the ND format");
    if (buffer->size < description->GetSize()) return invalid(name + " is " + tensor + ", but its buffer has " + to_string(buffer->size) + " bytes");
    call.tensors.emplace_back(*description).ascend_sim_address = buffer->data;
    spelt += gap + to_string(description->GetDataType()) + tensor.substr(tensor.find('['));
    shown += gap + tensor;
  }
  const auto given = attr ? attr->values : aclopAttr().values;
  for (auto& [name, value] : given) spelt += " " + name + "=" + value.first, shown += " " + name + "=" + value.first;

  if (!models.count(spelt)) {
    string fix = "make one with `atc --singleop`, and give its folder to `aclopSetModelDir`";
    return refuse(type, "no model serves" + shown + ": " + fix, ACL_ERROR_OP_NOT_FOUND);
  }
  if (!host::definition_of(type) && (!dlopen(models[spelt].c_str(), RTLD_NOW) || !host::definition_of(type))) {
    return refuse(type, models[spelt] + " was made by another ascend-sim: install its package again, and run `atc`", ACL_ERROR_OP_LOAD_FAILED);
  }
  for (auto& each : host::definition_of(type)->ascend_sim_attributes) {
    call.attributes.push_back(given.count(each.name) ? given.at(each.name).second : each.value);
  }
  return call.prepare() || call.launch_in_own_workspace(stream) ? ACL_ERROR_INVALID_PARAM : ACL_SUCCESS;
}
}
