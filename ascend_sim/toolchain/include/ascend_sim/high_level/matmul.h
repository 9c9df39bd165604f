// The Matmul object. It holds only its number: `isa/matmul/api.py` has its state and its methods.
#pragma once

#include "../basic/queues.h"
#include "matmul_config.h"

namespace AscendC {

template <TPosition position, CubeFormat cubeFormat, class Element, bool transposes = false,
          LayoutMode layoutMode = LayoutMode::NONE, bool shared = false, TPosition = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = position;
  static constexpr CubeFormat format = cubeFormat;
  static constexpr LayoutMode layout = layoutMode;
  static constexpr bool isTrans = transposes, ibShare = shared;
  static constexpr ascend_sim::Nothing scaleFormat{};
  static constexpr bool isSparse = false;
};

template <TPosition position, TPosition indexPosition, CubeFormat cubeFormat, class Element, bool transposes = false,
          LayoutMode layoutMode = LayoutMode::NONE, bool shared = false>
struct SparseMatmulType : MatmulType<position, cubeFormat, Element, transposes, layoutMode, shared> {
  static constexpr bool isSparse = true;
};

template <TPosition position, TPosition scalePosition, CubeFormat cubeFormat, class Element, bool transposes = false,
          TPosition = TPosition::GM, CubeFormat scalesFormat = CubeFormat::ND, bool scalesTransposed = transposes,
          TPosition = TPosition::GM, LayoutMode layoutMode = LayoutMode::NONE, bool shared = false>
struct MatmulTypeWithScale : MatmulType<position, cubeFormat, Element, transposes, layoutMode, shared> {
  static constexpr CubeFormat scaleFormat = scalesFormat;
  static constexpr bool isScaleTrans = scalesTransposed;
};

template <class T>
struct GetMmDstType {
  using Type = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

template <auto copyOut = nullptr, auto copyA = nullptr, auto copyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr bool ascend_sim_used[] = {!std::is_null_pointer_v<decltype(copyA)>, !std::is_null_pointer_v<decltype(copyB)>,
                                             !std::is_null_pointer_v<decltype(copyOut)>};

  // Python has stopped in the middle of a product, and wants a base block in L1.
  ASCEND_SIM_API static void ascend_sim_copy_in(uint64_t tiling, uint64_t data) {
    int64_t got[7];
    for (int at = 0; at < 7; ++at) got[at] = ascend_sim::issue("matmul.callback_argument", at);
    const LocalTensor<int8_t> staged(ascend_sim::slice_of(got[1]), got[0] ? TPosition::B1 : TPosition::A1);
    const void* gm = reinterpret_cast<const void*>(ASCEND_SIM_BASE + got[2]);
    if constexpr (ascend_sim_used[0]) {
      if (!got[0]) ASCEND_SIM_CALL(copyA, staged, gm, got[3], got[4], got[5], got[6], tiling, data);
    }
    if constexpr (ascend_sim_used[1]) {
      if (got[0]) ASCEND_SIM_CALL(copyB, staged, gm, got[3], got[4], got[5], got[6], tiling, data);
    }
  }
};

namespace Impl::Detail {
#define ASCEND_SIM_POLICY(Name, tiles)                       \
  template <const auto&, class...>                           \
  struct Name {                                              \
    static constexpr const char* ascend_sim_tiles = tiles;   \
  };
ASCEND_SIM_POLICY(MatmulPolicy, "")
ASCEND_SIM_POLICY(MatmulWithScalePolicy, "")
ASCEND_SIM_POLICY(NBuffer33MatmulPolicy, "")
ASCEND_SIM_POLICY(TrianUpperMatmulPolicy, "upper")
ASCEND_SIM_POLICY(TrianLowerMatmulPolicy, "lower")
ASCEND_SIM_POLICY(SplitMMatmulPolicy, "split M")
ASCEND_SIM_POLICY(SplitNMatmulPolicy, "split N")
#undef ASCEND_SIM_POLICY
}  // namespace Impl::Detail

namespace Impl {
constexpr int QUEUE_DEPTH = 1;
}
constexpr int32_t DEFAULT_C0_SIZE = 32;

template <class A, class B, class C, class Bias = C, const auto& settings = CFG_NORM, class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
class Matmul {
  using Text = ascend_sim::Text;
  using Result = typename C::T;

