// Registers, and the steps that both languages record. A register holds only the number of its value.
#pragma once

#include "../language.h"
#include "recorder_api.h"

#define ASCEND_SIM_STEP __attribute__((always_inline)) ASCEND_SIM_API

namespace ascend_sim::registers {

template <class T>
struct Register {
  using Element = T;
  using ActualT = T;
  static constexpr int lanes = 256 / sizeof(T);
  uint32_t value;
  ASCEND_SIM_STEP Register() : value(0) {}
  template <class Other>
  ASCEND_SIM_STEP explicit Register(const Register<Other>& other) : value(other.value) {}
};

// Two registers, for the low and the high halves of wide elements.
template <class T>
struct Pair {
  using Element = T;
  using ActualT = T;
  static constexpr int lanes = 512 / sizeof(T);
  Register<T> reg[2];
};

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, int4x2_t>, int4b_t, T>;

struct Mask {
  uint32_t value;
  ASCEND_SIM_STEP Mask() : value(0) {}
  template <class Number, std::enable_if_t<std::is_same_v<Number, uint32_t>, int> = 0>
  ASCEND_SIM_STEP Mask(Number number) : value(number) {}
};
struct UnalignedLoad {
  uint32_t value = 0;
};
struct UnalignedStore {
  uint32_t value = 0;
};
struct Address {
  int64_t bytes = 0;
};
struct Loops {
  int64_t index[4];  // Innermost first.
};

// Python gets a register's element type and its number of lanes.
template <class R>
struct Shape {
  ASCEND_SIM_API void ascend_sim_record() const {
    ascend_sim_put('l', 2);
    put(Type<typename R::Element>{});
    put(int{R::lanes});
  }
};

// `options` must be the same every time that a call stack gets here: they are sent only once.
template <class... Options>
ASCEND_SIM_STEP uint32_t step(Operands operands, const char* name, const Options&... options) {
#ifdef ASCEND_SIM_DEVICE
  for (const int64_t scalar = operands.scalar;; operands.scalar = scalar) {
    if (uint32_t value = ascend_sim_vf_step(&operands)) return value;
    ascend_sim_vf_name(operands.scalar, issue("registers.step", ascend_sim_vf_inside(), Text{name}, options...));
  }
#else
  return issue(name);
#endif
}

// The rewriter puts one of these at the top of every `__simd_vf__` function.
struct VectorFunction {
  const char* name;
#ifdef ASCEND_SIM_DEVICE
  ASCEND_SIM_API VectorFunction(const char* function, void* frame) : name(function) { ascend_sim_vf_enter(frame); }
  ASCEND_SIM_API ~VectorFunction() { ascend_sim_vf_leave(name); }
#else
  VectorFunction(const char* function, void*) : name(function) { issue(name); }
#endif
};

// Two registers taken in turn are one value of twice the width.
template <int size>
ASCEND_SIM_STEP uint32_t joined(uint32_t even, uint32_t odd) {
  return step({nullptr, 0, even, odd}, "interleave", size, true);
}
template <int size, class R>
ASCEND_SIM_STEP void split(R& even, R& odd, uint32_t wide) {
  even.value = step({&even, 0, wide, wide + 1}, "deinterleave", size, true);
  odd.value = even.value + 1;
}

template <class R>
ASCEND_SIM_STEP uint32_t in(const R& source) {
  if constexpr (sizeof(R) == sizeof(uint32_t)) {
    return source.value;
  } else {
    return joined<sizeof(typename R::Element) / 2>(source.reg[0].value, source.reg[1].value);
  }
}
template <class R>
ASCEND_SIM_STEP void out(R& target, uint32_t value) {
  if constexpr (sizeof(R) == sizeof(uint32_t)) {
    target.value = value;
  } else {
    split<sizeof(typename R::Element) / 2>(target.reg[0], target.reg[1], value);
  }
}

template <class T, class Given>
ASCEND_SIM_STEP int64_t bits(const Given& given) {
  union {
    int64_t word;
    T number;
  } both{0};
  both.number = static_cast<T>(given);
  return both.word;
}

// `mode` says what masked-off lanes get, and whether subnormal numbers are kept.
enum Mode { ZEROING = 0, MERGING = 1, SUBNORMAL = 2 };

template <class R>
ASCEND_SIM_STEP void lanewise(const char* name, int mode, R& dst, const Mask& mask, uint32_t a, uint32_t b = 0,
                              uint32_t c = 0, int64_t scalar = 0) {
  if (mode & MERGING) c = in(dst);
  out(dst, step({&dst, mask.value, a, b, c, scalar}, "lanewise", Text{name}, Shape<R>{}, mode));
}

template <class R, class Source, class... Options>
ASCEND_SIM_STEP void convert(const char* name, R& dst, const Source& src, uint32_t mask, const Options&... options) {
  out(dst, step({&dst, mask, in(src)}, name, Shape<R>{}, Shape<Source>{}, options...));
}

template <int rounding, int saturate, int layout, class R, class Source>
ASCEND_SIM_STEP void cast(R& dst, const Source& src, const Mask& mask) {
  convert("cast", dst, src, mask.value, rounding, saturate, layout);
}

template <class How, class R>
ASCEND_SIM_STEP void compare(How how, Mask& dst, const R& a, uint32_t b, int64_t scalar, bool with_scalar,
                             const Mask& mask) {
  dst.value = step({&dst, mask.value, in(a), b, 0, scalar}, "compare", how, Shape<R>{}, with_scalar);
}

template <class First, class R>
ASCEND_SIM_STEP void two_results(const char* name, R& low, First& high, const R& a, const R& b, uint32_t c,
                                 const Mask& mask) {
  low.value = step({&low, mask.value, a.value, b.value, c}, "two_results", Text{name}, Shape<R>{});
  high.value = low.value + 1;
}

template <class R>
ASCEND_SIM_STEP void shuffle(const char* name, R& first, R& second, const R& a, const R& b, int size) {
  if constexpr (sizeof(R) == sizeof(uint32_t)) {
    first.value = step({&first, 0, a.value, b.value}, name, size, false, std::is_same_v<R, Mask>);
    second.value = first.value + 1;
  } else {
    for (int part = 0; part < 2; ++part) {
      first.reg[part].value = step({&first, 0, a.reg[part].value, b.reg[part].value}, name, size / 2, false);
      second.reg[part].value = first.reg[part].value + 1;
    }
  }
}

ASCEND_SIM_STEP void mask_logic(const char* name, Mask& dst, uint32_t mask, uint32_t a, uint32_t b = 0) {
  dst.value = step({&dst, mask, a, b}, "mask_logic", Text{name});
}

template <int lanes>
ASCEND_SIM_STEP uint32_t first_lanes(uint32_t count, bool implied) {
  return step({nullptr, 0, 0, 0, 0, 0, nullptr, static_cast<int32_t>(count < lanes ? count : lanes)}, "first_lanes",
              lanes, implied);
}
template <int lanes>
ASCEND_SIM_STEP Mask update_mask(uint32_t& count) {
  uint32_t value = first_lanes<lanes>(count, false);
  count = count < lanes ? 0 : count - lanes;
  return value;
}
ASCEND_SIM_STEP Mask create_mask(int lanes, int pattern) {
  return step({nullptr, 0, 0, 0, 0, 0, nullptr, pattern}, "pattern", lanes);
}

template <class T>
ASCEND_SIM_STEP T* moved(T* pointer, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<intptr_t>(pointer) + bytes);
}

