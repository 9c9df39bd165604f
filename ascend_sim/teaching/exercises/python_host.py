"""The process in which a Python answer runs. Its folder holds the job, and gets a file for each run."""

import linecache
import os
import pickle
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ascend_sim.device import defaults
from ascend_sim.findings import Finding, FindingsError, Location
from ascend_sim.instructions import Array
from ascend_sim.kernels import Library
from ascend_sim.machine.order import Order
from ascend_sim.runs import Launch, Run, launches_from
from ascend_sim.teaching.exercises import wire
from ascend_sim.teaching.exercises.declaration import call_by_name
from ascend_sim.teaching.exercises.jobs import Job, Trial, Unwritten, fresh
from ascend_sim.teaching.exercises.provenance import Provenance
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.home import STAND_INS

DRIVER = "<driver>"


class Host:
    def __init__(self, job: Job, folder: Path) -> None:
        assert job.python
        self.job, self.python, self.folder = job, job.python, folder
        self.done = 0
        self.findings: list[Finding] = []
        self.launches: list[Launch] = []
        self.output = ""
        defaults.arch, defaults.simt, defaults.timeout = job.trials[0].arch, job.simt, job.timeout
        defaults.observe = self.observe
        signal.signal(signal.SIGPROF, self.on_overrun)

    def run(self) -> None:
        module = sys.modules["answer"] = ModuleType("answer")
        vars(module).update(self.given(), __file__=self.job.file)
        driver: dict[str, Any] = {}
        exec(compile(self.python.driver, DRIVER, "exec"), driver)
        # In a file, where `inspect` finds it. Line 1 of a cell is its heading.
        Path(self.job.file).write_text(source := "\n" + self.job.source.removeprefix("\ufeff"), "utf-8")
        with self.guarded():
            exec(compile(source, self.job.file, "exec"), vars(module))
            if not callable(getattr(module, self.job.function, None)):
                raise FindingsError([self.job.unfit(f"there is no function named `{self.job.function}`")])
        failures = [finding for finding in self.findings if finding.severity == "error"]
        for trial in self.job.trials:
            self.findings, self.launches, self.output = list(failures), [], ""
            arrays: dict[str, Array] = {}
            if not failures:
                with self.guarded():
                    arrays = self.attempt(trial, getattr(module, self.job.function), driver.get("drive"))
            self.save(arrays)

    def given(self) -> Mapping[str, Any]:
        """What the cell above the answer has defined."""
        if self.python.tensors:
            __import__("torch_npu")
        source, options = Source("given.asc", "\n" + self.python.given), BuildOptions(defaults.arch, defaults.simt)
        if re.search(r"\b(TORCH_LIBRARY|REG_AUTO_MAPPING_OP)", self.python.given):
            from ascend_sim.frameworks.pytorch import cells

            cells.load(source, options)
            return {}
        return Library(source, options).kernels if self.python.given else {}

    def attempt(self, trial: Trial, function: Callable[..., Any], drive: Callable[..., Any] | None) -> dict[str, Array]:
        """The arrays that the trial has left."""
        inputs = [value for value in trial.arguments.values() if isinstance(value, np.ndarray)]
        provenance = Provenance(inputs, [trial.arguments[name].dtype for name in self.python.outputs])
        defaults.order, defaults.witness = Order(trial.order), provenance.note
        values = {name: self.handed(value) for name, value in trial.arguments.items()}
        if drive:
            values |= call_by_name(drive, {**values, "function": function})
        else:
            returned = function(*(values[name] for name in self.python.parameters))
            names = [name for name in self.python.outputs if name not in self.python.parameters]
            results = returned if isinstance(returned, tuple | list) else [returned]
            values |= dict(zip(names, [*results, *[None] * len(names)], strict=False))
        arrays = {
            name: self.taken(name, values[name], like)
            for name, like in trial.arguments.items()
            if isinstance(like, np.ndarray | Unwritten)
        }
        self.findings += provenance.breaches({name: arrays[name] for name in self.python.outputs})
        return arrays

    def handed(self, value: Any) -> Any:
        if not self.python.tensors or not isinstance(value, np.ndarray | Unwritten):
            return fresh(value)
        import torch

        dtype = getattr(torch, value.dtype.name)
        if isinstance(value, Unwritten):
            return torch.empty(value.shape, dtype=dtype, device="npu")
        return torch.from_numpy(value.flatten().view(np.uint8)).view(dtype).reshape(value.shape).to("npu")

    def taken(self, name: str, value: Any, like: Array | Unwritten) -> Array:
        got = f"a {type(value).__name__}" if value is not None else "None"
        if hasattr(value, "dtype") and hasattr(value, "shape"):
            got = f"{str(value.dtype).removeprefix('torch.')} {list(value.shape)}"
        if got != (wanted := f"{like.dtype.name} {list(like.shape)}"):
            raise FindingsError([Finding("wrong-result", "error", f"`{name}` is {got}, and should be {wanted}")])
        if isinstance(value, np.ndarray | np.generic):
            return np.array(value)
        dense = value.detach().cpu().contiguous().reshape(-1)
        return np.array(dense.view(sys.modules["torch"].uint8).numpy().view(like.dtype).reshape(like.shape))

    def observe(self, result: dict[str, Any], rows: bytes) -> None:
        self.note([Finding.from_json(record) for record in result["findings"]])
        self.launches += launches_from(result, rows)
        self.output += result.get("output", "")

    def note(self, findings: list[Finding]) -> None:
        self.findings += [finding for finding in findings if finding not in self.findings]

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Whatever goes wrong inside becomes a finding."""
        signal.setitimer(signal.ITIMER_PROF, self.job.timeout)
        try:
            yield
        except FindingsError as error:
            self.note(error.findings)
        except BaseException as error:
            frames, text = traceback.extract_tb(error.__traceback__), str(error)[:1000]
            if isinstance(error, AssertionError) and frames[-1].filename == DRIVER:
                self.note([Finding("wrong-result", "error", text)])
            else:
                message = f"the answer raised {type(error).__name__}{': ' * bool(text)}{text}"
                self.note([Finding("crash", "error", message, self.place(frames))])
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def on_overrun(self, _: int, frame: FrameType | None) -> None:
        """It does not raise, as the answer could catch that."""
        message = f"the answer's Python has not finished after {self.job.timeout:g} s"
        self.note([Finding("limit", "error", message, self.place(traceback.extract_stack(frame)))])
        self.save({})
        os._exit(0)

    def place(self, frames: traceback.StackSummary) -> list[Location]:
        lines = [frame.lineno or 0 for frame in frames if frame.filename == self.job.file][-1:]
        return [Location(self.job.file, line, text=linecache.getline(self.job.file, line).rstrip()) for line in lines]

    def save(self, arrays: Mapping[str, Array]) -> None:
        with (self.folder / f"{self.done}.run").open("wb") as file:
            wire.write([Run(defaults.arch, self.findings, self.launches, self.output, 0, arrays)], file)
        self.done += 1


def main() -> None:
    os.chdir(folder := Path(sys.argv[1]))
    sys.path.insert(0, str(STAND_INS))
    Host(pickle.loads((folder / "job").read_bytes()), folder).run()
    os._exit(0)  # Without waiting for the answer's threads.
