"""What a quiz is."""

from dataclasses import dataclass

from ascend_sim.teaching.exercises.declaration import ExerciseError
from ascend_sim.views.questions import Option


class Question:
    """Make its options with `right(text, feedback)` and `wrong(text, feedback)`."""

    def __init__(self, text: str, *options: Option) -> None:
        if len(options) < 2 or sum(option.correct for option in options) != 1:
            raise ExerciseError(f"`{text}` needs several options, exactly one of them right")
        self.text, self.options = text, options


@dataclass(frozen=True)
class Quiz:
    questions: list[Question]
    name: str = ""  # The file's, filled in on loading.
