"""Finds the learner's line for a call stack, from the debug information of a build."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ascend_sim.instructions import Origin, Site
from ascend_sim.toolchain.errors import is_ours, is_template_library, rooted
from ascend_sim.toolchain.images import TRANSLATED, Place

Frame = tuple[str, str, int]  # Function, file and line.
UNKNOWN = Origin("?", 0, "")
_ANSWER = re.compile(r"(?P<function>.*?) at (?P<file>.*):(?P<line>\d+|\?)(?: \(discriminator \d+\))?$")
_COPIES_A_STRUCT = re.compile(r"\b(\w+)::(?:\1|operator=)\((?:[\w:]*::)?\1(?: const&|&&)\)$")
_ADDR2LINE = ("addr2line", "--addresses", "--functions", "--inlines", "--demangle", "--pretty-print", "-e")


def frames_at(binary: str | Path, addresses: Iterable[int]) -> dict[int, list[Frame]]:
    """For each return address, the frames that were inlined there, innermost first."""
    question = "".join(f"{address - 1:#x}\n" for address in addresses)
    answer = subprocess.run([*_ADDR2LINE, binary], input=question.encode(), capture_output=True, check=False).stdout
    frames: dict[int, list[Frame]] = {}
    for line in answer.decode(errors="surrogateescape").splitlines():
        if line.startswith("0x"):
            address, _, line = line.partition(": ")
            inlined = frames[int(address, 16) + 1] = []
        if found := _ANSWER.match(line.removeprefix(" (inlined by) ")):
            inlined.append((found["function"], found["file"], int(found["line"].replace("?", "0"))))
    return frames


def origin_of(frames: Iterable[Frame], sources: Mapping[str, str], places: Sequence[Place] = ()) -> Origin:
    """The innermost frame in the learner's code, and the function of ours that it calls."""
    names = {rooted(name): name for name in sources}
    called, found, ours = "", [], False
    for function, file, line in frames:
        if _COPIES_A_STRUCT.search(_without_templates(function)):
            continue  # Its line is the struct's.
        if places and rooted(file) == rooted(TRANSLATED):
            place = places[line - 1]
            return Origin(place.file, place.line, place.api, _lines(sources[place.file]), place.arguments)
        if name := names.get(rooted(file)):
            found.append((name, line, _plain_name(called), _lines(sources[name])))
        elif not is_ours(file) and Path(file).is_file():
            found.append((file, line, _plain_name(called), _lines(Path(file).read_text(errors="replace"))))
        elif found or Path(file).name.startswith("number"):  # Using a `half` is no API call.
            ours |= not found
            continue
        called, ours = function, ours or not found
    origin = None
    for facts in reversed(found):
        origin = Origin(*facts, caller=origin, in_our_code=ours)
    return origin or UNKNOWN


@lru_cache(32)
def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


@lru_cache(4096)
def _without_templates(function: str) -> str:
    """Nested templates make names of thousands of characters, which patterns are slow to search."""
    while (shorter := re.sub(r"<[^<>]*>", "", function)) != function:
        function = shorter
    return function


def _plain_name(function: str) -> str:
    """`Add` from `void AscendC::Add<float>(...)`."""
    function = _without_templates(re.sub(r"operator\W.*", "operator", function))
    name = re.split(r"::|\s", function.partition("(")[0])[-1]
    return "" if name == "operator" else name.removeprefix("ascend_sim_").replace("assertion_failed", "assert")


class DeviceLines:
    """The sites of one device build. One run of addr2line answers for all that have been met so far."""

    def __init__(self, library: Path, sources: Mapping[str, str], places: Sequence[Place] = ()) -> None:
        self._library = library
        self._places = places
        self._sources = sources
        self._sites: dict[tuple[int, ...], Site] = {}
        self._frames: dict[int, list[Frame]] = {}

    def site(self, stack: tuple[int, ...]) -> Site:
        if stack not in self._sites:
            self._sites[stack] = Site(stack, self._resolve)
        return self._sites[stack]

    def callers(self, file: str, line: int) -> list[Site]:
        """The learner's own lines that have led to this line of the template library."""
        paths = (site.path for site in self._sites.values() if (site.origin.file, site.line) == (file, line))
        theirs = ([each for each in path if not is_template_library(each.origin.file)] for path in paths)
        return list({path[-1].key: path[-1] for path in theirs if path}.values())

    def _resolve(self, stack: tuple[int, ...]) -> Origin:
        if not self._frames.keys() >= set(stack):
            unknown = {address for known in self._sites for address in known} - self._frames.keys()
            self._frames |= frames_at(self._library, unknown)
        frames = (frame for address in stack for frame in self._frames.get(address, ()))
        return origin_of(frames, self._sources, self._places)


def host_site(stack: Sequence[tuple[str, int]], api: str, sources: Mapping[str, str]) -> Site:
    """`stack` has each frame's binary, in hexadecimal, and its return address."""

    def resolve(_: tuple[int, ...]) -> Origin:
        origin = origin_of((frame for binary, address in stack for frame in _host_frames(binary, address)), sources)
        return replace(origin, api=api)

    return Site(tuple(address for _, address in stack), resolve)


@lru_cache(1024)
def _host_frames(binary: str, address: int) -> list[Frame]:
    frames = frames_at(os.fsdecode(bytes.fromhex(binary)), [address]).get(address, [])
    return [frame for frame in frames if not is_template_library(rooted(frame[1]))]  # Their call of it counts.
