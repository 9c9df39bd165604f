// Copies between GM and UB, and within UB.
#pragma once

#include "tensors.h"

namespace AscendC {

#define ASCEND_SIM_COPY(Destination, Source)                                                    \
  template <class T>                                                                            \
  ASCEND_SIM_API void DataCopy(const Destination<T>& dst, const Source<T>& src, uint32_t count) { \
    ascend_sim::issue("copy.elements", dst, src, count);                                        \
  }
ASCEND_SIM_COPY(LocalTensor, GlobalTensor)
ASCEND_SIM_COPY(GlobalTensor, LocalTensor)
ASCEND_SIM_COPY(LocalTensor, LocalTensor)
#undef ASCEND_SIM_COPY

}  // namespace AscendC
