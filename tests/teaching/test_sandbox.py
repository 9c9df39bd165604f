"""The sandbox, probed only with files, folders and a server that these tests make."""

import io
import json
import os
import pickle
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from ascend_sim.teaching.exercises import Exercise, catalogue, grade, wire
from ascend_sim.teaching.exercises.jobs import Job, Trial, Unwritten
from ascend_sim.teaching.exercises.running import run_confined
from ascend_sim.teaching.sandbox import runner
from ascend_sim.teaching.sandbox.runner import Sandbox, SandboxError
from ascend_sim.toolchain import cache

KERNEL = "__global__ __vector__ void k(__gm__ float* z)"
TRIAL = Trial("dav-3510", 1, {"z": Unwritten((8,), np.dtype(np.float32))}, None)
LARGE = replace(TRIAL, arguments={"z": np.zeros(1 << 19, np.float32)})


def kernel(body, before=""):
    source = f'#include "kernel_operator.h"\n{before}\n{KERNEL} {{ {body} }}'
    return Job("k.asc", source, "k", KERNEL, False, False, 1, [TRIAL])


def launcher(body):
    signature = "void launch(float* z, aclrtStream stream)"
    headers = "".join(f"#include <{name}.h>\n" for name in ("acl/acl", "stdio", "stdlib", "string", "unistd"))
    return Job("k.asc", f"{headers}{signature} {{ {body} }}", "launch", signature, True, False, 60, [TRIAL])


def inside(code, sandbox=None):
    command = (sandbox or Sandbox()).command([sys.executable, "-c", code])
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["squares_queues", "scatter_launcher", "hello_shares"])
def test_a_grade_is_the_same_inside(name):
    exercise = catalogue.find(name, Exercise)
    for source in (exercise.solution_code, exercise.code_of(exercise.wrong[0])):
        assert str(grade(source, exercise, 1, Sandbox())) == str(grade(source, exercise, 1))


def test_an_answer_can_neither_read_nor_write_a_file_outside(tmp_path):
    (tmp_path / "note.h").write_text("")
    job = launcher(f'printf("%d", !!fopen("{tmp_path}/note.h", "r")); fopen("{tmp_path}/new", "w");')
    assert Sandbox()(job)[0].output == "0"
    assert not (tmp_path / "new").exists()
    assert run_confined(job)[0].output == "1"
    assert (tmp_path / "new").exists()
    assert Sandbox()(kernel("", f'#include "{tmp_path}/note.h"'))[0].errors[0].kind == "compile"


def test_private_folders_and_solutions_are_hidden_even_inside_what_is_shown(tmp_path, monkeypatch):
    for name in ("open", "class", "ascend_sim/teaching/practice", "ascend_sim/course"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "note").write_text("")
    monkeypatch.setattr(runner, "_package_folders", lambda: [str(tmp_path)])
    code = f"import pathlib; print(*(p.parent.name for p in pathlib.Path({str(tmp_path)!r}).rglob('note')))"
    assert inside(code, Sandbox([tmp_path / "class"])).stdout == "open\n"


