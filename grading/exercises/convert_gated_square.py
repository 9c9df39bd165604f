import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.samples import sample, shared_kernel

SOLUTION = """
import torch
import torchair


@torch.library.custom_op("assignment::gated_square", mutates_args=())
def gated_square(x: torch.Tensor, gate: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    raise NotImplementedError("this operator works only when compiled")


# >> register a fake (1 line)
gated_square.register_fake(lambda x, gate: (x.new_empty(x.shape), x.new_empty(x.shape)))
# <<


@torchair.register_fx_node_ge_converter(torch.ops.assignment.gated_square.default)
def convert(x, gate, meta_outputs=None):
    # >> make the nodes, and return both results (about 3 lines)
    square = torchair.ge.custom_op("Multiply", inputs={"x": x, "y": x}, outputs=["z"])
    gated = torchair.ge.custom_op("Multiply", inputs={"x": square, "y": gate}, outputs=["z"])
    return gated, square
    # <<
"""

DRIVER = """
import torch
import torchair


def model(x, gate):
    return torch.ops.assignment.gated_square(x, gate)


def drive(x, gate):
    compiled = torch.compile(model, backend=torchair.get_npu_backend(), fullgraph=True, dynamic=False)
    gated, square = compiled(x, gate)
    return {"gated": gated, "square": square}
"""

exercise = Exercise(
    title="A converter that makes two nodes",
    statement="""
        `assignment::gated_square` takes two float32 tensors of one shape. It returns `x * x * gate` and then `x * x`,
        which a backward pass would want. GE has no such operator, but the cell below gives it `Multiply`. Write the
        fake that lets `torch.compile` trace the operator, and the converter that builds it out of `Multiply` nodes.
        The cell must work on its own, once `Multiply` is loaded.
    """,
    signature="def convert(x, gate, meta_outputs=None)",
    given=f"{shared_kernel('multiply')}\n{sample('ge_multiply', 'operator')}",
    driver=DRIVER,
    tensors=True,
    chips=["dav-3510"],
    shapes=[{"rows": 16, "columns": 100}],
    hidden=[{"rows": 3, "columns": 1001}],
    inputs=lambda rng, rows, columns: {key: rng.standard_normal((rows, columns), np.float32) for key in ("x", "gate")},
    reference=lambda x, gate: {"gated": x * x * gate, "square": x * x},
    rtol=1e-5,
    atol=1e-6,
    timeout=60,
    starter_says="fake",
    hints=[
        "A converter computes nothing: its arguments are edges of the graph, and so are its results.",
        "`torchair.ge.custom_op` makes one node, with the names in its `REG_OP`. Its result can feed the next.",
    ],
    solution=SOLUTION,
    explanation="One traced operator may become any number of nodes. The first one's output has two readers.",
    wrong=[
        Wrong({"return gated, square": "return square, gated"}, says="are wrong"),
        Wrong({'"y": gate': '"gate": gate'}, says="where its `REG_OP` has"),
    ],
)
