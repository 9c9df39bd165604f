// An operator that GE runs by calling the learner's class, which launches its kernel.
#pragma once

#include "types.h"

namespace gert {

struct Shape : ge::Shape {
  Shape(std::initializer_list<int64_t> dims = {}) : ge::Shape(dims) {}
  void SetDim(size_t axis, int64_t size) { dims_.at(axis) = size; }
  void SetDimNum(size_t count) { dims_.resize(count); }
  Shape& AppendDim(int64_t size) { return dims_.push_back(size), *this; }
  int64_t GetShapeSize() const { return dims_.empty() ? 1 : ge::Shape::GetShapeSize(); }
  bool operator==(const Shape& other) const { return dims_ == other.dims_; }
  bool operator!=(const Shape& other) const { return dims_ != other.dims_; }
};

struct StorageFormat {};

struct StorageShape {
  StorageShape(const Shape& = {}, const Shape& storage = {}) : ascend_sim_shape(storage) {}
  const Shape& GetOriginShape() const { return ascend_sim_shape; }
  const Shape& GetStorageShape() const { return ascend_sim_shape; }

  Shape ascend_sim_shape;
};

struct Tensor : StorageShape {
  const StorageShape& GetShape() const { return *this; }
  int64_t GetShapeSize() const { return ascend_sim_shape.GetShapeSize(); }
  size_t GetSize() const { return GetShapeSize() * ge::GetSizeByDataType(ascend_sim_type); }
  StorageFormat GetFormat() const { return {}; }
  ge::DataType GetDataType() const { return ascend_sim_type; }
  const void* GetAddr() const { return ascend_sim_address; }
  void* GetAddr() { return ascend_sim_address; }
  template <class T>
  const T* GetData() const { return static_cast<const T*>(ascend_sim_address); }

  ge::DataType ascend_sim_type = ge::DT_UNDEFINED;
  void* ascend_sim_address = nullptr;
};

struct NodeContext {
  std::vector<Tensor> ascend_sim_inputs, ascend_sim_outputs;
  std::string ascend_sim_error;
};

struct InferShapeContext : NodeContext {
  const Shape* GetInputShape(size_t index) const;
  Shape* GetOutputShape(size_t index);
  const Tensor* GetInputTensor(size_t index) const;  // Only GE would call it, and ours has no values to give.
};

struct InferDataTypeContext : NodeContext {
  ge::DataType GetInputDataType(size_t index) const;
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);
};

struct EagerOpExecutionContext : NodeContext {
  const Tensor* GetInputTensor(size_t index) const;
  Tensor* MallocOutputTensor(size_t index, const StorageShape& shape, const StorageFormat&, ge::DataType type);
  void* GetStream() const { return nullptr; }
};

}  // namespace gert

namespace ge {

struct BaseCustomOp {
  virtual ~BaseCustomOp() = default;
};

struct EagerExecuteOp : virtual BaseCustomOp {
  virtual graphStatus Execute(gert::EagerOpExecutionContext* context) = 0;
};

struct ShapeInferOp : virtual BaseCustomOp {
  virtual graphStatus InferShape(gert::InferShapeContext* context) = 0;
  virtual graphStatus InferDataType(gert::InferDataTypeContext* context) = 0;
};

}  // namespace ge

namespace ascend_sim {
bool register_operator(const char* type, ge::BaseCustomOp* (*make)());
}

#define REG_AUTO_MAPPING_OP(type) ASCEND_SIM_MAP_OP(type, new type)
#define ASCEND_SIM_MAP_OP(type, make) \
  __attribute__((used)) static const char type##_mark[] = "\0GE operator " #type; /* Python looks for it. */ \
  static const bool type##_is_mapped = ::ascend_sim::register_operator(#type, []() -> ::ge::BaseCustomOp* { return make; })