 public:
  ASCEND_SIM_API void Init(const TCubeTiling* tiling, TPipe* = nullptr) {
    static constexpr MatmulApiStaticTiling fixed = ascend_sim::static_tiling(settings);
    const char* unsupported = Callbacks::ascend_sim_used[2] ? "a callback for C" : fixed.cfg.intraBlockPartSum ? "`intraBlockPartSum`" : "";
    const TCubeTiling given = tiling ? *tiling : TCubeTiling{};
    number_ = ascend_sim::issue("matmul.init", given, fixed, fixed.cfg, Text{unsupported},
                                Text{Policy<settings>::ascend_sim_tiles}, Callbacks::ascend_sim_used, Kind<A>{}, Kind<B>{},
                                Kind<C>{});
  }
  // It picks the vendor's message queue. Ours follows from the core that calls.
  ASCEND_SIM_API void SetSubBlockIdx(uint8_t) {}
  ASCEND_SIM_API void End() { call("end"); }

  template <template <class> class Tensor>
  ASCEND_SIM_API void SetTensorA(const Tensor<typename A::T>& a, bool transposed = false) {
    call("set_tensor", a, transposed, Text{"A"});
  }
  template <template <class> class Tensor>
  ASCEND_SIM_API void SetTensorB(const Tensor<typename B::T>& b, bool transposed = false) {
    call("set_tensor", b, transposed, Text{"B"});
  }
  template <class Tensor>
  ASCEND_SIM_API void SetTensorScaleA(const Tensor& scales, bool transposed = false) {
    call("set_scales", scales, transposed, Text{"A"});
  }
  template <class Tensor>
  ASCEND_SIM_API void SetTensorScaleB(const Tensor& scales, bool transposed = true) {
    call("set_scales", scales, transposed, Text{"B"});
  }
  template <template <class> class Tensor>
  ASCEND_SIM_API void SetBias(const Tensor<typename Bias::T>& bias) {
    call("set_bias", bias);
  }
  ASCEND_SIM_API void SetSparseIndex(const GlobalTensor<uint8_t>& indices) { call("set_sparse_index", indices); }
  ASCEND_SIM_API void SetUserDefInfo(uint64_t tiling) { for_callbacks_[0] = tiling; }
  ASCEND_SIM_API void SetSelfDefineData(uint64_t data) { for_callbacks_[1] = data; }
  ASCEND_SIM_API void DisableBias() { call("set_bias", nullptr); }
  ASCEND_SIM_API void ClearBias() { call("set_bias", nullptr); }
  ASCEND_SIM_API void SetQuantScalar(uint64_t scale) { call("set_quantisation", scale); }
  ASCEND_SIM_API void SetQuantVector(const GlobalTensor<uint64_t>& scales) { call("set_quantisation", scales); }
  ASCEND_SIM_API void SetHF32(bool enable = false, int32_t rounding = 0) { call("set_hf32", enable, rounding); }

