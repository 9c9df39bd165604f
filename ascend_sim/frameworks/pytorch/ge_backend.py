"""`torch.compile(backend=torchair.get_npu_backend())`: what torch has traced runs as one GE graph."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ascend_sim.frameworks import activity
from ascend_sim.frameworks.pytorch import converters, storage, tasks
from ascend_sim.frameworks.pytorch.device import NPU
from ascend_sim.frameworks.pytorch.wire import FLIP
from ascend_sim.graph_engine import Compiled, Description, GraphError, Node, Value, built_in
from ascend_sim.instructions import Array
from ascend_sim.machine.layout import POISON


class _Settings:
    """A setting that the simulator lacks is an error."""

    def __setattr__(self, name: str, value: object) -> None:
        if not hasattr(type(self), name):
            message = f"ascend-sim does not have torchair's setting `{name}`"
            raise tasks.mistake(message, "leave it out", "not-implemented")
        super().__setattr__(name, value)


class _ExperimentalConfig(_Settings):
    tiling_schedule_optimize = False

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if value:
            warnings.warn(
                "ascend-sim has no AI CPU, so tiling functions stay on the host. "
                "It neither checks that they could run there, nor estimates the time that this would save.",
                stacklevel=2,
            )


class CompilerConfig(_Settings):
    experimental_config: _ExperimentalConfig

    def __init__(self) -> None:
        vars(self)["experimental_config"] = _ExperimentalConfig()


def get_npu_backend(*, compiler_config: CompilerConfig | None = None) -> Any:
    from torch._dynamo.backends.common import aot_autograd

    return aot_autograd(fw_compiler=_compile, keep_inference_input_mutations=False)


def _compile(module: torch.fx.GraphModule, _: Sequence[Any]) -> Any:
    compiled: dict[Any, tuple[Compiled, Sequence[Any]]] = {}

    def run(arguments: list[Any]) -> Any:
        tasks.refuse_in_capture("running a GE graph", "it is one submission already")
        tensors = [each for each in arguments if isinstance(each, torch.Tensor)]
        if any(each.is_cpu and each.dim() for each in tensors):
            raise tasks.mistake("a GE graph is given a tensor on the cpu", "move it, with `.npu()`")
        key = tuple(converters.description_of(each) if isinstance(each, torch.Tensor) else each for each in arguments)
        with _as_findings():
            if key not in compiled:
                compiled[key] = converters.compiled_from(module, arguments)
            program, returned = compiled[key]
            results = iter(_run(program, [each.to(NPU).contiguous() for each in tensors]))
        return [next(results) if isinstance(each, Value) else each for each in returned]

    run._boxed_call = True  # type: ignore[attr-defined]
    return run


@contextmanager
def _as_findings() -> Iterator[None]:
    try:
        yield
    except GraphError as error:
        raise tasks.mistake(str(error), error.fix) from None


def _run(program: Compiled, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    memory, last_task = _Memory(), dict[Node, int]()

    def done(node: Node) -> None:
        first = max(last_task.values(), default=-1) + 1
        if built_in.is_built_in(node):
            name = "+".join(step.type for step in node.steps)
            activity.note(
                activity.Task.on_cpu(name, sum(each.description.nbytes for each in node.operands + node.values))
            )
        after = tuple(last_task[value.node] for value in node.operands if value.node in last_task)
        noted[first:] = [replace(task, stream=program.streams[node], after=after) for task in noted[first:]]
        if len(noted) > first:
            last_task[node] = len(noted) - 1

    with activity.one_submission(program.report) as noted:
        placed = program.run(memory, [each.data_ptr() ^ FLIP for each in inputs], done)
    results = [torch.empty(shape, dtype=getattr(torch, dtype.name), device=NPU) for _, (dtype, shape) in placed]
    for result, (address, description) in zip(results, placed, strict=True):
        memory.write(result.data_ptr() ^ FLIP, memory.read(address, description))
    return results


class _Memory:
    """Addresses are as the bindings' process knows them."""

    def __init__(self) -> None:
        self.held: list[Array] = []

    def allocate(self, size: int) -> int:
        self.held.append(storage.allocate(size))
        storage.note_written(torch.from_numpy(self.held[-1]))
        return self.held[-1].ctypes.data ^ FLIP

    def read(self, address: int, description: Description) -> Array:
        return self._bytes(address)[: description.nbytes].view(description.dtype).reshape(description.shape)

    def write(self, address: int, values: Array) -> None:
        (target := self._bytes(address))[: values.nbytes] = np.frombuffer(values.tobytes(), np.uint8)
        storage.note_written(torch.from_numpy(target))

    def forget(self, address: int) -> None:
        self._bytes(address)[:] = POISON

    def _bytes(self, address: int) -> Array:
        memory = storage.onward_from(address ^ FLIP)
        return np.empty(0, np.uint8) if memory is None else memory.view(np.uint8)
