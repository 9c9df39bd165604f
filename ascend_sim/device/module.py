"""A device build, loaded into the worker."""

import ctypes
import json
import os
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int64, c_void_p
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ascend_sim.chips import chip_named
from ascend_sim.device.lines import DeviceLines
from ascend_sim.findings import CompileError, Finding
from ascend_sim.instructions import Origin, Site
from ascend_sim.toolchain import errors
from ascend_sim.toolchain.images import CUBE_KERNELS, Image, link_device


class _Parameter(ctypes.Structure):
    _fields_ = (*((name, c_int64) for name in ("offset", "size", "is_pointer", "is_struct")), ("type", c_char_p))


class _Description(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("key", "about")),
        *((name, c_int64) for name in ("cube", "vector", "bound", "count")),
        ("parameters", POINTER(_Parameter)),
        ("run", c_void_p),
    )


@dataclass(frozen=True)
class Entry:
    """One kernel, or one instance of a kernel template."""

    module: "Module"
    key: str
    name: str
    kind: str  # vector, cube, mix or simt
    cube: int
    vector: int
    bound: int
    parameters: list[dict[str, Any]]
    site: Site
    run: int
    run_on_cube: int
    in_library: bool = False  # Ours: the learner has only called it.

    def to_json(self) -> dict[str, Any]:
        return {"key": self.key, "name": self.name, "kind": self.kind, "parameters": self.parameters}


class Module:
    def __init__(self, image: Image, others: Sequence[Image] = ()) -> None:
        self.image = image
        self.chip = chip_named(image.arch)
        self.sources = {name: text for each in (*others, image) for name, text in each.sources.items()}
        with errors.explained(self.sources.get, self.sources, on_device=True):
            path = link_device(image, others)
            try:
                self._library = ctypes.CDLL(str(path))
            except OSError as refusal:
                link_device(image, others, strict=True)
                message = f"the device build cannot be loaded: {refusal}"
                raise CompileError([Finding("compile", "error", message)]) from None
        # Through an open file, so that lines can still be found after the cache has been emptied.
        opened = Path(f"/proc/{os.getpid()}/fd/{os.open(path, os.O_RDONLY)}")
        self.lines = DeviceLines(opened, self.sources, image.places)
        table = ctypes.cast(self._library.ascend_sim_kernels, POINTER(c_void_p))
        self.start, self.end = table[0], table[1]
        cube_table = getattr(self._library, CUBE_KERNELS, self._library.ascend_sim_kernels)
        self._cube_runs = {found.key: found.run for found in _descriptions(cube_table)}
        self.entries = {entry.key: entry for entry in map(self._entry, _descriptions(self._library.ascend_sim_kernels))}

    def _entry(self, found: _Description) -> Entry:
        about = json.loads(found.about)
        names = about["parameters"]
        parameters = [
            {
                "name": names[min(index, len(names) - 1)],
                "offset": parameter.offset,
                "size": parameter.size,
                "is_pointer": bool(parameter.is_pointer),
                "is_struct": bool(parameter.is_struct),
                "type": parameter.type.decode(),
            }
            for index, parameter in enumerate(found.parameters[: found.count])
        ]
        file, line = self.image.places[about["line"] - 1][:2] if self.image.places else (about["file"], about["line"])
        origin = Origin(file, line, "", self.sources.get(file, "").split("\n"))
        site = Site.at(origin)
        cores = (found.cube, found.vector, found.bound)
        runs = (found.run, self._cube_runs.get(found.key, found.run))
        return Entry(self, found.key.decode(), about["name"], about["kind"], *cores, parameters, site, *runs)


def _descriptions(symbol: Any) -> Iterator[_Description]:
    table = ctypes.cast(symbol, POINTER(c_void_p))
    for describe in takewhile(bool, (table[index] for index in count(2))):
        description = _Description()
        CFUNCTYPE(None, POINTER(_Description))(describe)(description)
        yield description
