// DataCopy and DataCopyPad on every path, and the modes that change what they do.
#pragma once

#include "tensors.h"
#include "vector_extents.h"

namespace AscendC {

struct DataCopyParams {
  uint16_t blockCount = 1, blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
  ASCEND_SIM_API constexpr DataCopyParams() {}
  ASCEND_SIM_API constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGap, uint16_t dstGap)
      : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap) {}
  ASCEND_SIM_FIELDS(blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyExtParams {
  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  int64_t srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
  ASCEND_SIM_API constexpr DataCopyExtParams() {}
  ASCEND_SIM_API constexpr DataCopyExtParams(uint16_t count, uint32_t length, int64_t srcGap, int64_t dstGap, uint32_t rsv)
      : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap), rsv(rsv) {}
  ASCEND_SIM_FIELDS(blockCount, blockLen, srcStride, dstStride)
};

template <class T>
struct DataCopyPadExtParams {
  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue{};
  ASCEND_SIM_API constexpr DataCopyPadExtParams() {}
  ASCEND_SIM_API constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
  ASCEND_SIM_FIELDS(isPad, leftPadding, rightPadding, paddingValue)
};
// Its padding value is the element's bits.
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

struct Nd2NzParams {
  uint16_t ndNum = 0, nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcNdMatrixStride = 0, srcDValue = 0;
  uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
  ASCEND_SIM_API constexpr Nd2NzParams() {}
  ASCEND_SIM_API constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrix,
                                       uint64_t srcRow, uint16_t dstC0, uint16_t dstRow, uint32_t dstMatrix)
      : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(srcMatrix), srcDValue(srcRow),
        dstNzC0Stride(dstC0), dstNzNStride(dstRow), dstNzMatrixStride(dstMatrix) {}
  ASCEND_SIM_FIELDS(ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride)
};

struct Nz2NdParamsFull {
  uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
  ASCEND_SIM_API constexpr Nz2NdParamsFull() {}
  ASCEND_SIM_API constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix,
                                           uint16_t srcZ, uint16_t dstRow, uint16_t dstMatrix)
      : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(srcMatrix), srcNStride(srcZ),
        dstDStride(dstRow), dstNdMatrixStride(dstMatrix) {}
  ASCEND_SIM_FIELDS(ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride, dstNdMatrixStride)
};

ASCEND_SIM_ENUM(BlockMode, uint8_t, BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL,
                BLOCK_MODE_DEPTHWISE)
ASCEND_SIM_ENUM(DeqScale, uint8_t, DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16)
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  uint64_t padMode = 0, padValue = 0, deqTensorAddr = 0;
  ASCEND_SIM_FIELDS(blockMode, deqScale, deqValue, sidStoreMode, isRelu, padMode, padValue, deqTensorAddr)
};

#define ASCEND_SIM_COPY(Destination, Source)                                                                        \
  template <class T>                                                                                                \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const Source<T>& src, uint32_t count) {                   \
    ascend_sim::issue("copy.elements", dst, src, count);                                                            \
  }                                                                                                                 \
  template <class T, class U = T>                                                                                   \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const Source<U>& src, const DataCopyParams& params) {     \
    ascend_sim::issue("copy.blocks", dst, src, params);                                                             \
  }                                                                                                                 \
  template <class T, class U = T>                                                                                   \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const Source<U>& src, const DataCopyParams& params,       \
                               const DataCopyEnhancedParams& enhanced) {                                            \
    ascend_sim::issue("copy.enhanced", dst, src, params, enhanced);                                                 \
  }
ASCEND_SIM_COPY(LocalTensor, GlobalTensor)
ASCEND_SIM_COPY(GlobalTensor, LocalTensor)
ASCEND_SIM_COPY(LocalTensor, LocalTensor)
#undef ASCEND_SIM_COPY

template <class T, bool enableSmallC0 = false>
ASCEND_SIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  ascend_sim::issue("copy.nd2nz", dst, src, params, enableSmallC0);
}
template <class T>
ASCEND_SIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  ascend_sim::issue("copy.nd2nz", dst, src, params, false);
}
template <class T>
ASCEND_SIM_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
  ascend_sim::issue("copy.nz2nd", dst, src, params);
}

struct CopyRepeatParams {
  uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
  ASCEND_SIM_API constexpr CopyRepeatParams() {}
  ASCEND_SIM_API constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
      : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}
};
template <class T, bool isSetMask = true>
ASCEND_SIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascend_sim::vec::Mask mask, int64_t repeats,
                         const CopyRepeatParams& steps) {
  ascend_sim::issue("copy.lanes", dst, src,
                    ascend_sim::vec::Repeats{isSetMask ? mask : ascend_sim::vec::Mask(), repeats,
                                             {steps.dstStride, steps.srcStride}, {steps.dstRepeatSize, steps.srcRepeatSize}});
}
template <class T, bool isSetMask = true>
ASCEND_SIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  ascend_sim::issue("copy.lanes", dst, src, count);
}

