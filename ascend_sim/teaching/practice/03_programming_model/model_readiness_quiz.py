from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A SIMD kernel is to add two arrays that are in GM. Where must they be when the addition happens?",
            wrong("They can stay in GM.", "The vector unit cannot reach GM. Look at lesson 2.5 again."),
            right("In the core's UB.", "So the kernel copies in, computes and copies out."),
            wrong("In L1.", "That belongs to a cube core. Look at lesson 1.3 again."),
        ),
        Question(
            "A kernel copies a tile in, and computes on it in the next line, with no wait. Its results are right. Is "
            "the kernel?",
            wrong(
                "Yes: the results prove it.",
                "They show only that the copy won the race this time. Look at lesson 2.5 again.",
            ),
            right("No: the two pipes may overlap.", "The order of the lines is only the order of issue."),
        ),
        Question(
            "A launch has just returned to the host. May the host copy the results back?",
            wrong("Yes.", "The launch has only been queued. Look at lesson 2.4 again."),
            right("Not until it has waited for the stream.", "A launch is asynchronous."),
        ),
        Question(
            "A SIMT launch has 4 blocks of 256 threads, for 1,000 elements. What must the kernel do about the 24 "
            "spare threads?",
            right("Test its index, and have them touch nothing.", "Every thread that is launched runs the kernel."),
            wrong(
                "Nothing: the hardware stops them.",
                "The hardware does not know how long the array is. Look at lesson 2.7 again.",
            ),
        ),
    ]
)
