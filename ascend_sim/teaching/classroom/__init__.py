"""A class on nbgrader. No notebook runs at grading: answers are lifted out of a submission, and graded as text."""

import os
import shutil
from pathlib import Path
from typing import Any

from ascend_sim.findings import SetupError
from ascend_sim.teaching.course import kernel_environment


class ClassError(SetupError):
    """What the instructor asked for cannot be done. The message says why."""


def configure(config: Any, root: Path | str, source: str = "grading") -> None:
    """For `nbgrader_config.py`. Assignments are in `root/source`, beside the folder of their exercises."""
    from ascend_sim.teaching.classroom import plugins  # Here, as the processes that only mark need no nbgrader.

    if not shutil.which("alembic"):  # nbgrader runs it, and it is beside this Python.
        os.environ.update(kernel_environment())
    config.CourseDirectory.root = str(Path(root).resolve())
    config.CourseDirectory.source_directory = source
    plugins.install(config)
