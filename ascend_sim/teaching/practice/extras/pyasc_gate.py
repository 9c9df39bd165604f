import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
import asc

TILE = 1024


@asc.jit
def fetch_exactly(queue, source, count: int):
    arriving = queue.alloc_tensor(source.dtype)
    size = asc.DataCopyExtParams(1, count * source.dtype.sizeof(), 0, 0, 0)
    asc.data_copy_pad(arriving, source, size, asc.DataCopyPadExtParams())
    queue.enque(arriving)
    return queue.deque(source.dtype)


@asc.jit
def gate_kernel(x, y, z, n: int):
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, TILE * x.dtype.sizeof())
    pipe.init_buffer(y_queue, 2, TILE * y.dtype.sizeof())
    pipe.init_buffer(z_queue, 2, TILE * z.dtype.sizeof())
    for at in range(asc.get_block_idx() * TILE, n, asc.get_block_num() * TILE):
        # >> fetch a tile of each, compute it, and copy it out (about 12 lines)
        count = TILE if n - at > TILE else n - at
        a = fetch_exactly(x_queue, x_gm[at:], count)
        b = fetch_exactly(y_queue, y_gm[at:], count)
        c = z_queue.alloc_tensor(z.dtype)
        asc.relu(c, a, count)
        asc.pipe_barrier(asc.PipeID.PIPE_V)
        asc.mul(c, c, b, count)
        x_queue.free_tensor(a)
        y_queue.free_tensor(b)
        z_queue.enque(c)
        c = z_queue.deque(z.dtype)
        asc.data_copy_pad(z_gm[at:], c, asc.DataCopyExtParams(1, count * z.dtype.sizeof(), 0, 0, 0))
        z_queue.free_tensor(c)
        # <<


def gate(x, y, z):
    gate_kernel[4](x, y, z, len(x))
"""

exercise = Exercise(
    title="A gate for two types and any length",
    statement="""
        Finish the loop, so that `z = relu(x) * y` for vectors of any length from 1. They hold `float32` or `float16`,
        and one kernel must serve both. `asc.relu(dst, src, count)` and `asc.mul(dst, src0, src1, count)` do the
        arithmetic. To copy out exactly `size` bytes, write
        `asc.data_copy_pad(target, source, asc.DataCopyExtParams(1, size, 0, 0, 0))`.
    """,
    signature="def gate(x, y, z)",
    chips=["dav-2201"],
    shapes=[{"n": 4096, "kind": "float32"}, {"n": 9001, "kind": "float16"}],
    hidden=[{"n": 1, "kind": "float16"}, {"n": 13003, "kind": "float32"}],
    inputs=lambda rng, n, kind: {name: rng.standard_normal(n).astype(kind) for name in "xy"},
    reference=lambda x, y: {"z": np.maximum(x, 0) * y},
    rtol=1e-3,
    atol=1e-4,
    starter_says="never written",
    hints=[
        "How many elements does the last tile have, and how do you say that without `min`?",
        "`count = TILE if n - at > TILE else n - at`. Take every size in bytes from `z.dtype.sizeof()`.",
        "After both are fetched, the loop is that of the lesson's `add`, with `relu` and `mul` in place of `add`.",
    ],
    solution=SOLUTION,
    explanation="""
        `count` is a run-time value, so one build serves every length. The dtype is known at compile time, so each
        type gets a build of its own, in which `sizeof()` is a constant.
    """,
    wrong=[
        Wrong({"TILE if n - at > TILE else n - at": "min(TILE, n - at)"}, says="cannot call `min`"),
        Wrong({"TILE if n - at > TILE else n - at": "TILE"}, says="out-of-bounds"),
        Wrong({"count * z.dtype.sizeof()": "count * 4"}, says="out-of-bounds"),
    ],
)
