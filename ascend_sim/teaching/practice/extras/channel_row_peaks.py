import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
import cannbotdsl as cb
from cannbotdsl import reg


@cb.kernel
def peaks_kernel(x, peaks):
    rows, columns = x.shape
    lines = cb.Channel(cb.MemLoc.UB, (1, columns), x.dtype, depth=2)
    results = cb.Channel(cb.MemLoc.UB, (1,), x.dtype, depth=2)
    for row in range(cb.get_block_idx(), rows, cb.get_block_num()):
        # >> bring the row in, reduce it in registers, and copy its peak out (about 12 lines)
        cb.mem_copy(lines.produce(), x[row, None])
        line, result = lines.consume(), results.produce()
        with cb.vf():
            every = reg.full_mask()
            best = reg.vdups(float("-inf"), x.dtype)
            left = reg.mask_counter(columns)
            for i in range(cb.ceil_div(columns, 64)):
                mask, left = reg.update_mask(left, 32)
                larger = reg.vmax(best, reg.vload(line, i * 64), mask=mask)
                best = reg.vselect(larger, best, cond_mask=mask)
            reg.vstore_first(result, 0, reg.vreduce_max(best, mask=every))
        cb.mem_copy(peaks[row : row + 1], results.consume())
        # <<


@cb.host
def row_peaks(x, peaks):
    peaks_kernel[4](x, peaks)
"""

exercise = Exercise(
    title="The peak of each row",
    statement="""
        Store the largest element of each row of `x` in `peaks`. A row has 1 to 2,000 `float32` elements, which may all
        be negative. `x[row, None]` is a view of one row, and `peaks[row : row + 1]` of one result. You may want these:

        | In `reg` | Gives |
        |---|---|
        | `vdups(value, dtype)`, `full_mask()` | `value` in every lane; a mask with every lane on |
        | `vmax(a, b, mask=m)` | the larger of each pair, and **0 where `m` is off** |
        | `vselect(a, b, cond_mask=m)` | `a` where `m` is on, and `b` elsewhere |
        | `vreduce_max(a, mask=m)` | the largest lane, in lane 0 |
        | `vstore_first(tensor, offset, a)` | stores lane 0 |
    """,
    signature="def row_peaks(x, peaks)",
    chips=["dav-3510"],
    shapes=[{"rows": 6, "columns": 128, "centre": 0}, {"rows": 11, "columns": 100, "centre": -9}],
    hidden=[{"rows": 1, "columns": 1, "centre": -9}, {"rows": 21, "columns": 1999, "centre": 0}],
    inputs=lambda rng, rows, columns, centre: {"x": rng.standard_normal((rows, columns), np.float32) + centre},
    reference=lambda x: {"peaks": x.max(axis=1)},
    starter_says="never written",
    hints=[
        "Keep one register of the best values so far, and reduce it once, after the loop. What should it start as?",
        "In the last round, a masked `vmax` wipes out the lanes that are off. `vselect` can keep their old values.",
    ],
    solution=SOLUTION,
    explanation="""
        `best` has a value before the loop, so each round hands it on to the next. Lanes that a mask turns off become 0,
        which is harmless in a sum of products but not in a maximum, so `vselect` puts the old values back.
    """,
    wrong=[
        Wrong({"reg.vselect(larger, best, cond_mask=mask)": "larger"}, says="wrong"),
        Wrong({'float("-inf")': "0"}, says="wrong"),
    ],
)
