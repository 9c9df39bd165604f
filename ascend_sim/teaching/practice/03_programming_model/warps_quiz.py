from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A block is `dim3(8, 16)`. In which warp is the thread with `threadIdx.x` = 3 and `threadIdx.y` = 9?",
            wrong("0", "That is `threadIdx.x / 32`, which holds only in a block of one dimension."),
            wrong("1", "That is (3 * 16 + 9) / 32, with `y` counting fastest. It is `x` that does."),
            right("2", "Its rank is 9 * 8 + 3 = 75, so it is lane 11 of warp 2."),
        ),
        Question(
            "A block is `dim3(32, 8)`. Which condition splits its warps?",
            right("`threadIdx.x < 16`", "Each warp is one row of the block, and this cuts every row in two."),
            wrong("`threadIdx.y % 2 == 0`", "All lanes of a warp have the same `y` here, so they agree."),
            wrong("`blockIdx.x % 2 == 0`", "A warp lies within one block, so its lanes agree."),
        ),
        Question(
            "May you launch a grid of `dim3(300, 300)`?",
            wrong("Yes: each size is below 65,535.", "The limit is on the product, not on each dimension."),
            right("No.", "That is 90,000 blocks, and the limit is 65,535. The next lesson shows how to use fewer."),
        ),
    ]
)
