import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SEARCH = """\
        column = 0
        searching = True
        while searching and column < columns:
            if x_gm.get_value(row * columns + column) > limit:
                searching = False
            else:
                column += 1
"""

SOLUTION = f"""
import asc


@asc.jit
def search(x, found, rows: int, columns: int, limit: float):
    x_gm, found_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    found_gm.set_global_buffer(found)
    for row in range(rows):
        # >> find the row's first element above `limit`, and store its column (about 8 lines)
{SEARCH}\
        found_gm.set_value(row, column)
        # <<


def first_above(x, found):
    search[1](x, found, x.shape[0], x.shape[1], 1.5)
"""

WITH_BREAK = """\
        for column in range(columns):
            if x_gm.get_value(row * columns + column) > limit:
                break
"""
FINDING_THE_LAST = """\
        column = columns
        for each in range(columns):
            if x_gm.get_value(row * columns + each) > limit:
                column = each
"""

exercise = Exercise(
    title="A search without `break`",
    statement="""
        For each row of the `float32` matrix `x`, store in `found[row]` the column of its **first** element above
        `limit`, or the number of columns if it has none. In Python you would leave a `for` loop with `break`; find a
        form that pyasc accepts. This is work for the scalar unit: read with `x_gm.get_value(index)`, and write with
        `found_gm.set_value(index, value)`.
    """,
    signature="def first_above(x, found)",
    chips=["dav-2201"],
    shapes=[{"rows": 12, "columns": 20}, {"rows": 9, "columns": 90}],
    hidden=[{"rows": 1, "columns": 1}, {"rows": 40, "columns": 7}],
    inputs=lambda rng, rows, columns: {"x": rng.standard_normal((rows, columns), np.float32)},
    reference=lambda x: {"found": np.where((x > 1.5).any(1), (x > 1.5).argmax(1), x.shape[1]).astype(np.int32)},
    starter_says="never written",
    hints=[
        "A `while` loop can end for any reason that you can put into its condition.",
        "Start `column` at 0 and a flag at `True` before the loop. Go on while the flag holds and columns are left.",
    ],
    solution=SOLUTION,
    explanation="""
        Both `column` and `searching` have a value before the loop, so the loop can change them and hand them on.
        Reading the element inside the body, and not in the condition, means that the column past the last is never
        read, however a compiler evaluates `and`.
    """,
    wrong=[
        Wrong({SEARCH: WITH_BREAK}, says="does not allow `break`"),
        Wrong({SEARCH: FINDING_THE_LAST}, says="wrong"),
        Wrong({"column < columns": "0 <= column < columns"}, says="chained comparison"),
    ],
)
