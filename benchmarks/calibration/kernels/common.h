#pragma once
#include "kernel_operator.h"
using namespace AscendC;

template <class T> __aicore__ GlobalTensor<T> Gm(__gm__ T* pointer, bool bypass = false) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(pointer);
  if (bypass) tensor.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  return tensor;
}

template <class T> __aicore__ LocalTensor<T> Ub(uint32_t address, uint32_t count) {
  return LocalTensor<T>(TPosition::VECCALC, address, count);
}

// The block that starts last gets the first share, which is never a short one. So it alone gives the launch's time.
__aicore__ inline uint32_t Share() { return GetBlockNum() - 1 - GetBlockIdx(); }

// Loads, computes and stores `tiles` times, taking turns with `buffers` sets of buffers.
template <class Load, class Compute, class Store>
__aicore__ void Pipeline(uint32_t tiles, uint32_t buffers, Load load, Compute compute, Store store) {
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    uint32_t side = tile % buffers;
    if (tile >= buffers) WaitFlag<HardEvent::V_MTE2>(side);
    load(tile, side);
    SetFlag<HardEvent::MTE2_V>(side);
    WaitFlag<HardEvent::MTE2_V>(side);
    if (tile >= buffers) WaitFlag<HardEvent::MTE3_V>(side);
    compute(tile, side);
    if (tile + buffers < tiles) SetFlag<HardEvent::V_MTE2>(side);
    SetFlag<HardEvent::V_MTE3>(side);
    WaitFlag<HardEvent::V_MTE3>(side);
    store(tile, side);
    if (tile + buffers < tiles) SetFlag<HardEvent::MTE3_V>(side);
  }
}

__aicore__ inline void GeluOnUb(const LocalTensor<float>& y, const LocalTensor<float>& x, int32_t count) {
  Mul(y, x, x, count);
  Mul(y, y, x, count);
  Muls(y, y, 0.044715f, count);
  Add(y, y, x, count);
  Muls(y, y, -1.595769f, count);
  Exp(y, y, count);
  Adds(y, y, 1.0f, count);
  Div(y, x, y, count);
}

#if __NPU_ARCH__ == 3510
// `Head` is the GELU; `Tail` is five more operations. Each pass of the loop takes `step` elements.
template <bool Head, bool Tail>
__simd_vf__ inline void GeluInRegisters(__ubuf__ float* to, __ubuf__ float* from, uint32_t count, uint32_t step) {
  using namespace Reg;
  RegTensor<float> x, y;
  uint32_t lanes = step;
  MaskReg mask = UpdateMask<float>(lanes);
  if constexpr (!Head) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  for (uint16_t i = 0; i < count / step; ++i) {
    LoadAlign(Head ? x : y, from + i * step);
    if constexpr (Head) {
      Mul(y, x, x, mask), Mul(y, y, x, mask), Muls(y, y, 0.044715f, mask), Add(y, y, x, mask);
      Muls(y, y, -1.595769f, mask), Exp(y, y, mask), Adds(y, y, 1.0f, mask), Div(y, x, y, mask);
    }
    if constexpr (Tail) {
      Adds(y, y, 1.0f, mask), Mul(y, y, y, mask), Muls(y, y, 0.5f, mask), Adds(y, y, -1.0f, mask), Exp(y, y, mask);
    }
    StoreAlign(to + i * step, y, mask);
  }
}
#endif
