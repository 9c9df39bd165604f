"""Sets aside on-chip memory: arrays, static tensors, `TBuf`s and pools."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Literal

from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import CHIPS, Space
from ascend_sim.chips.layouts import padded
from ascend_sim.chips.parts import ALIGNMENT, BLOCK_BYTES, SPACE_OF_POSITION
from ascend_sim.findings import Finding
from ascend_sim.instructions import Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import CORE_BYTES, REPLY, SPACE_BYTES
from ascend_sim.machine.static_kernels import new_allocator

MOST_BUFFERS = 64


def ticket(buffer: Buffer) -> int:
    """A buffer in one word, as `slice_of` in tensors.h unpacks it."""
    number = buffer.number if buffer.kind == "buffer" else 0
    return (buffer.space * SPACE_BYTES + buffer.start) | (buffer.end - buffer.start) << 24 | number << 48


def space_at(call: Call, position: str) -> Space:
    if position not in SPACE_OF_POSITION:
        raise call.fault("bad-argument", f"position {position} is not in a core's own memory")
    return SPACE_OF_POSITION[position]


def reserve(
    call: Call,
    space: Space,
    size: int,
    kind: Literal["array", "tensor", "buffer", "pool"],
    *,
    start: int | None = None,
    pool: int = 0,
    number: int = 0,
    name: str = "",
) -> Buffer:
    """Add a buffer to the state: at `start`, or else after the others of its pool."""
    call.require_range("size", size, 0, (1 << 62))
    parent = _pool(call, pool) if pool else None
    if start is None:
        ends = (other.end for other in call.state.buffers if other.space is space and other.pool == pool)
        start = padded(max(ends, default=parent.start if parent else 0), ALIGNMENT[space])
    call.require_range("address", start, 0, (1 << 62))
    end = start + (size if kind == "array" else padded(size, BLOCK_BYTES))
    buffer = Buffer(space, start, end, call.site, kind, number, pool, name)
    if buffer not in call.state.buffers:
        call.state = replace(call.state, buffers=(*call.state.buffers, buffer))
    _check_capacity(call, buffer, parent)
    return buffer


def _pool(call: Call, number: int) -> Buffer:
    for buffer in call.state.buffers:
        if buffer.kind == "pool" and buffer.number == number:
            return buffer
    raise call.fault("queue-misuse", f"{call.site.api} uses a pool that has no memory", help="call `InitBufPool` first")


def _check_capacity(call: Call, buffer: Buffer, parent: Buffer | None) -> None:
    chip, space = call.chip, buffer.space
    if parent and buffer.end > parent.end:
        room = parent.end - parent.start
        raise FaultError(_too_large(call, buffer, f"{buffer.end - parent.start} bytes of a pool that has {room}"))
    if buffer.end > chip.capacity[space]:
        need = f"{buffer.end} bytes of {space.name}, and {chip.arch} has {chip.capacity[space]}"
        finding = _too_large(call, buffer, need)
        if roomier := [other.arch for other in CHIPS.values() if other.capacity[space] >= buffer.end]:
            finding.help += f" ({roomier[0]} has more {space.name})"
        raise FaultError(finding)
    if space is Space.UB and buffer.end > chip.usable_ub:
        call.report(
            "capacity",
            f"buffers reach UB byte {buffer.end}, and all from {chip.usable_ub} up is reserved on {chip.arch}",
            "warning",
            why="the compiler keeps the top of UB for the API's own use",
            on_chip="some API calls use that part as scratch space, and would silently overwrite your data",
            help="use smaller tiles",
        )
    if sum(other.kind == "buffer" for other in call.state.buffers) > MOST_BUFFERS:
        message = f"the kernel has more than {MOST_BUFFERS} queue buffers and `TBuf`s"
        raise call.fault(
            "capacity",
            message,
            why="a `TPipe` keeps them in a table of that size",
            on_chip="the kernel may hang",
            help="allocate fewer, larger ones and slice them",
        )


def _too_large(call: Call, last: Buffer, need: str) -> Finding:
    siblings = (each for each in call.state.buffers if each.space is last.space and each.pool == last.pool)
    counts = Counter((buffer.site, buffer.end - buffer.start) for buffer in siblings)
    return Finding(
        "capacity",
        "error",
        f"the buffers so far need {need}",
        [site.mark(f"{count} x {size} bytes") for (site, size), count in reversed(counts.items())],
        why="on-chip memory has a fixed size, and nothing spills to GM; a queue takes its size once for each buffer",
        on_chip="the core faults (error 507015)",
        help="use smaller tiles or fewer buffers",
    )


@declares("memory.array")
def static_array(call: Call, space: str, name: str, declaration: int, size: int | None) -> Steps:
    """One declaration is one array, however often it is reached."""
    size = call.launch.grid.dynamic_ub if size is None else size
    arrays = (each for each in call.state.buffers if each.kind == "array" and each.number == declaration)
    array = next((each for each in arrays if each.end - each.start == size), None)
    array = array or reserve(call, Space[space], size, "array", number=declaration, name=name)
    return call.reply(array.space * SPACE_BYTES + array.start)


@declares("memory.allocate")
def allocate_tensor(call: Call, size: int, memory: str, next_free: int) -> Steps:
    space = Space.__members__.get(memory, Space.GM)
    if space not in call.chip.capacity:
        raise call.fault("bad-argument", f"{call.site.api} cannot allocate in {memory}, which is no memory of a core")
    arrays = (each.end for each in call.state.buffers if each.kind == "array" and each.space is space)
    start = padded(max([next_free, *arrays]), ALIGNMENT[space])
    reply = call.reply(ticket(reserve(call, space, size, "tensor", start=start)))
    return [partial(new_allocator, call.site, space), reply] if size and not next_free else reply


@declares("memory.place")
def place_tensor(call: Call, position: str, address: int, size: int) -> Steps:
    """`LocalTensor(position, address, count)`."""
    space = space_at(call, position)
    call.require_range("size", size, 0, 1 << 62)
    if address % CORE_BYTES // SPACE_BYTES == space:
        address %= SPACE_BYTES  # It came from `GetPhyAddr`, which on the chip counts from the memory's start.
    capacity = call.chip.capacity[space]
    if address + size > capacity:
        message = f"this tensor ends at byte {address + size} of {space.name}, and {call.chip.arch} has {capacity}"
        fix = "the second argument counts bytes, but the third counts elements"
        if address > capacity:
            raise call.fault("capacity", message, on_chip="the core faults (error 507015)", help=fix)
        call.report("capacity", message, "warning", on_chip="the core faults if the end of it is used", help=fix)
    buffer = Buffer(space, address, min(address + padded(size, BLOCK_BYTES), capacity), call.site, "tensor")
    reply = ticket(buffer)

    def action(core: Core) -> None:
        core.placed_tensors[buffer] = None
        core.header[REPLY] = reply

    return action


@declares("memory.init_buffer")
def init_buffer(call: Call, size: int, pool: int, position: str, start: int | None = None) -> Steps:
    return call.reply(ticket(reserve(call, space_at(call, position), size, "buffer", start=start, pool=pool)))


@declares("memory.pool_start")
def pool_start(call: Call, number: int) -> Steps:
    return call.reply(_pool(call, number).start)


@declares("memory.init_pool")
def init_pool(call: Call, size: int, parent: int, position: str, shared: int) -> Steps:
    number = 1 + max((each.number for each in call.state.buffers if each.kind == "pool"), default=0)
    twin = _pool(call, shared) if shared else None
    if twin:
        call.require_range("len", size, 0, twin.end - twin.start)
    start = twin.start if twin else None
    reserve(call, space_at(call, position), size, "pool", start=start, pool=parent, number=number)
    return call.reply(number)


@declares("memory.overrun")
def index_past_the_end(call: Call, tensor: Operand, index: int) -> Steps:
    """`GetValue` and its kin come here only with an index that is too large."""
    tensor = call.place(replace(tensor, position=None), Space.UB)
    assert tensor.buffer
    count = (tensor.buffer[1] - tensor.address) * 8 // tensor.type.bits
    at = tensor if call.site.origin.api else None  # `a(i)` looks like any call, so the line does not show the name.
    name = f"`{call.site.name_of(at)}`" if at else "the tensor"
    message = f"{call.site.api} uses index {index}, but {name} has {max(count, 0)} elements"
    fix = "check the index against the tensor's size, in elements"
    if tensor.address + (index + 1) * tensor.type.size > call.chip.capacity[Space.UB]:
        raise call.fault("out-of-bounds", message, at=at, on_chip="the core faults (error 507015)", help=fix)
    call.report("out-of-bounds", message, at=at, on_chip="no error, and whatever lies next to it is hit", help=fix)
    return None


@declares("memory.set_tag")
def set_user_tag(call: Call, tensor: Operand, tag: int) -> Steps:
    return lambda core: core.scratch.update({("tag", tensor.space, tensor.buffer): tag})


@declares("memory.get_tag")
def get_user_tag(call: Call, tensor: Operand) -> Steps:
    return lambda core: core.reply(core.scratch.get(("tag", tensor.space, tensor.buffer), 0))


def spare(call: Call, space: Space) -> tuple[int, int]:
    """The start and end of what lies above the kernel's buffers."""
    end = call.chip.usable_ub if space is Space.UB else call.chip.capacity[space]
    start = padded(max((each.end for each in call.state.buffers if each.space is space), default=0), BLOCK_BYTES)
    return start, max(start, end)


@declares("memory.rest")
def remaining_memory(call: Call, position: str) -> Steps:
    """`PopStackBuffer` sets nothing aside, so two calls give the same bytes."""
    space = space_at(call, position)
    return call.reply(ticket(Buffer(space, *spare(call, space), call.site, "tensor")))
