// The cube's way out: Fixpipe, and DataCopy from L0C.
#pragma once

#include "copy.h"

ASCEND_SIM_PLAIN_ENUM(QuantMode_t, NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8,
                      QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID,
                      VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE, QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE,
                      VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE)
enum class QuantMode_post { NoConv };

namespace ascend_sim {

// The fields that every form of the fixpipe's parameters has.
struct FixpipeFields {
  uint16_t nSize, mSize, srcStride;
  uint32_t dstStride;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;

  ASCEND_SIM_API FixpipeFields(uint16_t n = 0, uint16_t m = 0, uint16_t from = 0, uint32_t to = 0)
      : nSize(n), mSize(m), srcStride(from), dstStride(to) {}
};
#define ASCEND_SIM_FIXPIPE_FIELDS(...) \
  ASCEND_SIM_FIELDS(nSize, mSize, srcStride, dstStride, quantPre, deqScalar, reluEn, unitFlag, isChannelSplit, __VA_ARGS__)

// For the forms that leave the other settings to registers.
struct FixpipeCall : FixpipeFields {
  uint8_t dualDstCtl, subBlockId;
  bool unsupported;

  ASCEND_SIM_API FixpipeCall(uint16_t n, uint16_t m, uint32_t to, uint16_t from, uint8_t flag, uint64_t quant,
                             uint8_t relu, bool split, bool more = false, uint8_t dual = 0, uint8_t subBlock = 0)
      : FixpipeFields(n, m, from, to), dualDstCtl(dual), subBlockId(subBlock), unsupported(more || relu > 1) {
    unitFlag = flag, quantPre = static_cast<QuantMode_t>(quant), reluEn = relu, isChannelSplit = split;
  }
  ASCEND_SIM_FIXPIPE_FIELDS(dualDstCtl, subBlockId, unsupported)
};

}  // namespace ascend_sim

namespace AscendC {

using ::QuantMode_t;
ASCEND_SIM_ENUM(CO2Layout, uint8_t, NZ, ROW_MAJOR, COLUMN_MAJOR)

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 : ascend_sim::FixpipeFields {
  uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;

  ASCEND_SIM_API FixpipeParamsV220() {}
  ASCEND_SIM_API FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t from, uint32_t to, bool relu,
                                   QuantMode_t quant = NoQuant, int64_t scalar = 0, uint16_t matrices = 1,
                                   uint16_t matrixFrom = 0, uint16_t matrixTo = 0, uint8_t flag = 0)
      : FixpipeFields(n, m, from, to), ndNum(matrices), srcNdStride(matrixFrom), dstNdStride(matrixTo) {
    reluEn = relu, quantPre = quant, deqScalar = scalar, unitFlag = flag;
  }
  ASCEND_SIM_FIXPIPE_FIELDS(ndNum, srcNdStride, dstNdStride)
};

struct Nz2NdParams {
  uint16_t ndNum = 1, srcNdStride = 0;
  uint32_t dstNdStride = 0;

  ASCEND_SIM_API Nz2NdParams() {}
  ASCEND_SIM_API Nz2NdParams(uint16_t matrices, uint16_t from, uint32_t to)
      : ndNum(matrices), srcNdStride(from), dstNdStride(to) {}
  ASCEND_SIM_FIELDS(ndNum, srcNdStride, dstNdStride)
};

struct Nz2DnParams {
  uint16_t dnNum = 1, srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;

  ASCEND_SIM_API Nz2DnParams() {}
  ASCEND_SIM_API Nz2DnParams(uint16_t matrices, uint16_t from, uint32_t to, uint16_t rowStride)
      : dnNum(matrices), srcNzMatrixStride(from), dstDnMatrixStride(to), srcNzC0Stride(rowStride) {}
  ASCEND_SIM_FIELDS(dnNum, srcNzMatrixStride, dstDnMatrixStride, srcNzC0Stride)
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : ascend_sim::FixpipeFields {
  std::conditional_t<format == CO2Layout::NZ, uint8_t,
                     std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
      params{};
  uint8_t dualDstCtl = 0;
  bool subBlockId = false;

  ASCEND_SIM_API FixpipeParamsArch3510() {}
  ASCEND_SIM_API FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t from, uint32_t to)
      : FixpipeFields(n, m, from, to) {}
  ASCEND_SIM_FIXPIPE_FIELDS(params, dualDstCtl, subBlockId)
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct DataCopyCO12DstParams {
  uint8_t sid = 0;
  uint16_t nSize = 0, mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false, nz2ndEn = false;

  ASCEND_SIM_API DataCopyCO12DstParams() {}
  ASCEND_SIM_API DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t to, uint16_t from, QuantMode_t quant,
                                       uint8_t relu, bool split, bool rowMajor)
      : nSize(n), mSize(m), dstStride(to), srcStride(from), quantPre(quant), reluPre(relu), channelSplit(split),
        nz2ndEn(rowMajor) {}
  ASCEND_SIM_API void ascend_sim_record() const {
    ascend_sim::FixpipeCall(nSize, mSize, dstStride, srcStride, unitFlag, quantPre, reluPre, channelSplit,
                            clipReluPre || eltWiseOp)
        .ascend_sim_record();
  }
};

#define ASCEND_SIM_FIXPIPE(Destination, Params, name, ...)                                                         \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                         \
  ASCEND_SIM_API void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const Params& params) {        \
    ascend_sim::issue(name, dst, src, nullptr, params, __VA_ARGS__);                                               \
  }                                                                                                                \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                         \
  ASCEND_SIM_API void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                                \
                              const LocalTensor<uint64_t>& perColumn, const Params& params) {                      \
    ascend_sim::issue(name, dst, src, perColumn, params, __VA_ARGS__);                                             \
  }
#define ASCEND_SIM_FIXPIPES(Destination)                                                                           \
  ASCEND_SIM_FIXPIPE(Destination, FixpipeParamsV220, "cube.fixpipe_v220", config.format)                           \
  ASCEND_SIM_FIXPIPE(Destination, FixpipeParamsArch3510<config.format>, "cube.fixpipe_c310", config.format,        \
                     config.isToUB)                                                                                \
  template <class T, class U>                                                                                      \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const LocalTensor<U>& src,                               \
                               const DataCopyCO12DstParams& params) {                                              \
    CO2Layout format = params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ;                                      \
    ascend_sim::issue("cube.fixpipe_by_registers", dst, src, params, format, true);                                \
  }
ASCEND_SIM_FIXPIPES(GlobalTensor)
ASCEND_SIM_FIXPIPES(LocalTensor)
#undef ASCEND_SIM_FIXPIPES
#undef ASCEND_SIM_FIXPIPE

ASCEND_SIM_API void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t srcStride, uint32_t dstStride) {
  ascend_sim::issue("cube.set_matrices", matrices, srcStride, dstStride);
}
ASCEND_SIM_API void SetFixpipePreQuantFlag(uint64_t parameter) {
  ascend_sim::issue("cube.set_mode", parameter, ascend_sim::Text{"fixpipe_scalar"});
}
template <class T, bool setRelu = false>
ASCEND_SIM_API void SetFixPipeConfig(const LocalTensor<T>& perColumn, bool clearUnitFlags = false) {
  static_assert(!setRelu, "SetFixPipeConfig supports only quantisation parameters");
  ascend_sim::issue("cube.set_columns", perColumn, clearUnitFlags);
}
template <class T>
ASCEND_SIM_API void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& perColumn, bool clearUnitFlags = false) {
  SetFixPipeConfig(perColumn, clearUnitFlags);
}

}  // namespace AscendC
