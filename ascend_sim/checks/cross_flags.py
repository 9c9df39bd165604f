"""What the cross-core flags that a kernel has already have to do with a race between cores."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site

if TYPE_CHECKING:
    from ascend_sim.checks.clocks import History

Side = tuple["History", Access]
FLAG_IDS = 16


@dataclass
class FlagCall:
    """One core's sets, or waits, of one id on one line."""

    site: Site
    is_set: bool
    pipe: Pipe
    flag_id: int
    issued: int = 0
    sent: int = 0  # Of the sets: those that their pipe has got to.
    unfinished: frozenset[Pipe] = frozenset()  # The pipes whose work the first set did not vouch for.

    @property
    def subject(self) -> str:
        return f"the wait for cross-core flag {self.flag_id % FLAG_IDS}"


def explain(race: Finding, first: Side, second: Side) -> None:
    """Rewrite its why and its help, if a flag was meant to order the two. Call it when the launch is over."""
    writer, reader = (first, second) if first[1].writes else (second, first)
    if _next_set(writer) and not _explain(race, writer, reader):
        _explain(race, reader, writer)  # The data is announced as it should be, so look at the flag that goes back.


def _next_set(side: Side) -> FlagCall | None:
    core, access = side
    sets = [call for call in core.flag_calls.values() if call.is_set and _gap(access.site, call.site) > 0]
    return min(sets, key=lambda call: _lines(call.site), default=None)


def _explain(race: Finding, source: Side, target: Side) -> bool:
    (sender, before), (receiver, after) = source, target
    if (sent := _next_set(source)) is None:
        return False
    waits = [call for call in receiver.flag_calls.values() if not call.is_set and call.subject == sent.subject]
    in_time = [call for call in waits if _gap(call.site, after.site) > 0]
    wait = max(in_time, key=lambda call: _lines(call.site), default=None)
    if wait and before.pipe in sent.unfinished:
        race.why = (
            f"a cross-core set waits only for the pipe that it names: this one names {sent.pipe.name}, "
            f"but {before.site.api} runs on {before.pipe.name}"
        )
        race.help = _other_pipe(sent, before.pipe)
        race.locations.append(sent.site.mark(f"vouches only for pipe {sent.pipe.name}"))
    elif wait and wait.pipe not in (Pipe.S, after.pipe):
        race.why = (
            f"a cross-core wait holds up only the pipe that it names: this one names {wait.pipe.name}, "
            f"but {after.site.api} runs on {after.pipe.name}"
        )
        race.help = f"on line {wait.site.line}, name `PIPE_{after.pipe.name}` in place of `PIPE_{wait.pipe.name}`"
        race.locations.append(wait.site.mark(f"holds up only pipe {wait.pipe.name}"))
    elif not wait:
        wait_call = "asc_sync_block_wait" if sent.site.origin.api.startswith("asc_") else "CrossCoreWaitFlag"
        line = after.site.beside(sent.site)[0].line
        race.why = f"a set only signals, and {receiver.label} does not wait for flag {sent.flag_id} before this access"
        race.help = f"on {receiver.label}, put a `{wait_call}` for flag {sent.flag_id} before line {line}"
        race.locations.append(sent.site.mark(f"{sender.label} sets cross-core flag {sent.flag_id}"))
        race.subjects.append(sent.subject)
    else:
        return False
    return True


def _other_pipe(sent: FlagCall, pipe: Pipe) -> str:
    if pipe is Pipe.S:
        return f"put `DataSyncBarrier` before line {sent.site.line}, so that the scalar unit's stores finish first"
    return f"on line {sent.site.line}, name `PIPE_{pipe.name}` in place of `PIPE_{sent.pipe.name}`"


def _lines(site: Site) -> list[int]:
    return [each.line for each in site.path]


def _gap(first: Site, second: Site) -> int:
    """How many lines the second comes after the first, in the function that leads to both."""
    upper, lower = first.beside(second)
    return lower.line - upper.line
