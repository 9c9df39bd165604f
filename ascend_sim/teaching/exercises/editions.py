"""The edition of an assessed exercise that students get: enough to check an answer, and nothing more."""

import ast
from pathlib import Path

from ascend_sim.teaching.exercises import catalogue
from ascend_sim.teaching.exercises.declaration import Exercise, ExerciseError
from ascend_sim.teaching.exercises.grading import solution_times

PRIVATE = ("hidden", "solution", "explanation", "wrong", "starter", "starter_says", "solution_us")
WRITTEN_OUT = ("given",)  # It may come from a sample project, which a release does not hold.


def public_edition(path: Path) -> str:
    """The file's source without its private fields, its comments, and whatever only those fields refer to."""
    exercise = catalogue.find(path.stem, Exercise, path.parent)
    *earlier, last = ast.parse(path.read_bytes()).body
    if not (isinstance(last, ast.Assign) and isinstance(call := last.value, ast.Call)) or not all(
        keyword.arg for keyword in call.keywords
    ):
        raise ExerciseError(f"{path} must end with `exercise = Exercise(...)`, its fields written out")
    times = dict(solution_times(exercise, 0)) if exercise.budget else {}
    literals = {"starter": exercise.starter_code, "solution_us": {arch: float(time) for arch, time in times.items()}}
    literals |= {name: getattr(exercise, name) for name in WRITTEN_OUT if getattr(exercise, name)}
    call.keywords = [keyword for keyword in call.keywords if keyword.arg not in (*PRIVATE, *WRITTEN_OUT)]
    call.keywords += [ast.keyword(name, ast.parse(repr(value), mode="eval").body) for name, value in literals.items()]
    kept: list[ast.stmt] = [last]
    while needed := [each for each in earlier if each not in kept and _defined(each) & _mentioned(kept)]:
        kept += needed
    edition = ast.Module(sorted(kept, key=lambda statement: statement.lineno), [])
    if any(isinstance(node, ast.Constant) and node.value == exercise.solution for node in ast.walk(edition)):
        raise ExerciseError(f"a public field of {path} refers to the solution")
    return ast.unparse(edition) + "\n"


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _mentioned(statements: list[ast.stmt]) -> set[str]:
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}
