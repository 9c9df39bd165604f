"""The learner's names for threads, for places in their code, and for the memory that they touch."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ascend_sim.chips import Space
from ascend_sim.findings import Location
from ascend_sim.instructions import Operand, Site
from ascend_sim.instructions.derivation import derivation
from ascend_sim.numbers.types import UINT8

WARP = 32
THREAD_BITS = 11  # A thread is known by one number: its block's, and then this many bits of its own.
_ANY = Operand(Space.UB, 0, UINT8)


class ThreadSite(Site):
    @property
    def api(self) -> str:
        return f"`{self.origin.api}`" if self.origin.api else "a thread"


@dataclass(frozen=True, eq=False)
class Place:
    """One load, store or atomic of the code, one call of a barrier or warp function, or a basic block (a step)."""

    site: Site
    kind: str  # load, store, atomic, call or step
    size: int  # Bytes for each thread.
    count: int  # Accesses made in the whole launch.
    volatile: bool = False

    @property
    def verb(self) -> str:
        return {"load": "reads", "store": "writes"}.get(self.kind, "updates")

    def derivation(self) -> list[Location]:
        return derivation(self.site, self.site.address_of(_ANY, self.kind != "load"))

    def mark(self, label: str, name: str = "") -> Location:
        """Underlines `name` if the line shows it once."""
        location = self.site.mark(label)
        found = list(re.finditer(rf"(?<![\w.]){re.escape(name)}\b", location.text)) if name else []
        if len(found) == 1:
            location.column, location.width = found[0].start(), len(name)
        return location


class Home(NamedTuple):
    """The array that an address lies in, or was probably meant for."""

    name: str
    space: str  # GM or UB
    offset: int
    size: int
    site: Site | None = None
    alias: str = ""  # What the line in question calls it, if that is another name.

    def reached_from(self, place: Place) -> "Home":
        """A function has names of its own for the kernel's arrays."""
        local = place.site.name_of(_ANY, place.kind != "load", "?").partition("[")[0]
        return self._replace(alias=local) if local.isidentifier() and local != self.name else self

    @property
    def subject(self) -> str:
        """One line of the host may allocate many arrays, so only one in UB goes by its line."""
        return f"{self.name} {self.site.key if self.site and self.space == 'UB' else self.size}"

    @property
    def on_the_line(self) -> str:
        return self.alias or self.name

    @property
    def title(self) -> str:
        title = f"`{self.name}`" if self.name else "a GM allocation" if self.space == "GM" else "UB"
        return f"{title} (here `{self.alias}`)" if self.alias else title

    def element(self, size: int) -> str:
        if self.name and size and self.offset % size == 0:
            return f"element {self.offset // size} of {self.title}"
        return f"byte {self.offset} of {self.title}"


@dataclass
class Names:
    grid: Sequence[int]
    block: Sequence[int]
    home: Callable[[int], Home | None]
    block_number: Callable[[int], int] = int

    def of_block(self, who: int) -> str:
        return f"block {_index(self.block_number(who >> THREAD_BITS), self.grid)}"

    def of_thread(self, who: int) -> str:
        return f"thread {_index(who % (1 << THREAD_BITS), self.block)}"

    def in_full(self, who: int) -> str:
        return f"{self.of_block(who)}, {self.of_thread(who)}"


def _index(number: int, size: Sequence[int]) -> str:
    x, y, z = size
    if y == z == 1:
        return str(number)
    return str((number % x, number // x % y, number // (x * y))[: 3 if z > 1 else 2])