template <class Dist>
ASCEND_SIM_STEP auto named(Dist mode) {
  if constexpr (std::is_enum_v<Dist>) return mode;
  else return Text{mode};
}

// `mode` is a name from `LoadDist` or `StoreDist`, and `size` the bytes of the elements that it speaks of.
template <class Dist, class R>
ASCEND_SIM_STEP void load(Dist mode, int size, R& dst, const volatile void* src, uint32_t link = 0) {
  out(dst, step({&dst, 0, 0, 0, link, 0, src}, "load", named(mode), size, Shape<R>{}));
}
template <class R>
ASCEND_SIM_STEP void load_two(int size, R& even, R& odd, const volatile void* src) {
  uint32_t wide = step({&even, 0, 0, 0, 0, 0, src}, "load", Text{"DINTLV"}, size, Shape<R>{});
  even.value = step({&even, 0, wide, wide + 1}, "deinterleave", size, true);
  odd.value = even.value + 1;
}
template <class Dist, class R>
ASCEND_SIM_STEP uint32_t store(Dist mode, int size, const volatile void* dst, const R& src, uint32_t mask,
                               uint32_t link = 0) {
  return step({nullptr, mask, in(src), 0, link, 0, dst, 0, Reach::NEARBY}, "store", named(mode), size, Shape<R>{});
}
template <class R>
ASCEND_SIM_STEP void store_two(int size, const volatile void* dst, const R& even, const R& odd) {
  uint32_t wide = step({nullptr, 0, even.value, odd.value}, "interleave", size, true);
  step({nullptr, 0, wide, 0, 0, 0, dst, 0, Reach::NEARBY}, "store", Text{"INTLV"}, size, Shape<R>{});
}
template <class R>
ASCEND_SIM_STEP uint32_t store_first(const char* mode, const volatile void* dst, const R& src, uint32_t count,
                                     uint32_t link = 0) {
  return store(mode, sizeof(typename R::Element), dst, src, first_lanes<R::lanes>(count, true), link);
}
template <class R>
ASCEND_SIM_STEP void load_blocks(R& dst, const volatile void* src, int32_t stride, const Mask& mask) {
  dst.value = step({&dst, mask.value, 0, 0, 0, 0, src, stride}, "blocks", Shape<R>{}, false);
}
template <class R>
ASCEND_SIM_STEP void store_blocks(const volatile void* dst, const R& src, int32_t stride, const Mask& mask) {
  step({nullptr, mask.value, src.value, 0, 0, 0, dst, stride, Reach::ANYWHERE}, "blocks", Shape<R>{}, true);
}

