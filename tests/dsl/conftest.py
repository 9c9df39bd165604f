import itertools
import runpy
import sys
import textwrap

import pytest

from ascend_sim.toolchain import home


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs a script that can import the stand-ins, and gives its names."""
    monkeypatch.setattr(sys, "path", [str(home.STAND_INS), *sys.path])
    numbers = itertools.count()

    def run(text, **given):
        path = tmp_path / f"kernels{next(numbers)}.py"
        path.write_text(textwrap.dedent(text), "utf-8")
        return runpy.run_path(str(path), given, "kernels")

    return run
