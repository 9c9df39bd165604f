from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel only adds and multiplies elements, on a chip with 32 AI Cores. How many cores can share its "
            "work?",
            wrong("32", "That counts the AI Cores, or the cube cores. Each AI Core has two vector cores."),
            right("64", "It runs on vector cores, and there are two in each AI Core."),
            wrong("96", "The 32 cube cores have no vector unit, and no UB."),
        ),
        Question(
            "A vector core needs data that is in GM, and not in its UB. What happens?",
            wrong("The hardware fetches it into UB on first use.", "That is what a cache does. UB is a buffer."),
            wrong("The vector unit reads it from GM, more slowly.", "The vector unit's operands must be in UB."),
            right("The kernel has to copy it in.", "Nothing arrives in UB unless the kernel asks for it."),
        ),
        Question(
            "Why does the cube core have a large L1 between GM and its operands?",
            right(
                "A matrix product uses each number many times.",
                "A piece is fetched from GM once, and goes from L1 to L0 again and again.",
            ),
            wrong(
                "To share data with the other cube cores.",
                "Each cube core has an L1 of its own. What all cores share is GM, through L2.",
            ),
            wrong("To hold the results.", "Results gather in L0C, and the fixpipe takes them from there."),
        ),
    ]
)
