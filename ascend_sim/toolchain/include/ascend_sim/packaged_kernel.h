// Comes before a packaged operator's kernel. It is built once for each row of types and each tiling key.
#pragma GCC system_header

#define REGISTER_TILING_DEFAULT(type) using ascend_sim_tiling = type
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) const type name = *reinterpret_cast<const type*>(address)
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(ascend_sim_tiling, name, address)
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
