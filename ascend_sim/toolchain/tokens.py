"""Preprocessed C++ as tokens that can be replaced in place, so that every line keeps its number."""

import re
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

from ascend_sim import limits
from ascend_sim.findings import CompileError, Finding, Location

_LINE_MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)\n', re.MULTILINE)
_TOKEN = re.compile(
    r"""(\s+|\#[^\n]*)
      | (?:u8|[uUL])?R"([^\s()\\]{0,16})\(.*?\)\2" | (?:u8|[uUL])?"(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)+'
      | \.?\d(?:[eEpP][+-]|[\w.'])* | [\w$\\]+ | <<< | :: | -> | \.\.\. | .""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def _as_written(word: str) -> str:
    """The preprocessor escapes a name's letters beyond ASCII."""
    name = re.sub(r"\\U000([0-9a-f]{5})", lambda escape: chr(int(escape[1], 16)), word)
    return name if name.isidentifier() else word


class Tokens:
    """The learner's tokens, by index. System headers, ours among them, pass through untouched."""

    def __init__(self, preprocessed: bytes) -> None:
        self._deadline = time.monotonic() + limits.COMPILE_SECONDS
        self.files: dict[str, None] = {}
        self.system_files: set[PurePath] = set()
        self.original: list[str] = []
        self._parts: list[str] = []
        self._places: list[tuple[int, str, int]] = []  # For each token: its part, file and line.
        text = preprocessed.decode(errors="surrogateescape")
        markers = list(_LINE_MARKER.finditer(text))
        for marker, end in zip(markers, [*(marker.start() for marker in markers[1:]), len(text)], strict=True):
            file = re.sub(r"\\(.)", r"\1", marker[2])
            self._parts.append(marker[0])
            if "3" in marker[3].split() or file.startswith("<"):
                self.system_files.add(PurePath(file))
                self._parts.append(text[marker.end() : end])
            else:
                self.files[file] = None
                self._read(text[marker.end() : end], file, int(marker[1]))

    def _read(self, text: str, file: str, line: int) -> None:
        for token in _TOKEN.finditer(text):
            word = _as_written(token[0]) if "\\U" in token[0] else token[0]
            if not token[1]:
                self._places.append((len(self._parts), file, line))
                self.original.append(word)
            self._parts.append(word)
            line += word.count("\n")

    def __len__(self) -> int:
        return len(self.original)

    def __getitem__(self, index: int) -> str:
        """The token as it is now; empty if it has been erased, or lies outside the source."""
        return self._parts[self._places[index][0]] if 0 <= index < len(self._places) else ""

    def __setitem__(self, index: int, text: str) -> None:
        part = self._places[index][0]
        self._parts[part] = text + "\n" * (self._parts[part].count("\n") - text.count("\n"))

    def __bytes__(self) -> bytes:
        return "".join(self._parts).encode(errors="surrogateescape")

    def at(self, index: int) -> str:
        """The token as the learner wrote it."""
        return self.original[index] if 0 <= index < len(self.original) else ""

    def find(self, *words: str) -> Iterator[int]:
        """Every pass goes through here, so this is where an absurd source runs out of time."""
        for index in sorted(index for word in set(words) for index in self._indices.get(word, ())):
            if time.monotonic() > self._deadline:
                raise self.error(index, f"compiling took more than {limits.COMPILE_SECONDS:g} s", "limit")
            yield index

    def has(self, *words: str) -> bool:
        return not self._indices.keys().isdisjoint(words)

    @cached_property
    def _indices(self) -> dict[str, list[int]]:
        indices = defaultdict(list)
        for index, word in enumerate(self.original):
            indices[word].append(index)
        return indices

    def place(self, index: int) -> tuple[str, int]:
        return self._places[min(index, len(self) - 1)][1:]

    def closer(self, opener: int) -> int:
        """The bracket that matches the one at `opener`."""
        if opener not in self._closers:
            opening = self.original[opener]
            raise self.error(opener, f"this `{opening}` has no matching `{_CLOSERS[opening]}`")
        return self._closers[opener]

    @cached_property
    def _closers(self) -> dict[int, int]:
        pairs, open_ones = {}, {closing: list[int]() for closing in _CLOSERS.values()}
        for index, word in enumerate(self.original):
            if word in _CLOSERS:
                open_ones[_CLOSERS[word]].append(index)
            elif open_ones.get(word):
                pairs[open_ones[word].pop()] = index
        return pairs

    def angle(self, index: int) -> int:
        """1 if this token may open a template's arguments, and -1 if it may close them."""
        if self.at(index) == "<":
            return int(self.at(index - 1).isidentifier() and self.at(index + 1) not in ("<", "="))
        return -(self.at(index) == ">")

    def outermost(self, start: int, end: int | None = None) -> Iterator[int]:
        """Indices from `start`, stepping over what brackets enclose (but not over the opening one)."""
        while start < (len(self) if end is None else end):
            yield start
            start = self.closer(start) + 1 if self.original[start] in _CLOSERS else start + 1

    def split(self, start: int, end: int) -> list[range]:
        """The declarations between commas."""
        pieces, angles, first = [], 0, start
        for index in self.outermost(start, end):
            angles = max(0, angles + self.angle(index))
            if self.original[index] == "," and angles <= 0:
                pieces.append(range(first, index))
                first = index + 1
        return [*pieces, range(first, end)] if first < end else pieces

    def statement_start(self, index: int) -> int:
        before = bisect_left(self._statement_ends, index)
        return self._statement_ends[before - 1] + 1 if before else 0

    @cached_property
    def _statement_ends(self) -> list[int]:
        return list(self.find(";", "{", "}"))

    def enclosing_braces(self, index: int) -> list[int]:
        """The opening ones, outermost first."""
        braces, brace = [], self._innermost_braces[index]
        while brace is not None:
            self.closer(brace)
            braces.append(brace)
            brace = self._innermost_braces[brace]
        return braces[::-1]

    @cached_property
    def _innermost_braces(self) -> list[int | None]:
        innermost: list[int | None] = []
        brace = None
        for index, word in enumerate(self.original):
            innermost.append(brace)
            if word == "{":
                brace = index
            elif word == "}" and brace is not None:
                brace = innermost[brace]
        return innermost

    def end_of_head(self, start: int) -> int:
        """The `;` or `{` that ends the head of a function."""
        return next((index for index in self.outermost(start) if self.at(index) in ";{"), len(self))

    def body_of(self, start: int) -> range:
        """With its braces. It is empty if the function is only declared."""
        end = self.end_of_head(start)
        return range(end, self.closer(end) + 1 if self.at(end) == "{" else end)

    def text(self, indices: range) -> str:
        """On one line, spaced as the learner spaced it: `a - -b` is not `a--b`."""
        spaced = (" " * self._parts[self._places[index][0] - 1][-1:].isspace() + self[index] for index in indices)
        return "".join(spaced).replace("\n", " ").strip()

    def erase(self, indices: range) -> None:
        for index in indices:
            self[index] = ""

    def error(self, index: int, message: str, kind: str = "compile", fix: str = "") -> CompileError:
        return CompileError([Finding(kind, "error", message, [Location(*self.place(index))], help=fix)])
