#pragma once

template <int n>
__global__ __vector__ void from_header() { printf("header %d\n", n); }

inline void launch_from_header() { from_header<1><<<1>>>(); }
