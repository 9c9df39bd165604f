// The Tensor API's shapes, strides and layouts.
//
// Every run-time number becomes an int64_t, so that a type tells only how a tuple is nested. That keeps the
// instantiations few, and builds quick.
#pragma once

#include "../basic/tensors.h"

namespace ascend_sim {

template <size_t number>
using Int = std::integral_constant<size_t, number>;

template <class... Items>
struct Tuple {
  static constexpr size_t size = 0;
  ASCEND_SIM_API void put_items() const {}
};
template <class First, class... Rest>
struct Tuple<First, Rest...> {
  static constexpr size_t size = 1 + sizeof...(Rest);
  First first{};
  Tuple<Rest...> rest;

  ASCEND_SIM_API constexpr Tuple() {}
  ASCEND_SIM_API constexpr Tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}
  ASCEND_SIM_API constexpr Tuple(const First& head, const Tuple<Rest...>& tail, bool, bool) : first(head), rest(tail) {}
  template <size_t index>
  ASCEND_SIM_API constexpr const auto& get() const {
    if constexpr (index == 0) return first;
    else return rest.template get<index - 1>();
  }
  ASCEND_SIM_API void put_items() const {
    if constexpr (std::is_convertible_v<First, int64_t>) ascend_sim_put('q', first);
    else first.ascend_sim_record();
    rest.put_items();
  }
  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put('l', size), put_items(); }
};

template <class T>
inline constexpr bool is_tuple = false;
template <class... Items>
inline constexpr bool is_tuple<Tuple<Items...>> = true;
template <class T>
inline constexpr size_t depth_of = 0;
template <class... Items>
inline constexpr size_t depth_of<Tuple<Items...>> = 1 + std::max({size_t{0}, depth_of<Items>...});

template <class T>
using Item = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
using Pair = Tuple<int64_t, int64_t>;
using Nested = Tuple<Pair, Pair>;

template <class First, class... Rest>
ASCEND_SIM_API constexpr Tuple<First, Rest...> prepend(const First& first, const Tuple<Rest...>& rest) {
  return {first, rest, true, true};
}

// Elements in a shape.
template <class Shape>
ASCEND_SIM_API constexpr int64_t size_of(const Shape& shape) {
  if constexpr (!is_tuple<Shape>) return shape;
  else if constexpr (Shape::size == 0) return 1;
  else return size_of(shape.first) * size_of(shape.rest);
}

// The largest product of a length and its stride; or, with `span`, the offset of the last element.
template <class Shape, class Stride>
ASCEND_SIM_API constexpr int64_t reach_of(const Shape& shape, const Stride& stride, bool span) {
  if constexpr (!is_tuple<Shape>) {
    return (shape - span) * stride;
  } else if constexpr (Shape::size == 0) {
    return 0;
  } else {
    int64_t first = reach_of(shape.first, stride.first, span), rest = reach_of(shape.rest, stride.rest, span);
    return span ? first + rest : first > rest ? first : rest;
  }
}

// A single number for a nested axis counts through its inner part first.
template <class Coord, class Shape, class Stride>
ASCEND_SIM_API constexpr int64_t offset_in(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!is_tuple<Shape>) {
    return coord * stride;
  } else if constexpr (Shape::size == 0) {
    return 0;
  } else if constexpr (is_tuple<Coord>) {
    static_assert(Coord::size == Shape::size, "the coordinate needs one entry for each axis of the layout");
    return offset_in(coord.first, shape.first, stride.first) + offset_in(coord.rest, shape.rest, stride.rest);
  } else if constexpr (Shape::size == 1) {
    return offset_in(coord, shape.first, stride.first);
  } else {
    int64_t inner = size_of(shape.first) ? size_of(shape.first) : 1;
    return offset_in(coord % inner, shape.first, stride.first) + offset_in(coord / inner, shape.rest, stride.rest);
  }
}

// The shape of a slice: at most `wanted`, and no further than the end. Fractals stay whole.
template <class Coord, class Shape, class Wanted>
ASCEND_SIM_API constexpr auto sliced(const Coord& coord, const Shape& shape, const Wanted& wanted) {
  if constexpr (!is_tuple<Coord>) {
    int64_t left = size_of(shape) - coord, length = size_of(wanted) < left ? size_of(wanted) : left;
    if constexpr (is_tuple<Shape>) return Pair(shape.first, length > 0 ? (length - 1) / shape.first + 1 : length);
    else return length;
  } else if constexpr (Coord::size == 0) {
    return Tuple<>{};
  } else {
    return prepend(sliced(coord.first, shape.first, wanted.first), sliced(coord.rest, shape.rest, wanted.rest));
  }
}

// Row-major strides, in units of `unit`.
template <class Shape>
ASCEND_SIM_API constexpr auto packed(const Shape& shape, int64_t unit) {
  if constexpr (!is_tuple<Shape>) return unit;
  else if constexpr (Shape::size == 0) return Tuple<>{};
  else return prepend(packed(shape.first, unit * size_of(shape.rest)), packed(shape.rest, unit));
}

template <class T, class = void>
inline constexpr int64_t constant_in = -1;
template <class T>
inline constexpr int64_t constant_in<T, std::void_t<decltype(T::value)>> = T::value;

// Leaves out the entries of `items` whose bit is set in `axes`, unless `shape` is known not to be 1 there.
template <size_t axes, class Shape, class Items>
ASCEND_SIM_API constexpr auto without(const Shape& shape, const Items& items) {
  if constexpr (Items::size == 0) return items;
  else if constexpr (axes & 1 && constant_in<decltype(shape.first)> <= 1) return without<axes / 2>(shape.rest, items.rest);
  else return prepend(items.first, without<axes / 2>(shape.rest, items.rest));
}
template <class Items>
ASCEND_SIM_API constexpr auto unwrapped(const Items& items) {
  if constexpr (Items::size == 1 && depth_of<Items> > 1) return items.first;
  else return items;
}

}  // namespace ascend_sim

template <class... Items>
struct std::tuple_size<ascend_sim::Tuple<Items...>> : std::integral_constant<size_t, sizeof...(Items)> {};
template <size_t index, class... Items>
struct std::tuple_element<index, ascend_sim::Tuple<Items...>> : std::tuple_element<index, const std::tuple<Items...>> {};

namespace AscendC::Std {

struct ignore_t {
  static constexpr const char* name = "";
};
template <size_t index, class... Items>
ASCEND_SIM_API constexpr const auto& get(const ascend_sim::Tuple<Items...>& items) {
  return items.template get<index>();
}

}  // namespace AscendC::Std

namespace AscendC::Te {

using _0 = ascend_sim::Int<0>;
using _1 = ascend_sim::Int<1>;
using _2 = ascend_sim::Int<2>;
using _4 = ascend_sim::Int<4>;
using _8 = ascend_sim::Int<8>;
using _16 = ascend_sim::Int<16>;
using _32 = ascend_sim::Int<32>;
using _64 = ascend_sim::Int<64>;
using _128 = ascend_sim::Int<128>;
using _256 = ascend_sim::Int<256>;

#define ASCEND_SIM_TUPLE(Name)                                                  \
  template <class... Items>                                                     \
  using Name = ascend_sim::Tuple<ascend_sim::Item<Items>...>;                   \
  template <class... Items>                                                     \
  ASCEND_SIM_API constexpr Name<Items...> Make##Name(const Items&... items) {   \
    return Name<Items...>(items...);                                            \
  }
ASCEND_SIM_TUPLE(Shape)
ASCEND_SIM_TUPLE(Stride)
ASCEND_SIM_TUPLE(Coord)
#undef ASCEND_SIM_TUPLE

template <size_t... path, class Items>
ASCEND_SIM_API constexpr auto Get(const Items& items);

