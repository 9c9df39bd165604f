from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`asc_vf_call<f>(dim3(1024), ...)` has just returned to the kernel. What do you know?",
            wrong("All 1,024 threads have finished.", "It is not a C++ call. The scalar unit has only issued it."),
            right("Only that it is in pipe V's queue.", "Another pipe that wants its results must wait for pipe V."),
        ),
        Question(
            "Two SIMT vector functions are issued in a row. The second reads what other threads wrote to UB in "
            "the first. "
            "What must go between them?",
            right("Nothing.", "Vector functions run one after another, and the first ends with its last thread."),
            wrong("`asc_syncthreads()`", "That is for threads, inside a function. The kernel itself has none."),
            wrong("A copy to GM and back.", "UB keeps its contents from one function to the next."),
        ),
    ]
)
