// The Tensor API's Copy and Mmad. An atom holds their settings; Python reads the rest from the layouts.
#pragma once

#include "../basic/cube.h"
#include "../basic/cube_convolution.h"
#include "tensor.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID, default_round = DEFAULT, hybrid = HYBRID };
enum class MmadType : uint8_t { NORMAL, MX, normal = NORMAL, mx = MX };
enum class DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, disable = 0, split_m, split_n };
inline constexpr DualDstMode DUAL_DST_DISABLE = DualDstMode::disable, DUAL_DST_SPLIT_M = DualDstMode::split_m,
                             DUAL_DST_SPLIT_N = DualDstMode::split_n;

struct CopyTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false, enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};
struct CopyTraitDefault {
  using TraitType = CopyTrait;
  static constexpr TraitType value{};
};

struct FixpipeParams {
  uint8_t unitFlag;
  bool subBlockId;
  ASCEND_SIM_API constexpr FixpipeParams(uint8_t flag = 0, bool subBlock = false) : unitFlag(flag), subBlockId(subBlock) {}
};

template <class T>
struct Img2ColParams {
  uint16_t mExtension = 0, kExtension = 0;
  uint8_t padList[4] = {}, strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool filterSizeW = false, filterSizeH = false, transpose = false, fMatrixCtrl = false;
  T padValue{};

  ASCEND_SIM_API void ascend_sim_record() const {
    LoadData3DParamsV2<T>(padList, 0, 0, 0, kExtension, mExtension, 0, 0, strideW, strideH, filterW, filterH,
                          dilationFilterW, dilationFilterH, transpose, false, padValue, filterSizeW, filterSizeH)
        .ascend_sim_record();
  }
};

struct CopySettings {
  ascend_sim::Text path;
  bool relu, channelSplit, hybrid;
  DualDstMode dual;
  uint8_t unitFlag = 0, subBlock = 0;

  ASCEND_SIM_API constexpr CopySettings with(const FixpipeParams& params) const {
    return {path, relu, channelSplit, hybrid, dual, params.unitFlag, params.subBlockId};
  }
  template <class T>
  ASCEND_SIM_API constexpr Img2ColParams<T> with(const Img2ColParams<T>& params) const { return params; }
  template <class Destination, class Source>
  ASCEND_SIM_API void Call(const Destination& dst, const Source& src) const { Copy(*this, dst, src); }
  ASCEND_SIM_FIELDS(path, relu, channelSplit, hybrid, dual, unitFlag, subBlock)
};

template <class Operation, class Trait = CopyTraitDefault>
struct CopyTraits {
  static constexpr CopySettings settings{{Operation::path}, Trait::value.enableRelu, Trait::value.enableChannelSplit,
                                         Trait::value.roundMode == RoundMode::HYBRID, Trait::value.dualDstCtl};
};
template <class Traits>
struct CopyAtom : CopySettings {
  ASCEND_SIM_API constexpr CopyAtom() : CopySettings(Traits::settings) {}
};
template <class Operation, class Trait = CopyTraitDefault>
ASCEND_SIM_API constexpr CopyAtom<CopyTraits<Operation, Trait>> MakeCopy(Operation, Trait = {}) { return {}; }

template <class T, class L, class U, class M>
ASCEND_SIM_API void Copy(const CopySettings& atom, const Tensor<T, L>& dst, const Tensor<U, M>& src) {
  ascend_sim::issue("tensor.copy", atom, dst.start.address, src.start.address, nullptr, dst.ascend_sim_layout(),
                    src.ascend_sim_layout(), nullptr);
}
template <class T, class L, class U, class M>
ASCEND_SIM_API void Copy(const CopySettings& atom, const Tensor<T, L>& dst, const Tensor<U, M>& src, uint64_t quant) {
  ascend_sim::issue("tensor.copy", atom, dst.start.address, src.start.address, quant, dst.ascend_sim_layout(),
                    src.ascend_sim_layout(), nullptr);
}
template <class T, class L, class U, class M, class N>
ASCEND_SIM_API void Copy(const CopySettings& atom, const Tensor<T, L>& dst, const Tensor<U, M>& src,
                         const Tensor<uint64_t, N>& quant) {
  ascend_sim::issue("tensor.copy", atom, dst.start.address, src.start.address, quant.start.address,
                    dst.ascend_sim_layout(), src.ascend_sim_layout(), quant.ascend_sim_layout());
}
template <class T, class L, class M>
ASCEND_SIM_API void Copy(const Img2ColParams<T>& atom, const Tensor<T, L>& dst, const Tensor<T, M>& src) {
  ascend_sim::issue("tensor.unfold", atom, dst.start.address, src.start.address, dst.ascend_sim_layout(),
                    src.ascend_sim_layout());
}
template <class T, class L, class U, class M>
ASCEND_SIM_API void Copy(const Tensor<T, L>& dst, const Tensor<U, M>& src) {
  ascend_sim::issue("tensor.bare_copy", dst.start.address, src.start.address, dst.ascend_sim_layout(),
                    src.ascend_sim_layout());
}

