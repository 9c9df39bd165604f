from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "All 32 lanes read `tile[0][0]`. How many passes does that take?",
            right("1", "Lanes that read the same word share it. Only different words of one sub-bank take turns."),
            wrong("32", "They are all in one sub-bank, but a conflict needs *different* words."),
        ),
        Question(
            "A warp reads a column of `__ubuf__ half tile[32][PITCH]`. Which pitch is free of conflicts?",
            wrong("32", "That is 64 bytes, or 8 words, so only 4 sub-banks are used."),
            right("36", "72 bytes are 9 words, an odd number."),
            wrong("40", "80 bytes are 10 words. Lanes 16 apart then meet in one sub-bank."),
        ),
    ]
)
