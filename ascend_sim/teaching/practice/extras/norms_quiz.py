from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "You leave `DisableDmaAtomic()` out of `unit_length`. What happens to `y`?",
            wrong("Nothing, as it is another array", "The mode belongs to the core, not to an array."),
            right("The results are added to what it held", "So a test with a `y` of zeros would pass."),
        ),
        Question(
            "Some blocks have no data, so they return before `SyncAll()`. What happens?",
            wrong("The others go on without them", "The barrier counts every block of the launch."),
            right("The others wait for ever", "A block with nothing to do must still reach the barrier."),
        ),
        Question(
            "A kernel adds partial sums atomically, and only the host reads the total. Does it need `SyncAll`?",
            right("No", "Synchronising the stream waits for every block."),
            wrong("Yes, or additions can be lost", "Atomic copies lose nothing. The barrier was for the readers."),
        ),
    ]
)
