"""z = x + y in pyasc, in double-buffered tiles."""

import asc
import numpy as np
from asc.runtime import config


# region: kernel
@asc.jit
def add(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, share: int, tile: asc.ConstExpr[int]):
    """Each block adds `share` elements, which is a multiple of `tile`."""
    first = asc.get_block_idx() * share
    x_gm, y_gm, z_gm = in_gm(x + first), in_gm(y + first), in_gm(z + first)
    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    y_queue = asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(x_queue, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(y_queue, 2, tile * y.dtype.sizeof())
    pipe.init_buffer(z_queue, 2, tile * z.dtype.sizeof())

    for at in range(0, share, tile):
        a = fetch(x_queue, x_gm[at:], tile)
        b = fetch(y_queue, y_gm[at:], tile)
        c = z_queue.alloc_tensor(z.dtype)
        asc.add(c, a, b, tile)
        x_queue.free_tensor(a)
        y_queue.free_tensor(b)
        z_queue.enque(c)
        c = z_queue.deque(z.dtype)
        asc.data_copy(z_gm[at:], c, tile)
        z_queue.free_tensor(c)


# endregion: kernel
# region: helpers
@asc.jit
def in_gm(address: asc.GlobalAddress):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit
def fetch(queue: asc.TQue, source: asc.GlobalTensor, count: int):
    arriving = queue.alloc_tensor(source.dtype)
    asc.data_copy(arriving, source, count)
    queue.enque(arriving)
    return queue.deque(source.dtype)


# endregion: helpers
if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x, y = np.random.default_rng(0).standard_normal((2, 65536), np.float32)
    z = np.zeros_like(x)
    add[8](x, y, z, len(x) // 8, 2048)
    assert np.array_equal(z, x + y)
    print("PASSED")
