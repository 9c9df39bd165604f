from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`*c` is 0, and 100 threads each run `int k = asc_atomic_add(c, 1);`. What do you know about `k`?",
            wrong("Thread `t` gets `t`.", "Atomics take turns, but in no promised order."),
            right("Each of 0 to 99 goes to one thread.", "Each finds a different old value. That makes it a ticket."),
            wrong(
                "Every thread gets 100.", "An atomic is no barrier. It returns what it found, before its own addition."
            ),
        ),
        Question(
            "A block has 256 threads. What does `asc_reduce_add(1)` return to thread 0?",
            right("32", "It adds over one warp. To finish a block's sum, pass the 8 results through shared memory."),
            wrong("256", "Warp functions never reach beyond the caller's warp."),
        ),
        Question(
            "What is `__popc(asc_ballot(c))`?",
            wrong("The first lane in which `c` holds.", "That needs `__ffs`, which finds a bit. `__popc` counts them."),
            right("The number of active lanes in which `c` holds.", "The ballot has a bit for each of them."),
        ),
    ]
)
