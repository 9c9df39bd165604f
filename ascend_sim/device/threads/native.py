"""The native thread runtime, as Python sees it. Each table here mirrors a struct of `native/device/threads.h`."""

import ctypes
import mmap
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_void_p
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.checks.thread_places import Place
from ascend_sim.checks.threads import Event
from ascend_sim.device.lines import UNKNOWN
from ascend_sim.device.native import MAILBOX_BYTES, RECORD_START
from ascend_sim.findings import SetupError
from ascend_sim.instructions import Array, Site
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation

SITE_FRAMES = 6
BLOCK_ROW = np.dtype(
    [
        *((name, "i8") for name in ("number", "sampled", "warp_steps", "longest_thread", "barriers", "warp_calls")),
        *((name, "i8") for name in ("gm_load", "gm_store", "gm_atomic", "ub_load", "ub_store", "ub_atomic")),
    ]
)


class BlockQueue:
    """Blocks to run, in order. Native code fills in what each has cost."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self.words = np.zeros(2 + len(numbers) * len(BLOCK_ROW.names or ()), np.int64)
        self.words[1] = len(numbers)
        self.rows = self.words[2:].view(BLOCK_ROW)
        self.rows["number"] = numbers

    @property
    def waiting(self) -> bool:
        return bool(self.words[0] < self.words[1])


class Task(NamedTuple):
    function: int
    arguments: int  # Their address.
    queue: BlockQueue
    size: Sequence[int]
    core: int = 0  # Of a vector function, by its index in the trace.
    finished: Array = np.zeros(0, np.uint32)  # For each core, the time up to which its threads come before these.
    saturation: tuple[bool, bool] = (False, False)  # Whether a conversion's name decides; if not, what all do.


class NativeThreads:
    """One launch's use of the runtime."""

    def __init__(
        self,
        library: ctypes.CDLL,
        allocations: Sequence[Allocation],
        late: Sequence[Sequence[int]],
        settings: Sequence[int],
        *,
        trust_marks: bool,
    ) -> None:
        """`settings` are the words of `Setup` from `shuffles` on."""
        self._library = library
        self._mailbox = mmap.mmap(-1, MAILBOX_BYTES)
        self.header = memoryview(self._mailbox)[:RECORD_START].cast("q")
        self._allocations = list(allocations)
        rows = [(each.start, each.end, each.slack, each.defined and trust_marks, 0, 0) for each in allocations]
        self._table = np.array(rows, np.int64).reshape(-1, 6)
        self._late = np.array([(*stack, *[0] * SITE_FRAMES)[:SITE_FRAMES] for stack in late], np.int64)
        mailbox = ctypes.addressof(ctypes.c_char.from_buffer(self._mailbox))
        setup = _words(mailbox, self._table.ctypes.data, len(rows), self._late.ctypes.data, len(late), *settings)
        if not library.ascend_sim_threads_open(setup) & 1:
            raise SetupError("cannot reserve address space for the stacks of SIMT threads")

    def start(self, place: int, task: Task) -> None:
        """The caller keeps `task` alive until the threads have ended."""
        addresses = (task.function, task.arguments, task.queue.words.ctypes.data)
        others = (task.core, task.finished.ctypes.data, len(task.finished))
        self._library.ascend_sim_threads_start(place, _words(*addresses, *others, *task.size, *task.saturation))

    def resume(self, place: int) -> bytes:
        """The next record, or nothing when the threads have ended."""
        return self._mailbox[RECORD_START : self._library.ascend_sim_threads_resume(place)]

    def add_array(self, declaration: int, declared_bytes: int, start: int, end: int) -> None:
        self._library.ascend_sim_threads_add_array(_words(declaration, declared_bytes, start, end))
        self.header[layout.REPLY] = start

    def time(self) -> int:
        return int(self._library.ascend_sim_threads_time())

    def close(self) -> Iterator[tuple[Allocation, bool]]:
        """Returns the allocations that were touched, and whether each was written."""
        self._library.ascend_sim_threads_close()
        uses = zip(self._allocations, self._table[:, 4:].tolist(), strict=True)
        return ((allocation, bool(written)) for allocation, (read, written) in uses if read or written)

    def places(self, site_of: Callable[[tuple[int, ...]], Site]) -> dict[int, Place]:
        rows = self._read("sites").reshape(-1, 4 + SITE_FRAMES).tolist()
        return {
            number: Place(site_of(tuple(filter(None, stack))), _kind(bits), size, count, bool(bits & layout.VOLATILE))
            for number, bits, size, count, *stack in rows
        }

    def events(self, places: dict[int, Place]) -> list[Event]:
        return [
            Event(ctypes.string_at(kind).decode(), places[place], who, detail, places.get(other_place), other, count)
            for kind, place, who, detail, other_place, other, count in self._read("events").reshape(-1, 7).tolist()
        ]

    def last_stores(self, places: dict[int, Place]) -> Iterator[dict[str, Any]]:
        """After `close`: stretches of GM, and the line that wrote each last. Line 0: several, or none."""
        for number, start, end in self._read("last_stores").reshape(-1, 3).tolist():
            origin, verb = (places[number].site.origin, places[number].verb) if number else (UNKNOWN, "")
            yield {"start": start, "end": end, "file": origin.file, "line": origin.line, "verb": verb}

    def take_samples(self) -> Array:
        return self._read("samples").reshape(-1, 4)

    def footprints(self) -> Iterator[tuple[int, Array, Array]]:
        """Of the vector function that has just ended: a place, and the starts and ends of what it touched."""
        words, at = self._read("footprints"), 0
        while at < len(words):
            place, _, count = words[at : at + 3].tolist()
            starts, ends = words[at + 3 : at + 3 + 2 * count].reshape(-1, 2).T
            at += 3 + 2 * count
            yield place, starts, ends

    def _read(self, table: str) -> Array:
        where = c_void_p()
        size = getattr(self._library, f"ascend_sim_threads_{table}")(ctypes.byref(where))
        return np.frombuffer(ctypes.string_at(where, size), np.int64)


def _words(*values: int) -> "ctypes.Array[ctypes.c_int64]":
    return (ctypes.c_int64 * len(values))(*values)


def _kind(bits: int) -> str:
    kinds = {layout.THREAD_STEP: "step", layout.THREAD_CALL: "call", layout.THREAD_ATOMIC: "atomic"}
    return next((kind for bit, kind in kinds.items() if bits & bit), "store" if bits & layout.WRITE else "load")
