// Comes before a packaged operator's kernel. It is built once for each row of types and each tiling key.
#pragma GCC system_header

#ifndef ASCEND_SIM_TILING  // A choice of template arguments may bring a struct of its own.
#define ASCEND_SIM_TILING ascend_sim_tiling
#endif

#define REGISTER_TILING_DEFAULT(type) using ascend_sim_tiling = type
// These tell a chip's compiler how large the tiling data are. Here the tiling function's struct does.
#define REGISTER_TILING_FOR_TILINGKEY(condition, type) static_assert(sizeof(type) > 0)
#define REGISTER_NONE_TILING static_assert(true)

#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) const type* name = reinterpret_cast<const type*>(address)
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) const type name = *reinterpret_cast<const type*>(address)
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(ASCEND_SIM_TILING, name, address)
#define GET_TILING_DATA_MEMBER(type, member, name, address) const auto name = reinterpret_cast<const type*>(address)->member

// `toolchain/packages/kernels.py` finds the keys by this spelling.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
