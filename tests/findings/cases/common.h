// Every kernel gets `x`, which holds 0, 1, 2..., and `z`, which is unwritten: 4096 floats each.
#define KERNEL(name) __global__ __vector__ void name(__gm__ float* x, __gm__ float* z)
#define CUBE(name) __global__ __cube__ void name(__gm__ float* x, __gm__ float* z)
#define MIX(name, cube, vector) __global__ __mix__(cube, vector) void name(__gm__ float* x, __gm__ float* z)
#define THREADS(name) __global__ void name(float* x, float* z)
#define GLOBALS GlobalTensor<float> xGm, zGm; xGm.SetGlobalBuffer(x); zGm.SetGlobalBuffer(z);
#define ALL PipeBarrier<PIPE_ALL>()
struct Frame { __aicore__ Frame() { InitSocState(); } __aicore__ ~Frame() { ALL; } };
#define STATIC Frame frame; GLOBALS LocalMemAllocator<> ub; auto a = ub.Alloc<float, 256>(), b = ub.Alloc<float, 256>();
#define QUEUES GLOBALS TPipe pipe; TQue<TPosition::VECIN, 1> inQ; TQue<TPosition::VECOUT, 1> outQ; \
    pipe.InitBuffer(inQ, 2, 256); pipe.InitBuffer(outQ, 2, 256);
#define POOLED GLOBALS TPipe pipe; TBuf<> one, two; pipe.InitBuffer(one, 1024); pipe.InitBuffer(two, 1024); \
    auto a = one.Get<float>(), b = two.Get<float>();
#define SYNC(event) SetFlag<HardEvent::event>(0); WaitFlag<HardEvent::event>(0)
#define RAW(tensor) ((__ubuf__ float*)tensor.GetPhyAddr())
#define ARRAYS asc_init(); __ubuf__ float in[128]; __ubuf__ float out[128];
#define FILLED ARRAYS asc_copy_gm2ub(in, x, 512); asc_sync();
