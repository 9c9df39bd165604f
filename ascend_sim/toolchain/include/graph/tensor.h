// A tensor in the host's memory.
#pragma once

#include "types.h"

namespace ge {

class TensorDesc {
 public:
  explicit TensorDesc(Shape shape = {}, Format = FORMAT_ND, DataType type = DT_FLOAT) : shape_(shape), type_(type) {}
  Shape GetShape() const { return shape_; }
  Format GetFormat() const { return FORMAT_ND; }
  DataType GetDataType() const { return type_; }

 private:
  Shape shape_;
  DataType type_;
};

class Tensor {
 public:
  explicit Tensor(const TensorDesc& description = TensorDesc()) : description_(description) {}
  Tensor(const TensorDesc& description, const uint8_t* data, size_t size) : Tensor(description) { SetData(data, size); }
  TensorDesc GetTensorDesc() const { return description_; }
  const uint8_t* GetData() const { return bytes_.data(); }
  uint8_t* GetData() { return bytes_.data(); }
  size_t GetSize() const { return bytes_.size(); }
  graphStatus SetData(const uint8_t* data, size_t size);

 private:
  TensorDesc description_;
  std::vector<uint8_t> bytes_;
};

}  // namespace ge
