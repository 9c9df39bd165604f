"""A chip is one file in `ascend_sim/chips/`."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import ascend_sim
from ascend_sim.chips import CHIPS, Feature, Space, Unit
from ascend_sim.machine import layout

HERE, PACKAGE = Path(__file__).parent, Path(ascend_sim.__file__).parent
# As `sitecustomize`, it reaches the device's process too.
USE_THE_COPY = """
import os, sys
from importlib.machinery import PathFinder

class Finder:
    def find_spec(name, *_):
        return PathFinder.find_spec(name, [os.path.dirname(__file__)]) if name == "ascend_sim.chips" else None

sys.meta_path.insert(0, Finder)
"""
# Exercises and the template library are kernels, which may be written for one chip as a learner's are.
EXEMPT = ("chips", "teaching/practice", "toolchain/libraries")
VENDOR_S_NAMES = r"FixpipeParamsArch3510|enum class NpuArch .*"
NUMBERS = "|".join(str(chip.number) for chip in CHIPS.values())
A_CHIP_BY_NAME = rf"(?<!\d)({NUMBERS})(?!\d)|(\bis|\bis not|[=!]=) (DEFAULT_ARCH|CHIPS\[|chip_named|reference_chip)"


def test_a_new_file_is_all_that_a_chip_takes(tmp_path):
    for folder in (PACKAGE / "chips", HERE / "invented"):
        shutil.copytree(folder, tmp_path / "chips", dirs_exist_ok=True)
    (tmp_path / "sitecustomize.py").write_text(USE_THE_COPY)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(PACKAGE.parent)])}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", HERE / "on_invented_chips.py"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def code_of(file):
    """Without its comments and docstrings."""
    text = file.read_text("utf-8")
    if file.suffix != ".py":
        return re.sub(r"//.*", "", text)
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_other_code_asks_for_traits_and_never_for_a_chip_by_name():
    files = [file for file in PACKAGE.rglob("*") if file.suffix in (".py", ".h", ".cpp", ".cmake", ".js")]
    lines = [
        f"{file.relative_to(PACKAGE)}: {line.strip()}"
        for file in files
        if not any(file.is_relative_to(PACKAGE / folder) for folder in EXEMPT)
        for line in re.sub(VENDOR_S_NAMES, "", code_of(file)).splitlines()
    ]
    assert [line for line in lines if re.search(A_CHIP_BY_NAME, line)] == []
    assert set(re.findall(r"\bFeature\.(\w+)", "\n".join(lines))) == set(Feature.__members__)


def test_each_chip_fits_the_machine(arch):
    chip = CHIPS[arch]
    assert chip.cores[Unit.AIV] == 2 * chip.cores[Unit.AIC]
    assert sum(chip.cores.values()) <= layout.CORES
    assert set(chip.capacity) == set(Space) - {Space.GM, Space.UNKNOWN}
    assert max(chip.capacity.values()) <= layout.SPACE_BYTES
    assert chip.usable_ub <= chip.offered_ub <= chip.capacity[Space.UB]
