"""The runner for class grading: a fresh sandbox for each answer, watched from outside."""

import compileall
import contextlib
import os
import pickle
import shutil
import site
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import psutil

from ascend_sim import limits
from ascend_sim.chips import DEFAULT_ARCH
from ascend_sim.findings import Finding, SetupError, render
from ascend_sim.runs import Run
from ascend_sim.teaching.course import PACKAGE
from ascend_sim.teaching.exercises import wire
from ascend_sim.teaching.exercises.jobs import Job, Trial
from ascend_sim.toolchain import cache, compiler
from ascend_sim.toolchain.headers import header_folder
from ascend_sim.toolchain.processes import Child

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SOLUTIONS = ("teaching/practice", "course")  # Inside the package.
_INSIDE = compiler.python_command(  # Imports make no garbage, so looking for some only costs time.
    "import gc; gc.disable(); from ascend_sim.teaching.sandbox.inside import main; gc.freeze(); gc.enable(); main()"
)
_REMEDY = (
    "Nothing is graded without one. Install bubblewrap 0.8 or later (sudo apt install bubblewrap) and allow it user "
    "namespaces, which Ubuntu 24.04 and most containers deny: see 'Getting a sandbox' in docs/teaching.md."
)


class SandboxError(SetupError):
    """No sandbox can start. That is never an answer's fault, so it never becomes a mark."""

    @classmethod
    def because(cls, cause: str) -> "SandboxError":
        return cls(f"no sandbox can start here: {cause.strip()}\n{_REMEDY}")


@dataclass(frozen=True)
class Sandbox:
    """A `Runner`. It shows only the system and this Python; `private` folders stay hidden even inside those."""

    private: Sequence[Path] = ()
    memory_bytes: int = limits.SANDBOX_BYTES
    file_bytes: int = limits.SANDBOX_FILE_BYTES
    reply_bytes: int = limits.SANDBOX_REPLY_BYTES
    spare_seconds: float = limits.COMPILE_SECONDS  # Beyond what the trials themselves may take.

    def __call__(self, job: Job) -> list[Run]:
        with TemporaryFile() as request, TemporaryFile() as reply, TemporaryFile() as errors:
            pickle.dump(job, request)
            request.seek(0)
            with Child(self.command(_INSIDE), stdin=request, stdout=reply, stderr=errors) as child:
                overrun = self._watch(child.process, self.spare_seconds + job.timeout * len(job.trials), reply, errors)
            reply.seek(0)
            errors.seek(0)
            if reply.readline(len(wire.READY)) != wire.READY:
                raise SandboxError.because(overrun or errors.read(4000).decode(errors="replace"))
            if not overrun:
                with contextlib.suppress(ValueError):
                    return wire.read(job, reply.read(self.reply_bytes))
        problem = overrun or "the answer stopped the process that was running it, or garbled its results"
        return [Run(job.trials[0].arch, [Finding("limit" if overrun else "crash", "error", problem)], [])]

    def require(self) -> None:
        """Raise unless a kernel builds and runs in here. A broken compiler must not cost everyone their marks."""
        compileall.compile_dir(PACKAGE, quiet=2)  # Inside, Python cannot keep its bytecode.
        signature = "__global__ __vector__ void nothing()"
        trial = Trial(DEFAULT_ARCH, 1, {}, None)
        (run,) = self(Job("trial.asc", f"{signature} {{}}", "nothing", signature, False, False, 60, [trial]))
        if run.errors:
            raise SandboxError.because(f"an empty kernel fails in it\n{render(run.errors)}")

    def command(self, program: Sequence[str]) -> list[str]:
        if not (bwrap := shutil.which("bwrap")):
            raise SandboxError.because("bwrap was not found")
        variables = {
            "PATH": "/usr/bin:/bin",
            "HOME": "/tmp",
            "USER": "student",  # Torch asks, and there is no /etc/passwd.
            "LC_ALL": "C.UTF-8",
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONPATH": os.pathsep.join(_package_folders()),
            "ASCEND_SIM_CXX": compiler.compiler_path(),
            cache.CACHE_VARIABLE: "/tmp/cache",
        }
        words = [bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"]
        words += ["--cap-drop", "ALL", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
        words += ["--size", str(self.file_bytes), "--tmpfs", "/tmp", "--chdir", "/tmp"]
        words += [word for name, value in variables.items() for word in ("--setenv", name, value)]
        words += [*self._mounts(), *_shared_builds()]
        words += [word for folder in ("/proc", "/dev", "/") for word in ("--remount-ro", folder)]
        return [*words, "--", *program]

    def _mounts(self) -> Iterator[str]:
        gxx = Path(compiler.compiler_path()).resolve().parents[1]
        shown = {*map(Path, (*_SYSTEM, sys.prefix, sys.base_prefix, *_package_folders())), PACKAGE}
        shown |= {gxx} if (gxx / "lib" / "gcc").is_dir() else set()
        copies = (PACKAGE, *(Path(folder, PACKAGE.name) for folder in _package_folders()))
        private = [*self.private, *(copy / part for copy in copies for part in _SOLUTIONS), cache.cache_folder()]
        # Through a link, a shown folder may offer the same files under a second name.
        hidden = {
            top / path.relative_to(top.resolve())
            for path in (each.resolve() for each in private if each.is_dir())
            for top in shown
            if path.is_relative_to(top.resolve())
        }
        for path in sorted(shown | hidden):  # Parents first.
            yield from ("--tmpfs", str(path)) if path in hidden else ("--ro-bind-try", str(path), str(path))
        for path in hidden:
            yield from ("--remount-ro", str(path))

    def _watch(self, process: subprocess.Popen[bytes], seconds: float, *outputs: IO[bytes]) -> str:
        """Wait for the end. Returns the limit that was passed, if any."""
        deadline = time.monotonic() + seconds
        waiter = threading.Thread(target=_await_end, args=[process.pid], daemon=True)
        waiter.start()
        while True:
            waiter.join(0.2)
            if sum(os.fstat(file.fileno()).st_size for file in outputs) > self.reply_bytes:
                return f"the answer's results are larger than {self.reply_bytes // limits.MIB} MiB"
            if not waiter.is_alive():
                return ""
            members = psutil.Process(process.pid).children(recursive=True)
            if time.monotonic() > deadline:
                return f"the answer has not finished after {seconds:g} s"
            if len(members) > limits.SANDBOX_PROCESSES:
                return f"the answer has started more than {limits.SANDBOX_PROCESSES} processes"
            if sum(map(_resident_bytes, members)) > self.memory_bytes:
                return f"the answer has used more than {self.memory_bytes // limits.MIB} MiB of memory"


def _await_end(pid: int) -> None:
    """It leaves the process to be reaped, so that its id stays ours."""
    with contextlib.suppress(ChildProcessError):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)


def _resident_bytes(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.NoSuchProcess):
        return int(process.memory_info().rss)
    return 0


def _package_folders() -> list[str]:
    return [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]


def _shared_builds() -> Iterator[str]:
    """What every build needs, read-only and file by file: the rest of the cache holds solutions.

    All that an answer builds goes into the sandbox's own memory, so it cannot reach another answer.
    """
    preludes = [compiler.prelude(compiler.flags(device=device)) for device in (True, False)]
    builds = [*preludes, *(Path(f"{each}.gch") for each in preludes), compiler.device_runtime()]
    for folder, paths in (("builds", builds), ("lasting", [compiler.host_runtime(), header_folder()])):
        for path in paths:
            yield from ("--ro-bind", str(path), f"/tmp/cache/{folder}/{path.name}")
