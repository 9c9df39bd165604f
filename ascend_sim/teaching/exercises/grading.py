"""Grades an answer: draws inputs, has a runner run it, and judges what comes back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ascend_sim import comparison
from ascend_sim.findings import Finding, plural
from ascend_sim.instructions import Array
from ascend_sim.runs import Run
from ascend_sim.teaching.exercises.declaration import (
    Exercise,
    ExerciseError,
    Shape,
    call_by_name,
    describe_shape,
    tidy,
)
from ascend_sim.teaching.exercises.jobs import Job, Packaging, Python, Runner, Trial, Unwritten
from ascend_sim.teaching.exercises.results import Case, Grade, Part
from ascend_sim.teaching.exercises.running import run_answer


@dataclass(frozen=True)
class _Problem:
    """A trial, and what must come of it."""

    label: str
    trial: Trial
    outputs: Mapping[str, Array]
    lines: Sequence[str] | None
    timed: bool


def grade(source: str, exercise: Exercise, seed: int, runner: Runner = run_answer) -> Grade:
    """The same arguments give the same grade. `runner` is the only step that executes the answer."""
    if exercise.is_untouched(source):
        return Grade(exercise.title)
    problems = list(_draw(exercise, seed))
    runs = runner(_job(source, exercise, problems))
    cases = [_judge(exercise, problem, run) for problem, run in zip(problems, runs, strict=False)]
    total, right, safe = len(problems), sum(case.right for case in cases), sum(case.safe for case in cases)
    kinds = sorted({finding.kind for case in cases for finding in case.hazards})
    safety = ", ".join(kinds) or ("no errors or warnings" if safe == total else "counts only where results are right")
    parts = [
        Part("results", exercise.weights[0], right / total, f"right in {right} of {plural(total, 'run')}"),
        Part("safety", exercise.weights[1], safe / total, safety),
    ]
    slowest = None
    if exercise.budget and safe < total:
        parts.append(Part("speed", exercise.weights[2], 0.0, "counts once every run is right and safe"))
    elif exercise.budget:
        par = solution_times(exercise, seed)
        timed = [case for case, problem in zip(cases, problems, strict=True) if problem.timed]
        worst = max(timed, key=lambda case: case.run.estimated_us / par[case.run.arch])
        time, allowed = worst.run.estimated_us, exercise.budget * par[worst.run.arch]
        slowest = worst if time > allowed else None
        verdict = "over" if slowest else "within"
        summary = f"estimated {time:.2f} µs, {verdict} the budget of {allowed:.2f} µs ({worst.label})"
        parts.append(Part("speed", exercise.weights[2], 0.5 * allowed / time if slowest else 1.0, summary))
    return Grade(exercise.title, parts, cases, list(_breaches(source, exercise, cases)), slowest)


def solution_times(exercise: Exercise, seed: int) -> Mapping[str, float]:
    """The solution's estimated time on each chip, for the shape that the budget is about."""
    if not exercise.solution:
        return exercise.solution_us
    timed = [problem for problem in _draw(exercise, seed) if problem.timed]
    return {run.arch: run.check().estimated_us for run in run_answer(_job(exercise.solution_code, exercise, timed))}


def _draw(exercise: Exercise, seed: int) -> Iterator[_Problem]:
    for number, shape in enumerate([*exercise.shapes, *exercise.hidden]):
        rng = np.random.default_rng([seed, number])
        values = {**shape, **call_by_name(exercise.inputs, {**shape, "rng": rng})}
        outputs = {name: np.asarray(each) for name, each in call_by_name(exercise.reference, values).items()}
        lines = call_by_name(exercise.prints, values) if exercise.prints else None
        blocks = call_by_name(exercise.blocks, values) if callable(exercise.blocks) else exercise.blocks
        arguments = _arguments(exercise, values, outputs)
        orders = [None, *rng.integers(1 << 31, size=exercise.orders).tolist()]
        for arch, order in product(exercise.chips, orders):
            label = f"{describe_shape(shape)} on {arch}{'' if order is None else ', in a shuffled order'}"
            timed = order is None and number == len(exercise.shapes) - 1
            yield _Problem(label, Trial(arch, blocks, arguments, order), outputs, lines, timed)


