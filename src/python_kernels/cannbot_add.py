"""z = x + y in CANNBotDSL, for vectors of any length."""

import cannbotdsl as cb
import numpy as np
from cannbotdsl import reg


# region: kernel
@cb.kernel
class VectorAdd:
    def __init__(self, tile, depth):
        self.tile = tile
        self.xs = cb.Channel(cb.MemLoc.UB, (tile,), cb.dtypes.float32, depth=depth)
        self.ys = cb.Channel(cb.MemLoc.UB, (tile,), cb.dtypes.float32, depth=depth)
        self.zs = cb.Channel(cb.MemLoc.UB, (tile,), cb.dtypes.float32, depth=depth)

    def __call__(self, x, y, z):
        n, tile = x.shape[0], self.tile
        for t in range(cb.get_block_idx(), cb.ceil_div(n, tile), cb.get_block_num()):
            cb.mem_copy(self.xs.produce(), cb.tile_slice(x, (tile,), (t,)))
            cb.mem_copy(self.ys.produce(), cb.tile_slice(y, (tile,), (t,)))
            add_tiles(self.zs.produce(), self.xs.consume(), self.ys.consume(), min(tile, n - t * tile))
            cb.mem_copy(cb.tile_slice(z, (tile,), (t,)), self.zs.consume())


@cb.host
def add(x, y, z, blocks=8, tile: cb.Constexpr[int] = 2048, depth: cb.Constexpr[int] = 2):
    VectorAdd(tile, depth)[blocks](x, y, z)


# endregion: kernel
# region: registers
@cb.jit
def add_tiles(c, a, b, count):
    with cb.vf():
        left = reg.mask_counter(count)
        for i in range(cb.ceil_div(count, 64)):
            mask, left = reg.update_mask(left, 32)
            total = reg.vadd(reg.vload(a, i * 64), reg.vload(b, i * 64), mask=mask)
            reg.vstore(c, i * 64, total, mask)


# endregion: registers
if __name__ == "__main__":
    x, y = np.random.default_rng(0).standard_normal((2, 100_003), np.float32)
    z = np.zeros_like(x)
    add(x, y, z)
    assert np.array_equal(z, x + y)
    print("PASSED")
