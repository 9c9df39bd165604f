"""Runs g++, and builds what every program shares: the precompiled preludes and the two runtimes."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ascend_sim import limits
from ascend_sim.findings import CompileError, Finding, SetupError
from ascend_sim.machine import layout
from ascend_sim.toolchain.cache import built, digest
from ascend_sim.toolchain.processes import Child

HERE = Path(__file__).parent
INCLUDE = HERE / "include"
LIBRARIES = HERE / "libraries"  # Plain Ascend C: it is rewritten and checked as the learner's own code is.
DEVICE_VARIABLE = "ASCEND_SIM_DEVICE"


def python_command(code: str) -> list[str]:
    """Runs `code` with this Python and this copy of the package, whatever the folder and the environment."""
    return [sys.executable, "-P", "-c", f"import os, sys; sys.path.insert(0, {str(HERE.parents[1])!r}); {code}"]


WORKER_COMMAND = python_command(
    "os.environ['OPENBLAS_NUM_THREADS'] = '1'; from ascend_sim.device.worker import main; main()"
)

_COMMON = [
    "-gdwarf-4",  # With version 5, binutils 2.40 names the wrong file for the first function.
    "-fabi-version=17",  # That of g++ 12. An older addr2line cannot read the names that later ones make.
    "-fno-canonical-system-headers",  # We know our headers by their paths, which may lead through a link.
    *("-g1", "-fPIC", "-fno-strict-aliasing", "-fcf-protection=none", "-fno-stack-protector", "-U_FORTIFY_SOURCE"),
    *("-Werror=return-type", "-Werror=narrowing", "-fmax-errors=8", "-fdiagnostics-plain-output"),
    *("-fsigned-char", "-ffp-contract=off", "-isystem", str(INCLUDE), f"-DASCEND_SIM_BASE={layout.BASE}"),
    f"-DASCEND_SIM_SPACE_BYTES={layout.SPACE_BYTES}",
]
# Unoptimised, or loads in a spin-wait are hoisted. The sanitizer's hooks are our own, and see raw loads and stores.
_DEVICE = [
    *("-O0", "-DASCEND_SIM_DEVICE", "-fsanitize=thread", "-fsanitize-coverage=trace-pc", "-fno-omit-frame-pointer"),
    *("--param=tsan-instrument-func-entry-exit=0", "--param=tsan-distinguish-volatile=1", "-fstack-clash-protection"),
    *("-ffunction-sections", "-fdata-sections", "-fno-gnu-unique", "-fwrapv", "-fno-threadsafe-statics"),
    "-fsanitize=bounds-strict",  # For the kernel's own arrays, which lie in no memory that we watch.
    "-ftrivial-auto-var-init=pattern",  # Or what has no value would hold the last launch's, or a helpful zero.
    "-fno-plt",  # A hook is then one jump away, not two.
]
# No hooks here: they slow the host's reference loops twenty times.
_HOST = ["-O1", "-fno-optimize-sibling-calls", "-fno-shrink-wrap"]


class ToolError(Exception):
    """g++ refused. The caller knows how to put its output to the learner."""


def gxx(
    arguments: Sequence[str | Path], given: bytes = b"", cwd: str | Path | None = None, *, seconds: float = 0
) -> bytes:
    seconds = seconds or limits.COMPILE_SECONDS
    command = [compiler_path(), *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"LC_ALL": "C"}
    with Child(command, memory_bytes=limits.COMPILER_BYTES, pass_fds=(), cwd=cwd, env=environment, **pipes) as child:
        try:
            output, errors = child.process.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            message = f"compiling took more than {seconds:g} s"
            raise CompileError([Finding("limit", "error", message)]) from None
    if child.process.returncode:
        raise ToolError(errors.decode(errors="replace"))
    return bytes(output)


@cache
def compiler_path() -> str:
    if path := shutil.which(os.environ.get("ASCEND_SIM_CXX", "g++")):
        return path
    raise SetupError("g++ was not found. On Debian, Ubuntu or WSL2, install it with: sudo apt install g++")


def flags(*, device: bool, standard: str = "c++17") -> list[str]:
    return [f"-std={standard}", *_COMMON, *(_DEVICE if device else _HOST), *_half_instructions()]


@cache
def _half_instructions() -> list[str]:
    return ["-mf16c"] if platform.machine() == "x86_64" and " f16c" in Path("/proc/cpuinfo").read_text() else []


@cache
def _fingerprint(*sources: Path) -> str:
    """Changes with the compiler, with these files, and with any header of ours that they include."""
    texts: dict[Path, bytes] = {}
    waiting = list(sources)
    while waiting:
        if (path := waiting.pop()) not in texts:
            texts[path] = path.read_bytes()
            for name in re.findall(rb'#\s*include\s*["<]([^">]+)', texts[path]):
                places = (Path(os.path.normpath(folder / os.fsdecode(name))) for folder in (path.parent, INCLUDE))
                waiting += filter(Path.is_file, places)
    installed = Path(compiler_path()).stat()
    return digest(compiler_path(), installed.st_size, int(installed.st_mtime), *texts.values())


def prelude(options: Sequence[str], more: str = "") -> Path:
    """A header to force-include, with its precompiled form beside it. `more` follows our own declarations."""
    name = f"prelude-{digest(_fingerprint(INCLUDE / 'ascend_sim' / 'prelude.h'), list(options), more)}.h"
    header = built(name, lambda path: path.write_text(f"#include <ascend_sim/prelude.h>\n{more}"))
    command: list[str | Path] = [*options, "-x", "c++-header", header, "-o"]
    built(f"{name}.gch", lambda path: gxx([*command, path], seconds=limits.PRECOMPILE_SECONDS))
    return header


def device_runtime() -> Path:
    return _runtime("device", ["-O2", "-fvisibility=hidden", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"])


def host_runtime() -> Path:
    worker = ",".join(json.dumps(word, ensure_ascii=False) for word in WORKER_COMMAND)
    return _runtime("host", ["-O1", f"-DWORKER_COMMAND={worker}", f'-DDEVICE_VARIABLE="{DEVICE_VARIABLE}"'])


def _runtime(side: str, own_options: list[str]) -> Path:
    sources = sorted((HERE / "native" / side).glob("*.cpp"))
    options = ["-std=c++17", "-shared", "-fPIC", "-fcf-protection=none", "-U_FORTIFY_SOURCE", "-isystem", str(INCLUDE)]
    options += [*own_options, *_layout_flags(), "-Wl,--no-as-needed", "-lm"]
    name = f"libascend_sim_{side}-{digest(_fingerprint(*sources), options)}.so"
    return built(name, lambda path: gxx([*sources, *options, "-o", path]), lasting=side == "host")


def _layout_flags() -> list[str]:
    constants = {name: value for name, value in vars(layout).items() if name.isupper()}
    return [f"-D{name}={value}L" for name, value in (constants | {"STACK_BYTES": limits.STACK_BYTES}).items()]
