"""Runs an answer that is written in Python, in a process of its own for each chip: see `python_host`."""

import ast
import pickle
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_sim import limits
from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.programs.watch import Watched
from ascend_sim.runs import Run
from ascend_sim.teaching.exercises import wire
from ascend_sim.teaching.exercises.jobs import Job
from ascend_sim.toolchain.compiler import python_command

PACKAGES = (
    *("torch", "torch_npu", "torchair", "asc", "cannbotdsl", "numpy", "ml_dtypes"),
    *("__future__", "collections", "contextlib", "dataclasses", "enum", "functools", "itertools", "math", "typing"),
)
_HOST = python_command("from ascend_sim.teaching.exercises.python_host import main; main()")


def run_python(job: Job, *, confined: bool) -> list[Run]:
    try:
        _read(job, confined=confined)
    except CompileError as error:
        return [Run(trial.arch, error.findings, []) for trial in job.trials]
    chips = dict.fromkeys(trial.arch for trial in job.trials)
    runs = {arch: _run(replace(job, trials=[each for each in job.trials if each.arch == arch])) for arch in chips}
    in_order = []
    for trial in job.trials:
        if not runs[trial.arch]:
            break
        in_order.append(runs[trial.arch].pop(0))
    return in_order


def _read(job: Job, *, confined: bool) -> None:
    """Like `confinement`, the rule catches what can be named. The sandbox is the barrier."""

    def refusal(kind: str, message: str, line: int, fix: str = "") -> CompileError:
        place = Location(job.file, line + 1, text="".join(job.source.split("\n")[line - 1 : line]))
        return CompileError([Finding(kind, "error", message, [place], help=fix)])

    try:
        tree = ast.parse(job.source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = getattr(error, "msg", "the answer cannot be read as Python")
        raise refusal("compile", message, getattr(error, "lineno", None) or 1) from None
    for node in ast.walk(tree) if confined else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module or "."] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
            if foreign := [name for name in names if name.partition(".")[0] not in PACKAGES]:
                fix = f"it may import {', '.join(PACKAGES)}"
                raise refusal("rule", f"a graded answer may not import `{foreign[0]}`", node.lineno, fix)


def _run(job: Job) -> list[Run]:
    """A run for each trial that ended, and then one that says why the next did not."""
    arch, runs = job.trials[0].arch, []
    with TemporaryDirectory() as folder:
        Path(folder, "job").write_bytes(pickle.dumps(job))
        watched = Watched([*_HOST, folder], arch, limits.COMPILE_SECONDS + job.timeout * len(job.trials))
        ending = watched.watch(watched.command, [], {"TORCHINDUCTOR_CACHE_DIR": f"{folder}/torch"})
        for number, trial in enumerate(job.trials):
            try:
                runs += wire.read(replace(job, trials=[trial]), Path(folder, f"{number}.run").read_bytes())
            except (FileNotFoundError, ValueError):
                last = "\n".join(ending.output.splitlines()[-3:])[-500:]
                early = Finding("crash", "error", "the answer ended the process that was running it", why=last)
                return [*runs, Run(arch, ending.explain([]) or [early], [])]
            if any(finding.kind == "limit" for finding in runs[-1].errors):
                break
    return runs
