"""Run real Ascend C on an ordinary computer: checked, timed and drawn."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascend_sim.explanations import explain
    from ascend_sim.findings import CompileError, Finding
    from ascend_sim.kernels import compile, empty
    from ascend_sim.runs import Run, RunError

__all__ = ["CompileError", "Finding", "Run", "RunError", "compile", "empty", "explain"]

# Imported on first use: the worker and the `bisheng` command import this package too, and must start quickly.
_HOMES = {
    "CompileError": "findings",
    "Finding": "findings",
    "Run": "runs",
    "RunError": "runs",
    "compile": "kernels",
    "empty": "kernels",
    "explain": "explanations",
    "load_ipython_extension": "magic",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in ("half", "bfloat16_t"):
        return importlib.import_module(f"{__name__}.numbers.types").TYPES[name].storage.type
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
