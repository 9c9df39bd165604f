"""One footprint of one instruction, as the checks see it."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascend_sim.chips import Pipe, Space
from ascend_sim.findings import Location, plural
from ascend_sim.instructions import Footprint, Site
from ascend_sim.instructions.derivation import MOST_LINES, derivation

if TYPE_CHECKING:
    from ascend_sim.checks.bounds import Buffer


@dataclass(eq=False, slots=True)
class Access:
    site: Site
    pipe: Pipe
    footprint: Footprint
    writes: bool
    atomic: bool
    automatic: bool  # The compiler's automatic synchronisation can see it.
    by_threads: bool = False  # SIMT threads made it, and have been checked against each other.
    # For scalar code, threads and registers, on chip: the buffer that it lies in.
    home: "Buffer | None" = None

    @property
    def name(self) -> str:
        operand = self.footprint.operand
        name = self.site.name_of(operand, self.writes, self.home.title if self.home else "")
        # A line of a vector function stands for all its rounds, so the offset of one would mislead.
        return name if self.footprint.exact_runs is None else _without_offset(name)

    @property
    def array(self) -> str:
        """Its name without an offset: `xGm` for `xGm[tile * 64]`."""
        return _without_offset(self.name)

    def derivation(self, most: int = MOST_LINES) -> list[Location]:
        return derivation(self.site, self.site.address_of(self.footprint.operand, self.writes), most)

    @property
    def cached(self) -> bool:
        """Is this a plain scalar access, which goes through the core's data cache?"""
        return self.pipe is Pipe.S and self.footprint.exact_runs is not None

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"

    @property
    def extent(self) -> str:
        """What it touches, in the learner's name for it where we know the elements' numbers."""
        operand = self.footprint.operand
        low, high = self.footprint.span
        if self.footprint.width or (self.home and operand.position is not None):
            return self._elements(self.footprint.width or operand.type.size)
        if self.home:
            start = operand.address - self.home.start
            return f"bytes {start + low} to {start + high - 1} of {self._home_title(self.home)}"
        if operand.position is None:
            where = "" if operand.space is Space.GM else f" at {operand.space.name} byte {operand.address + low}"
            return f"{self.footprint.byte_count} bytes{where}"
        simple = re.fullmatch(r"[\w.]+(\[.*\])*", self.name)
        first, last = low * 8 // operand.type.bits, -(-high * 8 // operand.type.bits)
        return f"{self.name if simple else f'({self.name})'}[{first}:{last}]"

    def _elements(self, width: int) -> str:
        footprint, home = self.footprint, self.home
        if home is None:
            return f"{plural(footprint.byte_count // width, 'element')} of `{self.name}`"
        low, high = ((footprint.operand.address + bound - home.start) // width for bound in footprint.span)
        which = f"element {low}" if high <= low + 1 else f"elements {low} to {high - 1}"
        return f"{which} of {self._home_title(home)}"

    def _home_title(self, home: "Buffer") -> str:
        """The learner's pointer or tensor may have another name, and start part of the way into the buffer."""
        return f"`{home.title}`" if home.title and home.kind != "buffer" else f"the buffer of `{self.name}`"

    def mark(self, suffix: str = "", core: str = "") -> Location:
        who = f"{core} (pipe {self.pipe.name})" if core else f"pipe {self.pipe.name}"
        return self.site.mark(f"{who} {self.verb} {self.extent}{suffix}", self.footprint.operand, self.writes)


def _without_offset(name: str) -> str:
    return (re.match(r"[A-Za-z_][\w.]*(?=\[| [+-]|$)", name) or [name])[0]


def compiler_orders(first: Access, second: Access) -> bool:
    """Would automatic synchronisation put an edge between these accesses of one core?"""
    pipes = {first.pipe, second.pipe}
    return first.automatic and second.automatic and (Pipe.S in pipes or pipes == {Pipe.V})
