// Sends a `ge::Graph` to `graph_engine/`, and calls the learner's operators when that asks.
#include <dlfcn.h>
#include <ge/ge_api.h>
#include <graph/custom_op.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <sstream>

#include "connection.h"
#include "packages.h"

using std::string, std::to_string, std::vector;

struct ascend_sim::GraphNode {
  struct Input {
    string name;
    vector<ge::DataType> types;
    GraphNode* source = nullptr;
    int output = 0;
  };
  string name, type, declared = "";
  vector<Input> inputs = {};
  vector<string> outputs = {};
  std::map<string, string> attributes = {};  // In JSON.
  vector<GraphNode*> neighbours = {};
};

namespace {

using Node = ascend_sim::GraphNode;
std::deque<Node> all_nodes;
std::map<string, ge::Operator (*)()> prototypes;
std::map<string, ge::BaseCustomOp* (*)()> operators;

template <class Items, class Function>
string joined(const Items& items, Function text_of) {
  string text;
  for (auto& item : items) text += (text.empty() ? "" : ",") + text_of(item);
  return text;
}

string quoted(const string& word) { return '"' + word + '"'; }

string hexadecimal(const void* data, size_t size) {
  string text;
  for (size_t at = 0; at < 2 * size; ++at) text += "0123456789abcdef"[((uint8_t*)data)[at / 2] >> (at % 2 ? 0 : 4) & 15];
  return quoted(text);
}

string numbers(ge::DataType type, const ge::Shape& shape) {
  string text = to_string(type);
  for (int64_t size : shape.GetDims()) text += "," + to_string(size);
  return text;
}

string numbers(const ge::TensorDesc& description) { return numbers(description.GetDataType(), description.GetShape()); }
string failure(const string& message) { return "{\"error\":" + quoted(message) + "}"; }

vector<gert::Tensor> read_tensors(std::istream& words) {
  int64_t count, address, type, rank, size;
  vector<gert::Tensor> tensors((words >> count, count));
  for (auto& tensor : tensors) {
    words >> address >> type >> rank;
    tensor.ascend_sim_address = (void*)address, tensor.ascend_sim_type = ge::DataType(type);
    while (rank-- && words >> size) tensor.ascend_sim_shape.AppendDim(size);
  }
  return tensors;
}

string describe(const ge::Graph& graph) {
  vector<Node*> nodes;
  std::map<Node*, int> positions{{nullptr, -1}};
  auto position = [&](Node* node) {
    if (positions.emplace(node, nodes.size()).second) nodes.push_back(node);
    return to_string(positions[node]);
  };
  auto of_handle = [&](const ge::Operator& handle) { return position(handle.ascend_sim_node); };
  string text = "\"name\":" + hexadecimal(graph.ascend_sim_name.data(), graph.ascend_sim_name.size());
  text += ",\"inputs\":[" + joined(graph.ascend_sim_inputs, of_handle);
  for (size_t at = 0; at < nodes.size(); ++at) joined(nodes[at]->neighbours, position);
  text += "],\"outputs\":[" + joined(graph.ascend_sim_outputs, of_handle);
  for (size_t at = 0; at < nodes.size(); ++at) joined(nodes[at]->neighbours, position);
  return text + "],\"nodes\":[" + joined(nodes, [&](Node* node) {
    auto input = [&](auto& each) { return "[" + quoted(each.name) + "," + position(each.source) + "," + to_string(each.output) + "]"; };
    return "{\"name\":" + hexadecimal(node->name.data(), node->name.size()) + ",\"type\":" + quoted(node->type) +
           ",\"inputs\":[" + joined(node->inputs, input) + "],\"outputs\":" + to_string(node->outputs.size()) +
           ",\"declared\":[" + node->declared + "],\"attributes\":{" +
           joined(node->attributes, [](auto& pair) { return quoted(pair.first) + ":" + pair.second; }) + "}}";
  }) + "]";
}

string infer(ge::ShapeInferOp* operation, std::istream& words) {
  if (!operation) return failure("its class does not derive from `ShapeInferOp`");
  gert::InferShapeContext shapes{{read_tensors(words), {}, ""}};
  size_t count;
  shapes.ascend_sim_outputs.resize((words >> count, count));
  if (operation->InferShape(&shapes)) return failure("`InferShape` has failed");
  gert::InferDataTypeContext types{shapes};
  if (operation->InferDataType(&types)) return failure("`InferDataType` has failed");
  auto output = [](auto& tensor) { return "[" + numbers(tensor.GetDataType(), tensor.GetStorageShape()) + "]"; };
  return "{\"outputs\":[" + joined(types.ascend_sim_outputs, output) + "]}";
}

string execute(ge::EagerExecuteOp* operation, std::istream& words) {
  if (!operation) return failure("its class does not derive from `EagerExecuteOp`");
  gert::EagerOpExecutionContext context{{read_tensors(words), read_tensors(words), ""}};
  bool failed = operation->Execute(&context);
  if (!context.ascend_sim_error.empty()) return failure(context.ascend_sim_error);
  if (failed) return failure("`Execute` has failed");
  return aclrtSynchronizeStream(context.GetStream()) ? failure("its kernel has failed") : "{\"ran\":1}";
}

string obey(const string& command) {
  std::istringstream words(command);
  string verb, type;
  words >> verb >> type;
  if (!operators.count(type)) host::load_installed_package_with(type);
  if (!prototypes.count(type) || !operators.count(type)) return "{}";
  if (verb == "prototype") {
    Node& node = *prototypes[type]().ascend_sim_node;
    auto code = [](int value) { return to_string(value); };
    auto input = [&](auto& each) { return "[" + quoted(each.name) + ",[" + joined(each.types, code) + "]]"; };
    return "{\"inputs\":[" + joined(node.inputs, input) + "],\"outputs\":[" + joined(node.outputs, quoted) + "]}";
  }
  std::unique_ptr<ge::BaseCustomOp> operation(operators[type]());
  if (verb == "infer") return infer(dynamic_cast<ge::ShapeInferOp*>(operation.get()), words);
  return execute(dynamic_cast<ge::EagerExecuteOp*>(operation.get()), words);
}

template <class Tensors>
auto* find(Tensors& tensors, size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }

}  // namespace

