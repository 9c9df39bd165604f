from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "What does `consume()` wait for?",
            wrong(
                "For the slot to be filled.", "That is `DeQue`. Here, it is the call that reads the slot that waits."
            ),
            right("Nothing.", "It chooses a slot, and moves the read cursor on."),
        ),
        Question(
            "A channel has two slots. You fill three tiles, and then call `consume()`. Which tile is in that slot?",
            wrong("The first.", "Nothing held the third `produce()` back, and it chose slot 0 again."),
            right("The third.", "It has overwritten the first. A channel does not know that it is full."),
            wrong("None: the kernel hangs.", "A `TQue` would run out of buffers. A channel only counts."),
        ),
        Question(
            "One block writes a workspace in GM, and another reads it. What do the channels do about that?",
            wrong("They make the reader wait.", "Waits are inferred for memory on the chip, and GM is not."),
            right("Nothing.", "Put `global_sync_all()` between the two."),
        ),
        Question(
            "Python's own `print(t)` stands in a loop over 100 tiles. What does the first launch print?",
            wrong("100 numbers.", "That needs `cb.print`, which runs on the core."),
            right("One line, with no number in it.", "It runs at compile time, when `t` has no value yet."),
        ),
    ]
)
