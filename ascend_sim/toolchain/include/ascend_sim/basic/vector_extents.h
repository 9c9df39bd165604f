// How a vector call says which elements it covers. `isa/vector/extents.py` reads these.
#pragma once

#include "system.h"
#include "tensors.h"
#include "vector_modes.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr int32_t DEFAULT_BLK_NUM = 8;

struct UnaryRepeatParams {
  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;

  ASCEND_SIM_API UnaryRepeatParams() {}
  ASCEND_SIM_API UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                                   bool upperHalf = false)
      : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat),
        halfBlock(upperHalf) {}
};

struct BinaryRepeatParams {
  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, src0RepStride = DEFAULT_REPEAT_STRIDE,
          src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false;

  ASCEND_SIM_API BinaryRepeatParams() {}
  ASCEND_SIM_API BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                                    uint8_t src0Repeat, uint8_t src1Repeat)
      : dstBlkStride(dstBlock), src0BlkStride(src0Block), src1BlkStride(src1Block), dstRepStride(dstRepeat),
        src0RepStride(src0Repeat), src1RepStride(src1Repeat) {}
};

}  // namespace AscendC

namespace ascend_sim::vec {

// Stands for both documented overloads, `uint64_t mask` and `uint64_t mask[]`.
struct Mask {
  enum { REGISTER, LANES, BITS } form = REGISTER;
  uint64_t words[2] = {};

  ASCEND_SIM_API Mask() {}
  ASCEND_SIM_API Mask(uint64_t lanes) : form(LANES), words{lanes} {}
  template <class Word, class = std::enable_if_t<std::is_same_v<Word, uint64_t>>>
  ASCEND_SIM_API Mask(const Word* bits) : form(BITS), words{bits[0], bits[1]} {}

  ASCEND_SIM_API void ascend_sim_record() const {
    form == BITS ? put(words) : form == LANES ? put(words[0]) : put(nullptr);
  }
};

// The number of repeats is wider than on the chip, so that one above 255 can be reported.
struct Repeats {
  Mask mask;
  int64_t repeats, blocks[3], strides[3];
  ASCEND_SIM_FIELDS(mask, repeats, blocks, strides)
};

ASCEND_SIM_API Repeats repeated(bool sets, const Mask& mask, int64_t repeats, int64_t block, int64_t stride) {
  return {sets ? mask : Mask(), repeats, {block}, {stride}};
}
ASCEND_SIM_API Repeats repeated(bool sets, const Mask& mask, int64_t repeats, const AscendC::UnaryRepeatParams& p) {
  return {sets ? mask : Mask(), repeats, {p.dstBlkStride, p.srcBlkStride}, {p.dstRepStride, p.srcRepStride}};
}
ASCEND_SIM_API Repeats repeated(bool sets, const Mask& mask, int64_t repeats, const AscendC::BinaryRepeatParams& p) {
  return {sets ? mask : Mask(), repeats, {p.dstBlkStride, p.src0BlkStride, p.src1BlkStride},
          {p.dstRepStride, p.src0RepStride, p.src1RepStride}};
}

// A count that leaves the mask register as it is.
struct Unmasked {
  int64_t count;
  ASCEND_SIM_FIELDS(count)
};
template <bool sets>
using Count = std::conditional_t<sets, int64_t, Unmasked>;

template <class T>
using Exactly = std::common_type_t<T>;  // Keeps a parameter out of deduction.

template <class T>
inline constexpr bool is_tensor = false;
template <class T>
inline constexpr bool is_tensor<AscendC::LocalTensor<T>> = true;

// A tensor as it is, or a scalar in the elements' type.
template <class T, class Source>
ASCEND_SIM_API decltype(auto) as(const Source& source) {
  if constexpr (is_tensor<Source>) {
    return source;
  } else {
    return Immediate<T>{static_cast<T>(source)};
  }
}

// The scalar unit reads a result register like memory, so the same checks apply.
template <class T>
ASCEND_SIM_API const T* result(const char* name, size_t count, bool automatic, bool only_in_c220 = false) {
  auto place = reinterpret_cast<const T*>(ascend_sim_chip + issue("vector.register", Text{name}, only_in_c220));
  ascend_sim_access(place, count * sizeof(T), false, automatic);
  return place;
}

}  // namespace ascend_sim::vec

namespace AscendC {

ASCEND_SIM_API void SetMaskCount() { ascend_sim::issue("vector.mask_mode", true); }
ASCEND_SIM_API void SetMaskNorm() { ascend_sim::issue("vector.mask_mode", false); }
template <class T, MaskMode = MaskMode::NORMAL>
ASCEND_SIM_API void SetVectorMask(uint64_t high, uint64_t low) {
  const uint64_t words[] = {low, high};
  ascend_sim::issue("vector.mask", words);
}
template <class T, MaskMode mode = MaskMode::NORMAL>
ASCEND_SIM_API void SetVectorMask(int32_t length) {
  ascend_sim::issue("vector.mask", length, mode == MaskMode::COUNTER);
}
ASCEND_SIM_API void ResetMask() { SetVectorMask<uint8_t>(~0ull, ~0ull); }

}  // namespace AscendC
