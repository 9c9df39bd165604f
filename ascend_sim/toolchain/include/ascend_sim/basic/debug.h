// Printing tensors, and stopping a kernel.
#pragma once

#include "tensors.h"

#define ascendc_assert(condition, ...) assert(condition, ##__VA_ARGS__)
#define ASSERT(condition) assert(condition)
// Its second argument is a block of logging code for the vendor's CPU mode.
#define ASCENDC_ASSERT(condition, ...) assert(condition)

namespace AscendC {

template <class... Values>
ASCEND_SIM_API void PRINTF(const char* format, const Values&... values) {
  ascend_sim_printf(format, values...);
}

template <template <class> class Tensor, class T>
ASCEND_SIM_API void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {}) {
  ascend_sim::issue("debug.dump", tensor, label, count, ascend_sim::List<uint32_t>{shape.shape, shape.shapeDim});
}

template <template <class> class Tensor, class T>
ASCEND_SIM_API void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  ascend_sim::issue("debug.dump", tensor[offset], label, count);
}

ASCEND_SIM_API void Trap() { ascend_sim::issue("debug.trap"); }

}  // namespace AscendC

#define ASCEND_SIM_DUMP(name)                                          \
  template <class T>                                                   \
  ASCEND_SIM_API void name(T* input, uint32_t label, uint32_t count) { \
    ascend_sim::issue("debug.dump", input, label, count);              \
  }
ASCEND_SIM_DUMP(asc_dump)
ASCEND_SIM_DUMP(asc_dump_gm)
ASCEND_SIM_DUMP(asc_dump_ubuf)
ASCEND_SIM_DUMP(asc_dump_l1buf)
ASCEND_SIM_DUMP(asc_dump_cbuf)
#undef ASCEND_SIM_DUMP
