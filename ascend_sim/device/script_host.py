"""The process in which `ascend-sim run` runs a Python script. `programs/scripts.py` reads its journal."""

import json
import linecache
import os
import runpy
import signal
import sys
import traceback
from pathlib import Path
from types import FrameType
from typing import Any, BinaryIO

from ascend_sim import limits
from ascend_sim.device import client, defaults
from ascend_sim.findings import CompileError, Finding, FindingsError, Location
from ascend_sim.machine.order import Order


class Journal:
    def __init__(self, file: BinaryIO, script: str) -> None:
        self.file, self.script = file, script
        self.trace_bytes = 0

    def record(self, result: dict[str, Any], rows: bytes) -> None:
        line = json.dumps([result, len(rows)]).encode()
        self.trace_bytes += len(line) + len(rows)
        if self.trace_bytes > limits.KEPT_TRACE_BYTES:
            bare = {"operations": [], "cores": [], "sources": {}, "truncated": True, "row_bytes": 0}
            result = result | {"launches": [launch | bare for launch in result["launches"]]}
            line, rows = json.dumps([result, 0]).encode(), b""
        self.file.write(line + b"\n" + rows)

    def note(self, findings: list[Finding], *, uncompiled: bool = False) -> None:
        records = [finding.to_json() for finding in findings]
        self.record({"findings": records, "launches": [], "uncompiled": uncompiled}, b"")

    def on_overrun(self, _: int, frame: FrameType | None) -> None:
        """A kernel that is running gets a moment to give its own line."""
        self.stopped_at = traceback.extract_stack(frame)
        if client.stop_kernels():
            signal.signal(signal.SIGALRM, self.stop)
            signal.alarm(int(limits.GRACE_SECONDS) - 1)
            defaults.observe = self.record_last
        else:
            self.stop()

    def record_last(self, result: dict[str, Any], rows: bytes) -> None:
        self.record(result, rows)
        if any(finding["kind"] == "limit" for finding in result["findings"]):
            os._exit(1)
        self.stop()

    def stop(self, *_: object) -> None:
        lines = [frame.lineno or 0 for frame in self.stopped_at if frame.filename == self.script][-1:]
        places = [Location(self.script, line, text=linecache.getline(self.script, line).rstrip()) for line in lines]
        self.note([Finding("limit", "error", "the script was stopped", places)])
        os._exit(1)


def main() -> None:
    """Arguments: the journal's file number, the settings, the script, and the script's own."""
    _, number, given, script, *arguments = sys.argv
    settings = json.loads(given)
    journal = Journal(os.fdopen(int(number), "wb", buffering=0), script)
    defaults.arch, defaults.simt, defaults.timeout = settings["arch"], settings["simt"], settings["timeout"]
    defaults.order = Order(settings["seed"], tuple(map(tuple, settings["late"])))
    defaults.observe = journal.record
    signal.signal(signal.SIGXCPU, journal.on_overrun)
    sys.argv, sys.path[0] = [script, *arguments], str(Path(script).resolve().parent)
    try:
        runpy.run_path(script, run_name="__main__")
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == script]
        if isinstance(error, CompileError):
            journal.note(error.findings, uncompiled=True)
        elif isinstance(error, SyntaxError) and not frames:
            place = Location(script, error.lineno or 1, text=(error.text or "").rstrip())
            journal.note([Finding("compile", "error", error.msg, [place])], uncompiled=True)
        elif isinstance(error, FindingsError):  # They are in the journal already.
            print("The script stopped at:\n", *traceback.format_list(frames), sep="", file=sys.stderr)
        else:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_code.co_filename != script:
                trace = trace.tb_next
            traceback.print_exception(type(error), error, trace)
        sys.exit(1)
