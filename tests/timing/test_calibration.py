"""A change to the simulator must not take its times away from silicon's. If this fails, run `make calibrate`."""

import json
import subprocess
import sys
from pathlib import Path


def test_the_shipped_timings_meet_the_targets():
    script = Path(__file__).parents[2] / "benchmarks" / "calibration" / "check.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    errors, (right, pairs) = found["errors"], found["ranked"]
    assert max(errors["vector"], errors["cube"], errors["mix"]) <= 0.15
    assert errors["simt"] <= 0.30
    assert right >= 0.9 * pairs > 0
