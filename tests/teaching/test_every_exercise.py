"""Every exercise in the project keeps its promises."""

from pathlib import Path

import pytest

from ascend_sim.teaching.exercises import Exercise, catalogue, grade

ROOT = Path(__file__).parents[2]
DECLARED = [catalogue.load(path) for path in catalogue.files([catalogue.PRACTICE, ROOT / "grading/exercises"]).values()]
EXERCISES = [each for each in DECLARED if isinstance(each, Exercise)]
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)


@every_exercise
def test_it_is_complete(exercise):
    assert len(exercise.hints) >= 2
    assert len(exercise.wrong) >= 2
    assert exercise.hidden
    assert all([exercise.explanation, exercise.starter_says, *(wrong.says for wrong in exercise.wrong)])


@every_exercise
def test_the_solution_passes(exercise):
    result = grade(exercise.solution_code, exercise, seed=1)
    assert result.passed, result


@every_exercise
def test_the_starter_is_still_to_do_and_its_code_fails(exercise):
    assert "Still to do" in str(grade(exercise.starter_code, exercise, seed=1))
    nothing = "pass" if exercise.is_python else "static_assert(true);"
    result = grade(f"{exercise.starter_code}\n{nothing}", exercise, seed=1)
    assert not result.passed
    assert "error[compile]" not in str(result)  # An untouched notebook must run.
    assert exercise.starter_says in str(result)


@pytest.mark.parametrize(
    ("exercise", "wrong"),
    [pytest.param(each, wrong, id=f"{each.name}-{n}") for each in EXERCISES for n, wrong in enumerate(each.wrong, 1)],
)
def test_a_wrong_answer_fails_with_its_message(exercise, wrong):
    result = grade(exercise.code_of(wrong), exercise, seed=1)
    assert not result.passed
    assert wrong.says in str(result)


def test_every_practice_exercise_and_quiz_is_in_a_lesson():
    lessons = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("lessons/**/*.md"))
    names = [each.name for each in DECLARED]
    assert [name for name in names if f"@@exercise {name}\n" not in lessons and f'quiz("{name}")' not in lessons] == []
