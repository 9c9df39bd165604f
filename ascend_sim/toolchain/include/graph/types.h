// The names that all of GE's headers share.
#ifndef ASCEND_SIM_GRAPH_TYPES_H
#define ASCEND_SIM_GRAPH_TYPES_H

#include <cstdint>
#include <string>
#include <vector>

namespace ge {

using Status = uint32_t;
using graphStatus = uint32_t;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF;

enum DataType {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64, DT_DOUBLE,
  DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN, DT_FLOAT8_E8M0,
  DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2
};

enum Format { FORMAT_ND = 2 };  // The simulator's GE has no other.

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text) {}
  const char* GetString() const { return text_.c_str(); }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

class Shape {
 public:
  Shape() {}
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }
  int64_t GetShapeSize() const {
    int64_t count = !dims_.empty();
    for (int64_t length : dims_) count *= length;
    return count;
  }

 protected:
  std::vector<int64_t> dims_;
};

int GetSizeByDataType(DataType type);

}  // namespace ge

#endif
