"""Every project under src/ builds with CMake and passes its self-check, on each chip that its README claims."""

import functools
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from ascend_sim.toolchain import home

PROJECTS = sorted(path.parent for path in Path(__file__).parents[2].glob("src/*/CMakeLists.txt"))


def chips(project):
    return re.search(r"^Chips: (.+)$", (project / "README.md").read_text(encoding="utf-8"), re.MULTILINE)[1].split(", ")


def needs_torch(project):
    return "torch_npu" in (project / "CMakeLists.txt").read_text()


def run(*command, cwd):
    script = f'{home.shell_lines()}\nPATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH exec "$@"'
    done = subprocess.run(["sh", "-c", script, "sh", *command], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    """One tree a chip holds all the projects, since CMake's tests of the compilers cost more than a build."""
    usable = [each for each in PROJECTS if find_spec("torch") or not needs_torch(each)]

    @functools.cache
    def configured(arch):
        top = tmp_path_factory.mktemp(arch)
        lines = ["cmake_minimum_required(VERSION 3.16)", "find_package(ASC REQUIRED)", "project(all LANGUAGES ASC CXX)"]
        lines += [f'add_subdirectory("{each}" {each.name})' for each in usable if arch in chips(each)]
        (top / "CMakeLists.txt").write_text(os.linesep.join(lines))
        run("cmake", "-B", "build", f"-DCMAKE_ASC_ARCHITECTURES={arch}", cwd=top)
        return top / "build"

    return configured


@pytest.mark.parametrize(
    ("project", "chip"),
    [pytest.param(each, chip, id=f"{each.name}-{chip}") for each in PROJECTS for chip in chips(each)],
)
def test_a_project_builds_and_passes_its_self_check(configured, project, chip):
    tree = configured(chip)
    run("cmake", "--build", ".", "--target", project.name, cwd=tree)
    done = run(tree / project.name / project.name, cwd=tree)
    assert "PASSED" in done.stdout
    assert not re.search(r"^(error|warning)\[", done.stderr, re.MULTILINE), done.stderr
