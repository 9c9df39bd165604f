import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

// average = (average + sample) / 2
__global__ __vector__ void blend(__gm__ float* average, __gm__ float* sample, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> averageGm, sampleGm;
    averageGm.SetGlobalBuffer(average, n);
    sampleGm.SetGlobalBuffer(sample, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> old = ub.Alloc<float>(4096), fresh = ub.Alloc<float>(4096);
    DataCopy(old, averageGm, n);
    DataCopy(fresh, sampleGm, n);
    PipeBarrier<PIPE_ALL>();
    Add(old, old, fresh, n);
    Muls(old, old, 0.5f, n);
    PipeBarrier<PIPE_ALL>();
    DataCopy(averageGm, old, n);
    PipeBarrier<PIPE_ALL>();
}

void launch(float* samples, float* slot, float* average, float* history, uint32_t steps, uint32_t n, aclrtStream stream)
{
    //>> capture one step, replay it for each sample, and clean up (about 12 lines)
    size_t bytes = n * sizeof(float);
    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    blend<<<1, 0, stream>>>(average, slot, n);
    aclmdlRICaptureEnd(stream, &graph);
    for (uint32_t step = 0; step < steps; ++step) {
        aclrtMemcpyAsync(slot, bytes, samples + step * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
        aclmdlRIExecuteAsync(graph, stream);
        aclrtMemcpyAsync(history + step * n, bytes, average, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    }
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);
    //<<
}
"""


def averages(samples: np.ndarray, average: np.ndarray) -> dict[str, np.ndarray]:
    history = [average := (average + sample) / 2 for sample in samples]
    return {"average": average, "history": np.stack(history)}


exercise = Exercise(
    title="A moving average, replayed",
    statement="""
        `blend` moves `average` halfway towards a sample. Apply it to each of the `steps` rows of `samples` in turn,
        with one capture and a replay for each row, and keep the average after step `i` in row `i` of `history`. Rows
        have `n` floats, a multiple of 8 up to 4,096, and `slot` is scratch space for one. To copy, use
        `aclrtMemcpyAsync(to, room, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream)`.
    """,
    signature="""void launch(float* samples, float* slot, float* average, float* history, uint32_t steps, uint32_t n,
        aclrtStream stream)""",
    chips=["dav-3510"],
    shapes=[{"steps": 5, "n": 512}],
    hidden=[{"steps": 1, "n": 8}, {"steps": 9, "n": 4096}],
    inputs=lambda rng, steps, n: {
        "samples": rng.standard_normal((steps, n), np.float32),
        "slot": np.zeros(n, np.float32),
        "average": rng.standard_normal(n, np.float32),
    },
    reference=averages,
    scratch=["slot"],
    atol=1e-5,
    requires=["aclmdlRICaptureBegin", "aclmdlRIExecuteAsync"],
    weights=(6, 4, 0),
    starter_says="no kernel was launched",
    hints=[
        "Which addresses are the same in every step? Only those can be inside the graph.",
        "Each step is three tasks in one stream: a copy in, the replay, and a copy out.",
    ],
    solution=SOLUTION,
    explanation="The graph's input and output have fixed addresses, so data moves to the one and from the other.",
    wrong=[
        Wrong({"(average, slot, n)": "(average, samples, n)"}, says="are wrong"),
        Wrong({"history + step * n": "history"}, says="are wrong"),
    ],
)
