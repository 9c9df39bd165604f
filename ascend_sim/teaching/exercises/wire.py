"""How runs leave an answer's process: a line of JSON, then raw bytes. The answer may have written any of it."""

import io
import json
import math
from typing import IO, Any

import numpy as np

from ascend_sim.findings import SEVERITIES, Finding
from ascend_sim.runs import Launch, Run
from ascend_sim.teaching.exercises.jobs import Job, Trial

READY = b"ready\n"  # The sandbox sends it before it touches the answer: without it, the fault is not the answer's.


def write(runs: list[Run], stream: IO[bytes]) -> None:
    records = [
        {
            "findings": [finding.to_json() for finding in run.findings],
            "launches": [_summary(launch) for launch in run.launches],
            "output": run.output,
            "returncode": run.returncode,
            "arrays": list(run.arrays),
        }
        for run in runs
    ]
    stream.write(json.dumps(records).encode() + b"\n")
    for run in runs:
        for array in (*(launch.trace.rows for launch in run.launches), *run.arrays.values()):
            stream.write(array.tobytes())


def _summary(launch: Launch) -> dict[str, Any]:
    fields = vars(launch) | vars(launch.trace) | {"arch": launch.chip.arch, "row_bytes": launch.trace.rows.nbytes}
    return {name: value for name, value in fields.items() if name not in ("chip", "trace", "rows")}


def read(job: Job, reply: bytes) -> list[Run]:
    """Raises ValueError unless the reply is well formed. Arrays take their shapes and types from the job."""
    stream = io.BytesIO(reply)
    try:
        records = json.loads(stream.readline())
        runs = [_run(trial, record, stream) for trial, record in zip(job.trials, records, strict=False)]
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
        raise ValueError(repr(error)) from None
    if not runs:
        raise ValueError("there are no runs")
    return runs


def _run(trial: Trial, record: dict[str, Any], stream: IO[bytes]) -> Run:
    findings = [Finding.from_json(each) for each in record["findings"]]
    launches = [Launch.from_summary(each, stream.read(each["row_bytes"])) for each in record["launches"]]
    if not all(0 <= launch.estimated_us < math.inf for launch in launches):
        raise ValueError("a time is out of range")
    if not all(finding.severity in SEVERITIES and finding.kind.replace("-", "").isalpha() for finding in findings):
        raise ValueError("a finding is of no known sort")
    arrays = {}
    for name in record["arrays"]:
        given = trial.arguments[name]
        content = stream.read(math.prod(given.shape) * given.dtype.itemsize)
        arrays[name] = np.frombuffer(content, given.dtype).reshape(given.shape)
    return Run(trial.arch, findings, launches, str(record["output"]), int(record["returncode"]), arrays)
