"""One footprint of one instruction, as the checks see it."""

import re
from dataclasses import dataclass

from ascend_sim.chips import Pipe, Space
from ascend_sim.findings import Location
from ascend_sim.instructions import Footprint, Site


@dataclass(eq=False, slots=True)
class Access:
    site: Site
    pipe: Pipe
    footprint: Footprint
    writes: bool
    atomic: bool
    automatic: bool  # The compiler's automatic synchronisation can see it.
    by_threads: bool = False  # SIMT threads made it, and have been checked against each other.

    @property
    def name(self) -> str:
        return self.site.name_of(self.footprint.operand)

    @property
    def array(self) -> str:
        """Its name without an offset: `xGm` for `xGm[tile * 64]`."""
        return (re.match(r"[A-Za-z_][\w.]*(?=\[| [+-]|$)", self.name) or [self.name])[0]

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
        if operand.position is None:
            where = "" if operand.space is Space.GM else f" at {operand.space.name} byte {operand.address + low}"
            return f"{self.footprint.byte_count} bytes{where}"
        simple = re.fullmatch(r"[\w.]+(\[.*\])*", self.name)
        first, last = low * 8 // operand.type.bits, -(-high * 8 // operand.type.bits)
        return f"{self.name if simple else f'({self.name})'}[{first}:{last}]"

    def mark(self, suffix: str = "", core: str = "") -> Location:
        who = f"{core} (pipe {self.pipe.name})" if core else f"pipe {self.pipe.name}"
        return self.site.mark(f"{who} {self.verb} {self.extent}{suffix}", self.footprint.operand)


def compiler_orders(first: Access, second: Access) -> bool:
    """Would automatic synchronisation put an edge between these accesses of one core?"""
    pipes = {first.pipe, second.pipe}
    return first.automatic and second.automatic and (Pipe.S in pipes or pipes == {Pipe.V})
