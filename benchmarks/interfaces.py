"""How long each way in takes to answer, beside plain g++ on the host half of the same program, from one run.

    python benchmarks/interfaces.py [--cold]

Every source is edited before it is built, so no build comes from the cache. Cells run in a real Jupyter kernel, and
include drawing the run. Times are by the clock, so use an idle computer; each is the median of three.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from jupyter_client.manager import KernelManager

from ascend_sim.teaching.exercises import Exercise, catalogue
from ascend_sim.teaching.exercises.grading import grade
from ascend_sim.teaching.exercises.jobs import Runner
from ascend_sim.teaching.exercises.running import run_answer
from ascend_sim.teaching.samples import sample
from ascend_sim.teaching.sandbox.runner import Sandbox
from ascend_sim.toolchain import build, cache, compiler, home

KERNELS = Path(__file__).parent / "kernels"
KERNEL = (KERNELS / "add.asc").read_text()
PROGRAM = (KERNELS / "program.asc").read_text().replace('#include "add.asc"', KERNEL)
LARGE = 8 * 4096 * 100
LARGE_PROGRAM = PROGRAM.replace("8 * 4096", str(LARGE))
PROJECT = """cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-3510)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_executable(demo a.asc)
"""
LAUNCHES = 1000
TINY = "__global__ __vector__ void tiny(__gm__ float* x) { x[0] = 1; }"
MANY = f"""#include "acl/acl.h"
{TINY}
int main() {{
  float* x;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&x, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  for (int i = 0; i < {LAUNCHES}; ++i) tiny<<<1>>>(x);
  return aclrtSynchronizeDevice();
}}"""

GEMM = """#include "cann_ops_blas.h"
int main() {
  float *a, *c, one = 1, zero = 0;
  aclblasHandle_t handle = nullptr;
  aclrtSetDevice(0);
  aclblasCreate(&handle);
  for (float** each : {&a, &c}) aclrtMalloc((void**)each, 1 << 18, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(a, 1 << 18, 0, 1 << 18);
  return aclblasSgemmEx(handle, ACLBLAS_OP_N, ACLBLAS_OP_T, 256, 256, 256, &one, a, 256, a, 256, &zero, c, 256,
                        ACLBLAS_GEMM_DEFAULT) || aclblasDestroy(handle);
}"""
TEMPLATES = (
    sample("template_matmuls", "basic", "grouped", "device")
    + """
int main() {
  uint8_t *ends, *in, *out;
  int64_t rows[] = {100, 100, 256};
  aclrtSetDevice(0);
  for (uint8_t** each : {&ends, &in, &out}) aclrtMalloc((void**)each, 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(in, 1 << 20, 0, 1 << 20);
  aclrtMemcpy(ends, sizeof rows, rows, sizeof rows, ACL_MEMCPY_HOST_TO_DEVICE);
  return !run<Experts>({{256, 512, 512}, 3, cube_cores(), ends, in, in, in, in, out}, nullptr);
}"""
)


def edited(source: str) -> str:
    return f"{source}\nint edit_{uuid.uuid4().hex};\n"


PYTHON_KERNELS = {
    "pyasc": ("pyasc_add.py", "add[8](x, x, z, len(x) // 8, 2048)"),
    "CANNBotDSL": ("cannbot_add.py", "add(x, x, z)"),
}


def edited_python(script: str) -> str:
    """With a variable renamed, so that its Ascend C changes too."""
    text = (KERNELS.parents[1] / "src" / "python_kernels" / script).read_text().partition("if __name__")[0]
    return re.sub(r"\b(first|total)\b", f"edit_{uuid.uuid4().hex}", text)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        time.sleep(0.5)  # A learner's pause, in which the next worker starts.
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def shell(commands: str, source: str = PROGRAM) -> None:
    Path("a.asc").write_text(edited(source))
    subprocess.run(commands, shell=True, check=True, capture_output=True, env=os.environ | home.environment())


def in_a_notebook() -> Iterator[tuple[str, float]]:
    manager = KernelManager(transport="ipc")
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager.start_kernel()
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)

    def cells(*codes: str) -> None:
        for code in codes:
            reply = client.execute_interactive(code, output_hook=lambda _: None)["content"]
            assert reply["status"] == "ok", reply

    def kernel_and_call() -> None:
        cells(f"%%ascendc\n{edited(KERNEL)}", "add[8](x, x, z, len(x))")

    try:
        start = "%load_ext ascend_sim\nimport numpy as np\nx, z = np.ones((2, 32768), np.float32)"
        yield "%load_ext", seconds(lambda: cells(start), 1)
        yield "first kernel cell and its call", seconds(kernel_and_call, 1)
        yield "edited kernel cell and its call", seconds(kernel_and_call)
        yield "edited cell with a main", seconds(lambda: cells(f"%%ascendc\n{edited(PROGRAM)}"))
        cells(f"x, z = np.ones((2, {LARGE}), np.float32)")
        yield "edited kernel cell, 100 times the data", seconds(kernel_and_call)
        yield "cell with a main, 100 times the data", seconds(lambda: cells(f"%%ascendc\n{edited(LARGE_PROGRAM)}"))
        yield "edited cell that calls aclblas", seconds(lambda: cells(f"%%ascendc\n{edited(GEMM)}"))
        on_a2 = "%%ascendc --arch dav-2201"
        yield "edited cell with a grouped matmul's templates", seconds(lambda: cells(f"{on_a2}\n{edited(TEMPLATES)}"))
        cells("x, z = np.ones((2, 32768), np.float32)")
        for language, (script, call) in PYTHON_KERNELS.items():
            cells(edited_python(script), call)
            yield f"edited {language} cell and its call", seconds(lambda s=script, c=call: cells(edited_python(s), c))
        cells(f"%%ascendc\n{TINY}")
        calls = f"for _ in range({LAUNCHES}): tiny[1](z[:8])"
        yield f"{LAUNCHES} small launches from Python", seconds(lambda: cells(calls), 1)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def in_a_terminal() -> Iterator[tuple[str, float]]:
    run = f"'{sys.executable}' -m ascend_sim.cli run a.asc"
    yield "ascend-sim run", seconds(lambda: shell(run))
    yield "ascend-sim run, 100 times the data", seconds(lambda: shell(run, LARGE_PROGRAM))
    yield f"ascend-sim run, {LAUNCHES} small launches", seconds(lambda: shell(run, MANY), 1)
    yield "bisheng, and its program", seconds(lambda: shell("bisheng a.asc -o a --npu-arch=dav-3510 && ./a"))
    if shutil.which("cmake"):
        Path("CMakeLists.txt").write_text(PROJECT)
        make = "cmake --build build && build/demo"
        yield "CMake: configure, build, run", seconds(lambda: shell(f"cmake -B build && {make}"), 1)
        yield "CMake: rebuild, run", seconds(lambda: shell(make))
        yield "CMake: rebuild, run, 100 times the data", seconds(lambda: shell(make, LARGE_PROGRAM))


def in_the_grader() -> Iterator[tuple[str, float]]:
    usual = catalogue.find("axpy_any_length", Exercise, catalogue.PRACTICE)
    for times in (1, 10, 100):
        shapes, hidden = ([each | {"n": each["n"] * times} for each in part] for part in (usual.shapes, usual.hidden))
        exercise, size = replace(usual, shapes=shapes, hidden=hidden), f", {times} times the data" * (times > 1)
        for name, runner in (("graded answer", run_answer), ("in the sandbox", Sandbox())):

            def mark(exercise: Exercise = exercise, runner: Runner = runner) -> None:
                assert grade(edited(exercise.solution_code), exercise, 0, runner).passed

            yield name + size, seconds(mark)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cold", action="store_true", help="start from an empty cache, and time filling it")
    cold = parser.parse_args().cold
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if cold:
            os.environ[cache.CACHE_VARIABLE] = f"{folder}/cache"
        warming = seconds(build.warm, 1)
        host_half = (KERNELS / "program.asc").read_text().replace('#include "add.asc"', "").replace("  add<<<", "//")
        plain = seconds(lambda: shell(f"g++ -O1 -I'{compiler.INCLUDE}' -x c++ a.asc -lascendcl", host_half))
        print(f"{'':40}{'seconds':>8}{'/ g++':>8}")
        rows = [("plain g++, host half only", plain), *[("filling an empty cache", warming)] * cold]
        for name, taken in (*rows, *in_a_notebook(), *in_a_terminal(), *in_the_grader()):
            print(f"{name:40}{taken:8.2f}{taken / plain:8.1f}")


if __name__ == "__main__":
    main()
