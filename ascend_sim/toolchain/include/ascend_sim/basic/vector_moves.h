// Vector instructions that move data within UB: gathers, broadcasts, transposes and sorts.
#pragma once

#include "vector_extents.h"

namespace AscendC {

#define IN(Type) const LocalTensor<Type>&

struct BrcbRepeatParams {
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, dstRepStride = DEFAULT_REPEAT_STRIDE;
  ASCEND_SIM_API BrcbRepeatParams() {}
  ASCEND_SIM_API BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}
};
struct GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

template <class T>
ASCEND_SIM_API void Brcb(IN(T) dst, IN(T) src, int64_t repeatTime, const BrcbRepeatParams& params) {
  ascend_sim::issue("vector.brcb", dst, src, repeatTime, params.dstBlkStride, params.dstRepStride);
}
template <class T>
ASCEND_SIM_API void Gatherb(IN(T) dst, IN(T) src, IN(uint32_t) offsets, int64_t repeatTime,
                            const GatherRepeatParams& params) {
  ascend_sim::issue("vector.gather_blocks", dst, src, offsets, repeatTime, params.dstBlkStride, params.dstRepStride);
}

#define BY_OFFSETS(Name, name)                                                                                       \
  template <class T>                                                                                                 \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, IN(uint32_t) offsets, uint32_t base, int32_t count) {               \
    ascend_sim::issue(name, dst, src, offsets, base, count);                                                         \
  }                                                                                                                  \
  template <class T>                                                                                                 \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, IN(uint32_t) offsets, uint32_t base, ascend_sim::vec::Mask mask,    \
                           int64_t repeatTime, uint16_t stride) {                                                    \
    ascend_sim::issue(name, dst, src, offsets, base, ascend_sim::vec::repeated(true, mask, repeatTime, 1, stride));  \
  }
BY_OFFSETS(Gather, "vector.gather")
BY_OFFSETS(Scatter, "vector.scatter")
#undef BY_OFFSETS

