"""`ascend-sim doctor`."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

import typer

from ascend_sim.findings import FindingsError, SetupError

OLDEST_GXX = 12
PACKAGE_MANAGERS = {"apt": "sudo apt install", "dnf": "sudo dnf install", "zypper": "sudo zypper install"}
PACKAGE_MANAGERS |= {"yum": "sudo yum install", "pacman": "sudo pacman -S"}
GXX_PACKAGES = {"apt": "g++", "pacman": "gcc"}

TRIAL = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* x) {
  GlobalTensor<float> xGm;
  xGm.SetGlobalBuffer(x);
  LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  DataCopy(tile, xGm, 64);
  PipeBarrier<PIPE_ALL>();
  Add(tile, tile, tile, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(xGm, tile, 64);
  PipeBarrier<PIPE_ALL>();
}
"""


class Check(NamedTuple):
    subject: str
    problem: str = ""
    essential: bool = True


def doctor() -> None:
    """Check this computer, and say how to install what is missing."""
    if not all([_show(check) for check in _tools()]):  # noqa: C419  (every line is to be shown)
        raise typer.Exit(1)
    print("Building the simulator's shared parts; the first time takes up to a minute.", flush=True)
    if not _show(Check("a kernel compiles, runs and gives the right result", _trial())):
        raise typer.Exit(1)


def _show(check: Check) -> bool:
    mark = "ok" if not check.problem else "FAILED" if check.essential else "warning"
    print(f"{mark:8}{check.subject}{': ' * bool(check.problem)}{check.problem}", flush=True)
    return not (check.problem and check.essential)


def _tools() -> Iterator[Check]:
    if platform.system() != "Linux":
        yield Check("Linux", f"this is {platform.system()}: use WSL2, a container or Binder")
        return
    yield Check(f"Python {platform.python_version()} ({sys.executable})")
    yield _compiler()
    yield Check("binutils", _missing(("as", "ld", "ar", "addr2line"), "binutils"))
    yield Check("cmake, for the sample projects", _missing(("cmake", "make"), "cmake make"), essential=False)
    yield Check("bubblewrap, for grading others' work", _missing(("bwrap",), "bubblewrap") or _sandbox(), False)


def _compiler() -> Check:
    from ascend_sim.toolchain.compiler import compiler_path

    fix = _install(GXX_PACKAGES.get(_package_manager(), "gcc-c++"))
    try:
        command = [compiler_path(), "-dumpfullversion"]
    except SetupError:
        return Check("g++", f"not found. {fix}")
    version = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    major = version.partition(".")[0]
    if not major.isdigit() or int(major) < OLDEST_GXX:
        return Check(f"g++ {version}".strip(), f"GCC {OLDEST_GXX} or later is needed. Name one in ASCEND_SIM_CXX.")
    return Check(f"g++ {version}")


def _missing(programs: tuple[str, ...], package: str) -> str:
    absent = [program for program in programs if not shutil.which(program)]
    return f"{', '.join(absent)} not found. {_install(package)}" if absent else ""


def _sandbox() -> str:
    trial = ["bwrap", "--ro-bind", "/", "/", "--unshare-all", "true"]
    result = subprocess.run(trial, capture_output=True, text=True, check=False)
    return f"it cannot start here ({result.stderr.strip()})" if result.returncode else ""


def _package_manager() -> str:
    return next(filter(shutil.which, PACKAGE_MANAGERS), "apt")


def _install(package: str) -> str:
    return f"Install it with: {PACKAGE_MANAGERS[_package_manager()]} {package}"


def _trial() -> str:
    import numpy as np

    from ascend_sim.kernels import compile
    from ascend_sim.toolchain import build

    numbers = np.arange(64, dtype=np.float32)
    try:
        build.warm()
        compile(TRIAL).twice[1](numbers)
    except (FindingsError, SetupError, OSError) as error:
        return f"\n{error}"
    return "" if np.array_equal(numbers, 2 * np.arange(64)) else f"it gave {numbers}"
