import json
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from ascend_sim.chips import CHIPS
from ascend_sim.runs import Run


def test_pipe_times_are_what_the_rows_cover(twice, arch):
    run = twice(arch, cores=2, tile=512)
    trace, profile = run.launches[0].trace, run.profile()
    for pipe, name in {"MTE2": "mte2", "V": "vec", "MTE3": "mte3"}.items():
        covered = np.zeros((2, 10 * int(trace.rows["end"].max()) + 10), bool)
        for row in trace.rows:
            if (each := trace.operations[row["operation"]])["pipe"] == pipe and each["kind"] == "instruction":
                covered[row["core"], round(10 * row["start"]) : round(10 * row["end"])] = True
        assert profile[f"aiv_{name}_time"] == pytest.approx(covered.sum() / 20 / CHIPS[arch].ghz / 1000, rel=0.01)
        assert profile[f"aiv_{name}_ratio"] == pytest.approx(profile[f"aiv_{name}_time"] / profile["aiv_time"])
    assert sum(profile.spent_us.values()) == pytest.approx(run.estimated_us)
    assert sum(each.share for each in profile.critical_path) == pytest.approx(1)
    assert (profile.roofline.operations, profile.roofline.gm_bytes) == (2**16, 8 * 2**16)
    assert "aiv_mte2_ratio" in str(profile)
    assert json.loads(json.dumps(run.report()))["launches"][0]["profile"]["metrics"] == profile.metrics


def test_the_bound(twice, compiled):
    kernels, ones = compiled("dav-3510"), np.ones(4096, np.float32)
    runs = {
        "launch": twice(n=64, tile=64),
        "GM latency": twice(tile=256, buffers=1),
        "MTE2": twice(n=2**18, tile=8192, buffers=3),
        "V": kernels.sums[1](32768, 65536, 1, 200),
        "S": kernels.scalar_sum[1](ones, ones[:1].copy(), 4096, 1),
    }
    assert [run.profile().bound for run in runs.values()] == list(runs)


def test_there_is_no_profile_without_a_launch_or_a_pipe(twice):
    with pytest.raises(ValueError, match="launched no kernel"):
        Run("dav-3510", [], []).profile()
    with pytest.raises(KeyError, match="it has aiv_time"):
        twice().profile()["aic_mac_time"]


def check_trace(path):
    """Perfetto wants the slices of a thread not to overlap. Returns them by process and thread."""
    events = json.loads(path.read_text())["traceEvents"]
    names = {(each["pid"], each["tid"]): each["args"]["name"] for each in events if each["ph"] == "M"}
    threads = defaultdict(list)
    for each in (each for each in events if each["ph"] == "X"):
        threads[names[each["pid"], each["pid"]], names[each["pid"], each["tid"]]].append(each)
    for slices in threads.values():
        assert all(round(1000 * (a["ts"] + a["dur"])) <= round(1000 * b["ts"]) for a, b in pairwise(slices))
    return threads


def test_a_saved_trace_has_every_instruction(twice, tmp_path):
    twice(cores=2).save_trace(tmp_path / "trace.json")
    slices = check_trace(tmp_path / "trace.json")["core 1", "MTE2"]
    assert [each["name"] for each in slices if each["cat"] == "work"] == ["DataCopy"] * 16
    assert any("to give a buffer back" in each["args"].get("why", "") for each in slices)


def test_the_command_saves_a_trace(tmp_path):
    source = Path(__file__).parents[2] / "benchmarks" / "kernels" / "program.asc"
    command = [sys.executable, "-m", "ascend_sim.cli", "run", source, "--trace", tmp_path / "trace.json"]
    subprocess.run(command, check=True, capture_output=True)
    assert ("core 0", "MTE2") in check_trace(tmp_path / "trace.json")


def test_no_run_is_above_the_roof_that_it_is_given(twice):
    lone, crowd = (twice(n=2**21, cores=cores, tile=8192).profile().roofline for cores in (1, 64))
    assert (lone.above[0], crowd.above[0]) == ("HBM", "L2")
    assert crowd.memory_per_ns < crowd.operations_per_ns < crowd.above[1]
    assert "above that of HBM" in str(crowd)
