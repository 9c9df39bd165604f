"""The notebook's side of the bindings' process: it makes calls there, and does all that they ask of the device."""

import os
import re
import select
import signal
import socket
import sys
import tempfile
import time
import weakref
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import torch

from ascend_sim import limits
from ascend_sim.chips import Unit, chip_named
from ascend_sim.device import defaults
from ascend_sim.device.lines import host_site
from ascend_sim.findings import Finding
from ascend_sim.frameworks.pytorch import launches, operators, storage, streams, tasks
from ascend_sim.frameworks.pytorch.binaries import Binaries
from ascend_sim.frameworks.pytorch.device import tensors_in
from ascend_sim.frameworks.pytorch.wire import FLIP, Wire, operator_named
from ascend_sim.instructions import Array
from ascend_sim.isa import host
from ascend_sim.kernels.binding import Entry
from ascend_sim.kernels.library import entries_of
from ascend_sim.toolchain.compiler import python_command
from ascend_sim.toolchain.images import Image
from ascend_sim.toolchain.processes import Child

START_SECONDS = 60  # To import torch, on a busy computer.
_WITHOUT_EFFECT = ("init", "set_device", "get_device", "finalize", "reset_device", "exit")


class BindingProcess:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        command = python_command("from ascend_sim.frameworks.pytorch.binding_host import main; main()")
        self.printed = tempfile.TemporaryFile()  # noqa: SIM115  (it lasts as long as the process)
        with theirs:
            output: dict[str, Any] = {"stdout": self.printed, "stderr": self.printed}
            output["memory_bytes"] = limits.memory_bytes()
            self.child = Child([*command, str(theirs.fileno())], pass_fds=[theirs.fileno()], **output)
        self.wire = Wire(Connection(ours.detach()), _storage_at)
        self._poller = select.poll()
        self._poller.register(self.wire.connection, select.POLLIN)
        self.closed = False
        weakref.finalize(self, self.printed.close)
        self.images: dict[int, tuple[Image, dict[str, Entry]]] = {}
        self.binaries = Binaries()
        self.held: dict[int, Array] = {}  # Storages that the other side knows of.
        self.allocated: dict[int, Array] = {}  # By `aclrtMalloc`.
        self._shown = 0

    def request(self, *message: Any) -> Any:
        """Returns the answer. What goes wrong on our side meanwhile is raised once the C++ code has returned."""
        first_error: Exception | None = None
        seconds = defaults.timeout + START_SECONDS * (message[0] == "load")
        try:
            self._send(*message)
            while True:
                name, *arguments = self._receive(seconds)
                if name in ("done", "failed"):
                    break
                try:
                    self._send(True, getattr(self, f"on_{name}")(*arguments))
                except Exception as error:
                    first_error = first_error or error
                    self._send(False, None)
        except (EOFError, OSError):
            raise first_error or self._ended() from None
        except BaseException:
            self.close()
            raise
        *answer, alive = arguments
        self.held = {address: memory for address, memory in self.held.items() if address ^ FLIP in alive}
        self._show_output()
        if first_error:
            raise first_error
        if name == "failed":
            raise (TypeError if answer[0] == "TypeError" else RuntimeError)(
                answer[1].partition("\nException raised")[0]
            )
        return answer[0]

    def close(self) -> None:
        self.closed = True
        self.child.close()
        self.wire.connection.close()

    def _send(self, *message: Any) -> None:
        self.wire.send(*message)
        for tensor in self.wire.sent:
            address = tensor.untyped_storage().data_ptr()
            self.held[address] = _storage_at(address, 0)
        self.wire.sent.clear()

    def _receive(self, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        while not self._poller.poll(100):
            flooding = os.fstat(self.printed.fileno()).st_size - self._shown > limits.OUTPUT_BYTES
            if flooding or time.monotonic() > deadline + limits.GRACE_SECONDS:
                raise TimeoutError
            if time.monotonic() > deadline:
                self.child.process.send_signal(signal.SIGXCPU)
        return self.wire.receive()

    def _show_output(self) -> str:
        text = os.pread(self.printed.fileno(), limits.OUTPUT_BYTES, self._shown).decode(errors="replace")
        self._shown = os.fstat(self.printed.fileno()).st_size
        sys.stdout.write(re.sub(r"(?s)\nException raised from.*", "\n", text))
        return text

    def _ended(self) -> Exception:
        self.close()
        self._show_output()
        return tasks.mistake(
            "the binding's C++ code has crashed, or has passed a limit of time or output", kind="crash"
        )

    def on_allocate(self, size: int, element_size: int) -> tuple[int, int]:
        memory = storage.allocate(size, element_size)
        self.held[memory.ctypes.data] = memory
        return memory.ctypes.data ^ FLIP, memory.nbytes

    def on_perform(self, name: str, arguments: Any, options: Any) -> Any:
        result = operators.perform(operator_named(name), *arguments, **options)
        return tensors_in((arguments, options)), result

    def on_read(self, pointer: int, size: int) -> bytes:
        return _device_bytes(pointer, size).tobytes()

    def on_write(self, pointer: int, data: bytes) -> None:
        target = _device_bytes(pointer, len(data))
        target[:] = np.frombuffer(data, np.uint8)
        storage.note_written(torch.from_numpy(target))

    def on_acl(self, name: str, arguments: list[Any], stack: Any, payload: bytes) -> tuple[int, str]:
        chip = chip_named(next((image.arch for image, _ in self.images.values()), defaults.arch))
        match name:
            case "load":
                image = Image.from_bytes(payload)
                self.images[arguments[0]] = image, {entry["key"]: entry for entry in entries_of(image)}
            case "launch":
                self._launch(payload, *arguments)
            case "binary_load_from_data" | "binary_get_function" | "parameter_size" | "launch_function":
                return getattr(self.binaries, name)(payload, *arguments), ""
            case "malloc":
                memory = storage.allocate(arguments[0])
                self.allocated[memory.ctypes.data ^ FLIP] = memory
                return memory.ctypes.data ^ FLIP, ""
            case "free":
                self.allocated.pop(arguments[0], None)
            case "fill":
                self.on_write(arguments[0], bytes([arguments[3] % 256]) * arguments[4])
            case "synchronize_stream" | "synchronize_device":
                streams.synchronize()
            case "core_count":
                return chip.cores[Unit.AIV if arguments[1] else Unit.AIC], ""
            case "soc_name":
                return 0, chip.soc
            case "query":
                return 0, host.answer(chip, *arguments)
            case "crash":
                finding = self._crash(arguments[0], stack)
                self._show_output()
                self.close()
                raise finding
            case _ if name not in _WITHOUT_EFFECT:
                message = f"ascend-sim cannot run the ACL call `{name}` in a torch binding yet"
                raise tasks.mistake(message, kind="not-implemented")
        return 0, ""

    def _launch(self, payload: bytes, number: int, key: str, *words: int) -> None:
        image, entries = self.images[number]
        entry = entries[bytes.fromhex(key).decode()]
        # The stream comes last, and tasks here keep one order whatever their streams.
        configuration = [list(words[at : at + 3]) for at in range(0, len(words), 3)][: 2 + (entry["kind"] == "simt")]
        launches.from_binding(image, entry, configuration, payload, FLIP)

    def _crash(self, number: int, stack: Any) -> Exception:
        site = host_site(
            stack, "", {name: text for image, _ in self.images.values() for name, text in image.sources.items()}
        )
        finding = Finding("crash", "error", f"the binding's C++ code has crashed ({signal.strsignal(number)})")
        finding.help = "host code cannot read an npu tensor's `data_ptr`: copy the tensor with `.cpu()` first"
        if number != signal.SIGSEGV:
            finding.help = "see what it printed"
        if number == signal.SIGXCPU:
            finding = Finding("limit", "error", f"the binding's C++ code has not finished after {defaults.timeout:g} s")
        finding.locations = [site.mark()] if site.line else []
        defaults.observe({"findings": [finding.to_json()], "launches": []}, b"")
        return tasks.FrameworkError([finding])


def _storage_at(address: int, _: int) -> Array:
    memory = storage.holder(address)
    if memory is None:
        raise tasks.mistake("the binding has made a tensor of memory that is not on the npu device")
    return memory


def _device_bytes(pointer: int, size: int) -> Array:
    tasks.refuse_in_capture("a copy between the host and the device", "pass the values as arguments of the kernel")
    memory = storage.onward_from(pointer ^ FLIP)
    if memory is None or memory.nbytes < size:
        raise tasks.mistake(f"the binding copies {size} bytes that are not all in one allocation", kind="out-of-bounds")
    return memory.view(np.uint8)[:size]
