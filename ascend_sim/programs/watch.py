"""Starts a command, passes on what it prints, and stops it at its limits."""

import codecs
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ascend_sim import limits
from ascend_sim.findings import Finding
from ascend_sim.toolchain.processes import Child

Sink = Callable[[bytes], object]


class Ending(NamedTuple):
    output: str
    status: int
    overrun: str  # The limit that stopped it, if any.

    def explain(self, findings: list[Finding]) -> list[Finding]:
        """Add what only the watcher knows. The program has given the line, if it could."""
        if self.overrun:
            stopped = next((finding for finding in reversed(findings) if finding.kind == "limit"), None)
            if stopped is None:
                return [*findings, Finding("limit", "error", self.overrun)]
            stopped.message = self.overrun
        elif self.status < 0 and not any(finding.kind in ("crash", "host-misuse", "limit") for finding in findings):
            return [*findings, Finding("crash", "error", f"the program was killed ({signal.strsignal(-self.status)})")]
        return findings


@dataclass(frozen=True)
class Watched:
    """What a command prints goes to the sinks as it comes. Without a sink of its own, stderr joins stdout."""

    command: Sequence[str]
    arch: str
    timeout: float = limits.TIMEOUT_SECONDS
    stdout: Sink | None = None
    stderr: Sink | None = None
    stdin: int | None = subprocess.DEVNULL
    most_output: int = limits.OUTPUT_BYTES
    environment: dict[str, str] = field(default_factory=dict)

    def watch(
        self,
        command: Sequence[str],
        files: Sequence[int],
        variables: Mapping[str, str],
        on_overrun: Callable[[], object] = lambda: None,
    ) -> Ending:
        with Child(
            command,
            memory_bytes=limits.memory_bytes(),
            pass_fds=files,
            env={**os.environ, **self.environment, **variables},
            stdin=self.stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if self.stderr else subprocess.STDOUT,
        ) as child:
            output, overrun = self._relay(child.process, on_overrun)
        return Ending(output.decode(errors="replace"), child.process.returncode, overrun)

    def _relay(self, process: subprocess.Popen[bytes], on_overrun: Callable[[], object]) -> tuple[bytearray, str]:
        kept, total, overrun = bytearray(), 0, ""
        deadline = time.monotonic() + self.timeout
        with selectors.DefaultSelector() as selector:
            for stream, sink in ((process.stdout, self.stdout), (process.stderr, self.stderr)):
                if stream:
                    selector.register(stream, selectors.EVENT_READ, sink)
            while True:
                ended = process.poll() is not None
                events = selector.select(0 if ended else 0.05 if selector.get_map() else 0.002)
                for key, _ in events:
                    if not (data := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fileobj)
                    shown = data[: max(self.most_output - total, 0)]
                    total += len(data)
                    kept += shown[: max(limits.OUTPUT_BYTES - len(kept), 0)]
                    if key.data and shown:
                        key.data(shown)
                late, flooded = time.monotonic() > deadline, total > self.most_output
                if (ended and not events) or (late and overrun):
                    return kept, overrun
                if (late or flooded) and not overrun:
                    overrun = (
                        f"the program has printed more than {self.most_output // limits.MIB} MiB"
                        if flooded
                        else f"the program has not finished after {self.timeout:g} s"
                    )
                    deadline = time.monotonic() + limits.GRACE_SECONDS
                    process.send_signal(signal.SIGXCPU)
                    on_overrun()


def text_sink(write: Callable[[str], object]) -> Sink:
    """For a stream that takes text. A character may be split between two reads."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    return lambda data: write(decoder.decode(data))
