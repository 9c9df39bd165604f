"""The synchronisation that CANNBotDSL infers. How the vendor's compiler does it is not published: this way is ours.

Each buffer, and each slot of a channel, has a mutex. Whatever touches it locks that mutex on its own pipe, and
sections with one mutex run in the order of the source. So a read waits for the write before it, a write waits for
the reads before it, and work on other slots goes on meanwhile.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.values import Number, cpp, operand
from ascend_sim.isa.mutexes import FIRST_RESERVED_ID

FREE_FLAGS = 11  # `SyncAll` has the rest.
_SIDES = {"AIC": 1, "AIV": 2}
# The pipe on which a core gives a slot up: the last that it uses, or else one that has little to do.
_RELEASING = {("UB", "AIC"): "FIX", ("UB", "AIV"): "MTE2", ("L1", "AIC"): "MTE1", ("L1", "AIV"): "MTE3"}


@dataclass
class Taken:
    mutexes: int = 0
    flags: int = 0


@dataclass(eq=False)
class Ring:
    """The slots of one channel, or one buffer. When the mutexes run out, slots share them, and only wait more."""

    memory: str
    depth: int
    first: int
    holders: str = ""  # Across cores: an array that says which kind of core has used each slot last.
    flag: int = 0
    units: set[str] = field(default_factory=set)

    @classmethod
    def new(cls, memory: str, depth: int, *, across_cores: bool = False) -> "Ring":
        code = current()
        taken = code.state(Taken)
        ring = cls(memory, depth, taken.mutexes % FIRST_RESERVED_ID)
        taken.mutexes += depth
        if across_cores:
            if code.depth or memory not in ("UB", "L1") or taken.flags + 2 > FREE_FLAGS:
                raise gap(
                    f"cross-core channels beyond {FREE_FLAGS // 2}, outside UB and L1, or made in a loop or branch"
                )
            ring.holders, ring.flag = code.fresh("int32_t[]", f"{code.wanted_name}_holder"), taken.flags
            code.emit(f"int32_t {ring.holders}[{depth}] = {{}};")
            taken.flags += 2
        return ring

    @property
    def mutexes(self) -> set[int]:
        return {(self.first + slot) % FIRST_RESERVED_ID for slot in range(self.depth)}


@dataclass(frozen=True, eq=False)
class Slot:
    ring: Ring
    index: Number

    @property
    def mutex(self) -> Number:
        number = self.ring.first + self.index
        return number % FIRST_RESERVED_ID if self.ring.first + self.ring.depth > FIRST_RESERVED_ID else number


@contextmanager
def locked(pipe: str, unit: str, slots: Iterable[Slot | None]) -> Iterator[None]:
    """Round one piece of work on `pipe` of a core of kind `unit`."""
    code = current()
    distinct = list({cpp(slot.mutex) + str(id(slot.ring)): slot for slot in slots if slot}.values())
    calls = []
    for position, slot in enumerate(distinct):
        _take_over(slot, pipe, unit)
        # A mutex may not be locked twice, and which slots these are can depend on the run.
        rivals = [other for other in distinct[:position] if other.ring.mutexes & slot.ring.mutexes]
        differs = " && ".join(f"{operand(slot.mutex)} != {operand(other.mutex)}" for other in rivals)
        calls.append(f"{f'if ({differs}) ' if rivals else ''}Mutex::{{}}<PIPE_{pipe}>({cpp(slot.mutex)});")
    for call in calls:
        code.emit(call.format("Lock"), unit=unit)
    yield
    for call in calls:
        code.emit(call.format("Unlock"), unit=unit)


def _take_over(slot: Slot, pipe: str, unit: str) -> None:
    """Both kinds of core run the whole kernel, so both know when a slot changes hands."""
    code, ring = current(), slot.ring
    ring.units.add(unit)
    if not ring.holders:
        if len(ring.units) > 1:
            message = f"the cube core and the vector cores both use this part of {ring.memory}"
            raise MistakeError(message, "make it a `Channel` with `kind=ChannelKind.CrossCore`")
        return
    other = "AIV" if unit == "AIC" else "AIC"
    holder, flag = f"{ring.holders}[{cpp(slot.index)}]", ring.flag + (unit == "AIC")
    releasing = f"PIPE_{_RELEASING[ring.memory, other]}"
    code.units.update(_SIDES)
    with code.block() as lines:
        code.emit(f"Mutex::Lock<{releasing}>({cpp(slot.mutex)});", unit=other)
        code.emit(f"CrossCoreSetFlag<2, {releasing}>({flag});", unit=other)
        code.emit(f"Mutex::Unlock<{releasing}>({cpp(slot.mutex)});", unit=other)
        code.emit(f"CrossCoreWaitFlag<2, PIPE_{pipe}>({flag});", unit=unit)
    code.enclose(f"if ({holder} == {_SIDES[other]})", lines)
    code.emit(f"{holder} = {_SIDES[unit]};")
