// TCubeTiling, and the host classes that fill it in. They only collect settings: `isa/matmul/tiling.py` chooses.
#pragma once

#include "platform.h"

// Programs keep tilings as raw bytes, so the order matters. The first 33 are `Tiling` in tiling.py.
#define ASCEND_SIM_CUBE_TILING(F)                                                                                   \
  F(usedCoreNum) F(M) F(N) F(Ka) F(Kb) F(singleCoreM) F(singleCoreN) F(singleCoreK) F(baseM) F(baseN) F(baseK)      \
  F(depthA1) F(depthB1) F(stepM) F(stepN) F(isBias) F(transLength) F(iterateOrder) F(shareMode) F(shareL1Size)      \
  F(shareL0CSize) F(shareUbSize) F(batchM) F(batchN) F(singleBatchM) F(singleBatchN) F(stepKa) F(stepKb) F(depthAL1CacheUB) \
  F(depthBL1CacheUB) F(dbL0A) F(dbL0B) F(dbL0C) F(ALayoutInfoB) F(ALayoutInfoS) F(ALayoutInfoN)             \
  F(ALayoutInfoG) F(ALayoutInfoD) F(BLayoutInfoB) F(BLayoutInfoS) F(BLayoutInfoN) F(BLayoutInfoG) F(BLayoutInfoD)   \
  F(CLayoutInfoB) F(CLayoutInfoS1) F(CLayoutInfoN) F(CLayoutInfoG) F(CLayoutInfoS2) F(BatchNum) F(mxTypePara)
#define ASCEND_SIM_TILING_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
#define ASCEND_SIM_TILING_NAME(name) #name ","
#define ASCEND_SIM_TILING_VALUE(name) , name

