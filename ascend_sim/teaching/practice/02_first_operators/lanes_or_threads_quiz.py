from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A vector function handles 200 floats, 64 to a register. How many lanes are on in its last step?",
            right("8", "Three full registers take 192 elements, and the mask of the fourth has the 8 that are left."),
            wrong("50", "The elements are not spread evenly. Each step takes 64, until fewer are left."),
            wrong("64", "The register always has 64 lanes, but the mask turns off those with no element."),
        ),
        Question(
            "In which kernel do the threads of a warp diverge? A block has 256 threads.",
            wrong(
                "`if (blockIdx.x % 2 == 0) f(); else g();`", "A warp lies within one block, so its threads all agree."
            ),
            wrong(
                "`if (threadIdx.x < 64) f(); else g();`", "64 is two whole warps. Different warps may differ freely."
            ),
            right("`if (threadIdx.x % 2 == 0) f(); else g();`", "Every warp runs `f` with 16 lanes, then `g` with 16."),
        ),
        Question(
            "You must multiply a large array by a constant, on both chips. Which model do you take?",
            wrong("SIMT, since its kernel is shorter.", "It is shorter, but dav-2201 has no SIMT."),
            right("SIMD.", "Both chips have it, and contiguous data with no branches is what it does best."),
            wrong("SIMT, since it runs more elements at once.", "A warp has 32 lanes. A register holds 64 floats."),
        ),
    ]
)
