"""C = A @ B.T in CANNBotDSL. Every size is a multiple of the tile's."""

import cannbotdsl as cb
import numpy as np

# region: kernel
M, N, K = 128, 128, 64  # Of a tile.


@cb.kernel
def tiled_product(a, b, c):
    a_l1 = cb.Channel(cb.MemLoc.L1, (M, K), a.dtype, depth=2)
    b_l1 = cb.Channel(cb.MemLoc.L1, (N, K), b.dtype, depth=2)
    a_l0 = cb.Channel(cb.MemLoc.L0A, (M, K), a.dtype, depth=2)
    b_l0 = cb.Channel(cb.MemLoc.L0B, (N, K), b.dtype, depth=2)
    sums = cb.Channel(cb.MemLoc.L0C, (M, N), cb.dtypes.float32, depth=2)

    across = c.shape[1] // N
    for t in range(cb.get_block_idx(), c.shape[0] // M * across, cb.get_block_num()):
        i, j = t // across, t % across
        total = sums.produce()
        for k in range(a.shape[1] // K):
            cb.mem_copy(a_l1.produce(), cb.tile_slice(a, (M, K), (i, k)))
            cb.mem_copy(b_l1.produce(), cb.tile_slice(b, (N, K), (j, k)))
            cb.mem_copy(a_l0.produce(), a_l1.consume())
            cb.mem_copy(b_l0.produce(), b_l1.consume())
            cb.matmul(total, a_l0.consume(), b_l0.consume(), init=k == 0)
        cb.mem_copy(cb.tile_slice(c, (M, N), (i, j)), sums.consume())


@cb.host
def product(a, b, c):
    tiled_product[2](a, b, c)


# endregion: kernel
if __name__ == "__main__":
    a, b = np.random.default_rng(0).integers(-3, 4, (2, 256, 512)).astype(np.float16)
    c = np.zeros((256, 256), np.float32)
    product(a, b, c)
    assert np.array_equal(c, a.astype(np.float32) @ b.astype(np.float32).T)
    print("PASSED")
