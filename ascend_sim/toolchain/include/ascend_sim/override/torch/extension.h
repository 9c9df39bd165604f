// In place of torch's own, which declares every operator and takes three times as long to compile.
// The build adds the header of each `at::` function that the source names.
#pragma once

#include <ascend_sim/torch_core.h>

#ifdef ASCEND_SIM_TORCH_HEADERS
#include ASCEND_SIM_TORCH_HEADERS
#else
#include <ATen/ATen.h>
#include <torch/csrc/utils/pybind.h>
#endif

namespace torch {

using namespace at;
using Dtype = at::ScalarType;
constexpr auto kUInt8 = at::kByte, kInt8 = at::kChar, kInt16 = at::kShort, kInt32 = at::kInt, kInt64 = at::kLong;
constexpr auto kFloat16 = at::kHalf, kFloat32 = at::kFloat, kFloat64 = at::kDouble;

}  // namespace torch
