// SIMT's short vectors.
#pragma once

#include "threads.h"

namespace ascend_sim::threads::simt {

#define ASCEND_SIM_VECTORS(name, T)                                                  \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                 \
  struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                              \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                           \
  ASCEND_SIM_BY_VALUE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }       \
  ASCEND_SIM_BY_VALUE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  ASCEND_SIM_BY_VALUE constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCEND_SIM_VECTORS(char, signed char)
ASCEND_SIM_VECTORS(uchar, unsigned char)
ASCEND_SIM_VECTORS(short, short)
ASCEND_SIM_VECTORS(ushort, unsigned short)
ASCEND_SIM_VECTORS(int, int)
ASCEND_SIM_VECTORS(uint, unsigned)
ASCEND_SIM_VECTORS(long, long)
ASCEND_SIM_VECTORS(ulong, unsigned long)
ASCEND_SIM_VECTORS(longlong, long long)
ASCEND_SIM_VECTORS(ulonglong, unsigned long long)
ASCEND_SIM_VECTORS(float, float)
#undef ASCEND_SIM_VECTORS

struct alignas(4) half2 { half x, y; };
struct alignas(4) bfloat16x2_t { bfloat16_t x, y; };
struct alignas(2) hifloat8x2_t { hifloat8_t x, y; };
struct alignas(2) float8_e4m3x2_t { float8_e4m3_t x, y; };
struct alignas(2) float8_e5m2x2_t { float8_e5m2_t x, y; };
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

ASCEND_SIM_BY_VALUE half2 make_half2(half x, half y) { return {x, y}; }
ASCEND_SIM_BY_VALUE bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

template <class T>
using Pair = std::enable_if_t<is_one_of<T, half2, bfloat16x2_t>, T>;

#define ASCEND_SIM_OPERATOR(op)                                                       \
  template <class T>                                                                  \
  ASCEND_SIM_BY_VALUE Pair<T> operator op(T a, T b) { return {a.x op b.x, a.y op b.y}; }   \
  template <class T>                                                                  \
  ASCEND_SIM_BY_VALUE Pair<T>& operator op##=(T& a, T b) { return a = a op b; }
#define ASCEND_SIM_STEP(op)                                                           \
  template <class T>                                                                  \
  ASCEND_SIM_BY_VALUE Pair<T>& operator op##op(T& a) { return a op##= T{1, 1}; }                   \
  template <class T>                                                                  \
  ASCEND_SIM_BY_VALUE Pair<T> operator op##op(T& a, int) { T before = a; a = before op T{1, 1}; return before; }
ASCEND_SIM_OPERATOR(+)
ASCEND_SIM_OPERATOR(-)
ASCEND_SIM_OPERATOR(*)
ASCEND_SIM_OPERATOR(/)
ASCEND_SIM_STEP(+)
ASCEND_SIM_STEP(-)
#undef ASCEND_SIM_OPERATOR
#undef ASCEND_SIM_STEP

template <class T>
ASCEND_SIM_BY_VALUE Pair<T> operator-(T a) { return {-a.x, -a.y}; }

}  // namespace ascend_sim::threads::simt