struct SliceInfo {
  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
  ASCEND_SIM_FIELDS(startIndex, endIndex, stride, burstLen, shapeValue)
};
#define ASCEND_SIM_COPY(Destination, Source)                                                                \
  template <class T>                                                                                        \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const Source<T>& src, const SliceInfo dstSlices[], \
                               const SliceInfo srcSlices[], uint32_t axes = 1) {                            \
    using Slices = ascend_sim::List<SliceInfo>;                                                             \
    size_t count = axes <= K_MAX_DIM ? axes : 0;                                                            \
    ascend_sim::issue("copy.slices", dst, src, Slices{dstSlices, count}, Slices{srcSlices, count}, axes);   \
  }
ASCEND_SIM_COPY(LocalTensor, GlobalTensor)
ASCEND_SIM_COPY(GlobalTensor, LocalTensor)
#undef ASCEND_SIM_COPY

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
  ASCEND_SIM_FIELDS(isNearestValueMode, loopLpSize, loopRpSize)
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;
template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {}, loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {}, loopRpSize[dim] = {};
  ASCEND_SIM_FIELDS(loopSrcStride, loopDstStride, loopSize, loopLpSize, loopRpSize)
};
template <class T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};
template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
ASCEND_SIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params) {
  ascend_sim::issue("copy.nddma", dst, src, params.loopInfo, params.constantValue, config);
}
ASCEND_SIM_API void NdDmaDci() { ascend_sim::issue("copy.refresh_nddma"); }

template <class T>
ASCEND_SIM_API void Fill(const GlobalTensor<T>& dst, uint64_t count, T value) {
  ascend_sim::issue("copy.fill_gm", dst, count, value);
}
template <class T>
ASCEND_SIM_API void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, T value) {
  ascend_sim::issue("copy.fill_gm", dst, count, value);
}
template <class T>
ASCEND_SIM_API void InitOutput(const GlobalTensor<T>& dst, uint32_t count, T value = T(0)) {
  ascend_sim::issue("copy.fill_gm", dst, count, value);
}

ASCEND_SIM_ENUM(PaddingMode, uint8_t, Normal, Compact)

#define ASCEND_SIM_COPY_PAD(Params, PadParams)                                                                      \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                        \
  ASCEND_SIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,      \
                                  const PadParams& padding) {                                                       \
    ascend_sim::issue("copy.pad_in", dst, src, params, padding, mode);                                              \
  }                                                                                                                 \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                                        \
  ASCEND_SIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {    \
    ascend_sim::issue("copy.pad_out", dst, src, params, mode);                                                      \
  }                                                                                                                 \
  template <class T>                                                                                                \
  ASCEND_SIM_API void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,       \
                                  const Nd2NzParams& layout) {                                                      \
    ascend_sim::issue("copy.pad_nd2nz", dst, src, params, layout);                                                  \
  }
ASCEND_SIM_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
ASCEND_SIM_COPY_PAD(DataCopyParams, DataCopyPadParams)
#undef ASCEND_SIM_COPY_PAD

template <class T, TPosition = TPosition::MAX>
ASCEND_SIM_API void SetPadValue(T value) {
  ascend_sim::issue("copy.pad_value", value, sizeof(T));
}

ASCEND_SIM_ENUM(DataCopyMVType, uint8_t, UB_TO_OUT, OUT_TO_UB)
struct LoopModeParams {
  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
  ASCEND_SIM_API constexpr LoopModeParams() {}
  ASCEND_SIM_API constexpr LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1, uint64_t src2,
                                          uint64_t dst2)
      : loop1Size(size1), loop2Size(size2), loop1SrcStride(src1), loop1DstStride(dst1), loop2SrcStride(src2),
        loop2DstStride(dst2) {}
  ASCEND_SIM_FIELDS(loop1Size, loop2Size, loop1SrcStride, loop1DstStride, loop2SrcStride, loop2DstStride)
};
ASCEND_SIM_API void SetLoopModePara(const LoopModeParams& params, DataCopyMVType direction) {
  ascend_sim::issue("copy.loop", params, direction);
}
ASCEND_SIM_API void ResetLoopModePara(DataCopyMVType direction) { ascend_sim::issue("copy.no_loop", direction); }

#define ASCEND_SIM_ATOMIC_MODE(Name, operation)                                           \
  template <class T>                                                                      \
  ASCEND_SIM_API void Name() {                                                            \
    ascend_sim::issue("atomic.mode", ascend_sim::Text{operation}, ascend_sim::Type<T>{}); \
  }
ASCEND_SIM_ATOMIC_MODE(SetAtomicAdd, "add")
ASCEND_SIM_ATOMIC_MODE(SetAtomicMax, "max")
ASCEND_SIM_ATOMIC_MODE(SetAtomicMin, "min")
#undef ASCEND_SIM_ATOMIC_MODE
template <class T>
ASCEND_SIM_API void SetAtomicType() {
  ascend_sim::issue("atomic.type", ascend_sim::Type<T>{});
}
ASCEND_SIM_API void DisableDmaAtomic() { ascend_sim::issue("atomic.none"); }
ASCEND_SIM_API void SetAtomicNone() { ascend_sim::issue("atomic.none"); }

}  // namespace AscendC
