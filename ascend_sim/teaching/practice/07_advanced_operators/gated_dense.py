import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.exercises.small_dense import opening

SIGNATURE = "__global__ __mix__(1, 2) void gated(__gm__ half* x, __gm__ half* w, __gm__ float* y, uint32_t m)"
SOLUTION = (
    opening(128)
    + """
// A row of `sums` is 64 gates and then 64 values. A row of `result` is 64 floats.
__simd_vf__ inline void gate_vf(__ubuf__ float* result, __ubuf__ float* sums)
{
    //>> for each of this core's ROWS / 2 rows: gate * value / (1 + exp(-gate)) (about 12 lines)
    Reg::RegTensor<float> gate, value, t;
    Reg::MaskReg all = Reg::CreateMask<float>();
    for (uint16_t row = 0; row < ROWS / 2; ++row) {
        Reg::LoadAlign(gate, sums + row * N);
        Reg::LoadAlign(value, sums + row * N + 64);
        Reg::Muls(t, gate, -1.0f, all);
        Reg::Exp(t, t, all);
        Reg::Adds(t, t, 1.0f, all);
        Reg::Mul(value, value, gate, all);
        Reg::Div(value, value, t, all);
        Reg::StoreAlign(result + row * 64, value, all);
    }
    //<<
}
"""
    + f"\n{SIGNATURE}"
    + """
{
    InitSocState();
    LocalTensor<float> landing(TPosition::VECCALC, 0, PART), result(TPosition::VECCALC, PART * sizeof(float), PART / 2);
    for (uint32_t row = 0; row < m; row += ROWS) {
        if ASCEND_IS_AIC {
            LocalTensor<float> sum = multiply(x + row * K, w);
            if (row > 0) CrossCoreWaitFlag<2, PIPE_FIX>(FREE);
            //>> send each vector core its half of the tile (3 lines)
            FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> shape(N, ROWS, ROWS, N);
            shape.dualDstCtl = 1;
            Fixpipe<float, float, TO_UB>(landing, sum, shape);
            //<<
            CrossCoreSetFlag<2, PIPE_FIX>(READY);
        }
        if ASCEND_IS_AIV {
            CrossCoreWaitFlag<2, PIPE_V>(READY);
            asc_vf_call<gate_vf>((__ubuf__ float*)result.GetPhyAddr(), (__ubuf__ float*)landing.GetPhyAddr());
            SetFlag<HardEvent::V_MTE3>(0);
            WaitFlag<HardEvent::V_MTE3>(0);
            //>> copy this core's rows out (1 line)
            DataCopy(in_gm(y + (row + GetSubBlockIdx() * ROWS / 2) * 64), result, PART / 2);
            //<<
            if (row + ROWS < m) CrossCoreSetFlag<2, PIPE_MTE3>(FREE);
        }
    }
    PipeBarrier<PIPE_ALL>();
}
"""
)


def reference(x: np.ndarray, w: np.ndarray) -> dict[str, np.ndarray]:
    gate, value = np.hsplit(x.astype(np.float32) @ w.astype(np.float32), 2)
    return {"y": gate * value / (1 + np.exp(-gate))}


exercise = Exercise(
    title="A gated layer",
    statement="""
        Many language models use a *gated* activation, SwiGLU. `x` is `m` × 64 and `w` is 64 × 128. In each row of
        `x w`, the first 64 numbers are gates and the last 64 are values. Then `y = gate * value / (1 + exp(-gate))`,
        so `y` is `m` × 64. There is one block, and `m` is a multiple of 64. The flags are in place.
    """,
    signature=SIGNATURE,
    chips=["dav-3510"],
    shapes=[{"m": 128}],
    hidden=[{"m": 64}, {"m": 192}],
    inputs=lambda rng, m: {
        "x": rng.standard_normal((m, 64)).astype(np.float16),
        "w": rng.normal(0, 0.2, (64, 128)).astype(np.float16),
    },
    reference=reference,
    rtol=1e-4,
    atol=1e-4,
    starter_says="never written",
    hints=[
        "A gate and its value must reach the same vector core. Should the tile be split by rows or by columns?",
        "A row of `sums` is two registers, `N` floats after the last. A row of `result` is one register.",
        "Vector core `GetSubBlockIdx()` has the rows from `row + GetSubBlockIdx() * ROWS / 2`, and a row of `y` is 64.",
    ],
    solution=SOLUTION,
    explanation="""
        Split by columns, one core would get all the gates and the other all the values, and neither can read the
        other's UB. Split by rows, each has what it needs. The product is twice the size of `y` and never reaches
        GM, so fusing saves even more here than it does for GELU.
    """,
    wrong=[
        Wrong({"(row + GetSubBlockIdx() * ROWS / 2)": "row"}, says="race"),
        Wrong({"gate, -1.0f": "gate, 1.0f"}, says="wrong"),
    ],
)
