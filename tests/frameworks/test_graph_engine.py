import random
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from ascend_sim import magic, views
from ascend_sim.findings import FindingsError
from ascend_sim.frameworks import record
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

HERE = Path(__file__).parent
pytestmark = pytest.mark.xdist_group("bindings")
MISTAKES = {
    "cycle": "graph `图` has a cycle: ",
    "absent": "no operator of type `Absent`",
    "shape": "node `sum` (Add) cannot take float32[4] and float32[3]",
    "type": "input `x` of node `times` (Times) is int32[4], but its `REG_OP` takes float32",
    "unconnected": "input `x2` of node `sum` (Add) is not connected",
    "declared": "declared as float32[8], and is given float32[4]",
    "number": "no graph has been added as number 1",
}


@pytest.fixture(scope="module")
def session():
    path = executable(Source(str(HERE / "ge_session.asc")), BuildOptions())
    return lambda mistake: Program([path, mistake], "dav-3510").run()


def test_a_session_runs_what_its_passes_leave(session):
    run = session("none").check()
    assert (run.output, [launch.kernel for launch in run.launches]) == ("-1 0 -2 -8 ", ["product"])
    changed = {stage["pass"]: stage["changed"] for stage in run.graphs[0]["stages"] if stage["changed"]}
    assert changed == {
        "dead nodes": ["dead"],
        "constant folding": ["folded"],
        "common subexpressions": ["same"],
        "fusion": ["sum"],
    }
    assert "Before: 7 tasks" in views.graph(run).summary()
    assert "one, then last" in views.graph(run, "memory").summary()


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_session_names_a_mistake(session, mistake):
    run = session(mistake)
    assert MISTAKES[mistake] in run.errors[0].message
    assert "RunGraph" in run.errors[0].locations[0].text


@pytest.fixture(scope="module")
def compiled(square):
    import torchair

    with chdir(HERE):
        magic.run_cell(SimpleNamespace(user_ns={}), "", (HERE / "ge_operator.asc").read_text())

    @torchair.register_fx_node_ge_converter(torch.ops.tests.product.default)
    def convert(x, y, scale, meta_outputs=None):
        return torchair.ge.custom_op("Times", inputs={"x": x, "y": y}, outputs=["z"])

    def compiled(model):
        torch.compiler.reset()
        return torch.compile(
            model, backend=torchair.get_npu_backend(compiler_config=torchair.CompilerConfig()), fullgraph=True
        )

    return compiled


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_agree_eagerly_replayed_and_compiled(npu, compiled, square, seed):
    choose = random.Random(seed).choice
    steps = [
        torch.add, torch.sub, torch.mul, torch.mm, lambda a, b: square(a), lambda a, b: a.t().relu(),
        lambda a, b: a.tanh(),
        lambda a, b: a * (torch.ones(8, device="npu") / 4), lambda a, b: torch.addmm(a, a, b, alpha=0.5).sigmoid(),
    ]  # fmt: skip
    program = [(choose(steps), choose(range(at + 1)), choose(range(max(at - 3, 0), at + 1))) for at in range(16)]

    def model(x):
        values = [x]
        for step, first, second in program:
            values.append(step(values[first], values[second]))
        return values[-1], values[-2] + values[-3], values[5]

    torch.manual_seed(seed)
    x, graph = (torch.rand(8, 8) - 0.5).npu(), npu.NPUGraph()
    with npu.graph(graph):
        replayed = model(x)
    graph.replay()
    with record() as activity:
        got = compiled(model)(x)
    torch.testing.assert_close(got, model(x))
    torch.testing.assert_close(got, replayed)
    assert len(activity.graphs) == 1
    assert views.graph(activity).scene().shapes and views.activity(activity).scene().shapes


def test_modules_and_changing_shapes(compiled):
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.ReLU()).npu()
    fast = compiled(model)
    with torch.no_grad():
        for rows in (2, 3, 5):
            torch.testing.assert_close(fast(x := torch.randn(rows, 4).npu()), model(x))


def test_an_operator_without_a_converter_is_named(compiled):
    with pytest.raises(RuntimeError, match=r"`aten\.cumsum\.default` has no converter"):
        compiled(lambda x: x.cumsum(0))(torch.ones(4).npu())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (lambda x: x.half(), r"input `y` .* is float16\[4\], but its `REG_OP` takes float32"),
        (lambda x: x[:2], r"`InferShape` has failed; it is given float32\[4\] and float32\[2\]"),
        (lambda x: x.cpu(), "on the cpu"),
    ],
)
def test_a_custom_node_names_a_wrong_input(compiled, y, message):
    x = torch.ones(4).npu()
    with pytest.raises(RuntimeError, match=message):
        compiled(lambda x, y: torch.ops.tests.product(x, y, 1.0))(x, y(x))


@pytest.mark.parametrize("model", [lambda x: x / x, lambda x: x.exp(), lambda x: x.sigmoid().neg()])
def test_a_type_that_torch_would_promote_is_not_truncated(compiled, model):
    with pytest.raises(RuntimeError, match=r"gives float32 in torch, but node .* gives int32"):
        compiled(model)(torch.ones(4, dtype=torch.int32).npu())


def test_sinking_tiling_warns_that_it_stays_on_the_host(compiled):
    import torchair

    config = torchair.CompilerConfig()
    config.experimental_config.tiling_schedule_optimize = False
    with pytest.warns(UserWarning, match="stay on the host") as caught:
        config.experimental_config.tiling_schedule_optimize = True
    assert [each.filename for each in caught] == [__file__]
    assert not torchair.CompilerConfig().experimental_config.tiling_schedule_optimize


def test_a_setting_that_we_lack_is_an_error(compiled):
    import torchair

    config = torchair.CompilerConfig()
    for settings, name in ((config, "mode"), (config.experimental_config, "frozen_parameter")):
        with pytest.raises(FindingsError, match=f"setting `{name}`") as failure:
            setattr(settings, name, True)
        assert failure.value.findings[0].kind == "not-implemented"
