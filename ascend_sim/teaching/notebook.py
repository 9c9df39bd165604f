"""What a notebook's cells call: `check` an exercise, take a `quiz`, `mark` an assignment's answer."""

import secrets
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display
from markdown_it import MarkdownIt

from ascend_sim.runs import Run
from ascend_sim.teaching import answers, contents, progress
from ascend_sim.teaching.course import find_course
from ascend_sim.teaching.exercises import Exercise, Grade, Quiz, catalogue, grade
from ascend_sim.teaching.exercises.declaration import tidy
from ascend_sim.teaching.exercises.jobs import Runner
from ascend_sim.teaching.exercises.running import run_answer, run_confined
from ascend_sim.views import questions

_markdown = MarkdownIt("js-default").render


@dataclass(frozen=True, repr=False)
class Feedback:
    """A grade with its exercise's hints. `run` is the run that the feedback is about, to look into."""

    exercise: Exercise
    grade: Grade

    @property
    def run(self) -> Run | None:
        case = self.grade.shown or next(iter(self.grade.cases), None)
        return case.run if case else None

    def __repr__(self) -> str:
        if self.grade.attempted:
            return repr(self.grade)
        return f"{self.grade.headline}\nEdit and run the cell `{self.exercise.heading}`, then run this one."

    def _repr_html_(self) -> str:
        headline, _, rest = repr(self).partition("\n")
        colour = "#2e8540" if self.grade.passed else "#d9480f" if self.grade.attempted else "#868e96"
        return (
            f'<div style="border-left: 4px solid {colour}; padding: 2px 12px"><p><b>{escape(headline)}</b></p>'
            f'<pre style="margin: 0 0 1em; white-space: pre-wrap; word-break: normal">{escape(rest)}</pre>'
            f"{self._help()}</div>"
        )

    def _help(self) -> str:
        """Each hint holds the next, so that they unfold in order."""
        exercise, hints = self.exercise, ""
        for number, hint in reversed(list(enumerate(() if self.grade.passed else exercise.hints, 1))):
            hints = _folded(f"Hint {number} of {len(exercise.hints)}", _markdown(tidy(hint)) + hints)
        language = "python" if exercise.is_python else "cpp"
        worked = f"```{language}\n{exercise.solution_code}\n```\n\n{tidy(exercise.explanation)}"
        invitation = "Compare with the worked solution" if self.grade.passed else "Show the worked solution"
        return hints + (_folded(invitation, _markdown(worked)) if exercise.solution else "")


def _folded(summary: str, html: str) -> str:
    return f'<details style="margin: 4px 0"><summary style="cursor: pointer">{summary}</summary>{html}</details>'


def check(name: str, *, seed: int | None = None) -> Feedback:
    """Grade the answer's cell as it was last run, on fresh inputs unless there is a `seed`."""
    return _check(name, seed, run_answer)


def _check(name: str, seed: int | None, runner: Runner) -> Feedback:
    exercise = catalogue.find(name, Exercise, Path(catalogue.ASSESSED), Path("..", catalogue.ASSESSED))
    result = grade(answers.cells.get(name, ""), exercise, secrets.randbits(64) if seed is None else seed, runner)
    if result.attempted:
        progress.record(name, result.score)
    return Feedback(exercise, result)


def mark(name: str, *, points: float) -> float:
    """`check` for an assignment. It returns the points, for nbgrader's Validate."""
    feedback = _check(name, None, run_confined)
    display(feedback)
    return feedback.grade.points(points)


def mark_quiz(name: str, *, points: float) -> None:
    """An assignment's quiz has no key in the students' edition."""
    print(f"This quiz is worth {points:g} points, and is marked after you hand in.")


def quiz(name: str) -> None:
    """Show a quiz. A question counts towards progress once its right option has been found."""
    asked = catalogue.find(name, Quiz).questions

    class Counted(questions.Quiz):
        def adjust(self, settings: dict[str, Any]) -> None:
            super().adjust(settings)
            solved = [any(view.options[choice].correct for choice in view.chosen) for view in shown]
            progress.record(name, sum(solved) / len(solved))

    shown = [Counted(question.text, question.options) for question in asked]
    display(*shown)


def show_progress() -> None:
    """For the start page. With no scores it reads the same whatever lessons exist, so its stored output keeps."""
    report = "*No scores yet. Run this cell again when you have tried an exercise or a quiz.*"
    if scores := progress.read():
        report = contents.progress_report(contents.read_entries(find_course()), scores)
    display(Markdown(report))
