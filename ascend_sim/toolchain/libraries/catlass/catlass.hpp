// A matmul library in five layers, with the names of the vendor's CATLASS. The code is ascend-sim's own.
//
//   device   gemm/device/                    the host's call
//   kernel   gemm/kernel/                    which core computes which block of the result
//   block    gemm/block/, epilogue/block/    one core's pipeline for one block
//   tile     gemm/tile/, epilogue/tile/      one copy, or one piece of arithmetic
//   basic    kernel_operator.h               DataCopy, LoadData, Mmad, Fixpipe, Mul...
//
// Each layer calls only the one below it. To read it all, start at gemm/kernel/basic_matmul.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernel_operator.h"

#define CATLASS_DEVICE __aicore__ inline
#define CATLASS_HOST_DEVICE __host__ __aicore__ inline __attribute__((always_inline))
#define CATLASS_GLOBAL __global__ __aicore__

namespace Catlass {

constexpr uint32_t BYTE_PER_BLK = 32;              // the unit of UB
constexpr uint32_t BYTE_PER_VECTOR_FRACTAL = 256;  // one repeat of a vector instruction
constexpr uint32_t BYTE_PER_C0 = 32;               // one row of a fractal
constexpr uint32_t C0_NUM_PER_FRACTAL = 16;        // its rows
constexpr uint32_t BYTE_PER_FRACTAL = BYTE_PER_C0 * C0_NUM_PER_FRACTAL;

template <class T, class U>
CATLASS_HOST_DEVICE constexpr T CeilDiv(T dividend, U divisor)
{
    return (dividend + divisor - 1) / divisor;
}

template <class T, class U>
CATLASS_HOST_DEVICE constexpr T RoundUp(T value, U multiple)
{
    return CeilDiv(value, multiple) * multiple;
}

template <class T>
CATLASS_HOST_DEVICE constexpr T Min(T a, T b)
{
    return a < b ? a : b;
}

// An address in GM, as a tensor of this type.
template <class Element>
CATLASS_DEVICE AscendC::GlobalTensor<Element> InGm(GM_ADDR address)
{
    AscendC::GlobalTensor<Element> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ Element*>(address));
    return tensor;
}

// For a static_assert that is to fail only when its template is used.
template <class...>
constexpr bool DEPENDENT_FALSE = false;

}  // namespace Catlass
