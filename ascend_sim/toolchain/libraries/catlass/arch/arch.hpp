#pragma once

#include "catlass/catlass.hpp"

namespace Catlass {
namespace Arch {

// Atlas A2 and A3. Sizes are the bytes that a kernel may use: the compiler keeps the top of UB and of L1.
struct AtlasA2 {
    static constexpr uint32_t NPU_ARCH = 2201;
    static constexpr uint32_t UB_SIZE = 184 * 1024 - 256;
    static constexpr uint32_t L1_SIZE = 512 * 1024 - 256;
    static constexpr uint32_t L0A_SIZE = 64 * 1024;
    static constexpr uint32_t L0B_SIZE = 64 * 1024;
    static constexpr uint32_t L0C_SIZE = 128 * 1024;
};

}  // namespace Arch

namespace arch = Arch;  // as earlier releases of CATLASS spelt it

}  // namespace Catlass