template <class T>
ASCEND_SIM_API void BilinearInterpolation(IN(T) dst, IN(T) src0, IN(uint32_t) offsets, IN(T) src1, ascend_sim::vec::Mask mask,
                                          int64_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset,
                                          int64_t vRepeat, IN(uint8_t)) {
  const auto rows = ascend_sim::vec::repeated(true, mask, vRepeat, dstBlkStride, vROffset / 16);
  ascend_sim::issue("vector.bilinear", dst, src0, offsets, src1, rows, hRepeat, repeatMode, vROffset);
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
struct GatherMaskParams {
  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0, src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;

  ASCEND_SIM_API GatherMaskParams() {}
  ASCEND_SIM_API GatherMaskParams(uint8_t block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
      : src0BlockStride(block), repeatTimes(repeats), src0RepeatStride(src0Repeat), src1RepeatStride(src1Repeat) {}
  ASCEND_SIM_FIELDS(src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

#define GATHER_MASK(Pattern, ...)                                                                          \
  template <__VA_ARGS__, GatherMaskMode = defaultGatherMaskMode>                                           \
  ASCEND_SIM_API void GatherMask(IN(T) dst, IN(T) src, Pattern pattern, bool counted, uint32_t count,      \
                                 const GatherMaskParams& params, uint64_t& kept) {                         \
    counted ? ascend_sim::issue("vector.gather_mask", dst, src, pattern, count, params)                    \
            : ascend_sim::issue("vector.gather_mask", dst, src, pattern, nullptr, params);                 \
    kept = *ascend_sim::vec::result<uint64_t>("kept", 1, true);                                            \
  }
GATHER_MASK(uint8_t, class T)
GATHER_MASK(IN(U), class T, class U)
#undef GATHER_MASK

template <class T>
ASCEND_SIM_API void Interleave(IN(T) dst0, IN(T) dst1, IN(T) src0, IN(T) src1, int32_t count) {
  ascend_sim::issue("vector.interleave", dst0, dst1, src0, src1, count);
}
template <class T>
ASCEND_SIM_API void DeInterleave(IN(T) dst0, IN(T) dst1, IN(T) src0, IN(T) src1, int32_t count) {
  ascend_sim::issue("vector.deinterleave", dst0, dst1, src0, src1, count);
}
template <class T>
ASCEND_SIM_API void DeInterleave(IN(T) dst0, IN(T) dst1, IN(T) src, int32_t count) {
  ascend_sim::issue("vector.deinterleave", dst0, dst1, src, count);
}

ASCEND_SIM_ENUM(TransposeType, uint8_t, TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213,
                TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N,
                TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM,
                TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW, TRANSPOSE_ND2ND_021, TRANSPOSE_ND2ND_102,
                TRANSPOSE_ND2ND_210, TRANSPOSE_ND2NZ_WITH_INTLV)
struct TransposeParamsExt {
  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

  ASCEND_SIM_API TransposeParamsExt() {}
  ASCEND_SIM_API TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
  ASCEND_SIM_FIELDS(nSize, cSize, hSize, wSize, transposeType)
};
template <class T>
ASCEND_SIM_API void Transpose(IN(T) dst, IN(T) src) {
  ascend_sim::issue("vector.transpose", dst, src);
}
template <class T>
ASCEND_SIM_API void Transpose(IN(T) dst, IN(T) src, IN(uint8_t) scratch, const TransposeParamsExt& params) {
  ascend_sim::issue("vector.transpose", dst, src, scratch, params);
}

constexpr int NCHW_CONV_ADDR_LIST_SIZE = 16;
struct TransDataTo5HDParams {
  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;

  ASCEND_SIM_API TransDataTo5HDParams() {}
  ASCEND_SIM_API TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
      : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRepeat),
        srcRepStride(srcRepeat) {}
  ASCEND_SIM_FIELDS(dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride)
};
template <class T>
ASCEND_SIM_API void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                                   const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE],
                                   const TransDataTo5HDParams& params) {
  ascend_sim::issue("vector.transpose_blocks", dst, src, params);
}
template <class T>
ASCEND_SIM_API void TransDataTo5HD(const uint64_t dst[], const uint64_t src[], const TransDataTo5HDParams& params) {
  T *targets[NCHW_CONV_ADDR_LIST_SIZE], *sources[NCHW_CONV_ADDR_LIST_SIZE];
  for (int at = 0; at < NCHW_CONV_ADDR_LIST_SIZE; ++at) {
    targets[at] = reinterpret_cast<T*>(dst[at]), sources[at] = reinterpret_cast<T*>(src[at]);
  }
  ascend_sim::issue("vector.transpose_blocks", targets, sources, params);
}
template <class T>
ASCEND_SIM_API void TransDataTo5HD(IN(uint64_t) dst, IN(uint64_t) src, const TransDataTo5HDParams& params) {
  uint64_t targets[NCHW_CONV_ADDR_LIST_SIZE], sources[NCHW_CONV_ADDR_LIST_SIZE];
  for (int at = 0; at < NCHW_CONV_ADDR_LIST_SIZE; ++at) targets[at] = dst.GetValue(at), sources[at] = src.GetValue(at);
  TransDataTo5HD<T>(targets, sources, params);
}

constexpr int MRG_SORT_ELEMENT_LEN = 4;
struct MrgSort4Info {
  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0, repeatTimes = 1;

  ASCEND_SIM_API MrgSort4Info() {}
  ASCEND_SIM_API MrgSort4Info(const uint16_t lengths[], bool suspends, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(suspends),
        validBit(valid), repeatTimes(repeats) {}
  ASCEND_SIM_FIELDS(elementLengths, ifExhaustedSuspension, validBit, repeatTimes)
};
template <class T>
struct MrgSortSrcList {
  LocalTensor<T> src1, src2, src3, src4;
  ASCEND_SIM_API MrgSortSrcList() {}
  ASCEND_SIM_API MrgSortSrcList(IN(T) first, IN(T) second, IN(T) third, IN(T) fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}
};
template <class T>
ASCEND_SIM_API void Sort32(IN(T) dst, IN(T) scores, IN(uint32_t) indices, int32_t repeatTime) {
  ascend_sim::issue("vector.sort32", dst, scores, indices, repeatTime);
}
template <class T>
ASCEND_SIM_API void MrgSort(IN(T) dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info) {
  const LocalTensor<T> queues[] = {src.src1, src.src2, src.src3, src.src4};
  ascend_sim::issue("vector.merge", dst, queues, info);
}
ASCEND_SIM_API void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint16_t* taken = ascend_sim::vec::result<uint16_t>("merged", MRG_SORT_ELEMENT_LEN, true);
  first = taken[0], second = taken[1], third = taken[2], fourth = taken[3];
}

// Calls of older chips.
#define OLDER(Name, instead)                                       \
  template <class... Arguments>                                    \
  ASCEND_SIM_API void Name(const Arguments&...) {                  \
    ascend_sim::issue("vector.of_older_chips", ascend_sim::Text{instead}); \
  }
#define SORT "sort with `Sort32` and `MrgSort`"
OLDER(ProposalConcat, SORT)
OLDER(ProposalExtract, SORT)
OLDER(RpSort16, SORT)
OLDER(MrgSort4, SORT)
OLDER(BroadCastVecToMM, "give `Mmad` a bias")
#undef SORT
#undef OLDER

#undef IN

}  // namespace AscendC
