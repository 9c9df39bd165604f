from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Each buffer has two sides, but one mutex id guards all four. What do you get?",
            wrong("A race", "More is ordered than need be, not less."),
            wrong("The speed of two sides", "Sections with one id run in source order, whichever bytes they touch."),
            right("Right results, and no overlap", "The id decides what waits. The address does not."),
        ),
        Question(
            "Why does `scales` need neither a second side nor a mutex?",
            right("Only pipe V uses it", "dav-3510 runs one vector function after another."),
            wrong("It is small", "Size has nothing to do with it. One shared word can race."),
            wrong("`asc_mem_bar` guards it", "That orders accesses within one call, and says nothing of other pipes."),
        ),
        Question(
            "A matmul has just written 8 MB of scores, and your softmax reads them once. Should it bypass L2?",
            wrong("Yes, as it reads them only once", "That rule is for data that would push something useful out."),
            right("Probably not", "They are likely to be in L2 already, and all of the data fits. Measure to be sure."),
            wrong("Yes, or it may read stale values", "The cores share one L2, so an ordinary read sees the stores."),
        ),
    ]
)
