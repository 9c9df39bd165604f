"""Finds exercises and quizzes. Each is one Python file, which gives it its name and sets `exercise` or `quiz`."""

import runpy
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from traceback import extract_tb
from typing import TypeVar

from ascend_sim.teaching.exercises.declaration import Exercise, ExerciseError
from ascend_sim.teaching.exercises.quizzes import Quiz

PRACTICE = Path(__file__).parents[1] / "practice"
ASSESSED = "exercises"  # The folder beside assignments or, without solutions, inside a released one.

Kind = TypeVar("Kind", Exercise, Quiz)


def files(folders: Iterable[Path] = (PRACTICE,)) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for folder in folders:
        for path in sorted([*folder.glob("*.py"), *folder.glob("[!.]*/*.py")]):
            if path.stem.isidentifier() and found.setdefault(path.stem, path) != path:
                raise ExerciseError(f"{found[path.stem]} and {path} have the same name")
    return found


def load(path: Path) -> Exercise | Quiz:
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        lines = [f", line {frame.lineno}" for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = str(error) if isinstance(error, ExerciseError) else f"{type(error).__name__}: {error}"
        raise ExerciseError(f"{path}{''.join(lines[-1:])}: {cause}") from error
    declared = names.get("exercise", names.get("quiz"))
    if not isinstance(declared, Exercise | Quiz):
        raise ExerciseError(f"{path} sets neither `exercise = Exercise(...)` nor `quiz = Quiz(...)`")
    return replace(declared, name=path.stem)


def locate(name: str, *folders: Path) -> Path:
    """In the first of the folders that has it, or else among the practice exercises."""
    for folder in (*folders, PRACTICE):
        if path := files([folder]).get(name):
            return path
    raise ExerciseError(f"there is no exercise or quiz named `{name}`")


def find(name: str, kind: type[Kind], *folders: Path) -> Kind:
    declared = load(locate(name, *folders))
    if not isinstance(declared, kind):
        raise ExerciseError(f"`{name}` is declared as {type(declared).__name__}, not as {kind.__name__}")
    return declared