def test_there_is_no_network_and_no_environment(monkeypatch):
    monkeypatch.setenv("TEST_NOTE", "x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"socket.socket().connect_ex({server.getsockname()}) == 0"
        assert inside(f"import os, socket; print({connect}, 'TEST_NOTE' in os.environ)").stdout == "False False\n"


def test_the_cache_is_not_shared(tmp_path):
    ours = cache.stored(str(tmp_path).encode(), ".note")
    path = f"/tmp/cache/builds/{ours.name}"
    code = f"import os; print(os.path.exists({path!r}), os.path.exists({str(ours)!r})); open({path!r}, 'w').write('x')"
    for _ in range(2):
        done = inside(code)
        assert (done.stdout, done.returncode) == ("False False\n", 0)
    assert ours.read_text() == str(tmp_path)


@pytest.mark.parametrize(
    ("sandbox", "job", "says"),
    [
        (Sandbox(), kernel("while (true) {}"), "1 s"),
        (Sandbox(memory_bytes=500 << 20), launcher("char* p = (char*)malloc(600 << 20); memset(p, 1, 600 << 20);"
                                                   "sleep(50); puts(p);"), "500 MiB of memory"),
        (Sandbox(), replace(launcher("sleep(50);"), timeout=1), "after 1 s"),
        (Sandbox(spare_seconds=-57), launcher("sleep(50);"), "the answer has not finished after 3 s"),
        (Sandbox(), launcher("for (int i = 0; i < 70 && fork(); ++i) {} sleep(50);"), "more than 64 processes"),
        (Sandbox(), launcher("while (true) puts(\"again\");"), "printed more than 1 MiB"),
        (Sandbox(reply_bytes=1 << 20), replace(kernel(""), trials=[LARGE]), "larger than 1 MiB"),
    ],
)  # fmt: skip
def test_limits(sandbox, job, says):
    (finding,) = sandbox(job)[0].errors
    assert (finding.kind, says in finding.message) == ("limit", True), finding


def test_files_are_limited():
    code = "open('/tmp/small', 'wb').write(bytes(1 << 19)); print('fits'); open('/tmp/big', 'wb').write(bytes(1 << 21))"
    done = inside(code, Sandbox(file_bytes=1 << 20))
    assert (done.stdout, "No space left" in done.stderr) == ("fits\n", True)


def test_no_process_outlives_its_answer():
    duration = f"50.{os.getpid()}"
    leave = f'if (!fork()) {{ setsid(); execlp("sleep", "sleep", "{duration}", nullptr); }}'
    (run,) = Sandbox()(launcher(f'{leave} usleep(200000); printf("left");'))
    assert run.output == "left"
    left = [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", duration]]
    assert not psutil.wait_procs(left, 10)[1]


def test_a_device_that_dies_is_replaced():
    job = replace(kernel("while (z[0]) {}"), timeout=10, trials=[replace(TRIAL, arguments={"z": np.zeros(8, "f4")})])
    code = f"""import sys; sys.path.insert(0, {str(runner.PACKAGE.parent)!r})
import os, pickle
from ascend_sim.teaching.sandbox import inside
inside.client.start_worker = inside._Fork
job = pickle.loads({pickle.dumps(job)!r})
for _ in range(2):
    print(inside.run_confined(job)[0].ok)
    worker = inside.client._spare[0].worker
    worker.send_signal(9)
    os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)"""
    assert inside(code).stdout == "True\nTrue\n"


@pytest.mark.parametrize(
    ("body", "before", "says"),
    [
        ('asm("nop");', "", "`asm`"),
        ('GLUE(as, m)("nop");', "#define GLUE(a, b) a##b", "`asm`"),
        ("", '# 1 "other.h" 3', "# 1"),
        ("", "__attribute__((no_sanitize_thread)) void f() {}", "no_sanitize_thread"),
        ("", '[[gnu::optimize("O2")]] void f() {}', "optimize"),
        ("", "ASCEND_SIM_API void f() {}", "ASCEND_SIM_API"),
        ("z[0] = getpid();", 'extern "C" int getpid();', "`getpid`"),
    ],
)
def test_code_that_reaches_for_the_system_is_refused(body, before, says):
    (finding,) = run_confined(kernel(body, before))[0].errors
    assert (finding.kind, says in finding.message) == ("rule", True), finding


def test_the_same_words_are_harmless_as_names_comments_and_strings():
    (run,) = Sandbox()(kernel('int target = 1, section[2]{}; AscendC::printf("asm %d", section[target]); /* asm */'))
    assert "asm 0" in run.output


@pytest.mark.parametrize("script", [None, "echo 'bwrap: no permission' >&2; exit 1"])
def test_without_a_sandbox_nothing_runs(script, tmp_path, monkeypatch):
    if script:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bwrap").chmod(0o755)
    which = runner.shutil.which
    monkeypatch.setattr(runner.shutil, "which", lambda name: which(name, path=tmp_path if name == "bwrap" else None))
    with pytest.raises(SandboxError, match=f"(?s){'no permission' if script else 'not found'}.*apt install"):
        Sandbox().require()


def test_a_garbled_reply_is_refused():
    job, stream = replace(kernel("z[0] = 1;"), timeout=10), io.BytesIO()
    wire.write(run_confined(job), stream)
    good = stream.getvalue()
    assert wire.read(job, good)[0]["z"][0] == 1
    head, _, rest = good.partition(b"\n")
    records = json.loads(head)
    records[0]["launches"][0]["estimated_us"] = float("nan")
    for bad in (b"", b"[]", b"[1]", b"[" * 100_000, good[:-1], json.dumps(records).encode() + b"\n" + rest):
        with pytest.raises(ValueError):
            wire.read(job, bad)
