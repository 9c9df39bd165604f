import random

import pytest
import torch

from ascend_sim.frameworks import record


def test_capture_runs_nothing_and_freezes_addresses_and_numbers(npu, kernels):
    x, z, scale, graph = torch.ones(8).npu(), torch.zeros(8).npu(), 2.0, npu.NPUGraph()
    with npu.graph(graph):
        kernels.product[1](x, x, z, scale, 8)
        total = z.sum() + scale
    assert z.tolist() == [0] * 8
    x.fill_(3)
    x, scale = torch.zeros(8).npu(), 0.0
    graph.replay()
    assert total.item() == 8 * 18 + 2


@pytest.mark.parametrize("call", ["x.sum().item()", "x.cpu()", "torch.ones(2).npu()", "npu.synchronize()", "x[x > 0]"])
def test_what_needs_a_result_is_refused_in_a_capture(npu, call):
    x = torch.ones(8).npu()
    with pytest.raises(RuntimeError, match="while a graph is being captured"), npu.graph(npu.NPUGraph()):
        eval(call, {"x": x, "torch": torch, "npu": npu})
    assert x.sum().item() == 8


def test_misused_graphs(npu):
    with pytest.raises(RuntimeError, match="default stream"):
        npu.NPUGraph().capture_begin()
    with pytest.raises(RuntimeError, match="captured nothing"):
        npu.NPUGraph().replay()
    graphed = npu.make_graphed_callables(torch.relu, (torch.ones(4).npu(),))
    with pytest.raises(RuntimeError, match=r"\[5\], but the graph was captured with .*\[4\]"):
        graphed(torch.ones(5).npu())


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_replay_as_they_run_eagerly(npu, square, seed):
    def model(x, square):
        choose, values = random.Random(seed).choice, [x]
        for _ in range(12):
            step = choose(
                [torch.add, torch.sub, torch.matmul, lambda a, b: square(a), lambda a, b: a.t().clone().mul_(b)]
            )
            values.append(step(choose(values), choose(values)).tanh())
        return sum(values)

    torch.manual_seed(seed)
    x, graph = torch.empty(8, 8, device="npu"), npu.NPUGraph()
    with npu.graph(graph):
        y = model(x, square)
    for given in torch.randn(2, 8, 8):
        x.copy_(given)
        with record() as replayed:
            graph.replay()
        with record() as eager:
            expected = model(x, square)
        assert torch.equal(y, expected)
        torch.testing.assert_close(y.cpu(), model(given, torch.square), rtol=1e-4, atol=1e-4)
        assert [task.name for task in replayed.tasks] == [task.name for task in eager.tasks]
        assert replayed.estimated_us < eager.estimated_us


def test_events_time_what_a_record_estimates(npu, square):
    x, graph = torch.ones(64).npu(), npu.NPUGraph()
    with npu.graph(graph):
        square(square(x) + 1)
    times = []
    for work in (lambda: square(square(x) + 1), graph.replay):
        start, end = npu.Event(enable_timing=True), npu.Event(enable_timing=True)
        start.record()
        with record() as activity:
            work()
        with pytest.raises(RuntimeError, match="has not been recorded"):
            start.elapsed_time(end)
        npu.current_stream().record_event(end).synchronize()
        times.append(start.elapsed_time(end))
        assert times[-1] == pytest.approx(activity.estimated_us / 1000)
    assert times[0] > times[1] > 0
    with pytest.raises(RuntimeError, match="enable_timing"):
        npu.Event().elapsed_time(end)
