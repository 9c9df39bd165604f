// The C API's copies between GM and UB, and the modes that change what they do.
#pragma once

#include "../basic/copy.h"

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4
};

// A copy of `size` bytes, and its twin that waits for every pipe afterwards.
#define ASCEND_SIM_SIZED_COPY(name, call, route)                           \
  template <class T, class U>                                              \
  ASCEND_SIM_API void name(T* dst, U* src, uint32_t size) {                \
    ascend_sim::issue(call, dst, src, size, ascend_sim::Text{route});      \
  }                                                                        \
  template <class T, class U>                                              \
  ASCEND_SIM_API void name##_sync(T* dst, U* src, uint32_t size) {         \
    ascend_sim::issue(call, dst, src, size, ascend_sim::Text{route});      \
    ascend_sim::issue("sync.barrier", PIPE_ALL);                           \
  }
#define ASCEND_SIM_COPY(route)                                                                                         \
  ASCEND_SIM_SIZED_COPY(asc_copy_##route, "copy.bytes", #route)                                                        \
  template <class T, class U>                                                                                          \
  ASCEND_SIM_API void asc_copy_##route(T* dst, U* src, uint16_t count, uint16_t length, uint16_t first, uint16_t second) { \
    ascend_sim::issue("copy.bursts", dst, src, count, length, first, second, ascend_sim::Text{#route});                \
  }
#define ASCEND_SIM_GM_COPY(route, direction)                                                                           \
  ASCEND_SIM_COPY(route)                                                                                               \
  ASCEND_SIM_SIZED_COPY(asc_copy_##route##_align, "copy.any_bytes", #route)                                            \
  template <class T>                                                                                                   \
  ASCEND_SIM_API void asc_copy_##route##_align(T* dst, const T* src, uint16_t count, uint32_t length, uint8_t left,    \
                                               uint8_t right, uint32_t src_gap, uint32_t dst_gap) {                    \
    ascend_sim::issue("copy.gapped", dst, src, count, length, left, right, src_gap, dst_gap, ascend_sim::Text{#route}); \
  }                                                                                                                    \
  ASCEND_SIM_LOOP_SETTING(asc_set_##route##_loop_size, direction, loop1Size, loop2Size)                                \
  ASCEND_SIM_LOOP_SETTING(asc_set_##route##_loop1_stride, direction, loop1SrcStride, loop1DstStride)                   \
  ASCEND_SIM_LOOP_SETTING(asc_set_##route##_loop2_stride, direction, loop2SrcStride, loop2DstStride)
#define ASCEND_SIM_LOOP_SETTING(name, direction, first, second)                      \
  ASCEND_SIM_API void name(uint64_t one, uint64_t other) {                           \
    struct {                                                                         \
      uint64_t first, second;                                                        \
      ASCEND_SIM_FIELDS(first, second)                                               \
    } settings{one, other};                                                          \
    ascend_sim::issue("copy.loop", settings, AscendC::DataCopyMVType::direction);    \
  }
ASCEND_SIM_GM_COPY(gm2ub, OUT_TO_UB)
ASCEND_SIM_GM_COPY(ub2gm, UB_TO_OUT)
ASCEND_SIM_COPY(ub2ub)
#undef ASCEND_SIM_LOOP_SETTING
#undef ASCEND_SIM_GM_COPY
#undef ASCEND_SIM_COPY
#undef ASCEND_SIM_SIZED_COPY

// The cache mode is one of the enumerations above, or its number.
template <class T, class Mode>
ASCEND_SIM_API void asc_copy_gm2ub_align(T* dst, const T* src, uint16_t count, uint32_t length, uint8_t left, uint8_t right,
                                         bool constant_pad, Mode cache, uint64_t src_stride, uint32_t dst_stride) {
  ascend_sim::issue("copy.strided_in", dst, src, count, length, left, right, constant_pad, cache, src_stride, dst_stride);
}
template <class T, class Mode>
ASCEND_SIM_API void asc_copy_ub2gm_align(T* dst, const T* src, uint16_t count, uint32_t length, Mode cache,
                                         uint64_t dst_stride, uint32_t src_stride) {
  ascend_sim::issue("copy.strided_out", dst, src, count, length, cache, dst_stride, src_stride);
}
template <class T>
ASCEND_SIM_API void asc_set_copy_pad_val(T value) {
  ascend_sim::issue("copy.pad_value", value, sizeof(T));
}

template <class T, class Mode>
ASCEND_SIM_API void asc_ndim_copy_gm2ub(T* dst, const T* src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3,
                                        uint32_t size4, uint8_t left, uint8_t right, bool constant_pad, Mode cache) {
  uint32_t sizes[] = {size0, size1, size2, size3, size4};
  ascend_sim::issue("copy.ndim", dst, src, sizes, left, right, constant_pad, cache);
}
#define ASCEND_SIM_NDIM_STRIDE(axis)                                                                \
  ASCEND_SIM_API void asc_set_ndim_loop##axis##_stride(uint64_t dst_stride, uint64_t src_stride) {  \
    ascend_sim::issue("copy.ndim_setting", ascend_sim::Text{"strides" #axis}, src_stride, dst_stride); \
  }
ASCEND_SIM_NDIM_STRIDE(0) ASCEND_SIM_NDIM_STRIDE(1) ASCEND_SIM_NDIM_STRIDE(2) ASCEND_SIM_NDIM_STRIDE(3) ASCEND_SIM_NDIM_STRIDE(4)
#undef ASCEND_SIM_NDIM_STRIDE
union asc_ndim_pad_count_config {
  uint64_t config = 0;
  struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};
ASCEND_SIM_API void asc_set_ndim_pad_count(asc_ndim_pad_count_config counts) {
  for (const char* axis : {"pads1", "pads2", "pads3", "pads4"}) {
    ascend_sim::issue("copy.ndim_setting", ascend_sim::Text{axis}, counts.loop1_lp_count, counts.loop1_rp_count);
    counts.config >>= 16;
  }
}
template <class T>
ASCEND_SIM_API void asc_set_ndim_pad_value(T value) {
  ascend_sim::issue("copy.ndim_pad_value", value, sizeof(T));
}

#define ASCEND_SIM_ATOMIC_MODE(operation, suffix, T)                                       \
  ASCEND_SIM_API void asc_set_atomic_##operation##_##suffix() {                            \
    ascend_sim::issue("atomic.mode", ascend_sim::Text{#operation}, ascend_sim::Type<T>{}); \
  }
#define ASCEND_SIM_ATOMIC_MODES(suffix, T) \
  ASCEND_SIM_ATOMIC_MODE(add, suffix, T) ASCEND_SIM_ATOMIC_MODE(max, suffix, T) ASCEND_SIM_ATOMIC_MODE(min, suffix, T)
ASCEND_SIM_ATOMIC_MODES(float, float)
ASCEND_SIM_ATOMIC_MODES(float16, half)
ASCEND_SIM_ATOMIC_MODES(bfloat, bfloat16_t)
ASCEND_SIM_ATOMIC_MODES(int, int32_t)
ASCEND_SIM_ATOMIC_MODES(int16, int16_t)
ASCEND_SIM_ATOMIC_MODES(int8, int8_t)
#undef ASCEND_SIM_ATOMIC_MODES
#undef ASCEND_SIM_ATOMIC_MODE
ASCEND_SIM_API void asc_set_atomic_none() { ascend_sim::issue("atomic.none"); }
