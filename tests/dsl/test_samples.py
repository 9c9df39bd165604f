import json
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = sorted(Path(__file__).parents[2].glob("src/python_kernels/*.py"))


@pytest.mark.parametrize("script", SAMPLES, ids=lambda path: path.stem)
def test_a_sample_passes_under_run(script, tmp_path):
    command = [sys.executable, "-m", "ascend_sim.cli", "run", script, "--report", tmp_path / "report.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "PASSED\n"), done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["arch"] == ("dav-2201" if "pyasc" in script.stem else "dav-3510")
    assert all(finding["severity"] == "advice" for finding in report["findings"])
