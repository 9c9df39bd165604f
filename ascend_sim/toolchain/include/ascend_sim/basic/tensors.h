// LocalTensor, GlobalTensor, and the allocator of static tensors.
#pragma once

#include "../language.h"

namespace ascend_sim {

template <class T>
inline constexpr int64_t bits_of = std::is_same_v<T, int4b_t> || std::is_same_v<T, fp4x2_e2m1_t> ||
                                           std::is_same_v<T, fp4x2_e1m2_t>
                                       ? 4
                                       : 8 * sizeof(T);

// Python answers with a buffer packed into one word, which `isa/memory.py` makes.
ASCEND_SIM_API Slice slice_of(int64_t ticket) {
  int32_t start = ticket & 0xFFFFFF, bytes = ticket >> 24 & 0xFFFFFF;
  return {start, bytes, start, start + bytes, static_cast<int32_t>(ticket >> 48)};
}

}  // namespace ascend_sim

namespace AscendC {

ASCEND_SIM_ENUM(TPosition, uint8_t, GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM,
                SHM = SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX)
using QuePosition = TPosition;
ASCEND_SIM_ENUM(Hardware, uint8_t, GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX)
ASCEND_SIM_ENUM(DataFormat, uint8_t, ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D)
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };
using TTagType = int32_t;
constexpr int K_MAX_DIM = 8;

template <class T>
using PrimT = T;

struct ShapeInfo {
  uint8_t shapeDim = 0, originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;

  ASCEND_SIM_API ShapeInfo() {}
  ASCEND_SIM_API ShapeInfo(uint8_t dim, const uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dim, sizes, dim, sizes, format) {}
  ASCEND_SIM_API ShapeInfo(uint8_t dim, const uint32_t sizes[], uint8_t originalDim, const uint32_t originalSizes[],
                           DataFormat format)
      : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
    for (int axis = 0; axis < dim && axis < K_MAX_DIM; ++axis) shape[axis] = sizes[axis];
    for (int axis = 0; axis < originalDim && axis < K_MAX_DIM; ++axis) originalShape[axis] = originalSizes[axis];
  }
  ASCEND_SIM_FIELDS(shapeDim, shape, originalShapeDim, originalShape, dataFormat)
};

template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  ASCEND_SIM_API LocalTensor() {}
  ASCEND_SIM_API LocalTensor(TPosition position, uint32_t address, uint32_t count)
      : LocalTensor(ascend_sim::slice_of(ascend_sim::issue("memory.place", position, address, bytes(count))), position) {
    SetSize(count);
  }
  ASCEND_SIM_API LocalTensor(const ascend_sim::Slice& slice, TPosition position) : slice_(slice), position_(position) {}

  ASCEND_SIM_API LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.slice_.address += bytes(offset);
    rest.slice_.bytes -= bytes(offset);
    return rest;
  }
  template <class U>
  ASCEND_SIM_API LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(slice_, position_);
  }

  ASCEND_SIM_API T GetValue(uint32_t index) const {
    T* element = at(index);
    ascend_sim_access(element, sizeof(T), false, true);
    return ascend_sim::peek(element);
  }
  template <class U>
  ASCEND_SIM_API void SetValue(uint32_t index, U value) const {
    T converted = static_cast<T>(value), *element = at(index);
    ascend_sim_access(element, sizeof(T), true, true);
    ascend_sim::poke(element, converted);
  }
  ASCEND_SIM_API T& operator()(uint32_t index) const {
    T* element = at(index);
    ascend_sim_reference(element);
    return *element;
  }

  ASCEND_SIM_API uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(ascend_sim_chip) + slice_.address + bytes(offset);
  }
  ASCEND_SIM_API int32_t GetPosition() const { return static_cast<int32_t>(position_); }
  ASCEND_SIM_API uint32_t GetSize() const { return slice_.bytes * 8 / ascend_sim::bits_of<T>; }
  ASCEND_SIM_API uint32_t GetLength() const { return slice_.bytes; }
  ASCEND_SIM_API void SetSize(uint32_t count) { slice_.bytes = bytes(count); }
  ASCEND_SIM_API void SetBufferLen(uint32_t length) { slice_.bytes = length; }
  ASCEND_SIM_API void SetUserTag(TTagType tag) { ascend_sim::issue("memory.set_tag", *this, tag); }
  ASCEND_SIM_API TTagType GetUserTag() const { return ascend_sim::issue("memory.get_tag", *this); }
  ASCEND_SIM_API void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  ASCEND_SIM_API ShapeInfo GetShapeInfo() const { return shape_; }

  // Defined in vector.h: `dst = a + b` is a whole-tensor instruction.
  template <class Expression, class = typename Expression::AscendSimExpression>
  ASCEND_SIM_API void operator=(const Expression& expression) const {
    expression.store(*this);
  }

  ASCEND_SIM_API const ascend_sim::Slice& ascend_sim_slice() const { return slice_; }
  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put_local(ascend_sim::type_name<T>, &slice_); }

 private:
  ASCEND_SIM_API static int64_t bytes(int64_t count) { return count * ascend_sim::bits_of<T> / 8; }

  ASCEND_SIM_API T* at(uint32_t index) const {
    int64_t address = slice_.address + bytes(index);
    if (address + static_cast<int64_t>(sizeof(T)) > slice_.buffer_end) ascend_sim::issue("memory.overrun", *this, index);
    return reinterpret_cast<T*>(ascend_sim_chip + address);
  }

  ascend_sim::Slice slice_;
  TPosition position_ = TPosition::MAX;
  ShapeInfo shape_;
};

