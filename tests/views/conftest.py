import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def samples():
    return SimpleNamespace(**runpy.run_path(str(HERE / "samples.py")))


@pytest.fixture(scope="module")
def opened_notebook(tmp_path_factory):
    with runpy.run_path(str(HERE / "notebook.py"))["opened"](tmp_path_factory.mktemp("lab")) as notebook:
        yield notebook


@pytest.fixture
def lab(opened_notebook):
    opened_notebook.errors.clear()
    yield opened_notebook
    assert not [error for error in opened_notebook.errors if "blob:" in error or "plugin.js" in error]
    assert not opened_notebook.outside_requests
