from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel has `for i in range(8):` round one `asc.add`. How many `Add` calls are in its Ascend C?",
            wrong("Eight: the bound is a constant.", "A `for` is a run-time loop, whatever its bounds."),
            right("One, in a loop.", "The compiler goes through the body once, with `i` as a run-time value."),
        ),
        Question(
            "You launch `add` with `share` 1,024, then 2,048, and the same `tile`. How many builds does that take?",
            right("One.", "`share` travels with the launch. Only types and `ConstExpr` values go into a build."),
            wrong("Two.", "It would if `share` were marked `asc.ConstExpr[int]`."),
        ),
        Question(
            "`tile` is a `ConstExpr[int]` of 64, and `n` an `int` of 64. What are `tile / 2` and `n / 2`?",
            wrong("32.0 and 32.0", "Python never divides `n`. The scalar unit does, and it keeps an integer."),
            right("32.0 and 32", "The first is Python's division, and the second is C's. `//` gives 32 for both."),
            wrong("32 and 32", "`tile` is a plain Python integer, so `/` gives a float."),
        ),
        Question(
            "You move a kernel with a missing `deque` from C++ to pyasc. What becomes of its race?",
            wrong("It goes: Python runs line by line.", "The chip never runs the Python, only what it turns into."),
            right("It stays.", "The calls are the same, and so are the pipes."),
        ),
    ]
)
