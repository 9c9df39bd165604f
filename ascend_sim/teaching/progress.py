"""Remembers what a learner has done, in their own copy of the course. Anywhere else, nothing is kept."""

import contextlib
import json
from pathlib import Path

from filelock import FileLock

from ascend_sim.teaching.course import STATE_FOLDER


def read() -> dict[str, float]:
    """The best score so far, from 0 to 1, of each exercise and quiz that has been tried."""
    if folder := _folder():
        with contextlib.suppress(OSError, TypeError, ValueError):
            return {name: float(score) for name, score in dict(json.loads((folder / _FILE).read_bytes())).items()}
    return {}


def record(name: str, score: float) -> None:
    if folder := _folder():
        with contextlib.suppress(OSError), FileLock(folder / "lock"):  # A full disk must not cost the feedback.
            scores = read()
            scores[name] = max(score, scores.get(name, 0.0))
            partial = folder / f"{_FILE}.partial"
            partial.write_text(json.dumps(scores, indent=1, sort_keys=True))
            partial.replace(folder / _FILE)


_FILE = "progress.json"


def _folder() -> Path | None:
    states = (folder / STATE_FOLDER for folder in (Path.cwd(), *Path.cwd().parents))
    return next((state for state in states if (state / "manifest.json").is_file()), None)
