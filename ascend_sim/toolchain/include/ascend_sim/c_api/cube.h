// The C API of the cube. Each function packs its arguments as the C++ API's structs hold them.
#pragma once

#include "../basic/cube.h"
#include "../basic/cube_convolution.h"
#include "../basic/cube_fixpipe.h"

union asc_fill_value_config {
  uint64_t config = 0;
  struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};
union asc_l13d_fmatrix_config {
  uint64_t config = 0;
  struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};
union asc_load3d_v2_config {
  uint64_t config = 1 << 16;
  struct {
    uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
  };
};

#define ASCEND_SIM_UNPACK(...) __VA_ARGS__
// A function of two pointers and more, and the call that it issues.
#define ASCEND_SIM_MOVE(name, parameters, ...)                              \
  template <class T, class U>                                               \
  ASCEND_SIM_API void name(T* dst, U* src, ASCEND_SIM_UNPACK parameters) {    \
    using namespace AscendC;                                                \
    using namespace ascend_sim;                                             \
    issue(__VA_ARGS__);                                                     \
  }
// The same, for one that needs a trait of `chips/traits.py`.
#define ASCEND_SIM_MOVE_ON(trait, name, parameters, declaration, ...) \
  ASCEND_SIM_MOVE(name, parameters, "cube.on_chip", dst, src, __VA_ARGS__, Text{declaration}, Text{#trait})
#define ASCEND_SIM_BURSTS (uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
#define ASCEND_SIM_IN_BURSTS DataCopyParams(count, length, src_gap, dst_gap)
#define ASCEND_SIM_ROW (uint16_t start, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap)
#define ASCEND_SIM_IN_ROW LoadData2DParams(start, repeats, src_stride, 0, dst_gap, false, 0)

ASCEND_SIM_MOVE_ON(C220, asc_copy_gm2l1, (uint32_t size), "cube.copy", size, Text{"GM L1"})
ASCEND_SIM_MOVE_ON(DIRECT_PATHS, asc_copy_ub2l1, (uint32_t size), "cube.copy", size, Text{"UB L1"})
ASCEND_SIM_MOVE_ON(DIRECT_PATHS, asc_copy_ub2l1, ASCEND_SIM_BURSTS, "cube.copy", ASCEND_SIM_IN_BURSTS, Text{"UB L1"})
ASCEND_SIM_MOVE(asc_copy_l12gm, ASCEND_SIM_BURSTS, "cube.copy", dst, src, ASCEND_SIM_IN_BURSTS, Text{"L1 GM"})
ASCEND_SIM_MOVE(asc_copy_l12fb, (uint32_t size), "cube.copy", dst, src, size, Text{"L1 FIXBUF"})
ASCEND_SIM_MOVE(asc_copy_l12fb, ASCEND_SIM_BURSTS, "cube.copy", dst, src, ASCEND_SIM_IN_BURSTS, Text{"L1 FIXBUF"})
ASCEND_SIM_MOVE(asc_copy_l12ub, (bool sub_block, uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap),
                "cube.to_partner", dst, src, ASCEND_SIM_IN_BURSTS, sub_block)
ASCEND_SIM_MOVE(asc_copy_gm2l1, (uint32_t count, uint32_t length, uint8_t pad_mode, uint64_t src_stride, uint32_t dst_stride),
                "cube.copy_strided", dst, src, count, length, pad_mode, src_stride, dst_stride)
ASCEND_SIM_MOVE(asc_copy_gm2l1_align,
                (uint32_t count, uint32_t length, uint8_t left, uint8_t right, bool constant, uint8_t, uint64_t src_stride,
                 uint32_t dst_stride),
                "cube.copy_any_bytes", dst, src, count, length, left, right, constant, src_stride, dst_stride)

ASCEND_SIM_MOVE(asc_copy_gm2l1, (uint32_t, uint32_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t), "cube.not_simulated", dst, src)

// Untyped pointers move blocks of 32 bytes, and typed ones whole fractals.
ASCEND_SIM_API void asc_copy_gm2l1(void* dst, void* src, uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
  using ascend_sim::Text;
  ascend_sim::issue("cube.on_chip", dst, src, AscendC::ASCEND_SIM_IN_BURSTS, Text{"GM L1"}, Text{"cube.copy"}, Text{"C220"});
}
template <class T, class = std::enable_if_t<!std::is_void_v<T>>>
ASCEND_SIM_API void asc_copy_gm2l1(T* dst, T* src, uint16_t start, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap) {
  using ascend_sim::Text;
  ascend_sim::issue("cube.on_chip", dst, src, AscendC::ASCEND_SIM_IN_ROW, Text{"cube.load"}, Text{"C220"});
}

ASCEND_SIM_MOVE_ON(C220, asc_copy_gm2l1_nd2nz,
                   (uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix, uint16_t src_row,
                    uint16_t dst_c0, uint16_t dst_row, uint16_t dst_matrix),
                   "cube.nd2nz", Nd2NzParams(matrices, rows, columns, src_matrix, src_row, dst_c0, dst_row, dst_matrix))
#define ASCEND_SIM_CUT(name, column_major)                                                                              \
  ASCEND_SIM_MOVE(name, (uint64_t pitch, uint8_t, uint16_t rows, uint32_t columns, uint64_t src_matrix, bool small_c0), \
                  "cube.cut_by_register", dst, src, pitch, rows, columns, src_matrix, small_c0, column_major)
ASCEND_SIM_CUT(asc_copy_gm2l1_nd2nz, false)
ASCEND_SIM_CUT(asc_copy_gm2l1_dn2nz, true)

template <class T>
ASCEND_SIM_API void asc_copy_l12bt(uint64_t dst, T* src, uint32_t size) {
  ascend_sim::issue("cube.copy", dst, src, size, ascend_sim::Text{"L1 BIAS"});
}
template <class T>
ASCEND_SIM_API void asc_copy_l12bt(uint64_t dst, T* src, uint16_t convert, uint16_t count, uint16_t length,
                                   uint16_t src_gap, uint16_t dst_gap) {
  ascend_sim::issue("cube.to_bias_table", dst, src, convert, AscendC::ASCEND_SIM_IN_BURSTS);
}

#define ASCEND_SIM_RECTANGLE \
  (uint16_t m_start, uint16_t k_start, uint8_t m_step, uint8_t k_step, int16_t src_stride, uint16_t dst_stride)
#define ASCEND_SIM_IN_RECTANGLE(transpose) \
  LoadData2DParamsV2(m_start, k_start, m_step, k_step, src_stride, dst_stride, transpose, 0)
#define ASCEND_SIM_L0(side, SIDE)                                                                                       \
  ASCEND_SIM_MOVE_ON(C220, asc_copy_gm2l0##side, ASCEND_SIM_ROW, "cube.load", ASCEND_SIM_IN_ROW)                        \
  ASCEND_SIM_INTO(C220, asc_copy_l12l0##side, SIDE, ASCEND_SIM_ROW, "cube.load", ASCEND_SIM_IN_ROW)                     \
  ASCEND_SIM_INTO(C310, asc_copy_l12l0##side, SIDE, ASCEND_SIM_RECTANGLE, "cube.load_v2", ASCEND_SIM_IN_RECTANGLE(false)) \
  ASCEND_SIM_INTO(C310, asc_copy_l12l0##side##_transpose, SIDE, ASCEND_SIM_RECTANGLE, "cube.load_v2",                   \
                  ASCEND_SIM_IN_RECTANGLE(true))                                                                        \
  ASCEND_SIM_INTO(any, asc_copy_l12l0##side##_trans, SIDE,                                                              \
                  (uint16_t start, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap, uint16_t fifth, uint16_t sixth), \
                  "cube.load_squares_by_chip", start, repeats, src_stride, dst_gap, fifth, sixth)                       \
  ASCEND_SIM_INTO(any, asc_copy_l12l0##side, SIDE,                                                                      \
                  (uint16_t k, uint16_t m, uint16_t k_start, uint16_t m_start, uint8_t stride_w, uint8_t stride_h,      \
                   uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, bool wide, bool tall,    \
                   bool transpose, bool right_map, uint16_t channels),                                                  \
                  "cube.load_3d",                                                                                       \
                  LoadData3DParamsV2<uint8_t>(NO_PADDING, 0, 0, channels, k, m, k_start, m_start, stride_w, stride_h,   \
                                              filter_w, filter_h, dilation_w, dilation_h, transpose, false, 0, wide,    \
                                              tall, right_map),                                                         \
                  false, false)                                                                                         \
  template <class T>                                                                                                    \
  ASCEND_SIM_API void asc_copy_l12l0##side##_mx(uint64_t dst, T* src, uint16_t x_start, uint16_t y_start, uint8_t x_step, \
                                                uint8_t y_step, uint16_t src_stride, uint16_t dst_stride) {             \
    AscendC::LoadData2DMxParams params(x_start, y_start, x_step, y_step, src_stride, dst_stride);                       \
    ascend_sim::issue("cube.load_scales", dst, src, params, ascend_sim::Text{#SIDE "_MX"});                             \
  }
// A load whose name says which memory it fills, since its pointer may be a bare offset.
#define ASCEND_SIM_INTO(trait, name, SIDE, parameters, declaration, ...) \
  ASCEND_SIM_MOVE(name, parameters, "cube.into", dst, src, __VA_ARGS__, Text{#SIDE}, Text{declaration}, Text{#trait})
namespace ascend_sim {
inline constexpr uint8_t NO_PADDING[4] = {};
}
ASCEND_SIM_L0(a, L0A)
ASCEND_SIM_L0(b, L0B)

template <class T, class U>
ASCEND_SIM_API void asc_copy_l12l0b_sparse(T* dst, T* src, U* indices, uint16_t start, uint8_t repeats) {
  ascend_sim::issue("cube.load_sparse", dst, src, indices, AscendC::LoadData2DParams(start, repeats, 1, 0, 0, false, 0));
}

#define ASCEND_SIM_FILL(name, memory)                                                                     \
  template <class T, class V>                                                                             \
  ASCEND_SIM_API void name(T* dst, V value, const asc_fill_value_config& config) {                        \
    using Word = std::conditional_t<std::is_integral_v<V>, uint32_t, V>;                                  \
    AscendC::InitConstValueParams<Word> params(config.repeat, config.blk_num, config.dst_gap, value);     \
    ascend_sim::issue("cube.fill_words", dst, params, ascend_sim::Text{memory});                          \
  }
ASCEND_SIM_FILL(asc_fill_l1, "L1")
ASCEND_SIM_FILL(asc_fill_l0a, "L0A")
ASCEND_SIM_FILL(asc_fill_l0b, "L0B")

namespace ascend_sim {
// `option` is k_direction_align in C220, and disable_gemv in C310.
template <class C, class A, class B>
ASCEND_SIM_API void multiply(const char* form, C* c, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag,
                             bool option, bool from_bias, bool from_zero) {
  issue("cube.mmad_pointers", c, a, b, AscendC::MmadParams(m, n, k, unit_flag, from_bias, from_zero), option, Text{form});
}
}  // namespace ascend_sim
#define ASCEND_SIM_MMAD(name, form)                                                                                     \
  template <class C, class A, class B>                                                                                  \
  ASCEND_SIM_API void name(C* c, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool option,        \
                           bool from_bias, bool from_zero) {                                                            \
    ascend_sim::multiply(form, c, a, b, m, k, n, unit_flag, option, from_bias, from_zero);                              \
  }
ASCEND_SIM_MMAD(asc_mmad, "dense")
ASCEND_SIM_MMAD(asc_mmad_s4, "s4")
ASCEND_SIM_MMAD(asc_mmad_mx, "mx")
template <class C, class A>
ASCEND_SIM_API void asc_mmad_sparse(C* c, A* a, A* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool from_bias,
                                    bool from_zero) {
  ascend_sim::multiply("sparse", c, a, b, m, k, n, unit_flag, false, from_bias, from_zero);
}

#define ASCEND_SIM_DRAIN(trait, name, SIDE, parameters, more, column_major, ...)                                         \
  ASCEND_SIM_INTO(trait, name, SIDE, (uint16_t n, uint16_t m, uint32_t dst_stride, uint16_t src_stride, ASCEND_SIM_UNPACK parameters), \
                  "cube.fixpipe_by_registers",                                                                          \
                  FixpipeCall(n, m, dst_stride, src_stride, unit_flag, quant, relu, split, more, __VA_ARGS__),          \
                  column_major ? CO2Layout::COLUMN_MAJOR : row_major ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, false)
#define ASCEND_SIM_FIRST_STAGE uint8_t unit_flag, uint64_t quant, uint8_t relu, bool split, bool row_major
#define ASCEND_SIM_STAGES                                                                                               \
  uint8_t clip, ASCEND_SIM_FIRST_STAGE, uint64_t quant_post, uint8_t relu_post, bool clip_post, uint8_t elementwise,    \
      bool dequantise, bool pad_c0
#define ASCEND_SIM_MORE clip || quant_post || relu_post || clip_post || elementwise || dequantise || pad_c0
ASCEND_SIM_DRAIN(C220, asc_copy_l0c2gm, GM, (ASCEND_SIM_FIRST_STAGE), false, false, 0)
ASCEND_SIM_DRAIN(C220, asc_copy_l0c2l1, L1, (ASCEND_SIM_FIRST_STAGE), false, false, 0)
ASCEND_SIM_DRAIN(C310, asc_copy_l0c2l1, L1, (ASCEND_SIM_STAGES), ASCEND_SIM_MORE, false, 0)
ASCEND_SIM_DRAIN(C310, asc_copy_l0c2l1, L1, (uint8_t, ASCEND_SIM_STAGES, bool broadcast, bool by_columns),
                 ASCEND_SIM_MORE || broadcast, by_columns, 0)
ASCEND_SIM_DRAIN(C310, asc_copy_l0c2gm, GM, (uint8_t, ASCEND_SIM_STAGES, bool broadcast, bool by_columns),
                 ASCEND_SIM_MORE || broadcast, by_columns, 0)
ASCEND_SIM_DRAIN(C310, asc_copy_l0c2ub, UB, (uint8_t dual, bool sub_block, ASCEND_SIM_STAGES, bool broadcast, bool by_columns),
                 ASCEND_SIM_MORE || broadcast, by_columns, dual, sub_block)

#define ASCEND_SIM_SETTING(name, parameters, value, register) \
  ASCEND_SIM_API void name parameters { ascend_sim::issue("cube.set_mode", value, ascend_sim::Text{register}); }
ASCEND_SIM_SETTING(asc_enable_hf32, (), true, "hf32")
ASCEND_SIM_SETTING(asc_set_fp32_mode, (), false, "hf32")
ASCEND_SIM_SETTING(asc_enable_hf32_trans, (uint32_t to_zero), to_zero, "hf32_ties_to_zero")
ASCEND_SIM_SETTING(asc_enable_hif8, (), true, "fp8_as_hifloat8")
ASCEND_SIM_SETTING(asc_enable_fp8, (), false, "fp8_as_hifloat8")
ASCEND_SIM_SETTING(asc_set_l0c_copy_prequant, (uint64_t parameter), parameter, "fixpipe_scalar")
ASCEND_SIM_SETTING(asc_set_l0c2gm_channel_para, (uint64_t config), config, "fixpipe_channels")
ASCEND_SIM_SETTING(asc_set_gm2l1_pad, (uint32_t value), value, "l1_pad_value")
ASCEND_SIM_API void asc_set_gm2l1_nz_para(uint64_t config) { ascend_sim::issue("cube.set_nz_strides", config); }
ASCEND_SIM_API void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t src_stride, uint64_t dst_stride) {
  ascend_sim::issue("cube.set_matrices", matrices, src_stride, dst_stride);
}
ASCEND_SIM_API void asc_set_l0c_copy_params(uint16_t matrices, uint16_t src_stride, uint16_t dst_stride) {
  ascend_sim::issue("cube.set_matrices", matrices, src_stride, dst_stride);
}
ASCEND_SIM_API void asc_set_l0c2gm_config(uint64_t, uint64_t per_column, bool clear_unit_flags) {
  ascend_sim::issue("cube.set_columns", per_column, clear_unit_flags);
}
ASCEND_SIM_API void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
ASCEND_SIM_API void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }
ASCEND_SIM_API void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& map) {
  AscendC::SetFmatrix(map.l1_height, map.l1_width, &map.padding_left_size, AscendC::FmatrixMode::FMATRIX_LEFT);
}
ASCEND_SIM_API void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& map) {
  AscendC::SetFmatrix(map.l1_height, map.l1_width, &map.padding_left_size, AscendC::FmatrixMode::FMATRIX_RIGHT);
}
template <class T>
ASCEND_SIM_API void asc_set_l13d_padding(T value) {
  AscendC::SetLoadDataPaddingValue(value);
}
ASCEND_SIM_API void asc_set_l13d_rpt(const asc_load3d_v2_config& repeat) {
  AscendC::SetLoadDataRepeat(AscendC::LoadDataRepeatParam(repeat.rpt_stride, repeat.rpt_time, repeat.rpt_mode));
}

#define ASCEND_SIM_SYNCED(name)                           \
  template <class... Arguments>                           \
  ASCEND_SIM_API void name##_sync(Arguments... arguments) { \
    name(arguments...);                                   \
    ascend_sim::issue("sync.barrier", PIPE_ALL);          \
  }
ASCEND_SIM_SYNCED(asc_copy_gm2l1) ASCEND_SIM_SYNCED(asc_copy_gm2l1_align) ASCEND_SIM_SYNCED(asc_copy_gm2l1_nd2nz)
ASCEND_SIM_SYNCED(asc_copy_gm2l1_dn2nz) ASCEND_SIM_SYNCED(asc_copy_ub2l1) ASCEND_SIM_SYNCED(asc_copy_l12gm)
ASCEND_SIM_SYNCED(asc_copy_l12fb) ASCEND_SIM_SYNCED(asc_copy_l12ub) ASCEND_SIM_SYNCED(asc_copy_l12bt)
ASCEND_SIM_SYNCED(asc_copy_gm2l0a) ASCEND_SIM_SYNCED(asc_copy_gm2l0b) ASCEND_SIM_SYNCED(asc_copy_l12l0a)
ASCEND_SIM_SYNCED(asc_copy_l12l0b) ASCEND_SIM_SYNCED(asc_copy_l12l0a_transpose) ASCEND_SIM_SYNCED(asc_copy_l12l0b_transpose)
ASCEND_SIM_SYNCED(asc_copy_l12l0a_trans) ASCEND_SIM_SYNCED(asc_copy_l12l0b_trans) ASCEND_SIM_SYNCED(asc_copy_l12l0a_mx)
ASCEND_SIM_SYNCED(asc_copy_l12l0b_mx) ASCEND_SIM_SYNCED(asc_copy_l12l0b_sparse) ASCEND_SIM_SYNCED(asc_fill_l1)
ASCEND_SIM_SYNCED(asc_fill_l0a) ASCEND_SIM_SYNCED(asc_fill_l0b) ASCEND_SIM_SYNCED(asc_mmad)
ASCEND_SIM_SYNCED(asc_mmad_s4) ASCEND_SIM_SYNCED(asc_mmad_mx) ASCEND_SIM_SYNCED(asc_mmad_sparse)
ASCEND_SIM_SYNCED(asc_copy_l0c2gm) ASCEND_SIM_SYNCED(asc_copy_l0c2l1) ASCEND_SIM_SYNCED(asc_copy_l0c2ub)

#undef ASCEND_SIM_UNPACK
#undef ASCEND_SIM_MOVE
#undef ASCEND_SIM_MOVE_ON
#undef ASCEND_SIM_BURSTS
#undef ASCEND_SIM_IN_BURSTS
#undef ASCEND_SIM_ROW
#undef ASCEND_SIM_IN_ROW
#undef ASCEND_SIM_CUT
#undef ASCEND_SIM_RECTANGLE
#undef ASCEND_SIM_IN_RECTANGLE
#undef ASCEND_SIM_L0
#undef ASCEND_SIM_INTO
#undef ASCEND_SIM_FILL
#undef ASCEND_SIM_MMAD
#undef ASCEND_SIM_DRAIN
#undef ASCEND_SIM_FIRST_STAGE
#undef ASCEND_SIM_STAGES
#undef ASCEND_SIM_MORE
#undef ASCEND_SIM_SETTING
#undef ASCEND_SIM_SYNCED
