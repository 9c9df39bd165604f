from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Which change turns on double buffering for `xQueue`?",
            wrong(
                "`TQue<TPosition::VECIN, 2>`", "That is the depth. It allows two `EnQue`s in a row, but adds no memory."
            ),
            wrong("`InitBuffer(xQueue, 1, 2 * bytes)`", "One larger buffer is still handed over as a whole."),
            right("`InitBuffer(xQueue, 2, bytes)`", "There are now two buffers, each with its own signals."),
        ),
        Question(
            "What keeps MTE2 from overwriting a tile that V is still reading?",
            right("`FreeTensor` and a later `AllocTensor`", "V sets the signal after its read, and MTE2 waits for it."),
            wrong("`EnQue` and `DeQue`", "They guard the other direction: V does not read before MTE2 has written."),
            wrong(
                "The order of the lines in the loop", "That is only the order of issue. Each pipe goes at its own pace."
            ),
        ),
        Question(
            "`zQueue` is a `VECOUT` queue. Which pipe does `zQueue.DeQue<float>()` hold up?",
            wrong("S", "If it did, the loop could not run ahead to issue the next tile's copies."),
            wrong("V", "V is this queue's producer: it sets the flag, at `EnQue`."),
            right("MTE3", "The consumer waits, and the consumer of a `VECOUT` queue is the copy out."),
        ),
    ]
)
