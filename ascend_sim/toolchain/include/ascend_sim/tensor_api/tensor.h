// The Tensor API's pointers and tensors. A pointer's memory shows in its address, so no type carries it.
#pragma once

#include "layout.h"

namespace ascend_sim {

template <class Shape, class Stride>
struct LayoutRecord {
  Text pattern;
  const Shape& shape;
  const Stride& stride;
  bool bypassesL2;
  ASCEND_SIM_FIELDS(pattern, shape, stride, bypassesL2)
};

}  // namespace ascend_sim

namespace AscendC::Te {

using AscendC::CacheMode;

namespace Location {
#define ASCEND_SIM_LOCATION(Name, later, space) \
  struct Name {                                 \
    static constexpr const char* name = space;  \
  };                                            \
  using later = Name;
ASCEND_SIM_LOCATION(GM, gm, nullptr)
ASCEND_SIM_LOCATION(UB, ub, "UB")
ASCEND_SIM_LOCATION(L1, l1, "L1")
ASCEND_SIM_LOCATION(L0A, l0a, "L0A")
ASCEND_SIM_LOCATION(L0B, l0b, "L0B")
ASCEND_SIM_LOCATION(L0C, l0c, "L0C")
ASCEND_SIM_LOCATION(L0ScaleA, l0scalea, "L0A_MX")
ASCEND_SIM_LOCATION(L0ScaleB, l0scaleb, "L0B_MX")
ASCEND_SIM_LOCATION(BIAS, bias, "BIAS")
ASCEND_SIM_LOCATION(FIXBUF, fixbuf, "FIXBUF")
#undef ASCEND_SIM_LOCATION
}  // namespace Location

template <class T>
struct MemPtr {
  T* address = nullptr;

  ASCEND_SIM_API constexpr T* Get() const { return address; }
  ASCEND_SIM_API constexpr T* get() const { return address; }
  ASCEND_SIM_API constexpr MemPtr operator+(int64_t count) const {
    return {address + (ascend_sim::bits_of<T> == 4 ? count / 2 : count)};
  }
  ASCEND_SIM_API constexpr T& operator[](int64_t index) const { return *(*this + index).address; }
  ASCEND_SIM_API constexpr T& operator*() const { return *address; }
};

template <class Memory = void, class T>
ASCEND_SIM_API constexpr MemPtr<T> MakeMemPtr(T* address) { return {address}; }
template <class Memory = void, class T>
ASCEND_SIM_API constexpr MemPtr<T> MakeMemPtr(MemPtr<T> pointer) { return pointer; }
template <class Memory, class T, class Offset, class = std::enable_if_t<std::is_integral_v<Offset>>>
ASCEND_SIM_API MemPtr<T> MakeMemPtr(Offset offset) {
  if constexpr (std::is_same_v<Memory, Location::GM>) return {reinterpret_cast<T*>(uint64_t(offset))};
  else return {reinterpret_cast<T*>(ascend_sim_chip + ascend_sim::issue("tensor.place", offset, ascend_sim::Text{Memory::name}))};
}

template <class T, class LayoutType>
struct Tensor {
  using elementType = T;
  using valueType = T;
  using layoutType = LayoutType;
  using element_type = T;
  using layout_type = LayoutType;
  static constexpr int rank = LayoutType::rank;
  MemPtr<T> start;
  LayoutType arrangement;
  bool bypassesL2 = false;

  ASCEND_SIM_API constexpr const LayoutType& Layout() const { return arrangement; }
  ASCEND_SIM_API constexpr const LayoutType& layout() const { return arrangement; }
  ASCEND_SIM_API constexpr MemPtr<T> Data() const { return start; }
  ASCEND_SIM_API constexpr MemPtr<T> data() const { return start; }
  ASCEND_SIM_API constexpr auto Shape() const { return arrangement.lengths; }
  ASCEND_SIM_API constexpr auto shape() const { return arrangement.lengths; }
  ASCEND_SIM_API constexpr auto Stride() const { return arrangement.steps; }
  ASCEND_SIM_API constexpr auto stride() const { return arrangement.steps; }
  ASCEND_SIM_API constexpr int64_t Size() const { return arrangement.Size(); }
  ASCEND_SIM_API constexpr int64_t size() const { return arrangement.Size(); }
  ASCEND_SIM_API constexpr int64_t Capacity() const { return arrangement.Capacity(); }
  ASCEND_SIM_API constexpr void SetL2CacheHint(CacheMode mode) { bypassesL2 = mode == CacheMode::CACHE_MODE_DISABLE; }

  template <class Position>
  ASCEND_SIM_API constexpr T& operator[](const Position& coord) const { return start[arrangement(coord)]; }
  template <class Position, class Wanted>
  ASCEND_SIM_API constexpr auto Slice(const Position& coord, const Wanted& wanted) const {
    if constexpr (IsLayoutV<Wanted>) {
      return Slice(coord, wanted.lengths);
    } else {
      auto lengths = ascend_sim::sliced(coord, arrangement.lengths, wanted);
      using Part = Te::Layout<decltype(lengths), decltype(arrangement.steps), typename LayoutType::pattern>;
      return Tensor<T, Part>{start + arrangement(coord), Part(lengths, arrangement.steps), bypassesL2};
    }
  }
  template <class Position, class Wanted>
  ASCEND_SIM_API constexpr auto slice(const Position& coord, const Wanted& wanted) const { return Slice(coord, wanted); }
  template <class Position, class... More>
  ASCEND_SIM_API constexpr auto operator()(const Position& coord, const More&... more) const {
    if constexpr (sizeof...(More) == 0) return Slice(coord, arrangement.lengths);
    else return Slice(MakeCoord(coord, more...), arrangement.lengths);
  }

  ASCEND_SIM_API auto ascend_sim_layout() const {
    using Record = ascend_sim::LayoutRecord<decltype(arrangement.lengths), decltype(arrangement.steps)>;
    return Record{{LayoutType::pattern::name}, arrangement.lengths, arrangement.steps, bypassesL2};
  }
};

template <class T, class LayoutType>
ASCEND_SIM_API constexpr Tensor<T, LayoutType> MakeTensor(MemPtr<T> start, const LayoutType& layout) { return {start, layout}; }
template <class T, class S, class U>
ASCEND_SIM_API constexpr auto MakeTensor(MemPtr<T> start, const S& shape, const U& stride) {
  return MakeTensor(start, MakeLayout(shape, stride));
}
template <class T, class L, class Position, class Wanted>
ASCEND_SIM_API constexpr auto Slice(const Tensor<T, L>& tensor, const Position& coord, const Wanted& wanted) {
  return tensor.Slice(coord, wanted);
}
template <size_t... axes, class T, class L>
ASCEND_SIM_API constexpr auto Squeeze(const Tensor<T, L>& tensor) {
  return MakeTensor(tensor.start, Squeeze<axes...>(tensor.arrangement));
}

}  // namespace AscendC::Te
