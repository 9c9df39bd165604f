"""A pytest plug-in that makes nbval run a notebook as the build does, and check the values that its prose quotes."""

import os
import re
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbval.kernel
import pytest
from jupyter_client.manager import KernelManager
from nbval.plugin import IPyNbCell

from ascend_sim.teaching.contents import is_translation
from ascend_sim.teaching.lessons.execution import CELL_TIMEOUT_SECONDS, lesson_environment, scratch_course
from ascend_sim.teaching.lessons.outputs import scrub, stable_outputs
from ascend_sim.teaching.lessons.quotes import read_values, request_values
from ascend_sim.toolchain.compiler import gxx

LESSONS_GXX = "12"  # The release that the committed notebooks are built with.
_PREPARED = pytest.StashKey[bool]()
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)")


class Nearly(str):
    """Text whose numbers may be off by 0.1%, or by one in the last decimal, and whose percentages by a point.

    Releases of g++ cut scalar code into slightly different basic blocks, which the time model counts.
    """

    def __eq__(self, other: object) -> bool:
        mine, theirs = _NUMBER.split(self), _NUMBER.split(str(other))
        return mine[::2] == theirs[::2] and all(map(_is_near, mine[1::2], theirs[1::2], mine[2::2]))

    def __ne__(self, other: object) -> bool:
        return not self == other


def _is_near(first: str, second: str, unit: str) -> bool:
    one, other = (Decimal(each.replace(",", "")) for each in (first, second))
    decimals = len(first.partition(".")[2])
    slack = 1 if unit.startswith("%") else Decimal(10) ** -decimals if decimals else 0
    return abs(one - other) <= max(one / 1000, slack)


def pytest_configure(config: pytest.Config) -> None:
    os.environ.update(lesson_environment())
    config.option.nbval_cell_timeout = CELL_TIMEOUT_SECONDS
    # Over TCP, another process can take a port between its being picked and its being bound, which kills the kernel.
    sockets = TemporaryDirectory()
    config.add_cleanup(sockets.cleanup)
    nbval.kernel.KernelManager = partial(KernelManager, transport="ipc", ip=f"{sockets.name}/kernel")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """The drift check proves that a translation has the code and outputs of its original, so one run serves both."""
    return (collection_path.suffix == ".ipynb" and is_translation(collection_path)) or None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if not isinstance(item, IPyNbCell):
        return (yield)
    notebook = item.parent
    if _PREPARED not in notebook.stash:
        notebook.stash[_PREPARED] = True
        _enter_scratch_course(notebook)
    item.sanitize = lambda value: _comparable(value) if isinstance(value, str) else value
    yield
    drawn = _tracebacks(item.test_outputs)  # nbval leaves these out of its comparison
    if item.cell.execution_count and item.options["check"] and drawn != _tracebacks(item.cell.outputs):
        item.raise_cell_error("the error now reads differently", "\n".join(drawn))
    quoted = item.cell.metadata.get("quotes", {})
    for expression, value in _evaluate(notebook, quoted).items():
        if _comparable(value) != quoted[expression]:
            item.raise_cell_error(f"the prose quotes `{expression}` as {quoted[expression]}, but it is now {value}")
    return None


def _comparable(text: str) -> str:
    return scrub(text) if _gxx_release() == LESSONS_GXX else Nearly(scrub(text))


@cache
def _gxx_release() -> str:
    return gxx(["-dumpfullversion"]).decode().partition(".")[0]


def _enter_scratch_course(notebook: Any) -> None:
    """Move the notebook's kernel out of the checkout."""
    root = next(folder.parent for folder in notebook.path.parents if folder.name in ("notebooks", "grading"))
    cleanup = ExitStack()
    notebook.addfinalizer(cleanup.close)
    folder = cleanup.enter_context(scratch_course(root, notebook.path))
    _evaluate(notebook, [f'__import__("os").chdir("{folder}")'])


def _tracebacks(outputs: list[Any]) -> list[str]:
    errors = stable_outputs([output for output in outputs if output.output_type == "error"])
    return [line for error in errors for line in error.traceback]


def _evaluate(notebook: Any, expressions: Iterable[str]) -> dict[str, str]:
    client = notebook.kernel.kc
    request_values(client, expressions)
    return read_values(client.get_shell_msg(timeout=CELL_TIMEOUT_SECONDS))
