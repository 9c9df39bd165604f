"""Run a lesson's code in a scratch copy of the course."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from ascend_sim.teaching.course import COURSE_FOLDERS, course_files, kernel_environment
from ascend_sim.teaching.lessons import LessonError
from ascend_sim.teaching.lessons.outputs import SCRATCH_PREFIX
from ascend_sim.teaching.lessons.quotes import read_values, request_values
from ascend_sim.teaching.lessons.source import RAISES_TAG, Draft, is_runnable

CELL_TIMEOUT_SECONDS = 120


def lesson_environment() -> dict[str, str]:
    """What a learner's kernel gets, and fixed values for what shapes output: set order, width and language."""
    return kernel_environment() | {"PYTHONHASHSEED": "0", "COLUMNS": "120", "LC_ALL": "C.UTF-8"}


@contextmanager
def scratch_course(root: Path, notebook: Path) -> Iterator[Path]:
    """The folder of `notebook` in a throwaway copy of the course, so that its cells may write files and build them."""
    inside = notebook.relative_to(root)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX) as scratch:
        for name in course_files(root, sorted({*COURSE_FOLDERS, inside.parts[0]})):
            if not name.endswith(".ipynb"):
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / name, Path(scratch, name))
        folder = Path(scratch, inside.parent)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def execute(draft: Draft) -> NotebookNode:
    """The draft's notebook with raw outputs, and the values that its prose quotes."""
    notebook = deepcopy(draft.notebook)
    client = NotebookClient(notebook, timeout=CELL_TIMEOUT_SECONDS, record_timing=False, store_widget_state=False)
    with scratch_course(draft.lesson.root, draft.lesson.notebook) as folder, _kernel(client, folder):
        for index, cell in enumerate(notebook.cells):
            if is_runnable(cell):
                with draft.lesson.blame(draft.lines[cell.id]):
                    _run_cell(client, cell, index)
                    if expressions := draft.quotes.get(cell.id):
                        reply = client.wait_for_reply(request_values(client.kc, expressions))
                        assert reply is not None  # a timeout raises
                        cell.metadata.quotes = read_values(reply)
    return notebook


def check_raises(cell: NotebookNode) -> None:
    """A cell raises if, and only if, it says so, and then raises what it says."""
    errors = [output for output in cell.outputs if output.output_type == "error"]
    text = _plain("\n".join(line for error in errors for line in [f"{error.ename}: {error.evalue}", *error.traceback]))
    expected = str(cell.metadata.get("raises") or "")
    if RAISES_TAG not in cell.metadata.get("tags", []):
        if errors:
            raise LessonError(f"the cell raised, and has no `:raises:`\n{text}")
    elif not errors:
        raise LessonError("the cell is expected to raise, but did not")
    elif expected not in text:
        raise LessonError(f"the cell is expected to raise `{expected}`, but raised\n{text}")


@contextmanager
def _kernel(client: NotebookClient, folder: Path) -> Iterator[None]:
    specs = KernelSpecManager(kernel_dirs=[])  # with no folders to search, `python3` can only mean this Python
    with TemporaryDirectory() as sockets:
        client.km = AsyncKernelManager(kernel_spec_manager=specs, transport="ipc", ip=f"{sockets}/kernel")
        with client.setup_kernel(cwd=str(folder), env=os.environ | lesson_environment()):
            yield


def _run_cell(client: NotebookClient, cell: NotebookNode, index: int) -> None:
    try:
        client.execute_cell(cell, index)
    except CellExecutionError as error:
        raise LessonError(f"the cell raised, and has no `:raises:`\n{_plain(str(error))}") from error
    except CellTimeoutError as error:
        raise LessonError(f"the cell ran for more than {CELL_TIMEOUT_SECONDS} s") from error
    except DeadKernelError as error:
        raise LessonError("the cell killed the kernel") from error


def _plain(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)
