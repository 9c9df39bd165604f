#pragma once

#include <cstdint>

// region: struct
struct ScaleTiling {
    uint32_t length;  // of the tensor, in elements
    uint32_t tile;    // in elements
    float factor;
};
// endregion: struct
