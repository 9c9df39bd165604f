import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SIGNATURE = "__global__ __vector__ void pick(__gm__ float* x, __gm__ float* y, uint32_t channels, uint32_t wanted)"
SOLUTION = f"""
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t HEIGHT = 4, WIDTH = 8, PLANE = HEIGHT * WIDTH;

{SIGNATURE}
{{
    InitSocState();
    uint32_t image = GetBlockIdx();
    uint32_t from = 0, to = 0;
    //>> set `from` and `to`, the offsets of this block's plane in x and in y (2 lines)
    from = (image * channels + wanted) * PLANE;
    to = image * PLANE;
    //<<
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + from, PLANE);
    yGm.SetGlobalBuffer(y + to, PLANE);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> plane = ub.Alloc<float, PLANE>();

    DataCopy(plane, xGm, PLANE);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, plane, PLANE);
    PipeBarrier<PIPE_ALL>();
}}
"""

exercise = Exercise(
    title="One channel of every image",
    statement="""
        `x` is a batch of images in format NCHW, with shape (`images`, `channels`, 4, 8). Copy channel number `wanted`
        of each into `y`, whose shape is (`images`, 4, 8). In NumPy that is `y = x[:, wanted]`. One block is launched
        for each image. The copies are written already: you supply the two offsets, in elements.
    """,
    signature=SIGNATURE,
    blocks=lambda images: images,
    shapes=[{"images": 4, "channels": 3, "wanted": 1}],
    hidden=[{"images": 1, "channels": 1, "wanted": 0}, {"images": 3, "channels": 5, "wanted": 4}],
    inputs=lambda rng, images, channels: {"x": rng.standard_normal((images, channels, 4, 8), np.float32)},
    reference=lambda x, wanted: {"y": x[:, wanted]},
    starter_says="elements of `y` are wrong",
    hints=[
        "You want the offset of `x[image][wanted][0][0]`. What is the stride of each of the first two axes?",
        "A stride is the product of the lengths after its axis. `y` has no channel axis, so its strides differ.",
        "In `x`, the next channel is `PLANE` elements on, and the next image `channels * PLANE`. In `y` it is `PLANE`.",
    ],
    solution=SOLUTION,
    explanation="""
        The strides of `x` are `channels * PLANE`, `PLANE`, `WIDTH` and 1, and the last two indices are 0. One copy is
        enough only because NCHW keeps a channel together. In NHWC, its 32 elements would lie `channels` apart.
    """,
    wrong=[
        Wrong({"(image * channels + wanted)": "(image + wanted)"}, says="only what core 0 wrote is right"),
        Wrong({"to = image * PLANE": "to = from"}, says="out-of-bounds"),
        Wrong({"image * channels": "image * 3"}, says="channels = 5"),
    ],
)