// For graphs that Python has built.
extern "C" const char* ascend_sim_obey(const char* command) {
  static string answer;
  return (answer = obey(command)).c_str();
}

bool ascend_sim::register_prototype(const char* type, ge::Operator (*make)()) { return prototypes[type] = make; }
bool ascend_sim::register_operator(const char* type, ge::BaseCustomOp* (*make)()) { return operators[type] = make; }

namespace gert {

const Shape* InferShapeContext::GetInputShape(size_t index) const {
  return find(ascend_sim_inputs, index) ? &ascend_sim_inputs[index].ascend_sim_shape : nullptr;
}

Shape* InferShapeContext::GetOutputShape(size_t index) {
  return find(ascend_sim_outputs, index) ? &ascend_sim_outputs[index].ascend_sim_shape : nullptr;
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
  return find(ascend_sim_inputs, index) ? ascend_sim_inputs[index].GetDataType() : ge::DT_UNDEFINED;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
  return find(ascend_sim_outputs, index) ? ascend_sim_outputs[index].ascend_sim_type = type, ge::SUCCESS : ge::FAILED;
}

const Tensor* EagerOpExecutionContext::GetInputTensor(size_t index) const { return find(ascend_sim_inputs, index); }

Tensor* EagerOpExecutionContext::MallocOutputTensor(size_t index, const StorageShape& shape, const StorageFormat&,
                                                    ge::DataType type) {
  Tensor* planned = find(ascend_sim_outputs, index);
  if (planned && (planned->GetStorageShape() != shape.GetStorageShape() || planned->GetDataType() != type)) {
    ascend_sim_error = "`MallocOutputTensor` asks for another shape or type than `InferShape` and `InferDataType` gave";
  }
  return planned;
}

}  // namespace gert

