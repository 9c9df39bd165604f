"""C = relu(A @ B) in pyasc: the cube core makes tiles of the product, and its two vector cores finish them."""

import asc
import numpy as np
from asc.lib import host
from asc.runtime import config


# region: tiling
def tiling_for(m, n, k, vector_cores):
    """Each vector core gets a band of whole rows, and takes it in tiles of 32 rows."""
    tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
    tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_c_type(host.TPosition.VECIN, host.CubeFormat.ND, host.DataType.DT_FLOAT)
    tiler.set_dim(vector_cores)
    tiler.set_org_shape(m, n, k)
    tiler.set_shape(m, n, k)
    tiler.set_single_shape(m // vector_cores, n, k)
    tiler.set_fix_split(32, n, -1)
    tiling = asc.adv.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0
    return tiling


# endregion: tiling
# region: kernel
@asc.jit
def relu_product(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
    workspace: asc.GlobalAddress,
):
    pipe = asc.TPipe()
    halves = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.half)
    floats = asc.adv.MatmulType(asc.TPosition.VECIN, asc.CubeFormat.ND, asc.float32)
    product = asc.adv.Matmul(a=halves, b=halves, c=floats)
    asc.adv.register_matmul(pipe, workspace, product, tiling)

    row, size = asc.get_block_idx() * tiling.single_core_m, tiling.base_m * tiling.n
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a + row * tiling.k_a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c + row * tiling.n)
    queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 2, size * c.dtype.sizeof())

    product.set_tensor_a(a_gm)
    product.set_tensor_b(b_gm)
    with product.iterate() as count:
        tile = queue.alloc_tensor(c.dtype)
        product.get_tensor_c(tile, en_sequential_write=True)
        asc.relu(tile, tile, size)
        queue.enque(tile)
        tile = queue.deque(c.dtype)
        asc.data_copy(c_gm[count * size :], tile, size)
        queue.free_tensor(tile)
    product.end()


# endregion: kernel
if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-3, 4, shape).astype(np.float16) for shape in ((256, 256), (256, 128)))
    c = np.zeros((256, 128), np.float32)
    relu_product[2](a, b, c, tiling_for(256, 128, 256, 4), np.zeros(16 << 20, np.uint8))
    assert np.array_equal(c, np.maximum(a.astype(np.float32) @ b.astype(np.float32), 0))
    print("PASSED")
