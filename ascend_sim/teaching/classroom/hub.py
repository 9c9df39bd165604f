"""Starts one person's server on a JupyterHub, as that person, with their copy of the course up to date."""

import os
import sys
from pathlib import Path

from ascend_sim.teaching.course import CourseError, copy_course, kernel_environment


def main() -> None:
    Path.home().chmod(0o700)  # Many systems make homes that everyone can read.
    try:
        copy_course(Path.home() / "course")
    except CourseError as error:  # With a full disk, they need their server all the more.
        print(error, file=sys.stderr)
    command = [sys.executable, "-P", "-m", "jupyterhub.singleuser", *sys.argv[1:]]
    os.execve(sys.executable, command, os.environ | kernel_environment())


if __name__ == "__main__":
    main()
