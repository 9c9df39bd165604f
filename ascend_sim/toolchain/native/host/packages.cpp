// Packaged operators at run time: choosing a kernel, calling the tiling function, and launching.
#include "packages.h"

#include <dlfcn.h>
#include <glob.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "connection.h"

using ascend_sim::PackagedKernel;
using std::string, std::to_string, std::vector;

namespace host {
namespace {

struct Kernels {
  string soc;
  vector<PackagedKernel> builds;
};

// Of two packages with one operator, the first to be loaded counts.
std::map<string, ops::OpDef> definitions;
std::map<string, Kernels> kernels;
thread_local string key_problem;

vector<string> split(const char* text, const char* separators) {
  vector<string> words;
  while (*(text += strspn(text, separators))) text += words.emplace_back(text, strcspn(text, separators)).size();
  return words;
}

string name_of(ge::DataType type) {
  const char* names[] = {"FLOAT", "FLOAT16", "INT8", "INT32", "UINT8", "", "INT16", "UINT16", "UINT32", "INT64", "UINT64", "DOUBLE", "BOOL"};
  return unsigned(type) <= ge::DT_BOOL ? string("DT_") + names[type] : type == ge::DT_BF16 ? "DT_BF16" : "type " + to_string(type);
}

string described(const ops::OpDef& definition, const vector<gert::Tensor>& tensors) {
  string text;
  for (size_t at = 0; at < tensors.size(); ++at) text += (at ? ", `" : "`") + parameter(definition, at).name + "` is " + host::described(tensors[at]);
  return text;
}

// The position in the `DataType` lists at which every tensor has its type, or -1 and the positions that there are.
std::pair<int, string> row_for(const ops::OpDef& definition, const vector<gert::Tensor>& tensors) {
  string rows;
  for (size_t row = 0; row < definition.ascend_sim_outputs[0].types.size(); ++row) {
    bool fits = true;
    for (size_t at = 0; at < tensors.size(); ++at) {
      ge::DataType type = parameter(definition, at).types[row];
      fits &= type == tensors[at].GetDataType();
      rows += (at ? ", " : row ? ") or (" : "(") + name_of(type);
    }
    if (fits) return {row, ""};
  }
  return {-1, rows + ")"};
}

aclnnStatus load(const string& type, PackagedKernel& kernel, size_t tensors) {
  static std::map<const char*, aclrtBinHandle> binaries;  // The instances of a template share an image.
  aclrtBinHandle& binary = binaries[kernel.image.data()];
  aclrtFuncHandle handle;
  if (!binary && aclrtBinaryLoadFromData(kernel.image.data(), kernel.image.size(), nullptr, &binary)) return INVALID_PARAMETER;
  if (aclrtBinaryGetFunction(binary, kernel.function, &handle)) return INVALID_PARAMETER;
  size_t count = 0;
  while (ask("parameter_size", handle, count).value == sizeof(void*)) ++count;
  if (count != tensors + 2 || ask("parameter_size", handle, count).value) {
    return refuse(type, "its kernel must take " + to_string(tensors + 2) + " pointers: the inputs, the outputs, the workspace and the tiling data");
  }
  return kernel.handle = handle, ACLNN_SUCCESS;
}

struct Node : ge::EagerExecuteOp, ge::ShapeInferOp {
  explicit Node(const ops::OpDef& definition) : definition(definition) {}

  ge::graphStatus InferShape(gert::InferShapeContext* context) override {
    return definition.ascend_sim_infer_shape ? definition.ascend_sim_infer_shape(context) : lacks("SetInferShape");
  }
  ge::graphStatus InferDataType(gert::InferDataTypeContext* context) override {
    return definition.ascend_sim_infer_type ? definition.ascend_sim_infer_type(context) : lacks("SetInferDataType");
  }
  ge::graphStatus lacks(const string& call) { return refuse(definition.ascend_sim_type, "a graph needs its `" + call + "`"), ge::GRAPH_FAILED; }

