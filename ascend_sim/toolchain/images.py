"""An image is one source file's device build, with all that the device needs to run and explain it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascend_sim.toolchain.cache import built, digest, stored
from ascend_sim.toolchain.compiler import device_runtime, gxx

WRAPPED = ("memcpy", "memmove", "memset", "exit")


@dataclass(frozen=True)
class Image:
    arch: str
    auto_sync: bool
    separate: bool  # Built with -dc: its device code may call that of other files.
    sources: dict[str, str]  # The learner's files, by the names that the compiler knew them by.
    code: bytes  # An object file.

    def __bytes__(self) -> bytes:
        return json.dumps([self.arch, self.auto_sync, self.separate, self.sources]).encode() + b"\0" + self.code

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Image":
        about, _, code = packed.partition(b"\0")
        arch, auto_sync, separate, sources = json.loads(about)
        return cls(arch, auto_sync, separate, sources, code)


def link_device(image: Image, others: Sequence[Image] = ()) -> Path:
    """A shared library of the image's kernels and what they call. Host code is left out."""
    objects = [stored(each.code, ".o") for each in (image, *others)]
    exports = stored(b"{ global: ascend_sim_kernels; local: *; };", ".map")
    options = [f"-Wl,--version-script={exports},--gc-sections,-z,undefs", *(f"-Wl,--wrap={name}" for name in WRAPPED)]
    command: list[str | Path] = ["-shared", "-nodefaultlibs", *objects, *options, "-lgcc"]
    return built(f"{digest(command, device_runtime())}.so", lambda path: gxx([*command, "-o", path]))