namespace ge {

int GetSizeByDataType(DataType type) {
  const int sizes[] = {4, 2, 1, 4, 1, -1, 2, 2, 4, 8, 8, 8, 1};
  return type <= DT_BOOL ? sizes[type] : type == DT_BF16 ? 2 : -1;
}

graphStatus Tensor::SetData(const uint8_t* data, size_t size) { return data ? bytes_.assign(data, data + size), SUCCESS : FAILED; }

TensorType TensorType::ALL() {
  return TensorType({DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
                     DT_DOUBLE, DT_BOOL, DT_BF16});
}

Operator::Operator(const char* name, const char* type) : ascend_sim_node(&all_nodes.emplace_back(Node{name, type})) {}
void Operator::DeclareInput(const char* name, const TensorType& type) { ascend_sim_node->inputs.push_back({name, type.types}); }
void Operator::DeclareOutput(const char* name) { ascend_sim_node->outputs.push_back(name); }
Operator& Operator::SetAttr(const char* name, int64_t value) { return ascend_sim_node->attributes[name] = to_string(value), *this; }

Operator& Operator::SetAttr(const char* name, const Tensor& value) {
  ascend_sim_node->attributes[name] = "[" + hexadecimal(value.GetData(), value.GetSize()) + "," + numbers(value.GetTensorDesc()) + "]";
  return *this;
}

Operator& Operator::SetInput(const char* name, const Operator& handle, const char* output) {
  Node* source = handle.ascend_sim_node;
  auto found = output ? std::find(source->outputs.begin(), source->outputs.end(), output) : source->outputs.begin();
  for (auto& input : ascend_sim_node->inputs) {
    if (input.name == name) input.source = source, input.output = found == source->outputs.end() ? -1 : found - source->outputs.begin();
  }
  ascend_sim_node->neighbours.push_back(source), source->neighbours.push_back(ascend_sim_node);
  return *this;
}

graphStatus Operator::UpdateOutputDesc(const char*, const TensorDesc& description) {
  if (description.GetDataType() == DT_UNDEFINED) return FAILED;
  return ascend_sim_node->declared = "[" + numbers(description) + "]", SUCCESS;
}

Status GEInitialize(const std::map<AscendString, AscendString>&) {
  std::istringstream folders(getenv("ASCEND_CUSTOM_OPP_PATH") ?: "");
  for (string folder; getline(folders, folder, ':');) {
    for (const char* pattern : {"/op_graph/lib/linux/*/*.so", "/libcust_opapi.so"}) {
      for (const string& file : host::files_in(folder, pattern)) {
        if (!dlopen(file.c_str(), RTLD_NOW)) return fprintf(stderr, "GEInitialize: %s\n", dlerror()), FAILED;
      }
    }
  }
  return aclrtSetDevice(0) ? FAILED : SUCCESS;
}

Status GEFinalize() { return aclrtResetDevice(0) ? FAILED : SUCCESS; }

Status Session::RunGraph(uint32_t id, const vector<Tensor>& inputs, vector<Tensor>& outputs) {
  vector<std::unique_ptr<void, aclError (*)(void*)>> copies;
  string error = graphs_.count(id) ? "" : "no graph has been added as number " + to_string(id);
  string given = joined(inputs, [&](const Tensor& tensor) {
    TensorDesc description = tensor.GetTensorDesc();
    Shape shape = description.GetShape();
    size_t size = (shape.GetDimNum() ? shape.GetShapeSize() : 1) * GetSizeByDataType(description.GetDataType());
    void* copy = nullptr;
    if (size != tensor.GetSize()) {
      error = "input " + to_string(copies.size()) + " holds " + to_string(tensor.GetSize()) + " bytes, but its shape takes " + to_string(size);
    } else if (aclrtMalloc(&copy, size ?: 1, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemcpy(copy, size, tensor.GetData(), size, ACL_MEMCPY_HOST_TO_DEVICE)) {
      error = "an input does not fit the device's memory";
    }
    copies.emplace_back(copy, aclrtFree);
    return "[" + to_string((int64_t)copy) + "," + numbers(description) + "]";
  });
  string answer = error.empty() ? "{\"given\":[" + given + "]," + describe(graphs_.at(id)) + "}" : failure(error);
  host::Reply reply = host::Request("run_graph").send(answer.data(), answer.size());
  for (int64_t run = reply.value; !reply.status && reply.text != "done";) {
    std::istringstream words(reply.text);
    if (words >> answer && answer == "results") {
      outputs.clear();
      for (auto& result : read_tensors(words)) {
        vector<uint8_t> bytes(result.GetSize());
        aclrtMemcpy(bytes.data(), bytes.size(), result.GetAddr(), bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
        outputs.emplace_back(TensorDesc(result.GetStorageShape(), FORMAT_ND, result.GetDataType()), bytes.data(), bytes.size());
      }
    } else {
      answer = obey(reply.text);
    }
    reply = host::Request("continue_graph").add(run).send(answer.data(), answer.size());
  }
  return reply.status ? FAILED : SUCCESS;
}

}  // namespace ge
