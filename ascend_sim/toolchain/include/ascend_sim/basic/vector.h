// Vector instructions on tensors in UB.
#pragma once

#include "tensors.h"

namespace AscendC {

template <class T>
ASCEND_SIM_API void Add(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) {
  ascend_sim::issue("vector.add", dst, src0, src1, count);
}

}  // namespace AscendC
