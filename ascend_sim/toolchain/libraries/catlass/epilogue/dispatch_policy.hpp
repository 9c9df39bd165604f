// An epilogue's dispatch policy chooses which BlockEpilogue is meant, and so which template arguments follow it.
#pragma once

#include "catlass/arch/arch.hpp"

namespace Catlass::Epilogue {

// D = f(C), element by element.
struct EpilogueAtlasA2ElemWiseNoSource {
    using ArchTag = Arch::AtlasA2;
};

// D = f(C, X), element by element.
struct EpilogueAtlasA2ElemWiseOneSource {
    using ArchTag = Arch::AtlasA2;
};

// D = C x a scale for each column x a scale for each row, with so many buffers in UB for what is copied in and out.
template <uint32_t UB_STAGES_>
struct EpilogueAtlasA2PerTokenDequant {
    using ArchTag = Arch::AtlasA2;
    static constexpr uint32_t UB_STAGES = UB_STAGES_;
};

}  // namespace Catlass::Epilogue
