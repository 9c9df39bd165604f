// A handle that looks after itself.
#pragma once

#include <cstdio>

#include "../common/host.h"

// region: handle
#include "cann_ops_blas.h"

// Declare it after the stream, so that it is destroyed first.
struct Blas {
    aclblasHandle_t handle = nullptr;  // aclblasCreate refuses anything else

    explicit Blas(aclrtStream stream)
    {
        CHECK(aclblasCreate(&handle));
        CHECK(aclblasSetStream(handle, stream));
    }
    Blas(const Blas&) = delete;
    ~Blas() { CHECK(aclblasDestroy(handle)); }
};
// endregion: handle

// Prints the elements in the order of their addresses, so many to a line.
inline void print(const std::vector<float>& values, size_t each)
{
    for (size_t i = 0; i < values.size(); ++i) std::printf("%6g%s", values[i], (i + 1) % each ? "" : "\n");
}
