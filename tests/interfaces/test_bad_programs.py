"""Whatever a program does, it ends within its limits, with the line, and leaves nothing running."""

import subprocess
import sys

import numpy as np
import pytest

import ascend_sim
from ascend_sim import limits
from ascend_sim.programs import Program

IN_KERNELS = {
    "device_segfault": ("crash", "null pointer"),
    "device_recursion": ("crash", "stack has overflowed"),
    "device_huge_array": ("crash", "stack has overflowed"),
    "device_heap": ("crash", "heap"),
    "device_loop": ("limit", "has not finished after 1 s"),
    "device_flood": ("limit", "printed more than 1 MiB"),
}
ON_THE_HOST = {
    "host_segfault": ("crash", "Segmentation fault"),
    "host_recursion": ("crash", "Segmentation fault"),
    "host_throw": ("crash", "std::out_of_range"),
    "host_loop": ("limit", "has not finished after 1 s"),
    "host_acl_loop": ("limit", "has not finished after 1 s"),
    "host_flood": ("limit", "printed more than 1 MiB"),
    "host_huge": ("limit", "out of memory"),
    "host_huge_gm": ("limit", "bytes of GM"),
}


def timeout_for(name):
    return 1 if name.endswith("loop") else 60


@pytest.mark.parametrize("name", IN_KERNELS | ON_THE_HOST)
def test_in_a_program(name, mishaps, marked):
    run = Program([mishaps, name], "dav-3510", timeout_for(name)).run()
    kind, words = (IN_KERNELS | ON_THE_HOST)[name]
    assert {finding.kind for finding in run.errors} == {kind}
    assert words in run.errors[0].message
    assert marked(run.errors[0]) == {name}
    assert run.output.startswith(f"started {name}\n")
    assert len(run.output) <= limits.OUTPUT_BYTES


@pytest.mark.parametrize("name", IN_KERNELS)
def test_in_a_call_from_python(name, mishaps_source, marked):
    kernels, x = ascend_sim.compile(mishaps_source), np.zeros(16, np.int32)
    with pytest.raises(ascend_sim.RunError, match=IN_KERNELS[name][1]) as failure:
        kernels.kernels[name][1](x, timeout=timeout_for(name), echo=False)
    assert marked(failure.value.findings[0]) == {name}
    kernels.fine[1](x)
    assert x[0] == 7


@pytest.mark.parametrize("name", ["device_segfault", "host_segfault"])
def test_in_a_program_that_nobody_watches(name, mishaps, family):
    done = subprocess.run([mishaps, name], capture_output=True, text=True, env=family.environment)
    assert done.returncode != 0
    assert f"// {name}" in done.stderr
    assert family.becomes(lambda members: not members)


@pytest.mark.parametrize(
    ("watched", "name"), [(True, "host_loop"), (True, "device_loop"), (False, "device_loop")], ids=str
)
def test_nothing_outlives_a_killed_parent(watched, name, mishaps, family):
    command = [sys.executable, "-m", "ascend_sim.cli", "run"] * watched + [mishaps, name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=family.environment) as parent:
        assert parent.stdout.readline().startswith(b"started")
        assert len(family.members()) >= 2 + watched
        parent.kill()
    assert family.becomes(lambda members: not members)
