"""Take out of a cell's outputs whatever changes from one run or machine to the next."""

import re
import sys
from itertools import groupby
from pathlib import Path
from tempfile import gettempdir

import nbformat
import platformdirs
from nbformat import NotebookNode

from ascend_sim.teaching.course import PACKAGE

SCRATCH_PREFIX = "ascend-course-"

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_FOLDERS = {
    str(PACKAGE): ".../ascend_sim",
    platformdirs.user_cache_dir(): "~/.cache",
    sys.base_prefix: ".../python",
    sys.prefix: ".../python",
    str(Path.home()): "~",
}
_PATH_START = r"(?:(?<![\w.~<-])|(?<=\dm))"  # not inside another path or a closing tag, but perhaps after a colour
_TEMPORARY = re.escape(gettempdir())
_REWRITES = [
    (rf"{_TEMPORARY}/{SCRATCH_PREFIX}\w+", "~/course"),
    *(
        (rf"{_PATH_START}{re.escape(folder)}(?![\w-])", _FOLDERS[folder])
        for folder in sorted(_FOLDERS, key=len, reverse=True)
        if folder not in ("/", "/usr", "/usr/local")
    ),
    (rf"{_PATH_START}{_TEMPORARY}/[\w.-]+", "/tmp/..."),
    (r"\b(Python 3)\.\d+\.\d+", r"\1"),
    (r"(/python3)\.\d+", r"\1"),
    (r"(GNU|g\+\+) \d+\.\d+\.\d+", r"\1"),
    (r"(<[^<>\n]* at 0x)[0-9a-f]+>", r"\1...>"),
    (r"(?m)^(CPU times|Wall time): .*", r"\1: ..."),
    (r"(?m)^(-- \w+ done) \([\d.]+s\)", r"\1"),  # CMake
    (r"\r+\n", "\n"),  # `!command` runs in a terminal
]


def scrub(text: str) -> str:
    """Replace this machine's paths, versions, addresses and stopwatch readings. Scrubbing twice changes nothing."""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def stable_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    stable = []
    outputs = [output for output in outputs if output.get("data") != {}]  # What a progress bar leaves.
    for is_stream, group in groupby(outputs, key=lambda output: output.output_type == "stream"):
        adjacent = list(group)
        stable += _join_streams(adjacent) if is_stream else [_stable_output(output) for output in adjacent]
    return stable


def _join_streams(pieces: list[NotebookNode]) -> list[NotebookNode]:
    """Where printed text is cut, and how the two streams interleave, is a matter of timing."""
    texts = {name: "".join(piece.text for piece in pieces if piece.name == name) for name in ("stdout", "stderr")}
    return [nbformat.v4.new_output("stream", name=name, text=scrub(text)) for name, text in texts.items() if text]


def _stable_output(output: NotebookNode) -> NotebookNode:
    stable: NotebookNode = nbformat.from_dict(output)
    if output.output_type == "error":
        stable.evalue = scrub(output.evalue)
        # Python's frames quote library code, line numbers included. An error that draws itself is kept whole.
        has_frames = any("Traceback (most recent call last)" in line for line in output.traceback)
        stable.traceback = [f"{output.ename}: {stable.evalue}"] if has_frames else list(map(scrub, output.traceback))
    else:
        stable.data = {
            kind: scrub(value) if kind.startswith("text/") or kind == "image/svg+xml" else value
            for kind, value in output.data.items()
            if kind != _WIDGET_VIEW
        }
    return stable
