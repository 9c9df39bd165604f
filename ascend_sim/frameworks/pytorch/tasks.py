"""Work for the device. It is done at once, or stored if a graph is being captured."""

import contextlib
import traceback
from collections.abc import Callable
from pathlib import Path

import torch

from ascend_sim.device import defaults
from ascend_sim.findings import Finding, FindingsError, Location

Work = Callable[[], None]
_NOT_THE_LEARNER_S = (str(Path(torch.__file__).parent), str(Path(__file__).parents[2]), contextlib.__file__, "<")

capturing: list[Work] | None = None


class FrameworkError(FindingsError, RuntimeError):
    """A finding about a call from Python. On a chip, torch raises a RuntimeError."""


def submit(work: Work) -> None:
    if capturing is None:
        work()
    else:
        capturing.append(work)


def refuse_in_capture(what: str, fix: str) -> None:
    if capturing is not None:
        why = "capture stores tasks without running them, so the host has no results to wait for or to read"
        raise mistake(f"{what} is not allowed while a graph is being captured", fix, why=why)


def mistake(message: str, fix: str = "", kind: str = "host-misuse", why: str = "") -> FrameworkError:
    """A finding on the learner's Python line."""
    frames = [frame for frame in traceback.extract_stack() if not frame.filename.startswith(_NOT_THE_LEARNER_S)]
    places = [Location(_shown(frame.filename), frame.lineno or 0, text=frame.line or "") for frame in frames[-1:]]
    finding = Finding(kind, "error", message, places, why=why, help=fix)
    defaults.observe({"findings": [finding.to_json()], "launches": []}, b"")
    return FrameworkError([finding])


def _shown(file: str) -> str:
    return "cell" if "ipykernel_" in file else file
