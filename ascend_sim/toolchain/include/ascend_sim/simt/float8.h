// SIMT's conversions of 8-bit floats. Those that round are rare, and go to Python's one implementation.
#pragma once

#include "float16.h"

namespace ascend_sim::threads {

template <class To, class From>
ASCEND_SIM_API To narrowed(From x, const char* mode, bool saturating) {
  return To::from_bits(issue("threads.narrow", x, Type<From>{}, Type<To>{}, Text{mode}, ascend_sim_saturates(saturating)));
}

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt {

#define ASCEND_SIM_NARROWING(name, From, mode, saturating)                                              \
  ASCEND_SIM_BY_VALUE hifloat8x2_t name(From x) {                                                            \
    return {narrowed<hifloat8_t>(x.x, mode, saturating), narrowed<hifloat8_t>(x.y, mode, saturating)};  \
  }
#define ASCEND_SIM_TO_HIFLOAT8(name, From)                                                                              \
  ASCEND_SIM_NARROWING(name##_rna, From, "CAST_ROUND", false) ASCEND_SIM_NARROWING(name##_rna_sat, From, "CAST_ROUND", true) \
  ASCEND_SIM_NARROWING(name##_rh, From, "CAST_HYBRID", false) ASCEND_SIM_NARROWING(name##_rh_sat, From, "CAST_HYBRID", true)
ASCEND_SIM_TO_HIFLOAT8(__float22hif82, float2)
ASCEND_SIM_TO_HIFLOAT8(__half22hif82, half2)
#undef ASCEND_SIM_TO_HIFLOAT8
#undef ASCEND_SIM_NARROWING

ASCEND_SIM_BY_VALUE float2 __hif822float2(hifloat8x2_t x) { return {x.x, x.y}; }
ASCEND_SIM_BY_VALUE half2 __hif822half2(hifloat8x2_t x) { return {x.x, x.y}; }
ASCEND_SIM_BY_VALUE float2 __e4m3x22float2(float8_e4m3x2_t x) { return {x.x, x.y}; }
ASCEND_SIM_BY_VALUE float2 __e5m2x22float2(float8_e5m2x2_t x) { return {x.x, x.y}; }

using __asc_fp8x2_storage_t = unsigned short;
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };

ASCEND_SIM_BY_VALUE __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturation,
                                                               __asc_fp8_interpretation_t format) {
  const float parts[] = {x.x, x.y};
  __asc_fp8x2_storage_t bits = 0;
  for (int at = 0; at < 2; ++at) {
    bits |= (format == __ASC_E4M3 ? narrowed<float8_e4m3_t>(parts[at], "CAST_RINT", saturation).bits
                                  : narrowed<float8_e5m2_t>(parts[at], "CAST_RINT", saturation).bits) << 8 * at;
  }
  return bits;
}

}  // namespace ascend_sim::threads::simt
