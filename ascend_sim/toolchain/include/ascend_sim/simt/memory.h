// SIMT's atomics, cache hints and address spaces. Only one thread runs at a time, so an atomic is a plain update.
#pragma once

#include "vectors.h"

namespace ascend_sim::threads {

template <class T>
inline constexpr bool is_word = std::is_integral_v<T> && sizeof(T) >= 4;
template <class T>
inline constexpr bool is_pair = is_one_of<T, simt::half2, simt::bfloat16x2_t>;
template <class T>
inline constexpr bool is_exchangeable = is_word<T> || std::is_same_v<T, float> || is_pair<T>;

template <bool larger, class T>
ASCEND_SIM_API T extreme(T a, T b) {
  if constexpr (is_pair<T>) {
    return {extreme<larger>(a.x, b.x), extreme<larger>(a.y, b.y)};
  } else {
    return (larger ? b > a : b < a) || a != a ? b : a;
  }
}

template <class T>
ASCEND_SIM_API uint64_t bits_of(T value) {
  static_assert(sizeof(T) <= 8, "threads exchange values of at most 8 bytes");
  union {
    uint64_t bits;
    T value;
  } both{0};
  both.value = value;
  return both.bits;
}

template <class T>
ASCEND_SIM_API T from_bits(uint64_t bits) {
  union {
    uint64_t bits;
    T value;
  } both{bits};
  return both.value;
}

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt {

#define ASCEND_SIM_UPDATE(name, allowed, uses_old, result)                            \
  template <class T>                                                                  \
  ASCEND_SIM_API T ascend_sim_atomic_##name(T* address, T value, T compare) {         \
    static_assert(allowed, "asc_atomic_" #name " does not support this type");        \
    ascend_sim_thread_access(address, sizeof(T), uses_old, true, true);               \
    T old = peek(address);                                                            \
    poke(address, result);                                                            \
    return old;                                                                       \
  }
#define ASCEND_SIM_ATOMIC(name, ...)   \
  ASCEND_SIM_UPDATE(name, __VA_ARGS__) \
  template <class T>                   \
  ASCEND_SIM_BY_VALUE T asc_atomic_##name(T* address, Same<T> value) { return ascend_sim_atomic_##name(address, value, value); }
ASCEND_SIM_ATOMIC(add, is_exchangeable<T> || is_float16<T>, true, old + value)
ASCEND_SIM_ATOMIC(sub, is_exchangeable<T>, true, old - value)
ASCEND_SIM_ATOMIC(max, is_exchangeable<T> || is_float16<T>, true, extreme<true>(old, value))
ASCEND_SIM_ATOMIC(min, is_exchangeable<T> || is_float16<T>, true, extreme<false>(old, value))
ASCEND_SIM_ATOMIC(exch, is_exchangeable<T>, false, value)
ASCEND_SIM_ATOMIC(inc, is_word<T> && std::is_unsigned_v<T>, true, old >= value ? 0 : old + 1)
ASCEND_SIM_ATOMIC(dec, is_word<T> && std::is_unsigned_v<T>, true, old == 0 || old > value ? value : old - 1)
ASCEND_SIM_ATOMIC(and, is_word<T>, true, old & value)
ASCEND_SIM_ATOMIC(or, is_word<T>, true, old | value)
ASCEND_SIM_ATOMIC(xor, is_word<T>, true, old ^ value)
ASCEND_SIM_UPDATE(cas, is_exchangeable<T>, true, bits_of(old) == bits_of(compare) ? value : old)
#undef ASCEND_SIM_ATOMIC
#undef ASCEND_SIM_UPDATE

template <class T>
ASCEND_SIM_BY_VALUE T asc_atomic_cas(T* address, Same<T> compare, Same<T> value) {
  return ascend_sim_atomic_cas(address, value, compare);
}

// The `cg` forms go past the core's cache, so they can carry a flag.
template <class T>
ASCEND_SIM_API T ascend_sim_load(const T* address) {
  ascend_sim_thread_access(address, sizeof(T), true, false, false);
  return peek(address);
}
template <class T>
ASCEND_SIM_API void ascend_sim_store(T* address, T value) {
  ascend_sim_thread_access(address, sizeof(T), false, true, false);
  poke(address, value);
}
template <class T>
ASCEND_SIM_BY_VALUE T asc_ldcg(const T* address) { return ascend_sim_load(address); }
template <class T>
ASCEND_SIM_BY_VALUE void asc_stcg(T* address, Same<T> value) { ascend_sim_store(address, value); }
template <class T>
ASCEND_SIM_BY_VALUE std::remove_cv_t<T> asc_ldca(T* address) { return *address; }
template <class T>
ASCEND_SIM_BY_VALUE void asc_stwt(T* address, Same<T> value) { *address = value; }

ASCEND_SIM_API void asc_dcci_entire(void*) { issue("scalar.clean", nullptr); }

ASCEND_SIM_API unsigned __isLocal(const void* pointer) { return ascend_sim_is_local(reinterpret_cast<uintptr_t>(pointer)); }
ASCEND_SIM_API size_t __cvta_generic_to_ubuf(const void* pointer) { return static_cast<const char*>(pointer) - ascend_sim_chip; }
ASCEND_SIM_API unsigned __isUbuf(const void* pointer) { return __cvta_generic_to_ubuf(pointer) < ASCEND_SIM_SPACE_BYTES; }
ASCEND_SIM_API unsigned __isGlobal(const void* pointer) { return !__isUbuf(pointer) && !__isLocal(pointer); }
ASCEND_SIM_API size_t __cvta_generic_to_global(const void* pointer) { return reinterpret_cast<size_t>(pointer); }
ASCEND_SIM_API size_t __cvta_generic_to_local(const void* pointer) { return reinterpret_cast<size_t>(pointer); }
ASCEND_SIM_API void* __cvta_ubuf_to_generic(size_t address) { return ascend_sim_chip + address; }
ASCEND_SIM_API void* __cvta_global_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
ASCEND_SIM_API void* __cvta_local_to_generic(size_t address) { return reinterpret_cast<void*>(address); }

}  // namespace ascend_sim::threads::simt
