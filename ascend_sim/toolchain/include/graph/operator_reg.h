// `REG_OP` declares an operator's prototype, and makes the class `ge::op::NAME` that builds its nodes.
#pragma once

#include "tensor.h"

namespace ascend_sim {
struct GraphNode;
}

namespace ge {

struct TensorType {
  explicit TensorType(std::initializer_list<DataType> types) : types(types) {}
  static TensorType ALL();
  std::vector<DataType> types;
};

// A handle: its copies are the same node.
class Operator {
 public:
  Operator(const char* name, const char* type);
  Operator& SetInput(const char* name, const Operator& source, const char* output = nullptr);
  graphStatus UpdateOutputDesc(const char* name, const TensorDesc& description);
  Operator& SetAttr(const char* name, int64_t value);
  Operator& SetAttr(const char* name, const Tensor& value);

  ascend_sim::GraphNode* ascend_sim_node;

 protected:
  void DeclareInput(const char* name, const TensorType& type);
  void DeclareOutput(const char* name);
  void link() {}  // What each macro starts with, after the dot that the learner writes.
};

}  // namespace ge

namespace ascend_sim {
bool register_prototype(const char* type, ge::Operator (*make)());
using GraphAttributeInt = int64_t;
using GraphAttributeBool = bool;
using GraphAttributeTensor = const ge::Tensor&;
}  // namespace ascend_sim

// Each macro ends the function that the last one began, with a call of the next.
#define REG_OP(type)                                                                     \
  namespace op {                                                                         \
  class type : public ::ge::Operator {                                                   \
    using Self = type;                                                                   \
                                                                                         \
   public:                                                                               \
    explicit type(const char* name = #type) : Operator(name, #type) { declare(); }       \
    explicit type(const std::string& name) : type(name.c_str()) {}                       \
    void declare() { (*this)
#define INPUT(name, ...)                                                                 \
  link(), DeclareInput(#name, __VA_ARGS__), after_input_##name(); }                      \
  Self& set_input_##name(const Operator& source, const char* output = nullptr) {         \
    return SetInput(#name, source, output), *this;                                       \
  }                                                                                      \
  /* An input is what its source's output is. */                                         \
  ::ge::graphStatus update_input_desc_##name(const ::ge::TensorDesc&) { return 0; }      \
  void after_input_##name() { (*this)
#define OUTPUT(name, ...)                                                                \
  link(), DeclareOutput(#name), after_output_##name(); }                                 \
  ::ge::graphStatus update_output_desc_##name(const ::ge::TensorDesc& description) {     \
    return UpdateOutputDesc(#name, description);                                         \
  }                                                                                      \
  void after_output_##name() { (*this)
#define ATTR(name, kind, ...)                                                            \
  link(), after_attribute_##name(); }                                                    \
  Self& set_attr_##name(::ascend_sim::GraphAttribute##kind value) { return SetAttr(#name, value), *this; } \
  void after_attribute_##name() { (*this)
#define OP_END_FACTORY_REG(type)                                                         \
  link(); } };                                                                           \
  static const bool type##_is_registered = ::ascend_sim::register_prototype(#type, [] { return Operator(type()); }); \
  }
