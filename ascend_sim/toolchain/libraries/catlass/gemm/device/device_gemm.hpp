// The host's handle on a kernel:
//
//   DeviceGemm<Kernel> op;
//   op.CanImplement(arguments)             is Status::kSuccess or kInvalid
//   op.GetWorkspaceSize(arguments)         the bytes of GM that the caller must allocate, which may be 0
//   op.Initialize(arguments, workspace)
//   op(stream, cores)                      the launch: like any other, it returns before the kernel has run
#pragma once

#include "acl/acl.h"
#include "catlass/catlass.hpp"
#include "catlass/status.hpp"

namespace Catlass::Gemm::Device {

template <class GemmKernel>
__global__ __cube__ void CubeGemm(typename GemmKernel::Params params, bool isInitialized)
{
    assert(isInitialized, "call Initialize before the launch, and check that it returns Status::kSuccess");
    GemmKernel{}(params);
}

template <class GemmKernel>
__global__ __mix__(1, 2) void MixGemm(typename GemmKernel::Params params, bool isInitialized)
{
    assert(isInitialized, "call Initialize before the launch, and check that it returns Status::kSuccess");
    GemmKernel{}(params);
}

// Vector cores take time to wake, so a kernel that says `using BlockEpilogue = void` starts none.
template <class GemmKernel, class = void>
constexpr bool CUBE_ONLY = false;
template <class GemmKernel>
constexpr bool CUBE_ONLY<GemmKernel, typename GemmKernel::BlockEpilogue> = true;

template <class GemmKernel>
class DeviceGemm {
public:
    using Kernel = GemmKernel;
    using Arguments = typename GemmKernel::Arguments;
    using Params = typename GemmKernel::Params;

    static Status CanImplement(Arguments const& args)
    {
        return GemmKernel::CanImplement(args) ? Status::kSuccess : Status::kInvalid;
    }

    static size_t GetWorkspaceSize(Arguments const& args) { return GemmKernel::GetWorkspaceSize(args); }

    // It fails if CanImplement does, or if a workspace is needed and there is none.
    Status Initialize(Arguments const& args, uint8_t* workspace = nullptr, aclrtStream = nullptr)
    {
        params = GemmKernel::ToUnderlyingArguments(args, workspace);
        isInitialized = GemmKernel::CanImplement(args) && (workspace || GetWorkspaceSize(args) == 0);
        return isInitialized ? Status::kSuccess : Status::kInvalid;
    }

    // The last argument is the address from aclrtGetHardwareSyncAddr. A __mix__ kernel finds it by itself.
    // Callers often ignore a Status, so a launch that cannot work is still made, and stops at its assertion.
    Status operator()(aclrtStream stream, uint32_t blockDim, uint64_t /* fftsAddr */ = 0)
    {
        if constexpr (CUBE_ONLY<GemmKernel>) {
            CubeGemm<GemmKernel><<<blockDim, nullptr, stream>>>(params, isInitialized);
        } else {
            MixGemm<GemmKernel><<<blockDim, nullptr, stream>>>(params, isInitialized);
        }
        return isInitialized ? Status::kSuccess : Status::kInvalid;
    }

    Status Run(aclrtStream stream, uint32_t blockDim, uint64_t fftsAddr = 0)
    {
        return (*this)(stream, blockDim, fftsAddr);
    }

private:
    Params params{};
    bool isInitialized = false;
};

}  // namespace Catlass::Gemm::Device
