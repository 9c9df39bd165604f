"""Quizzes and hints. Their text is plain, with `code` between backticks."""

import html
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from string import ascii_uppercase
from typing import Any

from ascend_sim.views.scene import Scene
from ascend_sim.views.view import View


@dataclass(frozen=True)
class Option:
    text: str
    feedback: str
    correct: bool


def right(text: str, feedback: str) -> Option:
    """A correct option of a quiz, and what to say to somebody who picks it."""
    return Option(text, feedback, correct=True)


def wrong(text: str, feedback: str) -> Option:
    """A wrong option of a quiz, and what to say to somebody who picks it."""
    return Option(text, feedback, correct=False)


def _markup(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


class _Prose(View):
    def scene(self) -> Scene:
        scene = Scene()
        scene.paragraph(self.summary())
        return scene


class Quiz(_Prose):
    """`chosen` holds the options that the reader has tried, in order."""

    def __init__(self, question: str, options: Sequence[Option]) -> None:
        if not all(isinstance(option, Option) for option in options):
            raise TypeError("make each option with `right(text, feedback)` or `wrong(text, feedback)`")
        if not 2 <= len(options) <= len(ascii_uppercase) or not any(option.correct for option in options):
            raise ValueError("a quiz needs from 2 to 26 options, and a right one among them")
        self.title, self.options = question, options
        self.chosen: list[int] = []

    def summary(self) -> str:
        return "\n".join(f"{letter}. {each.text}" for letter, each in zip(ascii_uppercase, self.options, strict=False))

    def spec(self) -> dict[str, Any]:
        return {"kind": "quiz", "title": self.title, "options": list(map(asdict, self.options)), "chosen": self.chosen}

    def adjust(self, settings: dict[str, Any]) -> None:
        self.chosen = list(settings["chosen"])

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        options = "".join(
            f"<details><summary>{letter}. {_markup(option.text)}</summary><blockquote>"
            f"<b>{'Right.' if option.correct else 'Not quite.'}</b> {_markup(option.feedback)}</blockquote></details>"
            for letter, option in zip(ascii_uppercase, self.options, strict=False)
        )
        return {"text/html": f"<p><b>{_markup(self.title)}</b></p>{options}"}, {}


class Hints(_Prose):
    title = "Hints"

    def __init__(self, hints: Sequence[str]) -> None:
        if not hints or not all(isinstance(hint, str) for hint in hints):
            raise TypeError('give each hint as a string of its own: `hints("first", "second")`')
        self.hints = list(hints)

    def summary(self) -> str:
        return f"{len(self.hints)} to unfold, one at a time"

    def spec(self) -> dict[str, Any]:
        return {"kind": "hints", "title": self.title, "hints": self.hints}

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        nested = ""
        for number, hint in reversed(list(enumerate(self.hints, 1))):
            title = f"<summary>Hint {number} of {len(self.hints)}</summary>"
            nested = f'<details>{title}<p style="white-space:pre-wrap">{_markup(hint)}</p>{nested}</details>'
        return {"text/html": nested}, {}
