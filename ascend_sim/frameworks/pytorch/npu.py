"""`torch.npu`, which is also `torch_npu.npu`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ascend_sim.chips import chip_named
from ascend_sim.device import defaults
from ascend_sim.frameworks.pytorch import tasks
from ascend_sim.frameworks.pytorch.graphs import NPUGraph, graph, make_graphed_callables
from ascend_sim.frameworks.pytorch.streams import Event, Stream, current_stream, default_stream, stream, synchronize

__all__ = [
    "Event", "NPUGraph", "Stream", "current_stream", "default_stream", "graph", "make_graphed_callables", "stream",
    "synchronize",
]  # fmt: skip


def is_available() -> bool:
    return True


is_initialized = is_available


def _is_in_bad_fork() -> bool:
    return False


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(chosen: Any) -> None:
    if chosen if isinstance(chosen, int) else torch.device(chosen).index:
        raise tasks.mistake(f"there is no device {chosen}: the simulated computer has npu:0 only")


@contextmanager
def device(chosen: Any) -> Iterator[None]:
    set_device(chosen)
    yield


def get_device_name(chosen: Any = None) -> str:
    return f"{chip_named(defaults.arch).soc} (simulated)"


def is_current_stream_capturing() -> bool:
    return tasks.capturing is not None


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


# Random numbers come from the CPU's generator.
def manual_seed_all(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


manual_seed = manual_seed_all


def get_rng_state(chosen: Any = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(state: torch.Tensor, chosen: Any = None) -> None:
    torch.set_rng_state(state)
