// A core's own memories. The library uses static tensors: it chooses every address itself, and needs no TPipe.
#pragma once

#include "catlass/arch/arch.hpp"

namespace Catlass::Arch {

template <AscendC::TPosition POSITION, uint32_t BYTES>
struct LocalTensorBuffer {
    // `count` elements, from this byte on.
    template <class Element>
    CATLASS_DEVICE AscendC::LocalTensor<Element> GetBufferByByte(uint32_t offset, uint32_t count) const
    {
        return AscendC::LocalTensor<Element>(POSITION, offset, count);
    }

    // All the rest of the memory.
    template <class Element>
    CATLASS_DEVICE AscendC::LocalTensor<Element> GetBufferByByte(uint32_t offset) const
    {
        return GetBufferByByte<Element>(offset, (BYTES - offset) / sizeof(Element));
    }

    // The same, but it moves `offset` past the tensor, ready for the next one.
    template <class Element>
    CATLASS_DEVICE AscendC::LocalTensor<Element> Take(uint32_t& offset, uint32_t count) const
    {
        uint32_t start = offset;
        offset += RoundUp(count * sizeof(Element), BYTE_PER_BLK);
        return GetBufferByByte<Element>(start, count);
    }
};

// Declare it first in a kernel. It does what a kernel with static tensors must do at its start and at its end.
template <class ArchTag>
struct Resource {
#ifdef __NPU_ARCH__
    static_assert(ArchTag::NPU_ARCH == __NPU_ARCH__,
                  "Arch::AtlasA2 is the chip dav-2201, and this build is for another: choose dav-2201 with --arch "
                  "(in a cell or ascend-sim run), --npu-arch (bisheng) or CMAKE_ASC_ARCHITECTURES");
#endif

    LocalTensorBuffer<AscendC::TPosition::A1, ArchTag::L1_SIZE> l1Buf;
    LocalTensorBuffer<AscendC::TPosition::A2, ArchTag::L0A_SIZE> l0ABuf;
    LocalTensorBuffer<AscendC::TPosition::B2, ArchTag::L0B_SIZE> l0BBuf;
    LocalTensorBuffer<AscendC::TPosition::CO1, ArchTag::L0C_SIZE> l0CBuf;
    LocalTensorBuffer<AscendC::TPosition::VECCALC, ArchTag::UB_SIZE> ubBuf;

    CATLASS_DEVICE Resource() { AscendC::InitSocState(); }
    CATLASS_DEVICE ~Resource() { AscendC::PipeBarrier<PIPE_ALL>(); }
};

}  // namespace Catlass::Arch
