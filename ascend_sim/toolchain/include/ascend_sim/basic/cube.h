// The cube's way in: copies into L1, Fill, LoadData and Mmad.
#pragma once

#include "copy.h"

namespace AscendC {

constexpr int32_t BLOCK_CUBE = 16;

struct Dn2NzParams {
  uint16_t dnNum, nValue;
  uint32_t dValue;
  uint64_t srcDnMatrixStride, srcDValue;
  uint16_t dstNzC0Stride, dstNzNStride;
  uint32_t dstNzMatrixStride;

  ASCEND_SIM_API Dn2NzParams() : Dn2NzParams(0, 0, 0, 0, 0, 0, 0, 0) {}
  ASCEND_SIM_API Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrix, uint64_t srcColumn,
                             uint16_t dstC0, uint16_t dstRow, uint32_t dstMatrix)
      : dnNum(matrices), nValue(rows), dValue(columns), srcDnMatrixStride(srcMatrix), srcDValue(srcColumn),
        dstNzC0Stride(dstC0), dstNzNStride(dstRow), dstNzMatrixStride(dstMatrix) {}
  ASCEND_SIM_FIELDS(dnNum, nValue, dValue, srcDnMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride)
};

template <class T, bool enableSmallC0 = false>
ASCEND_SIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params) {
  ascend_sim::issue("cube.dn2nz", dst, src, params, enableSmallC0);
}
template <class T, uint8_t subBlockId = 0>
ASCEND_SIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  ascend_sim::issue("cube.to_partner", dst, src, count, subBlockId);
}
template <class T, uint8_t subBlockId = 0>
ASCEND_SIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  ascend_sim::issue("cube.to_partner", dst, src, params, subBlockId);
}

struct LoadData2DParams {
  uint16_t startIndex;
  uint8_t repeatTimes;
  uint16_t srcStride;
  uint8_t sid;
  uint16_t dstGap;
  bool ifTranspose;
  uint8_t addrMode;

  ASCEND_SIM_API LoadData2DParams() : LoadData2DParams(0, 0, 0, 0, 0, false, 0) {}
  ASCEND_SIM_API LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap,
                                  bool transpose, uint8_t descending)
      : startIndex(start), repeatTimes(repeats), srcStride(stride), sid(id), dstGap(gap), ifTranspose(transpose),
        addrMode(descending) {}
  ASCEND_SIM_FIELDS(startIndex, repeatTimes, srcStride, dstGap, ifTranspose, addrMode)
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  uint32_t mStartPosition, kStartPosition;
  uint16_t mStep, kStep;
  int32_t srcStride;
  uint16_t dstStride;
  bool ifTranspose;
  uint8_t sid;

  ASCEND_SIM_API LoadData2DParamsV2() : LoadData2DParamsV2(0, 0, 0, 0, 0, 0, false, 0) {}
  ASCEND_SIM_API LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t m, uint16_t k, int32_t from, uint16_t to,
                                    bool transpose, uint8_t id)
      : mStartPosition(mStart), kStartPosition(kStart), mStep(m), kStep(k), srcStride(from), dstStride(to),
        ifTranspose(transpose), sid(id) {}
  ASCEND_SIM_FIELDS(mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose)
};

struct LoadData2DMxParams {
  uint16_t xStartPosition, yStartPosition;
  uint8_t xStep, yStep;
  uint16_t srcStride, dstStride;

  ASCEND_SIM_API LoadData2DMxParams() : LoadData2DMxParams(0, 0, 0, 0, 0, 0) {}
  ASCEND_SIM_API LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t x, uint8_t y, uint16_t from, uint16_t to)
      : xStartPosition(xStart), yStartPosition(yStart), xStep(x), yStep(y), srcStride(from), dstStride(to) {}
  ASCEND_SIM_FIELDS(xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride)
};

struct LoadData2dTransposeParams {
  uint16_t startIndex;
  uint8_t repeatTimes;
  uint16_t srcStride, dstGap, dstFracGap;
  uint8_t addrMode;

  ASCEND_SIM_API LoadData2dTransposeParams() : LoadData2dTransposeParams(0, 0, 0, 0, 0) {}
  ASCEND_SIM_API LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                           uint16_t fractalGap, uint8_t descending = 0)
      : startIndex(start), repeatTimes(repeats), srcStride(stride), dstGap(gap), dstFracGap(fractalGap),
        addrMode(descending) {}
  ASCEND_SIM_FIELDS(startIndex, repeatTimes, srcStride, dstGap, dstFracGap, addrMode)
};

struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  uint16_t srcFracGap = 0;

  ASCEND_SIM_API LoadData2dTransposeParamsV2() {}
  ASCEND_SIM_API LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                             uint16_t dstFractalGap, uint16_t srcFractalGap, uint8_t descending = 0)
      : LoadData2dTransposeParams(start, repeats, stride, gap, dstFractalGap, descending), srcFracGap(srcFractalGap) {}
  ASCEND_SIM_FIELDS(startIndex, repeatTimes, srcStride, dstGap, dstFracGap, srcFracGap, addrMode)
};

