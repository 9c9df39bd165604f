"""An image is one source file's device build, with all that the device needs to run and explain it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ascend_sim.toolchain.cache import built, digest, stored
from ascend_sim.toolchain.compiler import device_runtime, gxx

CUBE_KERNELS = "ascend_sim_cube_kernels"  # The table of a second build, if cube cores have one.
WRAPPED = ("memcpy", "memmove", "memset", "exit", "malloc", "calloc", "realloc", "_Znwm", "_Znam")
# std::cout and std::cerr. The worker happens to have them, but a chip has not: wrapped, they stay undefined.
HOST_ONLY = ("_ZSt4cout", "_ZSt4cerr")
TRANSLATED = "translated.asc"  # The name of Ascend C that was made from another language.


class Place(NamedTuple):
    """What a translated line stands for, as `Origin` has it."""

    file: str
    line: int
    api: str = ""
    arguments: Sequence[tuple[int, int] | None] = ()


@dataclass(frozen=True)
class Image:
    arch: str
    auto_sync: bool
    separate: bool  # Built with -dc: its device code may call that of other files.
    ssbuf: bool  # Built with ENABLE_CV_COMM_VIA_SSBUF.
    sources: dict[str, str]  # The learner's files, by the names that the compiler knew them by.
    code: bytes  # An object file.
    places: Sequence[Place] = ()  # If the source was translated: where each of its lines comes from.

    def __bytes__(self) -> bytes:
        about = [self.arch, self.auto_sync, self.separate, self.ssbuf, self.sources, self.places]
        return json.dumps(about).encode() + b"\0" + self.code

    @cached_property
    def name(self) -> str:
        return digest(bytes(self))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Image":
        about, _, code = packed.partition(b"\0")
        arch, auto_sync, separate, ssbuf, sources, places = json.loads(about)
        return cls(arch, auto_sync, separate, ssbuf, sources, code, [Place(*place) for place in places])


def link_device(image: Image, others: Sequence[Image] = (), *, strict: bool = False) -> Path:
    """A shared library of the image's kernels and what they call. Host code is left out.

    A `strict` link is slower, but gives the line of each use of an undefined name.
    """
    objects = [stored(each.code, ".o") for each in (image, *others)]
    exports = stored(f"{{ global: ascend_sim_kernels; {CUBE_KERNELS}; local: *; }};".encode(), ".map")
    command: list[str | Path] = ["-shared", *objects, "-Xlinker", f"--version-script={exports}", "-Wl,--gc-sections"]
    command += ["-Wl,-Ttext=0x100000"]  # What is left out keeps its debug information, at address 0 and up.
    command += [f"-Wl,--wrap={name}" for name in (*WRAPPED, *HOST_ONLY)]
    command += ["-Wl,-z,defs", device_runtime()] if strict else ["-Wl,-z,undefs", "-nodefaultlibs", "-lgcc"]
    return built(f"{digest(command, device_runtime())}.so", lambda path: gxx([*command, "-o", path]))
