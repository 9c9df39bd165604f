"""The vendor's own habits, after `eval "$(ascend-sim env)"`."""

import shutil
import subprocess

import pytest

from ascend_sim.toolchain import driver, home

FILES = {
    "step.h": "#define STEP 40\n",
    "kernel.asc": """#include "acl/acl.h"
#include "step.h"
__aicore__ int extra();
__global__ __vector__ void k() { printf("%d on %d\\n", STEP + EXTRA, ARCH); }
void launch() { k<<<1>>>(); }
""".replace("ARCH", "\n#ifdef __NPU_ARCH__\n__NPU_ARCH__\n#else\n0\n#endif\n"),
    "extra.asc": "__aicore__ int extra() { return 3; }\n",
    "main.cpp": """#include "acl/acl.h"
void launch();
int main() { aclrtSetDevice(0); launch(); return aclrtSynchronizeDevice(); }
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "")
find_package(ASC REQUIRED)
project(sample LANGUAGES ASC CXX)
add_library(kernels SHARED kernel.asc)
target_compile_definitions(kernels PRIVATE EXTRA=2)
add_executable(demo main.cpp)
set_source_files_properties(main.cpp PROPERTIES LANGUAGE ASC)
target_link_libraries(demo PRIVATE kernels tiling_api register platform m dl)
""",
}
ARCH = "--npu-arch=dav-3510"
PLAIN = '-I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64"'


@pytest.fixture
def shell(tmp_path):
    folder = tmp_path / "my 项目"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)

    def shell(commands):
        script = f"set -e\n{home.shell_lines()}{commands}"
        done = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, text=True)
        return done.stdout + done.stderr + f"exit {done.returncode}"

    return shell


@pytest.mark.parametrize(
    ("commands", "printed"),
    [
        (f"bisheng main.cpp kernel.asc -D EXTRA=2 -O2 -g -o a {ARCH} -lm -ltiling_api", "42 on 3510"),
        ("cp kernel.asc k.cpp; bisheng main.cpp -x asc k.cpp -DEXTRA -oa --npu-soc=Ascend910B3", "41 on 2201"),
        (f"bisheng -c kernel.asc -DEXTRA=2 {ARCH}; g++ main.cpp kernel.o {PLAIN} -lascendcl -o a", "42 on 3510"),
        (f"bisheng -lib kernel.asc -DEXTRA=2 -o libk.a {ARCH}; bisheng main.cpp -L. -lk -o a", "42 on 3510"),
        (f"bisheng -shared -fPIC kernel.asc -DEXTRA=2 -o k.so {ARCH}; bisheng main.cpp ./k.so -o a", "42 on 3510"),
        (f"bisheng -dc kernel.asc extra.asc '-DEXTRA=extra()' {ARCH}; bisheng main.cpp *.o -o a", "43 on 3510"),
    ],
)
def test_ways_to_build(commands, printed, shell):
    assert shell(f"{commands}; env -i PATH=/usr/bin:/bin ./a").endswith(f"] {printed}\nexit 0")


def test_device_code_of_another_file_needs_dc(shell):
    output = shell(f"bisheng main.cpp kernel.asc extra.asc '-DEXTRA=extra()' {ARCH} -o a; ./a")
    assert "compile both with `-dc`" in output
    assert output.endswith("exit 1")


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_a_cmake_project_is_rebuilt_when_a_header_changes(shell):
    build = "cmake --build build >/dev/null; build/demo"
    output = shell(f"cmake -B build >/dev/null; {build}; echo '#define STEP 50' >step.h; {build}")
    assert [line.rpartition("] ")[2] for line in output.splitlines()] == ["42 on 3510", "52 on 3510", "exit 0"]


def test_set_env_puts_bisheng_in_reach():
    script = f'. "{home.folder()}/set_env.sh"; bisheng --version'
    assert b"ascend-sim" in subprocess.check_output(["sh", "-c", script])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.asc", "no chip is named"),
        ("a.asc --npu-arch=dav-2002", "no chip `dav-2002`"),
        (f"a.asc {ARCH} --fast", "unknown option `--fast`"),
        (f"a.asc {ARCH} --cce-auto-sync=maybe", "unknown option"),
        (f"a.asc {ARCH} --cce-auto-sync-log=x", "gap in the simulator"),
        (f"b.asc {ARCH}", "no such file: b.asc"),
        (f"a.asc {ARCH} -o ./a.asc", "would overwrite"),
        (f"a.asc {ARCH} -o", "needs a value"),
        (f"a.asc {ARCH} -lnothing", "cannot find the library `-lnothing`"),
        (ARCH, "no input files"),
    ],
)
def test_a_bad_command_line(arguments, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.asc").write_text("int main() {}")
    assert driver.main(arguments.split()) == 1
    assert words in capsys.readouterr().err


def test_options_reach_the_build():
    options = driver.parse([ARCH, "--npu-soc=Ascend910B1", "--cce-auto-sync=off", "--enable-simt", "-DA", "-UA"])
    built = options.build_options()
    assert (built.arch, built.auto_sync, built.simt, built.defines) == ("dav-3510", False, True, ())