template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  ASCEND_SIM_API GlobalTensor() {}
  ASCEND_SIM_API void SetGlobalBuffer(T* buffer, uint64_t count = 0) { address_ = buffer, count_ = count; }

  ASCEND_SIM_API GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.SetGlobalBuffer(GetPhyAddr(offset), count_ > offset ? count_ - offset : 0);
    return rest;
  }
  template <class U>
  ASCEND_SIM_API GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(address_), count_ * ascend_sim::bits_of<T> / ascend_sim::bits_of<U>);
    return other;
  }

  ASCEND_SIM_API T GetValue(uint64_t index) const {
    ascend_sim_access(GetPhyAddr(index), sizeof(T), false, true);
    return ascend_sim::peek(GetPhyAddr(index));
  }
  // The one scalar access that the compiler's automatic synchronisation leaves out.
  ASCEND_SIM_API void SetValue(uint64_t index, T value) const {
    ascend_sim_access(GetPhyAddr(index), sizeof(T), true, false);
    ascend_sim::poke(GetPhyAddr(index), value);
  }
  ASCEND_SIM_API T& operator()(uint64_t index) const {
    ascend_sim_reference(GetPhyAddr(index));
    return *GetPhyAddr(index);
  }

  ASCEND_SIM_API const T* GetPhyAddr() const { return address_; }
  ASCEND_SIM_API T* GetPhyAddr(uint64_t offset) const {
    return ascend_sim::bits_of<T> == 4 ? address_ + static_cast<int64_t>(offset) / 2 : address_ + offset;
  }
  ASCEND_SIM_API uint64_t GetSize() const { return count_; }
  ASCEND_SIM_API void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  ASCEND_SIM_API ShapeInfo GetShapeInfo() const { return shape_; }
  template <CacheRwMode = CacheRwMode::RW>
  ASCEND_SIM_API void SetL2CacheHint(CacheMode mode) {
    bypasses_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put_global(ascend_sim::type_name<T>, address_, bypasses_l2_); }

 private:
  T* address_ = nullptr;
  uint64_t count_ = 0;
  bool bypasses_l2_ = false;
  ShapeInfo shape_;
};

// All of UB that the kernel's buffers have left.
template <class T, TPosition position>
ASCEND_SIM_API bool PopStackBuffer(LocalTensor<T>& rest) {
  rest = LocalTensor<T>(ascend_sim::slice_of(ascend_sim::issue("memory.rest", position)), position);
  return rest.GetSize() > 0;
}

// Each allocator starts at the bottom of its memory, so two for one memory hand out the same bytes.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
 public:
  ASCEND_SIM_API LocalMemAllocator() {}

  template <TPosition position, class T>
  ASCEND_SIM_API LocalTensor<T> Alloc(uint32_t count) {
    int64_t bytes = count * ascend_sim::bits_of<T> / 8;
    auto slice = ascend_sim::slice_of(ascend_sim::issue("memory.allocate", bytes, memory, next_));
    next_ = slice.buffer_start % ASCEND_SIM_SPACE_BYTES + slice.bytes;
    slice.bytes = bytes;
    return LocalTensor<T>(slice, position);
  }
  template <class T>
  ASCEND_SIM_API LocalTensor<T> Alloc(uint32_t count) {
    constexpr TPosition usual[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                   TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    return Alloc<usual[static_cast<int>(memory)], T>(count);
  }
  template <TPosition position, class T, uint32_t count>
  ASCEND_SIM_API LocalTensor<T> Alloc() {
    return Alloc<position, T>(count);
  }
  template <class T, uint32_t count>
  ASCEND_SIM_API LocalTensor<T> Alloc() {
    return Alloc<T>(count);
  }
  ASCEND_SIM_API uint32_t GetCurAddr() const { return next_; }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC
