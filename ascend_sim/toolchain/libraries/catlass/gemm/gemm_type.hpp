#pragma once

#include "catlass/layout/layout.hpp"

namespace Catlass::Gemm {

// What a matrix holds, and how it lies in GM.
template <class Element_, class Layout_>
struct GemmType {
    using Element = Element_;
    using Layout = Layout_;
};

// The type in which the cube sums products of this one.
template <class Element>
using AccumulatorOf = std::conditional_t<std::is_same_v<Element, int8_t>, int32_t, float>;

}  // namespace Catlass::Gemm
