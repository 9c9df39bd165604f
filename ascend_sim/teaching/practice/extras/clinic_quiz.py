from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "V reads a tile while MTE3 copies the same tile out. What must order them?",
            right("Nothing", "Neither writes, so there is no hazard. Whoever refills the tile must wait for both."),
            wrong("`V_MTE3`", "That is for a tile that V *writes*."),
            wrong("`MTE3_V`", "That would be needed only if V were to overwrite the tile."),
        ),
        Question(
            "MTE2 fills a tile, then come `MTE2_V` and `V_MTE3`, each set and awaited. May MTE3 now read the tile?",
            wrong("No, that needs `MTE2_MTE3`", "Orders chain: V sets its flag only after its own wait has ended."),
            right("Yes", "MTE3 follows V, and V follows MTE2."),
            wrong("Only if V has read it", "A flag knows nothing of tiles. It covers all of a pipe's earlier work."),
        ),
        Question(
            "A barrier after every call does not cure a wrong result. Which suspect can you set aside?",
            wrong("Two cores writing the same bytes", "A barrier holds only its own core's pipes."),
            wrong("An accumulator that was never cleared", "Waiting does not clear it."),
            right("A missing backward flag", "The barriers would have ordered that pair, so the cause is elsewhere."),
        ),
    ]
)