namespace AscendC::tiling {

struct TCubeTiling {
  ASCEND_SIM_CUBE_TILING(ASCEND_SIM_TILING_FIELD)
  ASCEND_SIM_TILING_BYTES(TCubeTiling)
  ASCEND_SIM_API void ascend_sim_record() const {
    ascend_sim::put_fields(ASCEND_SIM_CUBE_TILING(ASCEND_SIM_TILING_NAME) ASCEND_SIM_CUBE_TILING(ASCEND_SIM_TILING_VALUE));
  }
};

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;
namespace optiling {
using AscendC::tiling::TCubeTiling;
}

// Shared with the kernel's side, so that `using namespace matmul_tiling` makes nothing ambiguous.
namespace AscendC {
ASCEND_SIM_ENUM(CubeFormat, uint8_t, ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8)
}
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

namespace matmul_tiling {

enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX };
using AscendC::CubeFormat;
enum class DataType : int32_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
  DT_BF16 = 27, DT_BFLOAT16 = DT_BF16, DT_INT4 = 29, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN,
  DT_FLOAT8_E8M0, DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
using ::ScheduleType;

struct MatmulConfigParams {
  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
  MatmulConfigParams(int32_t type = 1, bool cache = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool byVector = false)
      : mmConfigType(type), enableL1CacheUB(cache), scheduleType(schedule), traverse(order), enVecND2NZ(byVector) {}
};

#define ASCEND_SIM_SETTINGS(F)                                                                                     \
  F(dim, 1) F(bits, 16) F(resultBits, 32) F(toUb, 0) F(bias, 0) F(order, 0) F(splitK, 0) F(mx, 0) F(m, -1) F(n, -1) \
  F(k, -1) F(orgM, -1) F(orgN, -1) F(orgKa, -1) F(orgKb, -1) F(singleM, -1) F(singleN, -1) F(singleK, -1)           \
  F(baseM, -1) F(baseN, -1) F(baseK, -1) F(alignM, 1) F(alignN, 1) F(alignK, 1) F(maxM, -1) F(maxN, -1) F(maxK, -1) \
  F(minM, -1) F(minN, -1) F(minK, -1) F(maxBaseM, -1) F(maxBaseN, -1) F(maxBaseK, -1) F(minBaseM, -1)               \
  F(minBaseN, -1) F(minBaseK, -1) F(l1, -1) F(l0c, -1) F(ub, -1)
#define ASCEND_SIM_SETTING(name, usual) int64_t name = usual;
#define ASCEND_SIM_SETTING_NAME(name, usual) #name ","

// The setters that are empty describe things that do not change the tiling that we choose.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() {}
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}

  int32_t SetAType(TPosition position, CubeFormat, DataType type, bool = false) {
    if (position == TPosition::TSCM) wanted_.minM = INT32_MAX;  // A matrix in L1 is not shared out. Inferred.
    return set(&wanted_.bits, bits_of(type));
  }
  int32_t SetBType(TPosition position, CubeFormat, DataType, bool = false) {
    return position == TPosition::TSCM ? set(&wanted_.minN, INT32_MAX) : 0;
  }
  int32_t SetCType(TPosition position, CubeFormat, DataType type) {
    return set(&wanted_.resultBits, bits_of(type), position >= TPosition::VECIN && position <= TPosition::VECCALC);
  }
  int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return 0; }
  int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return 0; }
  int32_t SetDequantType(DequantType) { return 0; }
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
  int32_t SetSparse(bool sparse = false) { return sparse ? set(&wanted_.minBaseK, 64) : 0; }
  int32_t SetMadType(MatrixMadType type) { return set(&wanted_.mx, type == MatrixMadType::MXMODE); }
  int32_t EnableBias(bool bias = false) { return set(&wanted_.bias, bias); }
  int32_t SetBias(bool bias = false) { return EnableBias(bias); }
  int32_t SetTraverse(MatrixTraverse order) { return set(&wanted_.order, order == MatrixTraverse::FIRSTN); }
  void SetMatmulConfigParams(const MatmulConfigParams& config) {
    if (config.traverse != MatrixTraverse::NOSET) SetTraverse(config.traverse);
  }
  void SetMatmulConfigParams(int32_t type = 1, bool cache = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET, bool byVector = false) {
    SetMatmulConfigParams({type, cache, schedule, order, byVector});
  }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(&wanted_.m, m, n, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) { return set(&wanted_.orgM, m, n, ka, kb); }
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(&wanted_.baseM, m, n, k); }
  int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                        int32_t minK = -1) {
    return set(&wanted_.maxBaseM, maxM, maxN, maxK, minM, minN, minK);
  }
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t = -1) {
    return set(&wanted_.l1, l1, l0c, ub);
  }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { return set(&chosen_.ALayoutInfoB, b, s, n, g, d); }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { return set(&chosen_.BLayoutInfoB, b, s, n, g, d); }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { return set(&chosen_.CLayoutInfoB, b, s, n, g, d); }
  int32_t SetBatchNum(int32_t batch) { return set(&chosen_.BatchNum, batch); }
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(batchA > batchB ? batchA : batchB, m, 1, 1, n);
    return SetBatchNum(chosen_.CLayoutInfoB);
  }

  int64_t GetTiling(TCubeTiling& tiling) {
    if (!ascend_sim_ask_host("matmul_tiling", ASCEND_SIM_SETTINGS(ASCEND_SIM_SETTING_NAME), &wanted_.dim,
                             sizeof wanted_ / sizeof(int64_t), &chosen_.usedCoreNum, sizeof chosen_ / sizeof(int32_t))) {
      return -1;
    }
    tiling = chosen_;
    return 0;
  }
  int32_t GetBaseM() const { return chosen_.baseM; }
  int32_t GetBaseN() const { return chosen_.baseN; }
  int32_t GetBaseK() const { return chosen_.baseK; }

 protected:
  // Sets neighbouring fields.
  template <class Field, class... Values>
  static int32_t set(Field* first, Values... values) {
    const Field all[] = {static_cast<Field>(values)...};
    memcpy(first, all, sizeof all);
    return 0;
  }

  static int bits_of(DataType type) {
    if (type == DataType::DT_INT4 || type >= DataType::DT_FLOAT4_E2M1) return 4;
    if (type == DataType::DT_INT8 || type == DataType::DT_UINT8 || type >= DataType::DT_HIFLOAT8) return 8;
    return type == DataType::DT_FLOAT || type == DataType::DT_INT32 ? 32 : 16;
  }

  struct Settings {
    ASCEND_SIM_SETTINGS(ASCEND_SIM_SETTING)
  } wanted_;
  TCubeTiling chosen_;
};

struct MatmulApiTiling : MatmulApiTilingBase {
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

struct BatchMatmulTiling : MatmulApiTilingBase {
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

struct MultiCoreMatmulTiling : MatmulApiTilingBase {
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores) { return set(&wanted_.dim, cores); }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(&wanted_.singleM, m, n, k); }
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return set(&wanted_.alignM, m, n, k); }
  int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                         int32_t minK = -1) {
    return set(&wanted_.maxM, maxM, maxN, maxK, minM, minN, minK);
  }
  void EnableMultiCoreSplitK(bool split) { wanted_.splitK = split; }
  void SetSplitK(bool split) { EnableMultiCoreSplitK(split); }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = chosen_.singleCoreM, n = chosen_.singleCoreN, k = chosen_.singleCoreK;
    return 0;
  }
  int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const {
    if (!chosen_.usedCoreNum) return -1;
    cores = chosen_.usedCoreNum;
    alongM = (chosen_.M + chosen_.singleCoreM - 1) / chosen_.singleCoreM;
    alongN = (chosen_.N + chosen_.singleCoreN - 1) / chosen_.singleCoreN;
    return 0;
  }
};

}  // namespace matmul_tiling
