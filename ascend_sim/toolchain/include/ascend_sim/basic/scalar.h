// The scalar unit's own instructions, under their C++ and C names: bits, conversions, atomics and its cache.
#pragma once

#include "tensors.h"

namespace ascend_sim {

// Python replies with a number's bits.
template <class T>
ASCEND_SIM_API T from_bits(int64_t bits) {
  union {
    int64_t bits;
    T number;
  } both{bits};
  return both.number;
}

template <class T>
ASCEND_SIM_API T scalar_atomic(const char* operation, T* address, T value, T expected = {}) {
  return from_bits<T>(issue("scalar.atomic", address, value, expected, Text{operation}));
}

}  // namespace ascend_sim

constexpr int64_t asc_popc(uint64_t bits) { return __builtin_popcountll(bits); }
constexpr int64_t asc_zero_bits_cnt(uint64_t bits) { return asc_popc(~bits); }
constexpr int64_t asc_clz(uint64_t bits) { return bits ? __builtin_clzll(bits) : 64; }
constexpr int64_t asc_ffs(uint64_t bits) { return __builtin_ffsll(bits) - 1; }
constexpr int64_t asc_ffz(uint64_t bits) { return asc_ffs(~bits); }
constexpr int64_t asc_sflbits(int64_t bits) { return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return ~asc_set_nthbit(~bits, index); }
constexpr int64_t bcnt1(uint64_t bits) { return asc_popc(bits); }
constexpr int64_t clz(uint64_t bits) { return asc_clz(bits); }

