from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A tile takes 9 µs on the cube core and 1 µs on the vector core. About how long do 10 take, tile by tile?",
            wrong("50 µs", "Overlap halves the time only when the halves are equal."),
            right("91 µs", "All of the cube's work, and the last tile's activation."),
            wrong("100 µs", "That is with one hand-over. Nine of the activations can hide behind the cube."),
        ),
        Question(
            "The cube core sets a cross-core flag three times before its partner first waits. What happens?",
            wrong("Two sets are lost", "That is the danger with `SetFlag`, whose flag is one bit."),
            wrong("The cube core stops at the second set", "A set never waits. That is why it can get too far ahead."),
            right("The next three waits end at once", "The counter goes up to 3, and each wait takes one off."),
        ),
        Question(
            "Why does no `TQue` join `Fixpipe` to the vector core's `DataCopy`?",
            right(
                "A queue joins two pipes of one core", "Its signals are ordinary flags, which cannot leave the core."
            ),
            wrong("`CO1` does join them", "`CO1` goes from M to FIX, and ends there."),
            wrong("Accesses to GM need no ordering", "GM is memory like any other: an early read gets old data."),
        ),
    ]
)
