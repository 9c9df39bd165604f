import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.samples import shared_kernel

SOLUTION = """
import torch
import torch_npu  # noqa: F401


def capture(weight):
    # >> capture two launches, and return a function that replays them (about 12 lines)
    slot, square, z = (torch.empty_like(weight) for _ in range(3))
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        multiply[4](slot, slot, square, weight.numel())
        multiply[4](square, weight, z, weight.numel())

    def step(x):
        slot.copy_(x)
        graph.replay()
        return z.clone()

    return step
    # <<
"""

DRIVER = """
from unittest.mock import patch

import torch

from ascend_sim.frameworks import record


def refuse(*_, **__):
    raise AssertionError("a step captures a graph, which `capture` should have done once")


def drive(function, weight, batches):
    step, results = function(weight), []
    for x in batches:
        with record() as activity, patch.object(torch.npu.NPUGraph, "capture_begin", refuse):
            results.append(step(x.clone()))
        count = sum(any(task.run for task in tasks) for tasks in activity.submissions)
        assert count == 1, f"a step's kernels reach the device in {count} submissions, where one replay would be 1"
    return {"results": torch.stack(results)}
"""

exercise = Exercise(
    title="Capture once, replay for each batch",
    statement="""
        `capture` gets `weight`, a contiguous float32 `npu` tensor, and returns a function `step(x)`. That gets a new
        tensor of the same shape at each call, and returns `x * x * weight`. Capture the launches of `multiply`, below,
        in one `torch.npu.NPUGraph`, so that a step launches nothing but one replay. The caller keeps every step's
        result. The cell must work on its own, but for the name `multiply`.
    """,
    signature="def capture(weight)",
    given=shared_kernel("multiply"),
    driver=DRIVER,
    tensors=True,
    chips=["dav-3510"],
    shapes=[{"steps": 1, "n": 500}, {"steps": 3, "n": 3000}],
    hidden=[{"steps": 2, "n": 1}, {"steps": 5, "n": 9001}],
    inputs=lambda rng, steps, n: {
        "weight": rng.standard_normal(n, np.float32),
        "batches": rng.standard_normal((steps, n), np.float32),
    },
    reference=lambda weight, batches: {"results": batches * batches * weight},
    rtol=1e-5,
    atol=1e-6,
    timeout=30,
    starter_says="NotImplementedError",
    hints=[
        "A replay uses the addresses that it was captured with. How does a new `x` get to one of them?",
        "Copy `x` into a tensor that was captured. The next replay overwrites the output, so return a clone of it.",
    ],
    solution=SOLUTION,
    explanation="A graph owns its input and its output. A step copies into the one, and out of the other.",
    wrong=[
        Wrong({"z.clone()": "z"}, says="are wrong"),
        Wrong(
            {"graph.replay()": "multiply[4](x, x, square, len(x)); multiply[4](square, weight, z, len(x))"},
            says="in 2 submissions",
        ),
    ],
)