#define ASCEND_SIM_TO_INT32(suffix, mode)                                                                     \
  ASCEND_SIM_API int32_t asc_float2int32_##suffix(float value) {                                              \
    return ascend_sim::issue("scalar.cast", value, ascend_sim::Type<int32_t>{}, ascend_sim::Text{"CAST_" #mode}); \
  }
ASCEND_SIM_TO_INT32(rn, RINT) ASCEND_SIM_TO_INT32(rna, ROUND) ASCEND_SIM_TO_INT32(rd, FLOOR) ASCEND_SIM_TO_INT32(ru, CEIL)
#undef ASCEND_SIM_TO_INT32

// `volatile` makes these the worse match wherever the threads' functions of the same names are in scope.
#define ASCEND_SIM_ATOMIC(operation)                                                          \
  template <class T>                                                                          \
  ASCEND_SIM_API T asc_atomic_##operation(volatile T* address, std::common_type_t<T> value) { \
    return ascend_sim::scalar_atomic(#operation, const_cast<T*>(address), value);             \
  }
ASCEND_SIM_ATOMIC(add) ASCEND_SIM_ATOMIC(sub) ASCEND_SIM_ATOMIC(max) ASCEND_SIM_ATOMIC(min) ASCEND_SIM_ATOMIC(exch)
ASCEND_SIM_ATOMIC(and) ASCEND_SIM_ATOMIC(or) ASCEND_SIM_ATOMIC(xor) ASCEND_SIM_ATOMIC(inc) ASCEND_SIM_ATOMIC(dec)
#undef ASCEND_SIM_ATOMIC
template <class T>
ASCEND_SIM_API T asc_atomic_cas(volatile T* address, std::common_type_t<T> expected, std::common_type_t<T> value) {
  return ascend_sim::scalar_atomic("cas", const_cast<T*>(address), value, expected);
}

template <class T>
ASCEND_SIM_API void asc_store_dev(T* address, std::common_type_t<T> value) {
  ascend_sim::issue("scalar.store_direct", address, value);
}
ASCEND_SIM_API void asc_dcci_single(void* address) { ascend_sim::issue("scalar.clean", address); }
ASCEND_SIM_API void asc_dcci_entire_all() { ascend_sim::issue("scalar.clean", nullptr); }
ASCEND_SIM_API void asc_dcci_entire_out() { ascend_sim::issue("scalar.clean", nullptr); }
// Hints: they change no result, and the time model has no cache misses for them to save.
ASCEND_SIM_API void asc_datacache_preload(uint64_t*, int64_t) {}
ASCEND_SIM_API void asc_icache_preload(const void*, int64_t) {}
constexpr int64_t asc_get_icache_preload_status() { return 0; }

namespace AscendC {

template <int bit>
constexpr int64_t GetBitCount(uint64_t bits) {
  return asc_popc(bit ? bits : ~bits);
}
template <int bit>
constexpr int64_t GetSFFValue(uint64_t bits) {
  return asc_ffs(bit ? bits : ~bits);
}
constexpr int64_t CountLeadingZero(uint64_t bits) { return asc_clz(bits); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t bits) { return asc_sflbits(bits); }

template <class T, class U, auto mode>
ASCEND_SIM_API U Cast(T value) {
  static_assert(std::is_same_v<T, float>, "this form of Cast converts a float");
  return ascend_sim::from_bits<U>(ascend_sim::issue("scalar.cast", value, ascend_sim::Type<U>{}, mode));
}
ASCEND_SIM_API bfloat16_t Cast(const float& value) { return bfloat16_t(value); }
template <class T, class U = float, class = std::enable_if_t<ascend_sim::is_small_number<T>>>
ASCEND_SIM_API U Cast(T value) {
  return static_cast<float>(value);
}
ASCEND_SIM_API bfloat16_t ToBfloat16(float value) { return bfloat16_t(value); }
ASCEND_SIM_API float ToFloat(bfloat16_t value) { return static_cast<float>(value); }

#define ASCEND_SIM_ATOMIC(Name, operation)                       \
  template <class T>                                             \
  ASCEND_SIM_API T Name(T* address, T value) {                   \
    return ascend_sim::scalar_atomic(operation, address, value); \
  }
ASCEND_SIM_ATOMIC(AtomicAdd, "add")
ASCEND_SIM_ATOMIC(AtomicMax, "max")
ASCEND_SIM_ATOMIC(AtomicMin, "min")
ASCEND_SIM_ATOMIC(AtomicExch, "exch")
#undef ASCEND_SIM_ATOMIC
template <class T>
ASCEND_SIM_API T AtomicCas(T* address, T expected, T value) {
  return ascend_sim::scalar_atomic("cas", address, value, expected);
}

template <class T>
ASCEND_SIM_API T ReadGmByPassDCache(T* address) {
  return ascend_sim::from_bits<T>(ascend_sim::issue("scalar.load_direct", address));
}
template <class T>
ASCEND_SIM_API void WriteGmByPassDCache(T* address, T value) {
  ascend_sim::issue("scalar.store_direct", address, value);
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
ASCEND_SIM_ENUM(DcciDst, uint64_t, CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC)
template <class T, CacheLine extent, DcciDst memory = DcciDst::CACHELINE_OUT, template <class> class Tensor>
ASCEND_SIM_API void DataCacheCleanAndInvalid(const Tensor<T>& tensor) {
  if constexpr (extent == CacheLine::SINGLE_CACHE_LINE) {
    ascend_sim::issue("scalar.clean", tensor, memory);
  } else {
    ascend_sim::issue("scalar.clean", nullptr, memory);
  }
}
template <class T>
ASCEND_SIM_API void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
ASCEND_SIM_API void ICachePreLoad(int64_t) {}
constexpr int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC

// Device code has these for integers without any namespace. Two parameters, so that `std::min` wins where it is in scope.
template <class T, class U, class = std::enable_if_t<std::is_integral_v<T> && std::is_same_v<T, U>>>
ASCEND_SIM_API constexpr T min(T first, U second) {
  return second < first ? second : first;
}
template <class T, class U, class = std::enable_if_t<std::is_integral_v<T> && std::is_same_v<T, U>>>
ASCEND_SIM_API constexpr T max(T first, U second) {
  return first < second ? second : first;
}
