"""Kernels that C++ code loads from a binary and launches by handle, as an operator package does."""

from ascend_sim.device.protocol import laid_out
from ascend_sim.frameworks.pytorch import launches, tasks
from ascend_sim.frameworks.pytorch.wire import FLIP
from ascend_sim.kernels.binding import Entry
from ascend_sim.kernels.library import entries_of
from ascend_sim.toolchain.build import is_key_of
from ascend_sim.toolchain.images import Image


class Binaries:
    """Each public method answers the request of its name, as `device/acl/binaries.py` does for a program."""

    def __init__(self) -> None:
        self._images: dict[int, Image] = {}
        self._functions: dict[int, tuple[Image, Entry]] = {}

    def binary_load_from_data(self, data: bytes) -> int:
        try:
            self._images[handle := len(self._images) + 1] = Image.from_bytes(data)
        except (TypeError, ValueError):
            raise tasks.mistake("ascend-sim can load only what it has compiled itself") from None
        return handle

    def binary_get_function(self, _: bytes, binary: int, name: str) -> int:
        if binary not in self._images:
            raise tasks.mistake("this binary was never loaded")
        image, wanted = self._images[binary], bytes.fromhex(name).decode(errors="replace")
        for entry in entries_of(image):
            if is_key_of(entry["key"], wanted):
                self._functions[handle := len(self._functions) + 1] = image, entry
                return handle
        raise tasks.mistake(f"this binary has no kernel `{wanted}`")

    def parameter_size(self, _: bytes, function: int, position: int) -> int:
        """0 after the last."""
        return sum(each["size"] for each in self._function(function)[1]["parameters"][position : position + 1])

    def launch_function(self, given: bytes, function: int, blocks: int, _stream: int, has_settings: int) -> int:
        if has_settings:
            raise tasks.mistake("ascend-sim does not have launch attributes yet", kind="not-implemented")
        image, entry = self._function(function)
        launches.from_binding(image, entry, [[blocks, 1, 1], [0, 1, 1]], laid_out(entry["parameters"], given), FLIP)
        return 0

    def _function(self, handle: int) -> tuple[Image, Entry]:
        if handle not in self._functions:
            raise tasks.mistake("this function handle did not come from `aclrtBinaryGetFunction`")
        return self._functions[handle]
