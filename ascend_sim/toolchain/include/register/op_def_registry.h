// A packaged operator's definition. `toolchain/packages/operators.py` reads it, and `native/host/packages.cpp` runs it.
#pragma once

#include <deque>

#include "../graph/custom_op.h"

namespace fe {
class PlatFormInfos;
}

namespace ascend_sim {
// An attribute's value, in whichever of the types it is asked for.
struct Attribute {
  template <class T>
  Attribute(T value) : as_float(value), as_integer(value), as_bool(value) {}
  float as_float;
  int64_t as_integer;
  bool as_bool;
};
}  // namespace ascend_sim

namespace gert {

struct RuntimeAttrs {
  const float* GetFloat(size_t index) const { return index < values.size() ? &values[index].as_float : nullptr; }
  const int64_t* GetInt(size_t index) const { return index < values.size() ? &values[index].as_integer : nullptr; }
  const bool* GetBool(size_t index) const { return index < values.size() ? &values[index].as_bool : nullptr; }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    if constexpr (std::is_same_v<T, float>) return GetFloat(index);
    else if constexpr (std::is_same_v<T, bool>) return GetBool(index);
    else return GetInt(index);
  }

  std::vector<ascend_sim::Attribute> values;
};

struct TilingContext : NodeContext {
  const Tensor* GetInputShape(size_t index) const { return index < ascend_sim_inputs.size() ? &ascend_sim_inputs[index] : nullptr; }
  const Tensor* GetOutputShape(size_t index) const { return index < ascend_sim_outputs.size() ? &ascend_sim_outputs[index] : nullptr; }
  const Tensor* GetInputDesc(size_t index) const { return GetInputShape(index); }
  const Tensor* GetOutputDesc(size_t index) const { return GetOutputShape(index); }
  const Tensor* GetInputTensor(size_t index) const { return GetInputShape(index); }  // With data only by `ValueDepend`.
  const RuntimeAttrs* GetAttrs() const { return &ascend_sim_attributes; }
  fe::PlatFormInfos* GetPlatformInfo() const { return nullptr; }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return ascend_sim_blocks = blocks, ge::GRAPH_SUCCESS; }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
  ge::graphStatus SetTilingKey(uint64_t key) { return ascend_sim_key = key, ge::GRAPH_SUCCESS; }
  size_t* GetWorkspaceSizes(size_t count) { return count == 1 ? &ascend_sim_workspace : nullptr; }
  template <class T>
  T* GetTilingData() { return ascend_sim_data.resize(sizeof(T), 0xFF), reinterpret_cast<T*>(ascend_sim_data.data()); }

  RuntimeAttrs ascend_sim_attributes;
  std::vector<uint8_t> ascend_sim_data;
  uint32_t ascend_sim_blocks = 0;
  uint64_t ascend_sim_key = 0;
  size_t ascend_sim_workspace = 0;
};

}  // namespace gert

namespace ops {

enum Option { OPTIONAL, REQUIRED, DYNAMIC };
enum class DependScope { ALL, TILING };

struct OpParamDef {
  OpParamDef& ParamType(Option option) { return required = option == REQUIRED, *this; }
  OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) { return value_depend = true, *this; }
  OpParamDef& DataType(std::vector<ge::DataType> list) { return types = list, *this; }
  OpParamDef& Format(std::vector<ge::Format> list) { return formats = list.size(), *this; }
  OpParamDef& UnknownShapeFormat(std::vector<ge::Format>) { return *this; }  // ND is the only format.

  std::string name;
  bool required = true, value_depend = false;
  std::vector<ge::DataType> types = {};
  size_t formats = 0;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option) { return *this; }  // An aclnn call takes every attribute.
  OpAttrDef& Float(float given = 0) { return type = "double", value = given, *this; }
  OpAttrDef& Int(int64_t given = 0) { return type = "int64_t", value = given, *this; }
  OpAttrDef& Bool(bool given = false) { return type = "bool", value = given, *this; }

  std::string name, type = "";
  ascend_sim::Attribute value = 0;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) { return tiling = function, *this; }
  OpAICoreDef& AddConfig(const char* unit) { return units.push_back(unit), *this; }

  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  std::vector<std::string> units;
};

class OpDef {
 public:
  explicit OpDef(const char* type) : ascend_sim_type(type) {}
  OpParamDef& Input(const char* name) { return ascend_sim_inputs.emplace_back(OpParamDef{name}); }
  OpParamDef& Output(const char* name) { return ascend_sim_outputs.emplace_back(OpParamDef{name}); }
  OpAttrDef& Attr(const char* name) { return ascend_sim_attributes.emplace_back(OpAttrDef{name}); }
  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) { return ascend_sim_infer_shape = function, *this; }
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) { return ascend_sim_infer_type = function, *this; }
  OpAICoreDef& AICore() { return ascend_sim_core; }

  std::string ascend_sim_type;
  std::deque<OpParamDef> ascend_sim_inputs, ascend_sim_outputs;
  std::deque<OpAttrDef> ascend_sim_attributes;
  ge::graphStatus (*ascend_sim_infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*ascend_sim_infer_type)(gert::InferDataTypeContext*) = nullptr;
  OpAICoreDef ascend_sim_core;
};

}  // namespace ops

namespace ascend_sim {
bool define_operator(const ops::OpDef& definition);
}

#define OP_ADD(type) static const bool type##_is_defined = ::ascend_sim::define_operator(type(#type))
