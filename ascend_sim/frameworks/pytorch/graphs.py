"""aclgraph from Python: capture stores tasks without running them, and a replay submits them all at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

from ascend_sim.findings import plural
from ascend_sim.frameworks import activity
from ascend_sim.frameworks.pytorch import streams, tasks
from ascend_sim.frameworks.pytorch.device import is_npu


class NPUGraph:
    def __init__(self) -> None:
        self._tasks: list[tasks.Work] | None = None

    def capture_begin(self, pool: Any = None, capture_error_mode: str = "global") -> None:
        tasks.refuse_in_capture("starting another capture", "end the first one")
        if self._tasks is not None:
            raise tasks.mistake("this `NPUGraph` holds a captured graph already", "make a new one, or `reset` it")
        if streams.current_stream() is streams.default_stream():
            fix = "use `with torch.npu.graph(g):`, or capture under `with torch.npu.stream(torch.npu.Stream()):`"
            raise tasks.mistake("a graph cannot be captured on the default stream", fix)
        self._tasks = tasks.capturing = []

    def capture_end(self) -> None:
        if self._tasks is None or tasks.capturing is not self._tasks:
            raise tasks.mistake("`capture_end` is called without `capture_begin`")
        tasks.capturing = None

    def replay(self) -> None:
        tasks.refuse_in_capture("`replay`", "end the capture first")
        if self._tasks is None:
            raise tasks.mistake("`replay` is called on an `NPUGraph` that has captured nothing")
        with activity.one_submission():
            for work in self._tasks:
                work()

    def reset(self) -> None:
        if tasks.capturing is self._tasks:
            tasks.capturing = None
        self._tasks = None


@contextmanager
def graph(npu_graph: NPUGraph, pool: Any = None, stream: streams.Stream | None = None, **_: Any) -> Iterator[None]:
    with streams.stream(stream or streams.Stream()):
        npu_graph.capture_begin(pool)
        try:
            yield
        except BaseException:
            npu_graph.reset()
            raise
        npu_graph.capture_end()


class _Captured:
    """A function of flat arguments, captured once. A call copies its tensors to the frozen addresses, and replays."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.graph, self.inputs = NPUGraph(), arguments
        with graph(self.graph):
            self.outputs = function(*arguments)

    def __call__(self, *arguments: Any) -> Any:
        with torch.no_grad():
            for position, (frozen, given) in enumerate(zip(self.inputs, arguments, strict=True)):
                if not is_npu(frozen) or not isinstance(given, torch.Tensor):
                    continue
                if (given.shape, given.dtype) != (frozen.shape, frozen.dtype):
                    was, now = (f"{each.dtype} {list(each.shape)}" for each in (frozen, given))
                    message = f"argument {position} of a graph is {now}, but the graph was captured with {was}"
                    raise tasks.mistake(message, "capture one graph for each shape")
                if given.data_ptr() != frozen.data_ptr():
                    frozen.copy_(given)
        self.graph.replay()
        return self.outputs


def make_graphed_callables(callables: Any, sample_args: Any, num_warmup_iters: int = 3, **_: Any) -> Any:
    """Replace each function or module's forward and backward passes with graphs."""
    if isinstance(callables, tuple):
        return tuple(make_graphed_callables(*pair) for pair in zip(callables, sample_args, strict=True))
    is_module = isinstance(callables, torch.nn.Module)
    original = callables.forward if is_module else callables
    parameters = tuple(callables.parameters()) if is_module else ()
    inputs = (*sample_args, *parameters)
    forward = _Captured(lambda *flat: tree_flatten(original(*flat[: len(sample_args)])), inputs)
    outputs, structure = forward.outputs
    wanted = [at for at, each in enumerate(inputs) if each.requires_grad]
    offered = [at for at, each in enumerate(outputs) if each.requires_grad]

    def differentiate(*gradients: torch.Tensor) -> Any:
        return torch.autograd.grad(
            [outputs[at] for at in offered], [inputs[at] for at in wanted], gradients, allow_unused=True
        )

    backward = _Captured(differentiate, [torch.empty_like(outputs[at]) for at in offered]) if offered else None

    class Graphed(torch.autograd.Function):
        @staticmethod
        def forward(context: Any, *given: torch.Tensor) -> Any:
            return tuple(each.detach() for each in forward(*given)[0])

        @staticmethod
        def backward(context: Any, *gradients: torch.Tensor) -> Any:
            assert backward
            found = dict(zip(wanted, backward(*(gradients[at] for at in offered)), strict=True))
            return tuple(None if found.get(at) is None else found[at].clone() for at in range(len(inputs)))

    def graphed(*given: torch.Tensor) -> Any:
        if len(given) != len(sample_args):
            raise tasks.mistake(f"a graph captured with {plural(len(sample_args), 'argument')} is given {len(given)}")
        return tree_unflatten(Graphed.apply(*given, *parameters), structure)  # type: ignore[no-untyped-call]

    if not is_module:
        return graphed
    training = callables.training
    callables.forward = lambda *given: (graphed if callables.training == training else original)(*given)
    return callables


def compile_backend(module: torch.fx.GraphModule, examples: Sequence[Any], **_: Any) -> Any:
    """`torch.compile(backend="npugraphs")`: a graph for each pass and each shape, captured when first needed."""
    from torch._dynamo.backends.common import aot_autograd

    return aot_autograd(fw_compiler=_graphs_of, keep_inference_input_mutations=False)(module, examples)


def _graphs_of(module: torch.fx.GraphModule, examples: Sequence[Any]) -> Any:
    captured: dict[Any, _Captured] = {}

    def run(arguments: list[Any]) -> Any:
        if any(isinstance(each, torch.Tensor) and not is_npu(each) for each in arguments):
            return module(*arguments)  # A graph would freeze what the host computes.
        key = tuple((each.shape, each.stride()) if is_npu(each) else each for each in arguments)
        if key not in captured:
            own = [
                each.clone() if is_npu(each) and not isinstance(each, torch.nn.Parameter) else each
                for each in arguments
            ]
            captured[key] = _Captured(module, own)
        # The next replay overwrites the graph's own outputs.
        return [each.clone() if is_npu(each) else each for each in captured[key](*arguments)]

    run._boxed_call = True  # type: ignore[attr-defined]
    return run
