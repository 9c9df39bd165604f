from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Which change to a base tile of 128 x 128 x 64 halves the bytes read from GM?",
            wrong("`BASE_K` = 128", "That halves the number of copies, and doubles their size."),
            wrong("`BASE_M` = 256", "B is read half as often, but A as often as before: a quarter is saved."),
            right("`BASE_M` = `BASE_N` = 256", "Each matrix is read half as often."),
        ),
        Question(
            'With `STEP_K` = 4, when may MTE1 set a side of L1 "empty"?',
            wrong("After the first copy to L0", "Three more base tiles are still to be read from that side."),
            right("After the fourth copy to L0", "That is its last reader. From there on, the data is in L0."),
            wrong("Only after the fourth `Mmad`", "`Mmad` reads L0, not L1. Waiting for it would only lose overlap."),
        ),
        Question(
            "MTE2 is busy for 97% of a run, and M for 45%. What should you try?",
            wrong("A third side in L1", "More buffers fill a pipe's gaps, and MTE2 has none."),
            wrong("A second side in L0C", "That overlaps M with FIX, and neither is the bottleneck."),
            right("A larger tile of C", "A full pipe needs less work, and this gives it fewer bytes."),
        ),
    ]
)