template <class ShapeType, class StrideType, class Pattern = Std::ignore_t>
struct Layout {
  using pattern = Pattern;
  static constexpr size_t depth = ascend_sim::depth_of<ShapeType>;
  static constexpr size_t rank = std::conditional_t<depth == 0, ascend_sim::Tuple<int>, ShapeType>::size;
  ShapeType lengths;
  StrideType steps;

  ASCEND_SIM_API constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : lengths(shape), steps(stride) {}
  ASCEND_SIM_API constexpr const Layout& layout() const { return *this; }
  template <size_t... path>
  ASCEND_SIM_API constexpr auto Shape() const { return Te::Get<path...>(lengths); }
  template <size_t... path>
  ASCEND_SIM_API constexpr auto Stride() const { return Te::Get<path...>(steps); }
  template <size_t... path>
  ASCEND_SIM_API constexpr auto Get() const { return Te::Get<path...>(ascend_sim::Tuple<ShapeType, StrideType>(lengths, steps)); }
  template <size_t... path>
  ASCEND_SIM_API constexpr size_t Rank() const { return decltype(Te::Get<path...>(*this))::rank; }
  template <size_t... path>
  ASCEND_SIM_API constexpr int64_t Size() const { return ascend_sim::size_of(Shape<path...>()); }
  template <size_t... axes>
  ASCEND_SIM_API constexpr int64_t Capacity() const {
    if constexpr (sizeof...(axes) == 0) return ascend_sim::reach_of(lengths, steps, false);
    else return ascend_sim::reach_of(MakeShape(Shape<axes>()...), MakeStride(Stride<axes>()...), false);
  }
  template <class Position>
  ASCEND_SIM_API constexpr int64_t operator()(const Position& coord) const { return ascend_sim::offset_in(coord, lengths, steps); }
};

template <size_t first, size_t... rest, class Items>
ASCEND_SIM_API constexpr auto ascend_sim_descend(const Items& items) {
  using std::get, Std::get;
  return Get<rest...>(get<first>(items));
}
template <size_t... path, class S, class T, class P>
ASCEND_SIM_API constexpr auto ascend_sim_part(const Layout<S, T, P>& layout) {
  return Layout(Get<path...>(layout.lengths), Get<path...>(layout.steps));
}
template <class T>
inline constexpr bool IsLayoutV = false;
template <class S, class T, class P>
inline constexpr bool IsLayoutV<Layout<S, T, P>> = true;

template <size_t... path, class Items>
ASCEND_SIM_API constexpr auto Get(const Items& items) {
  if constexpr (sizeof...(path) == 0) return items;
  else if constexpr (IsLayoutV<Items>) return ascend_sim_part<path...>(items);
  else return ascend_sim_descend<path...>(items);
}

template <class Pattern, class Trait = void, class S, class T>
ASCEND_SIM_API constexpr Layout<S, T, Pattern> MakePatternLayout(const S& shape, const T& stride) { return {shape, stride}; }
template <class S, class T>
ASCEND_SIM_API constexpr Layout<S, T> MakeLayout(const S& shape, const T& stride) { return {shape, stride}; }
template <class S>
ASCEND_SIM_API constexpr auto MakeLayout(const S& shape) {
  static_assert(ascend_sim::depth_of<S> == 1, "ascend-sim cannot deduce the stride of a nested shape yet: pass one");
  return MakeLayout(shape, ascend_sim::packed(shape, 1));
}

#define ASCEND_SIM_QUERY(Name, ...)                                             \
  template <size_t... axes, class S, class T, class P>                          \
  ASCEND_SIM_API constexpr auto Name(const Layout<S, T, P>& layout) { return __VA_ARGS__; }
