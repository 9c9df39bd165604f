// A kernel argument that holds any number of tensors. Its 64-bit words are the byte offset of the pointers;
// for each tensor, its rank and index as two halves of a word, then its shape; then the pointers.
#pragma once

#include "tensors.h"

namespace AscendC {

class ListTensorDesc;

template <class T>
class TensorDesc {
 public:
  ASCEND_SIM_API void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  ASCEND_SIM_API uint64_t GetDim() const { return rank_; }
  ASCEND_SIM_API uint64_t GetIndex() const { return index_; }
  ASCEND_SIM_API uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  ASCEND_SIM_API T* GetDataPtr() const { return data_; }
  ASCEND_SIM_API GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) count *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  uint32_t rank_ = 0, index_ = 0;
  uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ASCEND_SIM_API ListTensorDesc() {}
  ASCEND_SIM_API ListTensorDesc(void* data, uint32_t = ~0u, uint32_t = ~0u) { Init(data); }
  ASCEND_SIM_API void Init(void* data, uint32_t = ~0u, uint32_t = ~0u) { words_.SetGlobalBuffer(static_cast<uint64_t*>(data)); }
  ASCEND_SIM_API uint32_t GetSize() const { return (first_pointer() - 1) / words_per_tensor(); }

  template <class T>
  ASCEND_SIM_API T* GetDataPtr(uint32_t index) const {
    if (index >= GetSize()) ascend_sim_assertion_failed("index < GetSize()");
    return reinterpret_cast<T*>(words_.GetValue(first_pointer() + index));
  }
  template <class T>
  ASCEND_SIM_API void GetDesc(TensorDesc<T>& tensor, uint32_t index) const {
    tensor.data_ = GetDataPtr<T>(index);
    uint64_t start = 1 + index * words_per_tensor(), head = words_.GetValue(start);
    tensor.rank_ = head, tensor.index_ = head >> 32;
    for (uint32_t axis = 0; axis < tensor.rank_; ++axis) tensor.shape_[axis] = words_.GetValue(start + 1 + axis);
  }

 private:
  ASCEND_SIM_API uint64_t first_pointer() const { return words_.GetValue(0) / sizeof(uint64_t); }
  ASCEND_SIM_API uint64_t words_per_tensor() const {
    uint32_t rank = words_.GetValue(1);
    return 1 + (rank ? rank : 1);
  }

  GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
