"""Synchronisation in which cores signal through a GM workspace, so that it works in any vector kernel.

The workspace is checked for its size and for having been cleared. The signals themselves travel beside it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from ascend_sim.chips import Pipe, Space, Unit
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Location
from ascend_sim.instructions import Footprint, Instruction, Operand
from ascend_sim.isa.cross_core.flags import drain_step
from ascend_sim.isa.cross_core.meetings import Meeting, Party, Report, everyone, remedy, report, whereabouts
from ascend_sim.machine.calls import Action, Call, Step, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import POISON, UNWRITTEN_ON_CHIP
from ascend_sim.machine.pipes import Flag
from ascend_sim.numbers.types import UINT8
from ascend_sim.timing import costs

MATCH_CALLS = "every core that takes part must reach its call as often as the others, with the same workspace"


class Channel:
    """A meeting that lets one wait through on each of `flags`."""

    def __init__(self, senders: Sequence[Party], name: str, waiters: int = 1) -> None:
        self.meeting = Meeting(senders, self._release)
        self.flags = [Flag(name) for _ in range(waiters)]
        for flag in self.flags:
            flag.explain, flag.unanswered = self._explain, -1

    @classmethod
    def at(cls, core: Core, key: Hashable, make: Callable[[], "Channel"]) -> "Channel":
        shared = core.launch.shared
        channel: Channel = shared.get((cls, key)) or shared.setdefault((cls, key), make())
        return channel

    def _release(self, arrived: Report) -> None:
        for flag in self.flags:
            flag.send((arrived.knowledge, arrived.time + 2 * costs.GM_LATENCY, arrived.row))  # A store, then a load.

    def _explain(self, running: Sequence[Core]) -> tuple[str, str, list[Location]]:
        absent = whereabouts(self.meeting.absent, running)
        return f"not every core that it waits for has arrived ({absent})", remedy(running[0].launch, MATCH_CALLS), []


def _exchange(call: Call, scratch: Operand, blocks: int, action: Action) -> list[Step] | None:
    """`action` runs with every pipe drained. The UB workspace is left holding junk."""
    if call.unit is Unit.AIC:
        return None
    used = Footprint.linear(call.place(scratch, Space.UB).viewed_as(UINT8), blocks * BLOCK_BYTES)
    spoil = Instruction(Pipe.MTE2, [], [used], lambda: POISON, 0.0, spread=lambda: UNWRITTEN_ON_CHIP, makes_junk=True)
    return [drain_step(call), spoil, drain_step(call), action]


def _address(call: Call, core: Core, workspace: Operand, slots: int, cleared: int | None = None) -> int:
    """The workspace's address, once it is known to have that many 32-byte slots, and zeros in slot `cleared`."""
    memory, name = core.launch.memory, f"`{call.site.name_of(workspace)}`"
    address = core.absolute(call.place(workspace, Space.GM)).address
    allocation = memory.nearest(address)
    room = allocation.end - address if allocation and allocation.start <= address else 0
    if room < slots * BLOCK_BYTES:
        message = f"{call.site.api} needs {slots * BLOCK_BYTES} bytes of GM in {name}, which has {max(room, 0)}"
        raise call.fault("out-of-bounds", message, at=workspace, help=f"each signal takes {BLOCK_BYTES} bytes")
    if cleared is not None and core.launch.options.values:
        word = slice(address + cleared * BLOCK_BYTES, address + cleared * BLOCK_BYTES + 4)
        if memory.marks[word].any() or memory.data[word].any():
            core.repeat(
                call.finding(
                    "uninitialized",
                    f"{call.site.api} needs {name} to hold zeros, and it has not been cleared",
                    at=workspace,
                    why="the cores signal each other by changing words of it, and fresh GM is not zero",
                    on_chip="what is left there passes for a signal, so cores go on too early or hang",
                    help="zero it first, for instance with `aclrtMemset` on the host",
                )
            )
    return address


@declares("workspace.sync_all")
def sync_all(call: Call, workspace: Operand, scratch: Operand, used_cores: int) -> Steps:
    parties = everyone(call.launch, Unit.AIV)
    call.require_range("usedCores", used_cores, 0, len(parties))
    parties, name = parties[: used_cores or None], "the last vector core"
    arrive, wait = call.operation("set", Pipe.S, name), call.operation("wait", Pipe.S, name)

    def action(core: Core) -> None:
        party = Party.of(core)
        if party.number >= len(parties):
            message = f"{core.history.label} calls {call.site.api}, which is told of only {used_cores} cores"
            raise call.fault("bad-argument", message, help="call it only where `GetBlockIdx() < usedCores`")
        address = _address(call, core, workspace, len(parties), party.number)
        channel = Channel.at(core, (address, used_cores or len(parties)), partial(Channel, parties, name, len(parties)))
        report(core, Pipe.S, call.site, arrive, channel.meeting.arrival(party))
        core.wait(Pipe.S, channel.flags[party.number], wait)

    return _exchange(call, scratch, len(parties), action)


