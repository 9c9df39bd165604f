// The Tensor API as later releases spell it.
#pragma once

#include "atoms.h"

namespace asc::te {

namespace earlier = AscendC::Te;
namespace location = earlier::Location;
using earlier::_0, earlier::_1, earlier::_2, earlier::_4, earlier::_8, earlier::_16, earlier::_32, earlier::_64,
    earlier::_128, earlier::_256;

using nd_layout_ptn = earlier::NDLayoutPtn;
using dn_layout_ptn = earlier::DNLayoutPtn;
using nd_ext_layout_ptn = earlier::NDExtLayoutPtn;
using dn_ext_layout_ptn = earlier::DNExtLayoutPtn;
using nz_layout_ptn = earlier::NZLayoutPtn;
using zn_layout_ptn = earlier::ZNLayoutPtn;
using zz_layout_ptn = earlier::ZZLayoutPtn;
using nn_layout_ptn = earlier::NNLayoutPtn;
using scalea_nd_layout_ptn = earlier::ScaleANDLayoutPtn;
using scalea_dn_layout_ptn = earlier::ScaleADNLayoutPtn;
using scaleb_nd_layout_ptn = earlier::ScaleBNDLayoutPtn;
using scaleb_dn_layout_ptn = earlier::ScaleBDNLayoutPtn;
using nchw_layout_ptn = earlier::NCHWLayoutPtn;
using nhwc_layout_ptn = earlier::NHWCLayoutPtn;
using nc1hwc0_layout_ptn = earlier::NC1HWC0LayoutPtn;

using round_mode = earlier::RoundMode;
using dual_dst_mode = earlier::DualDstMode;
using mmad_type = earlier::MmadType;
using mmad_operation = earlier::MmadOperation;
using mmad_trait = earlier::MmadTrait;
using mmad_trait_default = earlier::MmadTraitDefault;
template <class T = uint16_t>
using layout_trait_default = earlier::LayoutTraitDefault<T>;
template <class T, class C0>
using layout_trait = earlier::LayoutTrait<T, C0>;
template <class Pattern, class Trait = ascend_sim::Int<Pattern::c0>>
using frame_layout_format = earlier::FrameLayoutFormat<Pattern, Trait>;
template <class T>
using get_layout_pattern = earlier::GetLayoutPattern<T>;
template <class Operation, class Trait = earlier::CopyTraitDefault>
using copy_traits = earlier::CopyTraits<Operation, Trait>;
template <class Operation, class Trait = mmad_trait_default>
using mmad_traits = earlier::MmadTraits<Operation, Trait>;
template <class Traits>
using copy_atom = earlier::CopyAtom<Traits>;
template <class Traits>
using mmad_atom = earlier::MmadAtom<Traits>;

enum class unit_flag_mode : uint8_t { disable, enable_keep = 2, enable_update };

struct mmad_params {
  uint16_t m, n, k;
  unit_flag_mode unit_flag;
  bool init_with_zero;

  ASCEND_SIM_API constexpr mmad_params() : mmad_params(0, 0, 0, unit_flag_mode::disable, false) {}
  ASCEND_SIM_API constexpr mmad_params(uint16_t rows, uint16_t columns, uint16_t depth, unit_flag_mode flag, bool from_zero)
      : m(rows), n(columns), k(depth), unit_flag(flag), init_with_zero(from_zero) {}
  ASCEND_SIM_API constexpr operator earlier::MmadParams() const {
    return {m, n, k, static_cast<uint8_t>(unit_flag), init_with_zero};
  }
};

struct l0c_to_ub_params {
  unit_flag_mode unit_flag;
  uint8_t sub_block_id;

  ASCEND_SIM_API constexpr l0c_to_ub_params(unit_flag_mode flag = unit_flag_mode::disable, uint8_t sub_block = 0)
      : unit_flag(flag), sub_block_id(sub_block) {}
  ASCEND_SIM_API constexpr operator earlier::FixpipeParams() const {
    return {static_cast<uint8_t>(unit_flag), sub_block_id != 0};
  }
};
using l0c_to_gm_params = l0c_to_ub_params;
using l0c_to_l1_params = l0c_to_ub_params;

// `Chosen` stands for the template arguments that the caller names.
#define ASCEND_SIM_RESPELL(later, Earlier, Chosen)                                 \
  template <Chosen... chosen, class... Arguments>                                  \
  ASCEND_SIM_API constexpr auto later(Arguments&&... arguments) {                  \
    if constexpr (sizeof...(chosen) == 0) return earlier::Earlier(arguments...);   \
    else return earlier::Earlier<chosen...>(arguments...);                         \
  }
ASCEND_SIM_RESPELL(make_shape, MakeShape, class)
ASCEND_SIM_RESPELL(make_stride, MakeStride, class)
ASCEND_SIM_RESPELL(make_coord, MakeCoord, class)
ASCEND_SIM_RESPELL(make_layout, MakeLayout, class)
ASCEND_SIM_RESPELL(make_pattern_layout, MakePatternLayout, class)
ASCEND_SIM_RESPELL(make_frame_layout, MakeFrameLayout, class)
ASCEND_SIM_RESPELL(make_mem_ptr, MakeMemPtr, class)
ASCEND_SIM_RESPELL(make_tensor, MakeTensor, class)
ASCEND_SIM_RESPELL(make_copy, MakeCopy, class)
ASCEND_SIM_RESPELL(make_mmad, MakeMmad, class)
ASCEND_SIM_RESPELL(slice, Slice, class)
ASCEND_SIM_RESPELL(mmad, Mmad, class)
ASCEND_SIM_RESPELL(get, Get, size_t)
ASCEND_SIM_RESPELL(get_shape, GetShape, size_t)
ASCEND_SIM_RESPELL(get_stride, GetStride, size_t)
ASCEND_SIM_RESPELL(select, Select, size_t)
ASCEND_SIM_RESPELL(size, Size, size_t)
ASCEND_SIM_RESPELL(rank, Rank, size_t)
ASCEND_SIM_RESPELL(capacity, Capacity, size_t)
ASCEND_SIM_RESPELL(cosize, Cosize, size_t)
ASCEND_SIM_RESPELL(coshape, Coshape, size_t)
ASCEND_SIM_RESPELL(squeeze, Squeeze, size_t)
#undef ASCEND_SIM_RESPELL

template <class Pattern, size_t c0, class... Lengths>
ASCEND_SIM_API constexpr auto make_frame_layout(Lengths... lengths) {
  return earlier::MakeFrameLayout<Pattern, c0>(lengths...);
}
template <class First, class Second, class... More>
ASCEND_SIM_API void copy(const First& first, const Second& second, const More&... more) {
  earlier::Copy(first, second, more...);
}

}  // namespace asc::te
