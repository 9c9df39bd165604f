from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "You capture `y = x * rate`, where `rate` is a Python float. How can later replays use another rate?",
            wrong("Assign to `rate`.", "Its value was copied into the task."),
            right(
                "Capture with `rate` as an npu tensor, and `fill_` it.",
                "The address is frozen, and the value is read at each replay.",
            ),
            wrong("Call `capture_end` again.", "A graph is captured once."),
        ),
        Question(
            "You capture `y = model(x)`, and append `y` to a list after each of three replays. What does "
            "the list hold?",
            wrong("The three results.", "All three entries are the same tensor."),
            right("The last result, three times.", "Each replay writes the same address. Append `y.clone()`."),
        ),
        Question(
            'A `print("step")` stands inside a capture, which is then replayed 5 times. How often does it print?',
            right("Once.", "Host code runs during the capture, and never again."),
            wrong("5 times.", "Printing is not a task of the stream."),
            wrong("Never.", "It is the tasks that do not run during a capture. The host's code does."),
        ),
    ]
)