template <class T>
struct InitConstValueParams {
  uint16_t repeatTimes, blockNum, dstGap;
  T initValue;

  ASCEND_SIM_API InitConstValueParams() : InitConstValueParams(0, 0, 0, T{}) {}
  ASCEND_SIM_API InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  ASCEND_SIM_FIELDS(repeatTimes, blockNum, dstGap, initValue)
};

struct MmadParams {
  uint16_t m = 0, n = 0, k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true, disableGemv = false;

  ASCEND_SIM_API MmadParams() {}
  ASCEND_SIM_API MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromBias, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
  ASCEND_SIM_API MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t, bool, bool, bool)
      : m(rows), n(columns), k(depth), isBias(accumulate) {}
  ASCEND_SIM_FIELDS(m, n, k, isBias, unitFlag, kDirectionAlign, cmatrixSource, cmatrixInitVal, disableGemv)
};

#define ASCEND_SIM_LOAD(Name, Source, Params, ...)                                                  \
  template <class T>                                                                                \
  ASCEND_SIM_API void Name(const LocalTensor<T>& dst, const Source<T>& src, const Params& params) { \
    ascend_sim::issue(__VA_ARGS__);                                                                 \
  }
ASCEND_SIM_LOAD(LoadData, LocalTensor, LoadData2DParams, "cube.load", dst, src, params)
ASCEND_SIM_LOAD(LoadData, GlobalTensor, LoadData2DParams, "cube.load", dst, src, params)
ASCEND_SIM_LOAD(LoadData, LocalTensor, LoadData2DParamsV2, "cube.load_v2", dst, src, params)
ASCEND_SIM_LOAD(LoadData, GlobalTensor, LoadData2DParamsV2, "cube.load_v2", dst, src, params)
ASCEND_SIM_LOAD(LoadDataWithTranspose, LocalTensor, LoadData2dTransposeParams, "cube.load_squares", dst, src, params, false)
ASCEND_SIM_LOAD(LoadDataWithTranspose, LocalTensor, LoadData2dTransposeParamsV2, "cube.load_squares", dst, src, params, true)
#undef ASCEND_SIM_LOAD

template <class T, class U = T>
ASCEND_SIM_API void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
                             const LoadData2DParamsV2& params, const LoadData2DMxParams& scaleParams) {
  ascend_sim::issue("cube.load_mx", dst, src, scales, params, scaleParams);
}
template <class T = int8_t, class U = uint8_t>
ASCEND_SIM_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                                       const LoadData2DParams& params) {
  ascend_sim::issue("cube.load_sparse", dst, src, indices, params);
}

#define ASCEND_SIM_FILL(Name)                                                                  \
  template <class T>                                                                           \
  ASCEND_SIM_API void Name(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) { \
    ascend_sim::issue("cube.fill", dst, params);                                               \
  }
ASCEND_SIM_FILL(Fill)
ASCEND_SIM_FILL(InitConstValue)
#undef ASCEND_SIM_FILL

#define ASCEND_SIM_MMAD(Name, form)                                                                          \
  template <class T, class U, class S>                                                                       \
  ASCEND_SIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,      \
                           const MmadParams& params) {                                                       \
    ascend_sim::issue(form, dst, a, b, nullptr, params);                                                     \
  }                                                                                                          \
  template <class T, class U, class S, class V>                                                              \
  ASCEND_SIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,      \
                           const LocalTensor<V>& bias, const MmadParams& params) {                           \
    ascend_sim::issue(form, dst, a, b, bias, params);                                                        \
  }
ASCEND_SIM_MMAD(Mmad, "cube.mmad")
ASCEND_SIM_MMAD(MmadMx, "cube.mmad_mx")
ASCEND_SIM_MMAD(MmadWithSparse, "cube.mmad_sparse")
#undef ASCEND_SIM_MMAD

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };
ASCEND_SIM_API void SetHF32Mode(bool on) { ascend_sim::issue("cube.set_mode", on, ascend_sim::Text{"hf32"}); }
ASCEND_SIM_API void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
ASCEND_SIM_API void SetHF32TransMode(bool toZero) {
  ascend_sim::issue("cube.set_mode", toZero, ascend_sim::Text{"hf32_ties_to_zero"});
}
ASCEND_SIM_API void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which one product's fractals are computed changes no result, and the time model ignores it.
ASCEND_SIM_API void SetMMRowMajor() {}
ASCEND_SIM_API void SetMMColumnMajor() {}
ASCEND_SIM_API void SetMMLayoutTransform(bool) {}

}  // namespace AscendC
