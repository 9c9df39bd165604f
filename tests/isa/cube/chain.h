// The way from GM to L0C, for the tests' kernels. B is given transposed, as N x K.
template <HardEvent event> __aicore__ void Sync() { SetFlag<event>(0); WaitFlag<event>(0); }
__aicore__ uint16_t Count(int length, int unit) { return (length + unit - 1) / unit; }
template <class T> __aicore__ GlobalTensor<T> Gm(__gm__ void* pointer) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)pointer);
    return tensor;
}

template <class T, class C = float>
struct Chain {
    static constexpr int PACKED = ascend_sim::bits_of<T> == 4 ? 2 : 1, C0 = 32 / sizeof(T) * PACKED;
    uint16_t m, n, k, m1 = Count(m, 16), n1 = Count(n, 16), k1 = Count(k, C0);
    LocalTensor<T> a1{TPosition::A1, 0, 16384}, b1{TPosition::B1, 65536, 16384};
    LocalTensor<T> a0{TPosition::A2, 0, 16384}, b0{TPosition::B2, 0, 16384};
    LocalTensor<C> c0{TPosition::CO1, 0, 16384};

    __aicore__ Chain(int m, int n, int k) : m(m), n(n), k(k) { InitSocState(); }
    __aicore__ void Cut(LocalTensor<T> to, __gm__ void* from, uint16_t rows, uint16_t columns) {
        DataCopy(to, Gm<T>(from), Nd2NzParams(1, rows, columns / PACKED, 0, columns / PACKED, Count(rows, 64) * 64, 1, 0));
        Sync<HardEvent::MTE2_MTE1>();
    }
    __aicore__ void LoadA(__gm__ void* a) {
        Cut(a1, a, m, k);
#if __NPU_ARCH__ == 2201
        for (int i = 0; i < m1; ++i)
            LoadData(a0[i * k1 * 16 * C0], a1, LoadData2DParams(i, k1, Count(m, 64) * 4, 0, 0, false, 0));
#else
        LoadData(a0, a1, LoadData2DParamsV2(0, 0, m1, k1, Count(m, 64) * 4, m1, false, 0));
#endif
    }
    __aicore__ void Load(__gm__ void* a, __gm__ void* b) {
        LoadA(a);
        Cut(b1, b, n, k);
        for (int i = 0; i < k1; ++i)
            LoadData(b0[i * n1 * 16 * C0], b1, LoadData2DParams(i * Count(n, 64) * 4, n1, 1, 0, 0, false, 0));
        Sync<HardEvent::MTE1_M>();
    }
    __aicore__ MmadParams Params(bool fromZero = true, uint8_t unitFlag = 0) {
        MmadParams params(m, n, k, unitFlag, false, fromZero);
        params.disableGemv = true;
        return params;
    }
    __aicore__ void Multiply(__gm__ void* a, __gm__ void* b) {
        Load(a, b);
        Mmad(c0, a0, b0, Params());
        Sync<HardEvent::M_FIX>();
    }
    __aicore__ FixpipeParamsV220 Rows() { return FixpipeParamsV220(n, m, m1 * 16, n, false); }
    __aicore__ void Store(__gm__ void* c) {
        Sync<HardEvent::M_FIX>();
        Fixpipe(Gm<C>(c), c0, Rows());
        PipeBarrier<PIPE_ALL>();
    }
};

#define ARGUMENTS (GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR extra, int m, int n, int k)
#define KERNEL(name) __global__ __cube__ void name ARGUMENTS
