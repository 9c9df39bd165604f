"""Compiles and runs an answer. This is all that touches a learner's code, and it never sees an expected result."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ascend_sim.findings import CompileError, Finding
from ascend_sim.kernels import Library
from ascend_sim.machine import layout
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, executable
from ascend_sim.runs import Run
from ascend_sim.teaching.exercises.jobs import Job, Trial, Unwritten, fresh
from ascend_sim.teaching.exercises.python_answers import run_python
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.packages.assembly import program_with


def run_confined(job: Job) -> list[Run]:
    """As `run_answer`, but it refuses code that reaches for the system. This is no sandbox."""
    return run_answer(job, confined=True)


def run_answer(job: Job, *, confined: bool = False) -> list[Run]:
    """A run for each trial, with its arrays under the signature's names. It stops early at a limit."""
    if job.python:
        return run_python(job, confined=confined)
    source = Source(job.file, "\n" + job.source.removeprefix("\ufeff"))  # Line 1 of a cell is the magic's.

    @cache
    def prepared(arch: str) -> Callable[[Trial], Run]:
        options = BuildOptions(arch, job.simt, confined=confined)
        try:
            if job.packaging:
                kernel = Source("kernel.cpp", job.packaging.kernel)
                caller = Source("caller.cpp", job.packaging.launcher, _main(job))
                return partial(_call_launcher, job, str(program_with(source, kernel, caller, options)))
            if job.has_launcher:
                program = executable(replace(source, appendix=_main(job)), options)
                return partial(_call_launcher, job, program)
            return partial(_call_kernel, job, Library(source, options))
        except CompileError as error:
            findings = error.findings
            if any(place.file == _GRADER for finding in findings[:1] for place in finding.locations):
                findings = [job.unfit(findings[0].message)]
            return lambda _: Run(arch, findings, [])

    runs = []
    for trial in job.trials:
        runs.append(prepared(trial.arch)(trial))
        if any(finding.kind == "limit" for finding in runs[-1].errors):
            break
    return runs


def _call_kernel(job: Job, library: Library, trial: Trial) -> Run:
    values = {name: fresh(value) for name, value in trial.arguments.items()}
    if job.function not in library.kernels:
        return Run(trial.arch, [job.unfit(f"there is no kernel named `{job.function}`")], [])
    launch = library.kernels[job.function][trial.blocks]
    try:
        run = launch(*values.values(), check=False, seed=trial.order, timeout=job.timeout, echo=False)
    except (TypeError, ValueError) as error:
        return Run(trial.arch, [job.unfit(str(error))], [])
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    ours = {id(array): name for name, array in arrays.items()}
    for allocation in (each for launch in run.launches for each in launch.trace.arrays):
        allocation["name"] = ours.get(id(run.arrays.get(allocation["name"])), allocation["name"])
    return replace(run, arrays=arrays)


def _call_launcher(job: Job, program: str, trial: Trial) -> Run:
    with TemporaryDirectory() as folder:
        words, arrays = [], {}
        for name, value in trial.arguments.items():
            if isinstance(value, np.ndarray | Unwritten):
                arrays[name] = fresh(value)
                Path(folder, name).write_bytes(arrays[name].tobytes())
                words.append(f"{folder}/{name}")
            else:
                words.append(str(int(value) if _is_integer(value) else float(value)))
        run = Program([program, *words], trial.arch, job.timeout).run(Order(trial.order))
        for name, array in arrays.items():
            result = Path(folder, f"{name}.out")
            stored = result.read_bytes() if result.is_file() else b""
            if len(stored) != 8 + array.nbytes:
                early = Finding("crash", "error", f"the program ended inside `{job.function}`")
                return replace(run, findings=run.errors or [early], replay=None)
            arrays[name] = np.frombuffer(stored, array.dtype, offset=8).reshape(array.shape)
            start = int(np.frombuffer(stored, np.int64, 1)[0]) - layout.BASE
            for allocation in (each for launch in run.launches for each in launch.trace.arrays):
                if allocation["start"] == start:
                    allocation["name"] = name
    return replace(run, arrays=arrays, replay=None)


def _is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer | np.bool_)


def _main(job: Job) -> str:
    """Host code that takes each argument from the command line: a number, or the file of an array."""
    setup, arrays = [], []
    for index, (name, value) in enumerate(job.trials[0].arguments.items(), 1):
        if isinstance(value, np.ndarray | Unwritten):
            filled = str(isinstance(value, np.ndarray)).lower()
            setup.append(f"ascend_sim_array given_{name}(argv[{index}], {filled});")
            arrays.append(name)
        else:
            setup.append(f"auto given_{name} = {'atoll' if _is_integer(value) else 'atof'}(argv[{index}]);")
    arguments = "".join(f"given_{name}, " for name in job.trials[0].arguments)
    saves = "".join(f"given_{name}.save();" for name in arrays)
    return f"""
#line 1 "{_GRADER}"
{_ARRAY}
int main(int, char** argv) {{
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    {" ".join(setup)}
    ::{job.function}({arguments}stream);
    aclrtSynchronizeStream(stream);
    {saves}
}}"""


_GRADER = "grader"
_ARRAY = """
#include <stdio.h>
#include <stdlib.h>
#include "acl/acl.h"
struct ascend_sim_array {
    const char* path;
    size_t size;
    void *host, *device;
    ascend_sim_array(const char* path, bool filled) : path(path) {
        FILE* file = fopen(path, "rb");
        fseek(file, 0, SEEK_END);
        size = ftell(file);
        rewind(file);
        host = malloc(size);
        size = fread(host, 1, size, file);
        fclose(file);
        aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST);
        if (filled) aclrtMemcpy(device, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    template <class T> operator T*() const { return static_cast<T*>(device); }
    void save() {
        aclrtMemcpy(host, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST);
        char name[4096];
        snprintf(name, sizeof name, "%s.out", path);
        FILE* file = fopen(name, "wb");
        fwrite(&device, sizeof device, 1, file);
        fwrite(host, 1, size, file);
        fclose(file);
    }
};"""
