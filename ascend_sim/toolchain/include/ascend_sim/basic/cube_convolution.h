// The LoadData that unfolds a feature map for a convolution, and its settings.
#pragma once

#include "tensors.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <class T>
struct LoadData3DParamsV2 {
  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool enTranspose = false, enSmallK = false;
  T padValue{};
  bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;

  ASCEND_SIM_API LoadData3DParamsV2() {}
  ASCEND_SIM_API LoadData3DParamsV2(const uint8_t padding[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                                    uint16_t k, uint16_t m, uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH,
                                    uint8_t windowW, uint8_t windowH, uint8_t dilationW, uint8_t dilationH,
                                    bool transpose, bool smallK, T value, bool wide = false, bool tall = false,
                                    bool rightMap = false)
      : padList{padding[0], padding[1], padding[2], padding[3]}, l1H(height), l1W(width), channelSize(channels),
        kExtension(k), mExtension(m), kStartPt(kStart), mStartPt(mStart), strideW(stepW), strideH(stepH),
        filterW(windowW), filterH(windowH), dilationFilterW(dilationW), dilationFilterH(dilationH),
        enTranspose(transpose), enSmallK(smallK), padValue(value), filterSizeW(wide), filterSizeH(tall),
        fMatrixCtrl(rightMap) {}
  ASCEND_SIM_FIELDS(padList, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt, strideW, strideH, filterW,
                    filterH, dilationFilterW, dilationFilterH, enTranspose, padValue, filterSizeW, filterSizeH, fMatrixCtrl)
};

struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  uint64_t extConfig = 0, filterConfig = 0x010101010101;

  ASCEND_SIM_API void ascend_sim_record() const {
    const uint8_t none[PAD_SIZE] = {};
    uint64_t extent = extConfig, filter = filterConfig;
    LoadData3DParamsV2<uint8_t>(none, 0, 0, channelSize, extent, extent >> 16, extent >> 32, extent >> 48, filter,
                                filter >> 8, filter >> 16, filter >> 24, filter >> 32, filter >> 40, enTranspose,
                                enSmallK, 0, filterSizeW, filterSizeH, fMatrixCtrl)
        .ascend_sim_record();
  }
};

struct LoadDataRepeatParam {
  uint16_t repeatStride;
  uint8_t repeatTime, repeatMode;
  uint16_t dstStride;

  ASCEND_SIM_API LoadDataRepeatParam() : LoadDataRepeatParam(0, 1, 0) {}
  ASCEND_SIM_API LoadDataRepeatParam(uint16_t stride, uint8_t times, uint8_t alongK, uint16_t to = 0)
      : repeatStride(stride), repeatTime(times), repeatMode(alongK), dstStride(to) {}
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
ASCEND_SIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& params) {
  ascend_sim::issue("cube.load_3d", dst, src, params, config.isSetFMatrix, config.isSetPadding);
}
template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
ASCEND_SIM_API void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData3DParamsV2<T>& params) {
  ascend_sim::issue("cube.on_chip", dst, src, params, config.isSetFMatrix, config.isSetPadding,
                    ascend_sim::Text{"cube.load_3d"}, ascend_sim::Text{"C310"});
}
template <class T>
ASCEND_SIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
  ascend_sim::issue("cube.load_3d", dst, src, params, false, false);
}

ASCEND_SIM_API void SetFmatrix(uint16_t height, uint16_t width, const uint8_t padding[PAD_SIZE], FmatrixMode mode) {
  ascend_sim::issue("cube.set_feature_map", height, width, ascend_sim::List<uint8_t>{padding, PAD_SIZE}, mode);
}
template <class T>
ASCEND_SIM_API void SetLoadDataPaddingValue(T value) {
  ascend_sim::issue("cube.set_padding", value);
}
ASCEND_SIM_API void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  ascend_sim::issue("cube.set_repeat", params.repeatStride, params.repeatTime, params.repeatMode, params.dstStride);
}
ASCEND_SIM_API void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params) { SetLoadDataRepeat(params); }
ASCEND_SIM_API void SetLoadDataBoundary(uint32_t bytes) {
  using ascend_sim::Text;
  ascend_sim::issue("cube.on_chip", bytes, Text{"load_boundary"}, Text{"cube.set_mode"}, Text{"C220"});
}

}  // namespace AscendC
