"""Runs a whole program, with its host `main`, under limits."""

import codecs
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ascend_sim import limits
from ascend_sim.device import client
from ascend_sim.findings import Finding
from ascend_sim.machine.order import Order
from ascend_sim.runs import Run, launches_from
from ascend_sim.toolchain.build import BuildOptions, Source, build_program
from ascend_sim.toolchain.compiler import DEVICE_VARIABLE
from ascend_sim.toolchain.processes import Child

GRACE_SECONDS = 3.0  # For a program that has been told to stop, to say which line it was on.
Sink = Callable[[bytes], object]


@dataclass(frozen=True)
class Program:
    """A command that uses the device. What it prints goes to the sinks as it comes, and into the run."""

    command: Sequence[str]
    arch: str
    timeout: float = limits.TIMEOUT_SECONDS
    stdout: Sink | None = None
    stderr: Sink | None = None
    stdin: int | None = subprocess.DEVNULL
    most_output: int = limits.OUTPUT_BYTES
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, order: Order | None = None) -> Run:
        with client.borrowed(keep=False) as device:
            device.configure(order or Order(), self.timeout)
            files = (device.gm_file, device.guest_channel.fileno())
            environment = os.environ | self.environment | {DEVICE_VARIABLE: ",".join(map(str, files))}
            streams = {"stdin": self.stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            with Child(
                self.command, memory_bytes=limits.HOST_BYTES, pass_fds=files, env=environment, **streams
            ) as child:
                output, overrun = self._watch(child, device)
            status = child.process.returncode
            try:
                result, rows = device.ask("synchronize", abandon=bool(overrun or status < 0))
            except client.DeviceError as error:
                return Run(self.arch, error.findings, [], output, status, replay=self.run)
        findings = [Finding.from_json(record) for record in result["findings"]]
        if overrun:
            # The device knows the line, and we know the limit.
            stopped = next((finding for finding in findings if finding.kind == "limit"), None)
            findings += [] if stopped else [stopped := Finding("limit", "error", "")]
            assert stopped
            stopped.message = overrun
        elif status < 0 and not any(finding.kind in ("crash", "host-misuse") for finding in findings):
            findings.append(Finding("crash", "error", f"the program was killed ({signal.strsignal(-status)})"))
        return Run(self.arch, findings, launches_from(result, rows), output, status, replay=self.run)

    def _watch(self, child: Child, device: client.Device) -> tuple[str, str]:
        """Pass on the output until the program ends. Returns it, and the limit that was overrun, if any."""
        process, kept, total, overrun = child.process, bytearray(), 0, ""
        deadline = time.monotonic() + self.timeout
        with selectors.DefaultSelector() as selector:
            for stream, sink in ((process.stdout, self.stdout), (process.stderr, self.stderr)):
                assert stream
                selector.register(stream, selectors.EVENT_READ, sink)
            while True:
                ended = process.poll() is not None
                events = selector.select(0 if ended else 0.05 if selector.get_map() else 0.001)
                for key, _ in events:
                    if not (data := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fileobj)
                    shown = data[: max(self.most_output - total, 0)]
                    total += len(data)
                    kept += shown[: max(limits.OUTPUT_BYTES - len(kept), 0)]
                    if key.data and shown:
                        key.data(shown)
                late = time.monotonic() > deadline
                if (ended and not events) or (late and overrun):
                    return kept.decode(errors="replace"), overrun
                if not overrun and (late or total > self.most_output):
                    overrun = f"the program has not finished after {self.timeout:g} s"
                    if not late:
                        overrun = f"the program has printed more than {self.most_output // limits.MIB} MiB"
                    deadline = time.monotonic() + GRACE_SECONDS
                    device.worker.process.send_signal(signal.SIGPROF)
                    process.send_signal(signal.SIGXCPU)


def text_sink(write: Callable[[str], object]) -> Sink:
    """For a stream that takes text. A character may be split between two reads."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    return lambda data: write(decoder.decode(data))


def executable(source: Source, options: BuildOptions) -> str:
    """Build a program, while a device starts up for it."""
    client.prepare()
    return str(build_program(source, options))