// In UB a mask is bits. `spacing` is how many of the register's bits stand for one there, or 0 for a half.
ASCEND_SIM_STEP void load_mask(int spacing, Mask& dst, const volatile void* src) {
  Register<uint8_t> bytes;
  load("MASK", spacing ? 32 / spacing : 64, bytes, src);
  dst.value = step({&dst, 0, bytes.value}, "from_bits", spacing, true);
}
ASCEND_SIM_STEP uint32_t store_mask(const char* mode, int spacing, const volatile void* dst, const Mask& src,
                                    uint32_t link = 0) {
  Register<uint8_t> bytes;
  bytes.value = step({nullptr, 0, src.value}, "to_bits", spacing);
  return store(mode, 32 / spacing, dst, bytes, 0, link);
}

ASCEND_SIM_STEP void prime(UnalignedLoad& buffer, const volatile void* src) {
  buffer.value = step({nullptr, 0, 0, 0, 0, 0, src}, "marker", Text{"prime"});
}
ASCEND_SIM_STEP void flush(const UnalignedStore& buffer) {
  step({nullptr, 0, 0, 0, buffer.value}, "marker", Text{"flush"});
}

template <class R, class T, class Index>
ASCEND_SIM_STEP void gather(R& dst, const T* src, const Index& index, const Mask& mask) {
  out(dst, step({&dst, mask.value, in(index), 0, 0, 0, src}, "gather", Shape<R>{}, Shape<Index>{}, int{sizeof(T)}));
}
template <class R, class Index>
ASCEND_SIM_STEP void gather_blocks(R& dst, const volatile void* src, const Index& index, const Mask& mask) {
  dst.value = step({&dst, mask.value, index.value, 0, 0, 0, src}, "gather_blocks", Shape<R>{});
}
template <class R, class Index>
ASCEND_SIM_STEP void scatter(const volatile void* dst, const R& src, const Index& index, const Mask& mask) {
  step({nullptr, mask.value, in(src), in(index), 0, 0, dst, 0, Reach::ANYWHERE}, "scatter", Shape<R>{}, Shape<Index>{});
}

// Squeezing with AR: the squeeze claims the next bytes, and the store that follows it fills them.
template <class R>
ASCEND_SIM_STEP void squeeze(R& dst, const R& src, const Mask& mask, bool counts) {
  if (counts) step({nullptr, 0, mask.value}, "counter", Text{"claim"}, Shape<R>{});
  convert("squeeze", dst, src, mask.value);
}
ASCEND_SIM_STEP void clear_counter() { step({}, "counter", Text{"clear"}, Shape<Register<uint8_t>>{}); }
template <class R>
ASCEND_SIM_STEP void store_squeezed(const volatile void* dst, const R& src, UnalignedStore& buffer) {
  uint32_t claim = step({}, "counter", Text{"read"}, Shape<R>{});
  buffer.value =
      step({nullptr, 0, src.value, claim, buffer.value, 0, dst, 0, Reach::ANYWHERE}, "store_squeezed", Shape<R>{});
}

template <class T, class Source>
ASCEND_SIM_STEP void dump(const Source& source, uint32_t label, uint32_t count) {
  if constexpr (std::is_pointer_v<std::decay_t<Source>>) {
    const int32_t length = count;
    step({nullptr, 0, 0, 0, 0, label, source, length}, "dump", Type<T>{}, true);
  } else {
    step({nullptr, 0, in(source), 0, 0, label, nullptr, static_cast<int32_t>(count)}, "dump", Type<T>{}, false);
  }
#ifdef ASCEND_SIM_DEVICE
  ascend_sim_vf_preview();
#endif
}

template <class... Arguments>
inline constexpr bool starts_threads = false;

}  // namespace ascend_sim::registers

// The rewriter gives these names to `printf`, `asc_dump` and `asc_dump_ubuf` in a vector function.
// Values are copied, so that it is the learner's own code that loads them.
template <class... Values>
ASCEND_SIM_API int ascend_sim_vf_printf(const char* format, Values... values) {
  return ascend_sim::issue("registers.printf", ascend_sim::Text{format}, ascend_sim::printable(values)...);
}
template <class T, class Source>
ASCEND_SIM_API void asc_dump_reg(const Source& source, uint32_t label, uint32_t count) {
  ascend_sim::registers::dump<T>(source, label, count);
}
template <class T>
ASCEND_SIM_API void asc_dump_reg(T* source, uint32_t label, uint32_t count) {
  ascend_sim::registers::dump<T>(source, label, count);
}
namespace AscendC {
using ::ascend_sim_vf_printf;
}

namespace ascend_sim::registers {
template <class First, class... Others>
inline constexpr bool starts_threads<First, Others...> = std::is_same_v<std::decay_t<First>, dim3>;
}

template <auto function, class... Arguments,
          std::enable_if_t<!ascend_sim::registers::starts_threads<Arguments...>, int> = 0>
ASCEND_SIM_API void asc_vf_call(Arguments&&... arguments) {
  ASCEND_SIM_CALL(function, arguments...);
}
namespace AscendC {
using ::asc_vf_call;
}
