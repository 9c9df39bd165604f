from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "To save pass 1, you subtract the row's *first* element instead of its maximum. What happens?",
            wrong("Every result is wrong", "Whatever you subtract cancels, as long as the powers stay in range."),
            right(
                "It fails only if some element is far above the first",
                "A gap of about 89 overflows. The maximum is the choice that is safe for every row.",
            ),
            wrong("It is always right", "On paper it is. Try the row `[0, 100]` in floats."),
        ),
        Question(
            "Pass 2 stores from `power`, and pass 3 loads those bytes into `value`. What orders the two?",
            wrong("They are both on pipe V", "That orders whole vector functions, not the steps inside one."),
            wrong("The mutex `OUTPUT`", "It keeps MTE3 away while the function runs, and does nothing inside it."),
            right("Only `asc_mem_bar(VST_VLD)`", "The unit follows registers, and these are different registers."),
        ),
        Question(
            "Why is a function that takes two rows at once faster?",
            wrong("It runs half as many instructions", "It has half as many turns, each twice as long."),
            right("One row works while the other waits", "Each row is a chain, and the two chains are independent."),
            wrong("It uses the second vector core", "A vector function runs on one core. Only more blocks use more."),
        ),
    ]
)