def _arguments(exercise: Exercise, values: Shape, outputs: Mapping[str, Array]) -> dict[str, Any]:
    given = {**{name: Unwritten(array.shape, array.dtype) for name, array in outputs.items()}, **values}
    # A Python function may return its outputs, and its driver may take more than it does.
    names = [*({} if exercise.driver else exercise.parameters), *given] if exercise.is_python else exercise.parameters
    if unmatched := (set(names) - set(given)) | (set(outputs) - set(names)):
        raise ExerciseError(f"the signature of `{exercise.title}` and its data disagree on {sorted(unmatched)}")
    if not outputs and not exercise.prints:
        raise ExerciseError(f"`{exercise.title}` checks nothing: give it `reference` or `prints`")
    return {name: given[name] for name in names}


def _job(source: str, exercise: Exercise, problems: Sequence[_Problem]) -> Job:
    file, python = f"{exercise.name or 'answer'}.{'py' if exercise.is_python else 'asc'}", None
    if exercise.is_python:
        given, driver = tidy(exercise.given), tidy(exercise.driver)
        python = Python(given, driver, exercise.tensors, exercise.parameters, list(problems[0].outputs))
    call = exercise.function, exercise.signature, exercise.has_launcher
    packaging = Packaging(tidy(exercise.given), tidy(exercise.driver)) if exercise.is_package else None
    trials = [problem.trial for problem in problems]
    return Job(file, source, *call, exercise.simt, exercise.timeout, trials, python, packaging)


def _judge(exercise: Exercise, problem: _Problem, run: Run) -> Case:
    inputs = {name: each for name, each in problem.trial.arguments.items() if isinstance(each, np.ndarray)}
    # Where a Python answer's results came from is of interest only if they are right.
    unearned = [finding for finding in run.findings if finding.kind == "rule" and run.arrays]
    run = replace(run, findings=[finding for finding in run.findings if finding not in unearned])
    completed = all(launch.completed for launch in run.launches) and bool(run.launches or not run.errors)
    if not completed or not {*inputs, *problem.outputs} <= set(run.arrays):
        return Case(problem.label, run, [], finished=False)
    found = [] if run.launches else [Finding("wrong-result", "error", "no kernel was launched")]
    for name, expected in problem.outputs.items():
        got = run[name]
        if exercise.canonical:
            got, expected = exercise.canonical(got), exercise.canonical(expected)
        if (bad := comparison.mismatches(got, expected, exercise.rtol, exercise.atol)).any():
            traced = Run(run.arch, [], []) if exercise.canonical else run  # Elements have moved since their writing.
            found.append(comparison.describe(name, got, expected, bad, inputs, traced))
    for name, given in inputs.items():
        if name not in (*problem.outputs, *exercise.scratch) and run[name].tobytes() != given.tobytes():
            found.append(Finding("wrong-result", "error", f"`{name}` is an input, but the answer has overwritten it"))
    if problem.lines is not None and (misprint := comparison.describe_printing(run.output, problem.lines)):
        found.append(misprint)
    return Case(problem.label, run, found or unearned, finished=True)


def _breaches(source: str, exercise: Exercise, cases: Sequence[Case]) -> Iterator[Finding]:
    yield from [finding for case in cases for finding in case.differences if finding.kind == "rule"][:1]
    launches = (launch for case in cases for launch in case.run.launches)
    called = {operation["api"] for launch in launches for operation in launch.trace.operations}
    used = called | set(exercise.lexemes(source))
    for name in exercise.requires:
        if name not in used:
            yield Finding("rule", "error", f"this exercise is about `{name}`, and the answer does not use it")
    for name in exercise.forbids:
        if name in used:
            yield Finding("rule", "error", f"this exercise is to be done without `{name}`")
