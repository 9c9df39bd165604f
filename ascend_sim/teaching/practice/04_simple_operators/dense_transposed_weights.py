from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import dense, layer, small_integers
from ascend_sim.teaching.samples import sample

STARTER = edited(sample("fused_static", "kernel"), {"K = 64, N = 64": "K = 128, N = 48"})
SOLUTION = edited(
    STARTER,
    {
        "Nd2NzParams(1, K, N, 0, N, K, 1, 0)": "Nd2NzParams(1, N, K, 0, K, N, 1, 0)",
        """    for (uint16_t i = 0; i < K / SIDE; ++i) {
        LoadData(b0[i * N * SIDE], b1[i * FRACTAL], LoadData2DParams(0, N / SIDE, K / SIDE, 0, 0, true, 0));
    }""": "    LoadData(b0, b1, LoadData2DParams(0, N * K / FRACTAL, 1, 0, 0, false, 0));",
        "K / SIDE, N / SIDE, K / SIDE, N / SIDE, true": "N / SIDE, K / SIDE, N / SIDE, N / SIDE, false",
    },
)

exercise = Exercise(
    title="Weights as PyTorch keeps them",
    statement="""
        PyTorch stores a layer's weights transposed: `b` has `N` rows of `K` elements, and the product is `a @ b.T`.
        Here `K` = 128 and `N` = 48. Change how the lesson's kernel brings `b` to L1 and to L0B, **for both chips**.
        Draw the fractals first: the answer is shorter than what it replaces.
    """,
    signature=(
        "__global__ __mix__(1, 2) void dense(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ float* c)"
    ),
    blocks=lambda rows: rows // 64,
    shapes=[{"rows": 128}],
    hidden=[{"rows": 64}],
    inputs=lambda rng, rows: {**layer(rng, rows, 128, 48), "b": small_integers(rng, 48, 128)},
    reference=lambda a, b, bias: dense(a, b.T, bias),
    starter=STARTER,
    starter_says="are wrong",
    hints=[
        "Start with `Nd2NzParams`: how many rows has `b` now, how long are they, and how high is a strip?",
        "Zn wants the fractals of the first 16 values of k, then the next 16. What is in L1's first strip?",
        (
            "L1 already holds what L0B wants, so copy it in order and do not transpose. On dav-2201 that is one call "
            "with a stride of 1. On dav-3510 the rectangle is `N / SIDE` by `K / SIDE`, with strides of `N / SIDE`."
        ),
    ],
    solution=SOLUTION,
    explanation="""
        Transposing a matrix swaps rows for columns both among the fractals and inside each one, and that turns Nz into
        Zn. So the Nz form of the stored weights *is* the Zn form of B, byte for byte, and the load is a plain copy.
    """,
    wrong=[
        Wrong({"N / SIDE, N / SIDE, false": "N / SIDE, N / SIDE, true"}, says="on dav-3510"),
        Wrong({"FRACTAL, 1, 0, 0, false": "FRACTAL, 1, 0, 0, true"}, says="on dav-2201"),
    ],
)
