"""Scalar accesses that go straight to GM, and the upkeep of the cache that plain ones go through."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Pipe, Space
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.isa.system import signed
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.coherence import Coherence
from ascend_sim.machine.core import Core
from ascend_sim.numbers.types import FLOAT, INT32, INT64, UINT32, UINT64, NumberType
from ascend_sim.timing import costs

UNSIGNED = (UINT32, UINT64)
INTEGERS = (INT32, INT64, *UNSIGNED)
NUMBERS = (*INTEGERS, FLOAT)
# The types that each takes, and the new value from the old one, the operand and the value expected.
ATOMICS: dict[str, tuple[tuple[NumberType, ...], Callable[[Array, Array, Array], Array]]] = {
    "add": (NUMBERS, lambda old, value, _: old + value),
    "sub": (NUMBERS, lambda old, value, _: old - value),
    "max": (NUMBERS, lambda old, value, _: np.maximum(old, value)),
    "min": (NUMBERS, lambda old, value, _: np.minimum(old, value)),
    "and": (INTEGERS, lambda old, value, _: old & value),
    "or": (INTEGERS, lambda old, value, _: old | value),
    "xor": (INTEGERS, lambda old, value, _: old ^ value),
    "inc": (UNSIGNED, lambda old, value, _: np.where(old >= value, 0, old + 1)),
    "dec": (UNSIGNED, lambda old, value, _: np.where((old == 0) | (old > value), value, old - 1)),
    "exch": (NUMBERS, lambda _, value, __: value),
    "cas": (NUMBERS, lambda old, value, expected: np.where(old == expected, value, old)),
}
UNSIGNED_ONLY_IN_CPP = ("AtomicExch", "AtomicCas")


def _require_type(call: Call, word: Operand, supported: tuple[NumberType, ...]) -> None:
    if word.type not in supported:
        message = f"{call.site.api} does not take `{word.type}` on any chip"
        raise call.fault("unsupported-on-arch", message, help=f"it takes {', '.join(map(str, supported))}")


def _direct(call: Call, word: Operand, change: Callable[[Array], Array] | None, *, reads: bool) -> Steps:
    """Replies with the word as it was. The instruction is only checked: its effect cannot wait for a scheduler."""
    word, coherence = replace(call.place(word, Space.GM), polls=reads and not change), Coherence.of(call.launch)
    footprints, atomic = [Footprint.linear(word, 1)], reads and change is not None
    access = Instruction(Pipe.S, [], footprints, None, 0.0, combine=np.add if atomic else None)
    memory, size = call.launch.memory, word.type.size
    fix = "clear it first with `aclrtMemset` (from Python, pass `np.zeros`)"
    unwritten = call.finding("uninitialized", f"{call.site.api} reads GM that nothing has written", "warning", help=fix)

    def before(core: Core) -> None:
        start = core.absolute(word).address
        if start % size:
            raise call.fault(
                "misaligned", f"{call.site.api} needs an address that is a multiple of {size} bytes", at=word
            )
        if reads:
            coherence.give_way(core, call.site, start)
            coherence.poll(core, call.site, start, start + size, atomic=atomic)
        core.launch.scheduler.release_before(core.history, core.scalar.done)

    def after(core: Core) -> None:
        start = core.absolute(word).address
        stored, marks = memory.data[start : start + size], memory.marks[start : start + size]
        if reads:
            core.reply(signed(int.from_bytes(stored.tobytes(), "little")))
            core.stall += costs.GM_LATENCY
            if marks.any():
                core.repeat(unwritten)
        if change:
            values = stored.view(word.type.storage)
            values[:], marks[:] = change(values), 0
            coherence.sent(core, start)

    return [before, access if change else Instruction(Pipe.S, footprints, [], None, 0.0), after]


def _require_integer(call: Call, word: Operand) -> None:
    if not word.type.is_integer:
        raise call.fault("unsupported-on-arch", f"{call.site.api} takes only integers, not `{word.type}`")


@declares("scalar.load_direct")
def load(call: Call, word: Operand) -> Steps:
    _require_integer(call, word)
    return _direct(call, word, None, reads=True)


@declares("scalar.store_direct")
def store(call: Call, word: Operand, value: int) -> Steps:
    _require_integer(call, word)
    stored = np.array([value], word.type.storage)
    return _direct(call, word, lambda _: stored, reads=False)


@declares("scalar.atomic")
def atomic(call: Call, word: Operand, value: Any, expected: Any, operation: str) -> Steps:
    call.require(Feature.SCALAR_ATOMICS)
    supported, formula = ATOMICS[operation]
    _require_type(call, word, UNSIGNED if call.site.origin.api in UNSIGNED_ONLY_IN_CPP else supported)
    operand, wanted = (np.array([each], word.type.storage) for each in (value, expected))
    return _direct(call, word, lambda old: formula(old, operand, wanted), reads=True)


@declares("scalar.clean")
def clean(call: Call, where: Operand | None, memory: str = "CACHELINE_OUT") -> Steps:
    """Write back and drop the line at `where`, or every line. Scalar accesses to UB are never cached here."""
    if memory == "CACHELINE_ATOMIC":
        call.require(Feature.SCALAR_ATOMICS, "`CACHELINE_ATOMIC`")
    if memory == "CACHELINE_UB" or (where and where.space is not Space.GM):
        return None
    coherence = Coherence.of(call.launch)
    return lambda core: coherence.clean(core, core.absolute(where).address if where else None)
