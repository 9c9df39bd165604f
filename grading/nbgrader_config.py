"""Copy this file, and the folder that it is in, to the top of a course. See docs/writing-lessons.md."""

from pathlib import Path

from ascend_sim.teaching.classroom import configure

configure(get_config(), Path(__file__).parent)  # noqa: F821  (nbgrader defines it)