@declares("workspace.set", "workspace.wait")
def signal_one(call: Call, workspace: Operand, scratch: Operand, sender: int, event: int) -> Steps:
    """`IBSet` and `IBWait`."""
    cores = len(everyone(call.launch, Unit.AIV))
    call.require_range("blockIdx", sender, 0, cores - 1)
    call.require_range("eventID", event, 0, (1 << 31) - 1)
    slot, name, kind = event * cores + sender, f"event {event} of core {sender}", call.name.removeprefix("workspace.")
    operation = call.operation(kind, Pipe.S, name)

    def action(core: Core) -> None:
        address = _address(call, core, workspace, slot + 1, slot)
        channel = Channel.at(core, address + slot * BLOCK_BYTES, partial(Channel, [Party(Unit.AIV, sender)], name))
        if kind == "set":
            report(core, Pipe.S, call.site, operation, channel.meeting.arrival(channel.meeting.parties[0]))
        else:
            core.wait(Pipe.S, channel.flags[0], operation)

    return _exchange(call, scratch, 1, action)


@declares("workspace.start_turns", "workspace.wait_turn", "workspace.pass_turn")
def take_turns(call: Call, workspace: Operand, scratch: Operand) -> Steps:
    """Cores go in the order of their numbers. That the first one's next turn follows the last one's is inferred."""
    parties, name = everyone(call.launch, Unit.AIV), "the previous block"
    passing = call.name == "workspace.pass_turn"
    operation = call.operation("set" if passing else "wait", Pipe.S, name)

    def action(core: Core) -> None:
        key, party = ("turns", _address(call, core, workspace, len(parties))), Party.of(core)
        if call.name == "workspace.start_turns":
            core.scratch[key] = party.number == 0  # Whether its turn has come already.
            return
        if key not in core.scratch:
            message = f"{call.site.api} uses a workspace that has not been set up"
            raise call.fault("uninitialized", message, at=workspace, help="call `InitDetermineComputeWorkspace` first")
        sender = party if passing else parties[party.number - 1]
        channel = Channel.at(core, (key, sender), partial(Channel, [sender], name))
        if passing:
            report(core, Pipe.S, call.site, operation, channel.meeting.arrival(sender))
        elif core.scratch[key]:
            core.scratch[key] = False
        else:
            core.wait(Pipe.S, channel.flags[0], operation)

    return _exchange(call, scratch, len(parties) + 1, action)


@declares("workspace.group_arrive", "workspace.group_wait")
def group_barrier(call: Call, number: int, workspace: Operand, arrivers: int, waiters: int) -> Steps:
    """That an arrival follows the earlier work of MTE3 alone, the pipe that sends it, is inferred."""
    arriving, name = call.name == "workspace.group_arrive", "its group's last arrival"
    cores = len(everyone(call.launch, Unit.AIV))
    call.require_range("arriveSize", arrivers, 1, cores)
    call.require_range("waitSize", waiters, 1, cores)
    call.require_range("index", number, 0, (arrivers if arriving else waiters) - 1)
    operation = call.operation("set", Pipe.MTE3, name) if arriving else call.operation("wait", Pipe.S, name)
    seats = [Party(Unit.AIV, seat) for seat in range(arrivers)]

    def explain(channel: Channel, _: Sequence[Core]) -> tuple[str, str, list[Location]]:
        absent = ", ".join(str(seat.number) for seat in channel.meeting.absent)
        return f"no core has called `Arrive` with index {absent}", remedy(call.launch, MATCH_CALLS), []

    def action(core: Core) -> None:
        channel = Channel.at(
            core, ("group", _address(call, core, workspace, 1, 0)), partial(Channel, seats, name, waiters)
        )
        if (len(channel.meeting.parties), len(channel.flags)) != (arrivers, waiters):
            raise call.fault("bad-argument", "two `GroupBarrier`s with different sizes share one workspace")
        if arriving:
            report(core, Pipe.MTE3, call.site, operation, channel.meeting.arrival(seats[number]))
        else:
            channel.flags[number].explain = partial(explain, channel)
            core.wait(Pipe.S, channel.flags[number], operation)

    return action if call.unit is Unit.AIV else None