ASCEND_SIM_QUERY(Select, MakeLayout(MakeShape(layout.template Shape<axes>()...), MakeStride(layout.template Stride<axes>()...)))
ASCEND_SIM_QUERY(Size, layout.template Size<axes...>())
ASCEND_SIM_QUERY(Rank, layout.template Rank<axes...>())
ASCEND_SIM_QUERY(Capacity, layout.template Capacity<axes...>())
ASCEND_SIM_QUERY(Coshape, 1 + ascend_sim::reach_of(layout.template Shape<axes...>(), layout.template Stride<axes...>(), true))
ASCEND_SIM_QUERY(Cosize, Coshape<axes...>(layout))
#undef ASCEND_SIM_QUERY
#define ASCEND_SIM_PICK(Part)                                                   \
  template <size_t... axes, class S, class T, class P>                          \
  ASCEND_SIM_API constexpr auto Get##Part(const Layout<S, T, P>& layout) {      \
    if constexpr (sizeof...(axes) > 1) return Select<axes...>(layout).Part();   \
    else return layout.template Part<axes...>();                                \
  }
ASCEND_SIM_PICK(Shape)
ASCEND_SIM_PICK(Stride)
#undef ASCEND_SIM_PICK

template <size_t... axes, class S, class T, class P>
ASCEND_SIM_API constexpr auto Squeeze(const Layout<S, T, P>& layout) {
  using namespace ascend_sim;
  constexpr size_t chosen = (... | (size_t{1} << axes));
  return MakePatternLayout<P>(unwrapped(without<chosen>(layout.lengths, layout.lengths)),
                              unwrapped(without<chosen>(layout.lengths, layout.steps)));
}
template <class T>
using GetLayoutPattern = typename std::decay_t<T>::pattern;

// A pattern knows the shape and stride of a matrix of r x c, with c0 elements in a fractal's short side.
#define ASCEND_SIM_PATTERN(Name, usual_c0, Form, shape, stride)                                        \
  struct Name##LayoutPtn {                                                                             \
    static constexpr const char* name = #Name;                                                         \
    static constexpr int64_t c0 = usual_c0;                                                            \
    using Frame = Layout<ascend_sim::Form, ascend_sim::Form, Name##LayoutPtn>;                         \
    ASCEND_SIM_API static constexpr Frame frame(int64_t r, int64_t c, int64_t c0) {                    \
      [[maybe_unused]] int64_t r16 = (r + 15) / 16, c16 = (c + 15) / 16;                               \
      [[maybe_unused]] int64_t rc0 = (r + c0 - 1) / c0, cc0 = (c + c0 - 1) / c0;                       \
      using P [[maybe_unused]] = ascend_sim::Pair;                                                     \
      return {ascend_sim::Form shape, ascend_sim::Form stride};                                        \
    }                                                                                                  \
  };
ASCEND_SIM_PATTERN(ND, 1, Pair, (r, c), (c, 1))
ASCEND_SIM_PATTERN(DN, 1, Pair, (r, c), (1, r))
ASCEND_SIM_PATTERN(NDExt, 1, Nested, (P(1, r), P(1, c)), (P(0, c), P(0, 1)))
ASCEND_SIM_PATTERN(DNExt, 1, Nested, (P(1, r), P(1, c)), (P(0, 1), P(0, r)))
ASCEND_SIM_PATTERN(NZ, 16, Nested, (P(16, r16), P(c0, cc0)), (P(c0, 16 * c0), P(1, 16 * r16 * c0)))
ASCEND_SIM_PATTERN(ZN, 16, Nested, (P(c0, rc0), P(16, c16)), (P(1, 16 * c16 * c0), P(c0, 16 * c0)))
ASCEND_SIM_PATTERN(ZZ, 16, Nested, (P(16, r16), P(c0, cc0)), (P(c0, 16 * cc0 * c0), P(1, 16 * c0)))
ASCEND_SIM_PATTERN(NN, 2, Nested, (P(c0, rc0), P(16, c16)), (P(1, 16 * c0), P(c0, 16 * rc0 * c0)))
ASCEND_SIM_PATTERN(ScaleAND, 2, Nested, (P(1, r), P(1, c)), (P(0, c), P(0, 1)))
ASCEND_SIM_PATTERN(ScaleADN, 2, Nested, (P(1, r), P(2, c / 2)), (P(0, 2), P(1, 2 * r)))
ASCEND_SIM_PATTERN(ScaleBND, 2, Nested, (P(2, r / 2), P(1, c)), (P(1, 2 * c), P(0, 2)))
ASCEND_SIM_PATTERN(ScaleBDN, 2, Nested, (P(1, r), P(1, c)), (P(0, 1), P(0, r)))
#undef ASCEND_SIM_PATTERN
#define ASCEND_SIM_FEATURE_MAP(Name)             \
  struct Name##LayoutPtn {                       \
    static constexpr const char* name = #Name;   \
    static constexpr int64_t c0 = 1;             \
  };
