from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel calls `uint32_t divide_up(uint32_t a, uint32_t b) { ... }`, which has no qualifier. What does "
            "the vendor's compiler do?",
            right(
                "It refuses the call.",
                "A function with no qualifier is a host function. Mark it `__aicore__`. The simulator lets this pass,"
                " so watch for it.",
            ),
            wrong(
                "It compiles the function for both sides.",
                "Each function is compiled for the side that its qualifier names, and none means the host.",
            ),
            wrong("It has the host run the function.", "Calls never go from the device to the host."),
        ),
        Question(
            "Which of these can be a kernel's parameter?",
            wrong(
                "`const std::vector<float>& x`",
                "Both the reference and the vector's elements are in the host's memory.",
            ),
            right("`Plan plan`, a struct of three integers", "It is copied, byte for byte, with the launch."),
            wrong("`__ubuf__ float* x`", "The host has no address in UB to give. Pointer parameters point to GM."),
        ),
        Question(
            "A chip has 20 cube cores and 40 vector cores. How many blocks should a large `__mix__(1, 2)` kernel have?",
            right("20", "Each block takes one cube core and two vector cores, so that uses all 60."),
            wrong("40", "That suits a `__vector__` kernel. Here it would ask for 40 cube cores."),
            wrong("60", "A block of this kernel is three cores, not one."),
        ),
        Question(
            "On that chip, a `__vector__` kernel is limited by its arithmetic, and takes 100 µs with 40 blocks. About"
            " how long with 41?",
            wrong("98 µs", "Each share is a little smaller, but there is no 41st core to run the last one."),
            wrong(
                "102 µs",
                "The extra block is no small extra: it has a full share, and cannot start until a core is free.",
            ),
            right("195 µs", "There are two rounds, each 40/41 as long as before."),
        ),
    ]
)
