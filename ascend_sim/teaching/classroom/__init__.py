"""A class on nbgrader. No notebook runs at grading: answers are lifted out of a submission, and graded as text."""

import os
import sysconfig
from pathlib import Path
from typing import Any

from ascend_sim.findings import SetupError


class ClassError(SetupError):
    """What the instructor asked for cannot be done. The message says why."""


def configure(config: Any, root: Path | str, source: str = "grading") -> None:
    """For `nbgrader_config.py`. Assignments are in `root/source`, beside the folder of their exercises."""
    from ascend_sim.teaching.classroom import plugins  # Here, as the processes that only mark need no nbgrader.

    # nbgrader runs `alembic`, which is beside this Python even if its environment has not been activated.
    if (tools := sysconfig.get_path("scripts")) not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([tools, *os.get_exec_path()])
    config.CourseDirectory.root = str(Path(root).resolve())
    config.CourseDirectory.source_directory = source
    plugins.install(config)