  ge::graphStatus Execute(gert::EagerOpExecutionContext* context) override {
    OperatorCall call{definition.ascend_sim_type, context->ascend_sim_inputs, {}};
    call.tensors.insert(call.tensors.end(), context->ascend_sim_outputs.begin(), context->ascend_sim_outputs.end());
    for (auto& each : definition.ascend_sim_attributes) call.attributes.push_back(each.value);
    std::map<size_t, vector<uint8_t>> values;
    for (size_t at = 0; at < definition.ascend_sim_inputs.size(); ++at) {
      if (!definition.ascend_sim_inputs[at].value_depend) continue;
      size_t size = call.tensors[at].GetSize();
      values[at].resize(size);
      aclrtMemcpy(values[at].data(), size, call.tensors[at].GetAddr(), size, ACL_MEMCPY_DEVICE_TO_HOST);
    }
    return call.prepare(values) || call.launch_in_own_workspace(context->GetStream()) ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
  }

  const ops::OpDef& definition;
};

}  // namespace

aclnnStatus refuse(const string& type, const string& problem, aclnnStatus status) { return ask("refuse_operator", type, problem), status; }

const ops::OpDef* definition_of(const string& type) { return definitions.count(type) ? &definitions.at(type) : nullptr; }

const ops::OpParamDef& parameter(const ops::OpDef& definition, size_t at) {
  size_t inputs = definition.ascend_sim_inputs.size();
  return at < inputs ? definition.ascend_sim_inputs[at] : definition.ascend_sim_outputs[at - inputs];
}

vector<string> files_in(const string& folder, const char* pattern) {
  string escaped;
  for (char each : folder) escaped += strchr("*?[\\", each) ? string{'\\', each} : string{each};
  glob_t found{};
  glob((escaped + pattern).c_str(), 0, nullptr, &found);
  vector<string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  return globfree(&found), files;
}

string described(const gert::Tensor& tensor) {
  string sizes;
  for (int64_t size : tensor.GetStorageShape().GetDims()) sizes += (sizes.empty() ? "" : ", ") + to_string(size);
  return name_of(tensor.GetDataType()) + "[" + sizes + "]";
}

// Only when it is needed, since a package also settles which chip the program runs on.
void load_installed_package_with(const string& type) {
  vector<string> folders = split(getenv("ASCEND_CUSTOM_OPP_PATH") ?: "", ":");
  string vendors = string(getenv("ASCEND_OPP_PATH") ?: "") + "/vendors/";
  if (FILE* config = fopen((vendors + "config.ini").c_str(), "r")) {
    for (char line[4096]; fgets(line, sizeof line, config);) {
      const char* list = strstr(line, "load_priority=");
      for (const string& name : split(list ? strchr(list, '=') + 1 : "", ", \r\n")) folders.push_back(vendors + name);
    }
    fclose(config);
  }
  for (const string& folder : folders) {
    if (access((folder + "/op_impl/ascend_sim/" + type).c_str(), F_OK)) continue;
    if (!dlopen((folder + "/op_api/lib/libcust_opapi.so").c_str(), RTLD_NOW) || !definition_of(type)) {
      refuse(type, "its package in " + folder + " was built by another ascend-sim, or is damaged: build and install it again");
    }
    return;
  }
}

// A launch may wait in its stream, so these data stay on the device. Equal ones share their copy.
void* on_device(const vector<uint8_t>& data) {
  static std::map<vector<uint8_t>, void*> copies;
  void*& copy = copies[data];
  if (!copy && !data.empty() && !aclrtMalloc(&copy, data.size(), ACL_MEM_MALLOC_HUGE_FIRST)) {
    aclrtMemcpy(copy, data.size(), data.data(), data.size(), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  return copy;
}

aclnnStatus OperatorCall::prepare(const std::map<size_t, vector<uint8_t>>& values) {
  const ops::OpDef& definition = definitions.at(type);
  auto& [soc, builds] = kernels.at(type);
  if (string here = aclrtGetSocName(); here != soc) {
    return refuse(type, "its package is built for " + soc + ", but the program runs on " + here + ": check ASCEND_COMPUTE_UNIT and `AddConfig`");
  }
  auto [row, rows] = row_for(definition, tensors);
  if (row < 0) return refuse(type, described(definition, tensors) + ", but its `DataType` lists allow only " + rows);

  context.ascend_sim_attributes.values = attributes;
  for (size_t at = 0; at < tensors.size(); ++at) {
    auto& side = at < definition.ascend_sim_inputs.size() ? context.ascend_sim_inputs : context.ascend_sim_outputs;
    side.emplace_back(tensors[at]).ascend_sim_address = values.count(at) ? const_cast<uint8_t*>(values.at(at).data()) : nullptr;
  }
  key_problem.clear();
  bool failed = definition.ascend_sim_core.tiling(&context);
  if (!key_problem.empty()) return refuse(type, "in its tiling function, " + key_problem);
  if (failed) return refuse(type, "its tiling function has failed, where " + described(definition, tensors));
  if (!context.ascend_sim_blocks) return refuse(type, "its tiling function has set no number of blocks: call `SetSimdNumBlocks`");

  string keys;
  for (PackagedKernel& each : builds) {
    if (each.row != size_t(row)) continue;
    if (each.key == context.ascend_sim_key) {
      aclnnStatus status = each.handle ? ACLNN_SUCCESS : load(type, each, tensors.size());
      return kernel = each.handle, status;
    }
    keys += (keys.empty() ? "" : ", ") + to_string(each.key);
  }
  return refuse(type, "its tiling function chooses the tiling key " + to_string(context.ascend_sim_key) + ", but for these types its kernel is built for " + (keys.empty() ? "none" : keys));
}

aclnnStatus OperatorCall::launch(void* workspace, aclrtStream stream) {
  vector<void*> pointers, arguments;
  for (auto& tensor : tensors) pointers.push_back(tensor.GetAddr());
  pointers.insert(pointers.end(), {workspace, on_device(context.ascend_sim_data)});
  for (void*& pointer : pointers) arguments.push_back(&pointer);
  return aclrtLaunchKernelWithArgsArray(kernel, context.ascend_sim_blocks, stream, nullptr, arguments.data());
}

aclnnStatus OperatorCall::launch_in_own_workspace(aclrtStream stream) {
  static std::map<aclrtStream, std::pair<void*, size_t>> workspaces;  // A stream's launches can share one.
  auto& [workspace, size] = workspaces[stream];
  if (size < context.ascend_sim_workspace) {
    if (workspace) aclrtSynchronizeStream(stream), aclrtFree(workspace);
    workspace = nullptr, size = 0;
    if (aclError status = aclrtMalloc(&workspace, context.ascend_sim_workspace, ACL_MEM_MALLOC_HUGE_FIRST)) return status;
    size = context.ascend_sim_workspace;
  }
  return launch(context.ascend_sim_workspace ? workspace : nullptr, stream);
}

}  // namespace host

const gert::Tensor* gert::InferShapeContext::GetInputTensor(size_t) const {
  return host::ask("values_in_inference"), nullptr;
}

namespace ascend_sim {

bool define_operator(const ops::OpDef& definition) { return host::definitions.emplace(definition.ascend_sim_type, definition).second; }
ge::BaseCustomOp* node_of(const char* type) { return new host::Node(host::definitions.at(type)); }
void refuse_tiling_key(const string& problem) { host::key_problem = problem; }

bool add_kernels(const char* type, const char* soc, vector<PackagedKernel> builds) {
  return host::kernels.emplace(type, host::Kernels{soc, builds}).second;
}

void print_operators() {
  for (auto& [type, definition] : host::definitions) {
    printf("\n[\"operator\",\"%s\",%d]\n", type.c_str(), definition.ascend_sim_core.tiling != nullptr);
    for (auto* tensors : {&definition.ascend_sim_inputs, &definition.ascend_sim_outputs}) {
      for (auto& each : *tensors) {
        const char* side = tensors == &definition.ascend_sim_inputs ? "input" : "output";
        printf("[\"%s\",\"%s\",%d,%d,%zu", side, each.name.c_str(), each.required, each.value_depend, each.formats);
        for (int code : each.types) printf(",%d", code);
        printf("]\n");
      }
    }
    for (auto& each : definition.ascend_sim_attributes) printf("[\"attribute\",\"%s\",\"%s\"]\n", each.name.c_str(), each.type.c_str());
    for (auto& unit : definition.ascend_sim_core.units) printf("[\"unit\",\"%s\"]\n", unit.c_str());
  }
}

}  // namespace ascend_sim
