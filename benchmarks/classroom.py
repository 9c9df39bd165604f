"""Times `ascend-sim class grade` beside `nbgrader autograde`, on an assignment of five exercises.

python benchmarks/classroom.py [SUBMISSIONS]
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from ascend_sim.teaching.exercises import catalogue

NAMES = ("fahrenheit", "hard_clip", "look_up_twice", "unit_rows", "squared_error")
OURS = (sys.executable, "-m", "ascend_sim.cli", "class")
SAMPLE = 4  # Submissions that nbgrader is timed on.


def timed(folder: Path, *command: str) -> float:
    """Wall seconds: a sandbox's CPU time is not added to its parent's."""
    start = time.monotonic()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.monotonic() - start


def course_of(root: Path, count: int) -> Path:
    """No two answers are the same text, and one in five is wrong."""
    timed(root.parent, *OURS, "setup", root.name)
    timed(root, *OURS, "new", "five", *(f"{name}=2" for name in NAMES))
    timed(root, *OURS, "release", "five")
    exercises = [catalogue.load(root / f"grading/exercises/{name}.py") for name in NAMES]
    notebook = nbformat.read(root / "release/five/five.ipynb", as_version=4)
    answers = [cell for cell in notebook.cells if cell.source.startswith("%%ascendc")]
    for student in range(count):
        for number, (cell, exercise) in enumerate(zip(answers, exercises, strict=True)):
            code = exercise.code_of(exercise.wrong[0]) if number == student % 5 else exercise.solution_code
            cell.source = f"{exercise.magic_line}\n{code}\nconstexpr int student = {student};"
        (folder := root / f"submitted/s{student}/five").mkdir(parents=True)
        nbformat.write(notebook, folder / "five.ipynb")
    return root


def main(count: int) -> None:
    with TemporaryDirectory() as folder:
        runs = [("ascend-sim class grade", count, (*OURS, "grade"))]
        runs += [("nbgrader autograde", min(count, SAMPLE), (sys.executable, "-m", "nbgrader", "autograde"))]
        for number, (name, size, command) in enumerate(runs):
            wall = timed(course := course_of(Path(folder, f"course{number}"), size), *command, "five")
            print(f"{name:24}{size:4} submissions in {wall:5.0f} s: {wall / size:.1f} s each")
            summary = subprocess.run([*OURS, "summary", "five"], cwd=course, check=True, capture_output=True, text=True)
            print(f"{'':24}{summary.stdout.splitlines()[0]}", flush=True)  # Failing early would be quick too.


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
