"""The cube's side of a small dense layer, which several exercises on mix kernels start from."""


def opening(columns: int) -> str:
    return f"""
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint16_t ROWS = 64, K = 64, N = {columns};  // a tile of x is ROWS x K, and w is K x N
constexpr uint32_t PART = ROWS / 2 * N;
constexpr uint16_t READY = 0, FREE = 1;
constexpr FixpipeConfig TO_UB = {{CO2Layout::ROW_MAJOR, true}};

template <class T>
__aicore__ inline GlobalTensor<T> in_gm(__gm__ T* address)
{{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}}

// One tile's product, left in L0C. This function is right, and you need not change it.
__aicore__ inline LocalTensor<float> multiply(__gm__ half* x, __gm__ half* w)
{{
    LocalTensor<half> x1(TPosition::A1, 0, ROWS * K), w1(TPosition::B1, ROWS * K * sizeof(half), K * N);
    LocalTensor<half> x0(TPosition::A2, 0, ROWS * K), w0(TPosition::B2, 0, K * N);
    LocalTensor<float> sum(TPosition::CO1, 0, ROWS * N);
    DataCopy(x1, in_gm(x), Nd2NzParams(1, ROWS, K, 0, K, ROWS, 1, 0));
    DataCopy(w1, in_gm(w), Nd2NzParams(1, K, N, 0, N, K, 1, 0));
    PipeBarrier<PIPE_ALL>();
    LoadData(x0, x1, LoadData2DParamsV2(0, 0, ROWS / 16, K / 16, ROWS / 16, ROWS / 16, false, 0));
    LoadData(w0, w1, LoadData2DParamsV2(0, 0, K / 16, N / 16, K / 16, N / 16, true, 0));
    PipeBarrier<PIPE_ALL>();
    Mmad(sum, x0, w0, MmadParams(ROWS, N, K, 0, false, true));
    PipeBarrier<PIPE_ALL>();
    return sum;
}}
"""
