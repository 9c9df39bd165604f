from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`z = (x + y) * w` takes two memory vector calls. How many passes over a tile does pipe V make in UB?",
            wrong("4", "That is the register version: three inputs and one output. Here the sum goes through UB too."),
            right("6", "Each call reads two tiles and writes one."),
            wrong("2", "That is the number of calls. Each reads two tiles and writes one."),
        ),
        Question(
            "A kernel's timeline has MTE2 busy throughout, and V mostly idle. What will registers gain it?",
            wrong("Less traffic to GM", "Registers save trips to UB. The copies to and from GM stay as they are."),
            right("Little or nothing", "It shortens the work of V, and V is not what the kernel waits for."),
            wrong("It will no longer need UB", "Registers are loaded from UB. They cannot reach GM."),
        ),
        Question(
            "One source file must run on both chips. Which way to add will do?",
            wrong("`asc_add` on UB pointers", "The C API has that form on dav-2201 only."),
            wrong("`Reg::Add`", "Only dav-3510 lets you program its registers."),
            right("`Add` on `LocalTensor`s", "The basic API has memory vector calls on both chips."),
        ),
    ]
)
