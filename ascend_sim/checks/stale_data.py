"""Accesses that are in order, and still miss each other because a scalar data cache lies between them."""

from typing import TYPE_CHECKING

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.clocks import count_of
from ascend_sim.checks.data_cache import LINE_BYTES, lines_of
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding, Location
from ascend_sim.instructions import Site
from ascend_sim.instructions.footprints import first_overlap

if TYPE_CHECKING:
    from ascend_sim.checks.gm_races import Entry

CLEAN = "`DataCacheCleanAndInvalid` (`asc_dcci_single` in C)"
STILL_CACHED, OLD_COPY = "still cached", "old copy"


def fault_between(earlier: "Entry", later: "Entry") -> str:
    """STILL_CACHED, OLD_COPY, or empty if `later` finds what `earlier` wrote."""
    (first, first_address, writer, _, written), (second, address, core, clock, stamp) = earlier, later
    if not first.writes or (writer is core and (second.cached or not first.cached)):
        return ""
    low, high = first_overlap(second.footprint.runs, first.footprint.runs, first_address - address) or (0, 1)
    for line in lines_of(address + low, address + high):
        arrived = written
        if first.cached:
            moment = writer.cache.written_back(line, count_of(written, Pipe.S))
            if moment is None or not (second.footprint.operand.polls or core.sees(clock, writer, moment)):
                return STILL_CACHED
            arrived = moment
        knew = core.cache.knew_at_fill(line, count_of(stamp, Pipe.S)) if second.cached and not second.writes else None
        if knew is not None and not core.sees(knew, writer, arrived):
            return OLD_COPY
    return ""


def describe(fault: str, earlier: Access, writer: str, later: Access, core: str, shared: str) -> Finding:
    locations = [later.mark(core=core), earlier.mark(core=writer)]
    if fault == OLD_COPY:
        return Finding(
            "race",
            "error",
            f"{core} may read {shared} from its data cache, and miss what {writer} wrote",
            locations,
            why=f"it fetched this {LINE_BYTES}-byte line earlier, and no flag or barrier refreshes a cached line",
            on_chip="no error, and the old value is read",
            help=f"call {CLEAN} on the address just before the read",
        )
    return Finding(
        "race",
        "error",
        f"{writer}'s store to {shared} is still in its data cache when {later.site.api} on {core} {later.verb} them",
        locations,
        why="a scalar store stays in that core's own cache, and no flag or barrier writes it back",
        on_chip="no error, and " + ("the store may land last" if later.writes else "the old value is read"),
        help=f"call {CLEAN} after the store, before the synchronisation; or write through UB with `DataCopyPad`",
    )


def shared_line(first: Site, first_core: str, second: Site, second_core: str, where: str) -> Finding:
    marks: list[Location] = [second.mark(f"{second_core} stores here"), first.mark(f"{first_core} stores here")]
    return Finding(
        "race",
        "error",
        f"{first_core} and {second_core} store into one {LINE_BYTES}-byte cache line: {where}",
        marks,
        why="scalar stores go into each core's own cache, which later writes back the whole line",
        on_chip="no error, and the core that writes back last undoes the other's store",
        help=f"keep the cores' results {LINE_BYTES} bytes apart, or write them from UB with `DataCopyPad`",
    )