ASCEND_SIM_FEATURE_MAP(NCHW)
ASCEND_SIM_FEATURE_MAP(NHWC)
ASCEND_SIM_FEATURE_MAP(NC1HWC0)
#undef ASCEND_SIM_FEATURE_MAP

template <class T, class C0>
struct LayoutTrait {
  static constexpr C0 C0_ELEMENT{};
};
template <class T = uint16_t>
using LayoutTraitDefault = LayoutTrait<T, ascend_sim::Int<std::is_same_v<T, fp8_e8m0_t> ? 2 : 256 / ascend_sim::bits_of<T>>>;

// C0 from a trait, a constant or an element type.
template <class Trait, class = void>
inline constexpr int64_t ascend_sim_c0 =
    ascend_sim::constant_in<Trait> < 0 ? LayoutTraitDefault<Trait>::C0_ELEMENT : ascend_sim::constant_in<Trait>;
template <class Trait>
inline constexpr int64_t ascend_sim_c0<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;

template <class Pattern, size_t c0 = Pattern::c0>
ASCEND_SIM_API constexpr auto MakeFrameLayout(int64_t rows, int64_t columns) { return Pattern::frame(rows, columns, c0); }
template <class Pattern, size_t c0 = Pattern::c0>
ASCEND_SIM_API constexpr auto MakeFrameLayout(int64_t batch, int64_t rows, int64_t columns) {
  auto one = Pattern::frame(rows, columns, c0);
  return MakePatternLayout<Pattern>(MakeShape(batch, one.lengths), MakeStride(one.Size(), one.steps));
}
template <class Pattern, class... More>
ASCEND_SIM_API constexpr auto MakeFrameLayout(int64_t n, int64_t second, int64_t third, int64_t fourth, More... more) {
  auto shape = MakeShape(n, second, third, fourth, int64_t{more}...);
  return MakePatternLayout<Pattern>(shape, ascend_sim::packed(shape, 1));
}
template <class Pattern, class Trait>
ASCEND_SIM_API constexpr auto MakeFrameLayout(int64_t rows, int64_t columns) {
  return Pattern::frame(rows, columns, ascend_sim_c0<Trait>);
}
template <class Pattern, class Trait>
ASCEND_SIM_API constexpr auto MakeFrameLayout(int64_t batch, int64_t rows, int64_t columns) {
  return MakeFrameLayout<Pattern, ascend_sim_c0<Trait>>(batch, rows, columns);
}

template <class Pattern, class Trait = ascend_sim::Int<Pattern::c0>>
struct FrameLayoutFormat {
  template <class... Lengths>
  ASCEND_SIM_API constexpr auto operator()(Lengths... lengths) const { return MakeFrameLayout<Pattern, Trait>(lengths...); }
};

}  // namespace AscendC::Te

// The basic API has the same layouts.
namespace AscendC {
using Te::Coord, Te::Layout, Te::MakeCoord, Te::MakeLayout, Te::MakeShape, Te::MakeStride, Te::Shape, Te::Stride;
}
