"""Marks one answer. A task and its mark are plain data, so that any process or machine can do the work."""

import base64
import contextlib
import json
import multiprocessing
import os
import re
import threading
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

from ascend_sim import views
from ascend_sim.findings import SetupError, plural
from ascend_sim.teaching.exercises import Exercise, Grade, Quiz, catalogue, grade
from ascend_sim.teaching.sandbox.runner import Sandbox
from ascend_sim.toolchain.cache import digest

MOST_FEEDBACK = 20_000  # Characters.


@dataclass(frozen=True)
class Task:
    name: str
    declaration: bytes  # The exercise's or quiz's file.
    student: str
    answer: str

    @property
    def key(self) -> str:
        return digest(self.name, self.declaration, self.student, self.answer)


@dataclass(frozen=True)
class Marked:
    score: float  # From 0 to 1.
    feedback: str
    mistakes: list[str] = field(default_factory=list)
    timeline: str = ""  # A PNG, in base 64.

    def save(self, path: Path) -> None:
        write_whole(path, json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Marked":
        return cls(**json.loads(path.read_bytes()))


def write_whole(path: Path, text: str) -> None:
    """All or nothing, whenever grading is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        Path(folder, path.name).write_text(text, "utf-8")
        Path(folder, path.name).replace(path)


def mark(task: Task, sandbox: Sandbox) -> Marked:
    declared = _declared(task.name, task.declaration)
    if isinstance(declared, Quiz):
        return _mark_quiz(declared, task.answer)
    if declared.is_python:
        _require_solution_to_pass(declared, sandbox)
    seed = int(digest(task.student, declared.solution), 16)  # The same at every regrading.
    try:
        return _reported(grade(task.answer, declared, seed, sandbox), declared)
    except (SetupError, OSError):
        raise
    except Exception as error:  # What came out of the sandbox may be nonsense of any sort.
        grade(declared.solution_code, declared, seed)  # If this raises too, the exercise is at fault.
        why = f"What this answer left behind could not be judged ({type(error).__name__}). Ask your instructor."
        return Marked(0.0, why, ["could not be judged"])


@lru_cache(64)
def _declared(name: str, declaration: bytes) -> Exercise | Quiz:
    with TemporaryDirectory() as folder:
        Path(folder, f"{name}.py").write_bytes(declaration)
        return catalogue.load(Path(folder, f"{name}.py"))


@lru_cache(64)
def _require_solution_to_pass(exercise: Exercise, sandbox: Sandbox) -> None:
    """A package that is missing here must not cost everyone their marks."""
    if not (result := grade(exercise.solution_code, exercise, 0, sandbox)).passed:
        raise SetupError(f"the solution of `{exercise.name}` fails on this computer, so grading stops\n{result}")


def _reported(result: Grade, exercise: Exercise) -> Marked:
    """Details come from the listed shapes alone: a finding's numbers would give a hidden one away."""
    if not result.attempted:
        return Marked(0.0, f"No answer: {exercise.title}", ["no answer"])
    listed = len(exercise.shapes) * len(exercise.chips) * (1 + exercise.orders)
    public = replace(result, cases=result.cases[:listed])
    text = str(public).replace("Not yet", "Marked", 1)[:MOST_FEEDBACK]
    if not public.shown and (failed := [case for case in result.cases[listed:] if not case.safe]):
        text += f"\n\nThe listed shapes pass, but {plural(len(failed), 'run')} on other shapes did not"
        kinds = sorted({finding.kind for case in failed for finding in (*case.hazards, *case.differences)})
        text += (
            f" ({', '.join(kinds)}). Try the smallest size that the statement allows, and one that leaves a remainder."
        )
    found = [*result.breaches, *(each for case in result.cases for each in (*case.hazards, *case.differences))]
    mistakes = sorted({finding.kind for finding in found}) + ["over the budget"] * bool(result.slowest)
    picture = b""
    if public.shown and public.shown.run.launches:
        with contextlib.suppress(Exception):  # A mark never depends on its picture.
            picture = views.timeline(public.shown.run).png()
    return Marked(result.score, text, mistakes, base64.b64encode(picture).decode())


def _mark_quiz(quiz: Quiz, answer: str) -> Marked:
    chosen = dict(re.findall(r"""(?im)^\s*q(\d{1,4})\s*=\s*["'“‘]?\s*([a-z])\s*["'”’]?\s*(?:#.*)?$""", answer))
    lines, mistakes = [], []
    for number, question in enumerate(quiz.questions, 1):
        letter = chosen.get(str(number), "").upper()
        option = dict(zip(ascii_uppercase, question.options, strict=False)).get(letter)
        correct = bool(option and option.correct)
        lines.append(
            f"{'✓' if correct else '✗'} {number}. {f'{letter}: {option.feedback}' if option else 'No answer.'}"
        )
        if not correct:
            mistakes.append(f"question {number}: {letter if option else 'no answer'}")
    return Marked(1 - len(mistakes) / len(quiz.questions), "\n".join(lines), mistakes)


def end_with_parent() -> None:
    """For a pool's process, which would otherwise wait for ever if grading were killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