  ASCEND_SIM_API void SetTail(int m = -1, int n = -1, int k = -1) { call("set_tail", m, n, k); }
  ASCEND_SIM_API void SetSingleShape(int m, int n, int k) { call("set_tail", m, n, k); }
  ASCEND_SIM_API void SetOrgShape(int m, int n, int k) { call("set_org_shape", m, n, k, k, 0); }
  ASCEND_SIM_API void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) { call("set_org_shape", m, n, ka, kb, kc); }
  template <class T>
  ASCEND_SIM_API void SetWorkspace(const GlobalTensor<T>& workspace) {
    call("set_workspace", workspace);
  }
  template <class T>
  ASCEND_SIM_API void SetWorkspace(const T* workspace, int) {
    call("set_workspace", workspace);
  }
  // Room in UB for converting formats, which our schedule never does there.
  ASCEND_SIM_API void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

  template <bool sync = true>
  ASCEND_SIM_API bool Iterate(bool partialSum = false) {
    return call("iterate", partialSum, nullptr, sync);
  }
  template <bool sync = true, class T>
  ASCEND_SIM_API bool Iterate(bool partialSum, const LocalTensor<T>& inL0c) {
    return call("iterate", partialSum, inL0c, sync);
  }
  template <bool sync = true, template <class> class Tensor>
  ASCEND_SIM_API void GetTensorC(const Tensor<Result>& c, uint8_t atomic = 0, bool sequential = false) {
    call("get_tensor_c", c, atomic, sequential);
  }
  template <bool sync = true>
  ASCEND_SIM_API GlobalTensor<Result> GetTensorC(uint8_t = 0, bool = false) {
    return in_gm(call("take_tile_ahead"));
  }
  template <bool sync = true, template <class> class Tensor>
  ASCEND_SIM_API void IterateAll(const Tensor<Result>& c, uint8_t atomic = 0, bool = false, bool = false) {
    call("iterate_all", c, atomic, sync);
  }
  ASCEND_SIM_API void WaitIterateAll() { call("wait"); }

  template <bool sync = true, bool = false, template <class> class Tensor>
  ASCEND_SIM_API void IterateBatch(const Tensor<Result>& c, uint32_t batchA, uint32_t batchB, bool, uint32_t strideA = 0,
                                   uint32_t strideB = 0, uint32_t strideC = 0) {
    const uint32_t counts[] = {batchA, batchB}, strides[] = {strideA, strideB, strideC};
    call("iterate_batch", c, counts, strides, 0, sync);
  }
  template <bool sync = true, bool = false>
  ASCEND_SIM_API void IterateNBatch(uint32_t rounds, uint32_t batchA, uint32_t batchB, bool, uint32_t strideA = 0,
                                    uint32_t strideB = 0, uint32_t strideC = 0) {
    const uint32_t counts[] = {batchA, batchB}, strides[] = {strideA, strideB, strideC};
    call("iterate_batches", rounds, counts, strides, sync);
  }
  ASCEND_SIM_API void WaitIterateBatch() { call("wait"); }
  template <bool sync = true>
  ASCEND_SIM_API GlobalTensor<Result> GetBatchTensorC(uint32_t, uint32_t, bool = false) {
    return in_gm(call("take_batch", nullptr));
  }
  template <bool sync = true>
  ASCEND_SIM_API void GetBatchTensorC(const LocalTensor<Result>& c, uint32_t, uint32_t, bool = false) {
    call("take_batch", c);
  }

 private:
  template <class Type>
  struct Kind : Type {
    using Type::format, Type::ibShare, Type::isSparse, Type::isTrans, Type::layout, Type::pos, Type::scaleFormat;
    ascend_sim::Type<typename Type::T> type;
    ASCEND_SIM_FIELDS(pos, format, type, isTrans, layout, ibShare, scaleFormat, isSparse)
  };

  template <class... Arguments>
  ASCEND_SIM_API int64_t call(const char* method, const Arguments&... arguments) {
    int64_t reply = ascend_sim::issue("matmul.call", arguments..., number_, Text{method});
    if constexpr (Callbacks::ascend_sim_used[0] || Callbacks::ascend_sim_used[1]) {
      for (; reply < 0; reply = ascend_sim::issue("matmul.callback_done")) {
        Callbacks::ascend_sim_copy_in(for_callbacks_[0], for_callbacks_[1]);
      }
    }
    return reply;
  }

  ASCEND_SIM_API static GlobalTensor<Result> in_gm(int64_t address) {
    GlobalTensor<Result> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<Result*>(ASCEND_SIM_BASE + address));
    return tensor;
  }

  int32_t number_ = 0;
  uint64_t for_callbacks_[2] = {};
};

template <class A, class B, class C, class Bias = C, const auto& settings = CFG_NORM, class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
using MatmulImpl = Matmul<A, B, C, Bias, settings, Callbacks, Policy>;

}  // namespace AscendC

namespace ascend_sim {

ASCEND_SIM_API void init_matmuls() {}
template <class Object>
ASCEND_SIM_API void init_matmuls(Object& object) {
  object.Init(nullptr);
}
template <class Object, class... More>
ASCEND_SIM_API void init_matmuls(Object& object, const TCubeTiling* tiling, More&&... more) {
  object.Init(tiling);
  init_matmuls(more...);
}

// Returns whether this core goes on with the kernel. In a mix kernel, the cube core only serves its vector cores.
template <class... Objects>
ASCEND_SIM_API bool ascend_sim_REGIST_MATMUL_OBJ(bool cube_only, Objects&&... objects) {
  if (ascend_sim_is_cube() && !cube_only && issue("matmul.serve")) return false;
  if (!ascend_sim_is_cube() && cube_only) return false;
  init_matmuls(objects...);
  return true;
}

}  // namespace ascend_sim

// ASCENDC_CUBE_ONLY may be defined after this header was precompiled, so look at what it expands to here.
#define ASCEND_SIM_SPELLING(...) #__VA_ARGS__
#define ASCEND_SIM_EXPANDED(name) ASCEND_SIM_SPELLING(name)
#define ASCEND_SIM_CUBE_ONLY (sizeof(ASCEND_SIM_EXPANDED(ASCENDC_CUBE_ONLY)) != sizeof("ASCENDC_CUBE_ONLY"))
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
  if (!::ascend_sim::ascend_sim_REGIST_MATMUL_OBJ(ASCEND_SIM_CUBE_ONLY, __VA_ARGS__)) return
