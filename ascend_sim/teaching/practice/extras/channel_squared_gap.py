import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
import cannbotdsl as cb
from cannbotdsl import reg

TILE = 2048


@cb.kernel
def gap_kernel(x, y, z):
    # >> declare the channels, and go through this block's tiles (about 18 lines)
    xs = cb.Channel(cb.MemLoc.UB, (TILE,), x.dtype, depth=2)
    ys = cb.Channel(cb.MemLoc.UB, (TILE,), y.dtype, depth=2)
    zs = cb.Channel(cb.MemLoc.UB, (TILE,), z.dtype, depth=2)
    n = x.shape[0]
    for t in range(cb.get_block_idx(), cb.ceil_div(n, TILE), cb.get_block_num()):
        cb.mem_copy(xs.produce(), cb.tile_slice(x, (TILE,), (t,)))
        cb.mem_copy(ys.produce(), cb.tile_slice(y, (TILE,), (t,)))
        a, b, c = xs.consume(), ys.consume(), zs.produce()
        count = min(TILE, n - t * TILE)
        with cb.vf():
            left = reg.mask_counter(count)
            for i in range(cb.ceil_div(count, 64)):
                mask, left = reg.update_mask(left, 32)
                gap = reg.vsub(reg.vload(a, i * 64), reg.vload(b, i * 64), mask=mask)
                reg.vstore(c, i * 64, reg.vmul(gap, gap, mask=mask), mask)
        cb.mem_copy(cb.tile_slice(z, (TILE,), (t,)), zs.consume())
    # <<


@cb.host
def squared_gap(x, y, z):
    gap_kernel[2](x, y, z)
"""

exercise = Exercise(
    title="The squared gap, with copies out of sight",
    statement="""
        Write `z = (x - y) ** 2` for `float32` vectors of any length from 1, on two blocks. Keep the difference in a
        register: `reg.vsub` and `reg.vmul` work like `reg.vadd`. To meet the budget, copies and arithmetic must
        overlap.
    """,
    signature="def squared_gap(x, y, z)",
    chips=["dav-3510"],
    shapes=[{"n": 5000}, {"n": 131072}],
    hidden=[{"n": 1}, {"n": 14339}],
    inputs=lambda rng, n: {name: rng.standard_normal(n, np.float32) for name in "xy"},
    reference=lambda x, y: {"z": (x - y) ** 2},
    rtol=1e-5,
    atol=1e-7,
    budget=1.15,
    starter_says="never written",
    hints=[
        "Each of `x`, `y` and `z` needs a channel. How many slots let one tile arrive while another is in use?",
        "In each round, every channel gets one `produce()` and one `consume()`, all of them outside `with cb.vf():`.",
    ],
    solution=SOLUTION,
    explanation="""
        With two slots, the copy of the next tile waits only for the tile before this one. `gap` is used twice, but it
        is a register: that needs no second `consume()`, no space in UB and no barrier.
    """,
    wrong=[
        Wrong({f"{name}.dtype, depth=2": f"{name}.dtype, depth=1" for name in "xyz"}, says="budget"),
        Wrong({"zs.consume())": "zs.produce())"}, says="uninitialized"),
        Wrong({"reg.vload(a, i * 64)": "reg.vload(xs.consume(), i * 64)"}, says="cannot be used inside"),
    ],
)
