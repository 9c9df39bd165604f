// SIMT's warp functions: votes, shuffles and reductions among the active lanes.
#pragma once

#include "memory.h"

namespace ascend_sim::threads {

ASCEND_SIM_API int own_lane() {
  int number = ascend_sim_thread_number();
  if (number < 0) issue("threads.outside", 0);
  return number % simt::warpSize;
}

ASCEND_SIM_API uint64_t either(uint64_t a, uint64_t b) { return a | b; }
ASCEND_SIM_API uint64_t both(uint64_t a, uint64_t b) { return a & b; }
template <class T>
ASCEND_SIM_API uint64_t sum_of(uint64_t a, uint64_t b) { return bits_of<T>(from_bits<T>(a) + from_bits<T>(b)); }
template <bool larger, class T>
ASCEND_SIM_API uint64_t extreme_of(uint64_t a, uint64_t b) { return bits_of(extreme<larger>(from_bits<T>(a), from_bits<T>(b))); }

// Narrow integers and doubles would pick an overload for `int` or `float`.
template <class T>
using Exchanged = std::conditional_t<is_whole<T>, decltype(+std::conditional_t<is_whole<T>, T, int>{}), T>;

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt {

ASCEND_SIM_API int32_t laneid() { return own_lane(); }
ASCEND_SIM_API int32_t lanemask_eq() { return 1u << own_lane(); }
ASCEND_SIM_API int32_t lanemask_lt() { return (1u << own_lane()) - 1; }
ASCEND_SIM_API int32_t lanemask_le() { return (2u << own_lane()) - 1; }
ASCEND_SIM_API int32_t lanemask_gt() { return ~lanemask_le(); }
ASCEND_SIM_API int32_t lanemask_ge() { return ~lanemask_lt(); }

ASCEND_SIM_API uint32_t asc_ballot(int32_t predicate) { return ascend_sim_exchange(uint32_t(predicate != 0) << own_lane(), 0, either); }
ASCEND_SIM_API uint32_t asc_activemask() { return ascend_sim_exchange(1u << own_lane(), 0, either); }
ASCEND_SIM_API int32_t asc_any(int32_t predicate) { return ascend_sim_exchange(predicate != 0, 0, either); }
ASCEND_SIM_API int32_t asc_all(int32_t predicate) { return ascend_sim_exchange(predicate != 0, 0, both); }

// `first` is the first lane of the caller's group. The sources are found without a branch, which would show as divergence.
#define ASCEND_SIM_SHUFFLE(name, Argument, source)                                                       \
  template <class T, class Value = Exchanged<T>>                                                         \
  ASCEND_SIM_BY_VALUE Value name(T value, Argument argument, int32_t width = warpSize) {                      \
    static_assert(is_exchangeable<Value> || is_float16<Value>, #name " does not support this type");     \
    if (width < 1 || width > warpSize || (width & (width - 1))) issue("threads.width", width);           \
    const int64_t lane = own_lane(), first = lane - lane % width;                                        \
    return from_bits<Value>(ascend_sim_exchange(bits_of<Value>(value), source, nullptr));                \
  }
ASCEND_SIM_SHUFFLE(asc_shfl, int32_t, first + (argument & (width - 1)))
ASCEND_SIM_SHUFFLE(asc_shfl_up, uint32_t, lane - argument * (lane - argument >= first))
ASCEND_SIM_SHUFFLE(asc_shfl_down, uint32_t, lane + argument * (lane + argument < first + width))
ASCEND_SIM_SHUFFLE(asc_shfl_xor, int32_t, lane ^ argument * ((lane ^ uint32_t(argument)) < first + width))
#undef ASCEND_SIM_SHUFFLE

#define ASCEND_SIM_REDUCE(name, ...)                                                                     \
  template <class T, class Value = Exchanged<T>>                                                         \
  ASCEND_SIM_BY_VALUE Value name(T value) {                                                                   \
    static_assert(is_one_of<Value, int32_t, uint32_t, float, half>, #name " takes int32_t, uint32_t, float or half"); \
    return from_bits<Value>(ascend_sim_exchange(bits_of<Value>(value), 0, __VA_ARGS__));                 \
  }
ASCEND_SIM_REDUCE(asc_reduce_add, sum_of<Value>)
ASCEND_SIM_REDUCE(asc_reduce_max, extreme_of<true, Value>)
ASCEND_SIM_REDUCE(asc_reduce_min, extreme_of<false, Value>)
#undef ASCEND_SIM_REDUCE

}  // namespace ascend_sim::threads::simt
