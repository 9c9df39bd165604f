// What host code can ask about the chip, and the macros that define a tiling struct.
#pragma once

#include <cstring>

#include "../language.h"

// `isa/host.py` answers. `query` is a name, and perhaps a space and a text. `names` are those of `numbers`, with
// commas between. Returns false if it refused.
extern "C" bool ascend_sim_ask_host(const char* query, const char* names, const int64_t* numbers, int count,
                                    int32_t* answer, int room);

namespace fe {
class PlatFormInfos;
}

enum class NpuArch : uint32_t { DAV_2201 = 2201, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, RESERVED_VERSION = 99999 };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos*, const char* soc = nullptr) {
    char query[64] = "platform ";
    if (soc) strncat(query, soc, sizeof query - sizeof "platform ");
    ascend_sim_ask_host(query, "", nullptr, 0, &facts_.arch, sizeof facts_ / sizeof(int32_t));
  }

  uint32_t GetCoreNum() const { return facts_.vector_cores; }
  uint32_t GetCoreNumAic() const { return facts_.cube_cores; }
  uint32_t GetCoreNumAiv() const { return facts_.vector_cores; }
  uint32_t GetVecRegLen() const { return 256; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(facts_.arch); }
  SocVersion GetSocVersion() const { return static_cast<SocVersion>(facts_.soc_version); }
  void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << static_cast<int>(size); }

  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube, uint32_t vector) const {
    uint32_t ratio = cube && vector > cube ? vector / cube : 1;
    return (slices + ratio - 1) / ratio;
  }

  void GetCoreMemSize(const CoreMemType& memory, uint64_t& size) const {
    const int64_t sizes[] = {facts_.l0a, facts_.l0b, facts_.l0c, facts_.l1, int64_t{facts_.l2_mib} << 20,
                             facts_.ub - reserved_, int64_t{facts_.gm_mib} << 20, facts_.fixpipe, facts_.bias, 0};
    size = sizes[static_cast<int>(memory)];
  }

 private:
  struct Facts {
    int32_t arch, soc_version, cube_cores, vector_cores, l0a, l0b, l0c, l1, fixpipe, bias, ub, l2_mib, gm_mib;
  } facts_{};
  int32_t reserved_ = 0;
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* soc = "") {
    static PlatformAscendC platform(nullptr, soc);
    return &platform;
  }
};

}  // namespace platform_ascendc

// The bytes of a tiling struct are its fields, as the kernel declares them.
#define ASCEND_SIM_TILING_BYTES(Name)                 \
  size_t GetDataSize() const { return sizeof(Name); } \
  void SaveToBuffer(void* buffer, size_t room) const { memcpy(buffer, this, room < sizeof(Name) ? room : sizeof(Name)); }

#define BEGIN_TILING_DATA_DEF(Name) \
  struct Name {                     \
    ASCEND_SIM_TILING_BYTES(Name)
#define TILING_DATA_FIELD_DEF(Type, name) \
  Type name{};                            \
  void set_##name(Type value) { name = value; } \
  Type get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) \
  Type name[count]{};                                \
  void set_##name(const Type* values) { memcpy(name, values, sizeof name); } \
  Type* get_##name() { return name; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name{}
#define END_TILING_DATA_DEF }
// It ties the struct to a packaged operator, which a direct launch has no use for.
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