struct MmadOperation {};
struct MmadTrait {
  int32_t fmOffset;
  bool kDirectionAlign, cmatrixSource, disableGemv;
  MmadType mmadType;
  ASCEND_SIM_API constexpr MmadTrait(int32_t offset = 0, bool align = false, bool fromBias = false, bool noGemv = true,
                                     MmadType type = MmadType::NORMAL)
      : fmOffset(offset), kDirectionAlign(align), cmatrixSource(fromBias), disableGemv(noGemv), mmadType(type) {}
};
struct MmadTraitDefault {
  using TraitType = MmadTrait;
  static constexpr TraitType value{};
};

struct MmadParams {
  uint16_t m, n, k;
  uint8_t unitFlag;
  bool cmatrixInitVal;
  ASCEND_SIM_API constexpr MmadParams() : MmadParams(0, 0, 0, 0, false) {}
  ASCEND_SIM_API constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}
};

struct MmadSettings {
  MmadTrait trait;
  MmadParams params;

  ASCEND_SIM_API constexpr MmadSettings with(const MmadParams& chosen) const { return {trait, chosen}; }
  ASCEND_SIM_API void ascend_sim_record() const {
    AscendC::MmadParams all(params.m, params.n, params.k, params.unitFlag, trait.cmatrixSource, params.cmatrixInitVal);
    all.disableGemv = trait.disableGemv;
    all.ascend_sim_record();
  }
};
template <class Operation, class Trait = MmadTraitDefault>
struct MmadTraits : Trait {};
template <class Traits>
struct MmadAtom : MmadSettings {
  ASCEND_SIM_API constexpr MmadAtom() : MmadSettings{Traits::value, {}} {}
};
template <class Trait = MmadTraitDefault>
ASCEND_SIM_API constexpr MmadAtom<MmadTraits<MmadOperation, Trait>> MakeMmad(MmadOperation, Trait = {}) { return {}; }

template <class C, class A, class B, class... Bias>
ASCEND_SIM_API void Mmad(const MmadSettings& atom, const C& c, const A& a, const B& b, const Bias&... bias) {
  static_assert(sizeof...(Bias) <= 1, "Mmad takes C, A, B and at most one bias");
  ascend_sim::issue("tensor.mmad", atom, c.start.address, a.start.address, b.start.address,
                    (nullptr, ..., bias.start.address), c.ascend_sim_layout(), a.ascend_sim_layout(),
                    b.ascend_sim_layout(), atom.trait.mmadType == MmadType::MX);
}

}  // namespace AscendC::Te

// Each path's operation and traits, in both spellings.
#define ASCEND_SIM_PATH(Name, later, memories)          \
  namespace AscendC::Te {                               \
  struct Copy##Name {                                   \
    static constexpr const char* path = memories;       \
  };                                                    \
  using Copy##Name##Trait = CopyTrait;                  \
  using Copy##Name##TraitDefault = CopyTraitDefault;    \
  }                                                     \
  namespace asc::te {                                   \
  using copy_##later = AscendC::Te::Copy##Name;         \
  using later##_trait = AscendC::Te::CopyTrait;         \
  using later##_trait_default = AscendC::Te::CopyTraitDefault; \
  }
ASCEND_SIM_PATH(GM2L1, gm_to_l1, "GM L1")
ASCEND_SIM_PATH(GM2UB, gm_to_ub, "GM UB")
ASCEND_SIM_PATH(UB2GM, ub_to_gm, "UB GM")
ASCEND_SIM_PATH(UB2UB, ub_to_ub, "UB UB")
ASCEND_SIM_PATH(UB2L1, ub_to_l1, "UB L1")
ASCEND_SIM_PATH(L12UB, l1_to_ub, "L1 UB")
ASCEND_SIM_PATH(L12L0A, l1_to_l0a, "L1 L0A")
ASCEND_SIM_PATH(L12L0B, l1_to_l0b, "L1 L0B")
ASCEND_SIM_PATH(L12L0ScaleA, l1_to_l0scalea, "L1 L0A_MX")
ASCEND_SIM_PATH(L12L0ScaleB, l1_to_l0scaleb, "L1 L0B_MX")
ASCEND_SIM_PATH(L12BT, l1_to_biastable, "L1 BIAS")
ASCEND_SIM_PATH(L12FB, l1_to_fixbuf, "L1 FIXBUF")
ASCEND_SIM_PATH(L0C2GM, l0c_to_gm, "L0C GM")
ASCEND_SIM_PATH(L0C2UB, l0c_to_ub, "L0C UB")
ASCEND_SIM_PATH(L0C2L1, l0c_to_l1, "L0C L1")
#undef ASCEND_SIM_PATH
