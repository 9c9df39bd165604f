"""What a runner is asked to do. It is plain data, so that it can be sent to a sandbox, and holds no expected result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_sim.findings import Finding
from ascend_sim.kernels import empty
from ascend_sim.runs import Run


@dataclass(frozen=True)
class Unwritten:
    """An output that the answer must fill."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Trial:
    arch: str
    blocks: Any
    arguments: Mapping[str, Any]  # In the order of the signature.
    order: int | None


@dataclass(frozen=True)
class Python:
    """How to call an answer that is written in Python. `Exercise` explains the first three."""

    given: str
    driver: str
    tensors: bool
    parameters: Sequence[str]
    outputs: Sequence[str]


@dataclass(frozen=True)
class Packaging:
    """The rest of an operator package, for an answer that is its host file."""

    kernel: str
    launcher: str  # It has the exercise's signature, and makes the `aclnn` calls.


@dataclass(frozen=True)
class Job:
    file: str
    source: str
    function: str
    signature: str
    has_launcher: bool
    simt: bool
    timeout: float
    trials: Sequence[Trial]
    python: Python | None = None
    packaging: Packaging | None = None

    def unfit(self, problem: str) -> Finding:
        message = f"the answer cannot be called as `{' '.join(self.signature.split())}`"
        return Finding("signature", "error", message, why=problem, help="keep the name and the parameters as given")


Runner = Callable[[Job], list[Run]]


def fresh(value: Any) -> Any:
    """An argument that the answer may change."""
    if isinstance(value, Unwritten):
        return empty(value.shape, value.dtype)
    return value.copy() if isinstance(value, np.ndarray) else value
