"""`TPipe` and its queues. `machine/queues.py` keeps their state."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Pipe, Unit
from ascend_sim.findings import Finding
from ascend_sim.instructions import Operand
from ascend_sim.isa.memory import reserve, space_at, ticket
from ascend_sim.machine.calls import Action, Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import SUB_BLOCK
from ascend_sim.machine.queues import Queue

NUMBERS_PER_POOL = 128
Work = Callable[[], None]

# A queue's source and target positions give where its buffers lie, the pipe that fills them and the pipe that
# empties them. The vendor documents the paths; the pipes are inferred from them.
PATHS = {
    ("GM", "VECIN"): ("VECIN", Pipe.MTE2, Pipe.V),
    ("CO2", "VECIN"): ("VECIN", Pipe.MTE2, Pipe.V),
    ("VECOUT", "GM"): ("VECOUT", Pipe.V, Pipe.MTE3),
    ("VECIN", "VECOUT"): ("VECIN", Pipe.MTE2, Pipe.MTE3),
    ("VECCALC", "VECCALC"): ("VECCALC", Pipe.V, Pipe.V),
    **{("GM", l1): (l1, Pipe.MTE2, Pipe.MTE1) for l1 in ("A1", "B1", "C1", "TSCM")},
    **{("VECOUT", l1): (l1, Pipe.MTE3, Pipe.MTE1) for l1 in ("A1", "B1", "C1", "TSCM")},
    **{(l1, l0): (l0, Pipe.MTE1, Pipe.M) for l1, l0 in (("A1", "A2"), ("B1", "B2"), ("C1", "C2"))},
    ("C1", "C2PIPE2GM"): ("C2PIPE2GM", Pipe.FIX, Pipe.FIX),
    ("CO1", "CO2"): ("CO1", Pipe.M, Pipe.FIX),
    ("CO1", "GM"): ("CO1", Pipe.M, Pipe.FIX),
}


def _path(call: Call, source: str, target: str) -> tuple[str, Pipe, Pipe]:
    """A `TQue` names one position, and takes the first path that lies there."""
    usual = next((path for path in PATHS.values() if path[0] == source), None) if target == "MAX" else None
    if path := usual or PATHS.get((source, target)):
        return path
    raise call.fault("queue-misuse", f"there is no queue from {source} to {target}".removesuffix(" to MAX"))


@declares("queue.init")
def init_queue(
    call: Call, count: int, size: int, pool: int, source: str, target: str, depth: int, *places: tuple[int, int]
) -> Steps:
    call.require_range("num", count, 1, 255)
    position, producer, consumer = _path(call, source, target)
    taken = (each.number for each in call.state.buffers if each.kind == "buffer" and each.pool == pool)
    first = 1 + max([pool * NUMBERS_PER_POOL, *taken])
    space, site = space_at(call, position), call.site
    wanted: list[tuple[int | None, int]] = [*places] or [(None, size)] * count
    # Each vector core has a part of its cube core's L1 to itself. Inferred.
    sharers = call.launch.grid.vector if position == "TSCM" and call.unit is Unit.AIV and not places else 1
    buffers = [
        reserve(call, space, length, "buffer", start=start, pool=pool, number=number)
        for number, (start, length) in enumerate(wanted * sharers, first)
    ]
    if position == "TSCM" and call.unit is Unit.AIV:
        call.set(cube_s_buffers=(*call.get("cube_s_buffers", ()), *(buffer.number for buffer in buffers)))

    def action(core: Core) -> None:
        if first in core.queues:
            core.queues[first].close()
        own = buffers[core.header[SUB_BLOCK] % sharers :: sharers]
        members = [core.queue_buffers[buffer.number] for buffer in own]
        for member, buffer in zip(members, own, strict=True):
            member.ticket = ticket(buffer)
        core.queues[first] = Queue(core, site, position, (core.pipes[producer], core.pipes[consumer]), depth, members)
        core.reply(first)

    return action


@declares("queue.init_at")
def init_queue_at(
    call: Call, places: tuple[tuple[int, int], ...], pool: int, source: str, target: str, depth: int
) -> Steps:
    return init_queue(call, len(places), 0, pool, source, target, depth, *places)


@declares("queue.too_many_places")
def too_many_places(call: Call, most: int) -> Steps:
    message = f"{call.site.api} goes past the {most} buffers that the pool was declared with"
    raise call.fault("capacity", message, help="raise the last argument of `EXTERN_IMPL_BUFPOOL`")


def _on_queue(call: Call, number: int, prepare: Callable[[Core, Queue], Work]) -> Action:
    """An action that does `prepare(core, queue)()`, preparing again only for a new queue."""
    known: object = object()
    work: Work

    def action(core: Core) -> None:
        nonlocal known, work
        queue = core.queues.get(number)
        if queue is not known:
            if queue is None:
                raise _no_memory(call)
            known, work = queue, prepare(core, queue)
        work()

    return action


@declares("queue.allocate")
def allocate(call: Call, number: int) -> Steps:
    def prepare(_: Core, queue: Queue) -> Work:
        return partial(queue.allocate, call.site, call.operation("wait", queue.producer.name, "AllocTensor"))

    return _on_queue(call, number, prepare)


@declares("queue.enqueue")
def enqueue(call: Call, tensor: Operand, number: int, *positions: str) -> Steps:
    def prepare(core: Core, queue: Queue) -> Work:
        pipe = core.pipes[_path(call, *positions)[1]] if positions else queue.producer
        buffer = core.queue_buffers[_buffer_number(call, tensor)]
        return partial(queue.enqueue, buffer, call.site, call.operation("set", pipe.name, "EnQue"), pipe)

    return _on_queue(call, number, prepare)


@declares("queue.dequeue")
def dequeue(call: Call, number: int, *positions: str) -> Steps:
    def prepare(core: Core, queue: Queue) -> Work:
        pipe = core.pipes[_path(call, *positions)[2]] if positions else queue.consumer
        return partial(queue.dequeue, call.site, call.operation("wait", pipe.name, "DeQue"), pipe)

    return _on_queue(call, number, prepare)


@declares("queue.free")
def free(call: Call, tensor: Operand, number: int) -> Steps:
    def prepare(core: Core, queue: Queue) -> Work:
        buffer = core.queue_buffers[_buffer_number(call, tensor)]
        return partial(queue.free, buffer, call.site, call.operation("set", queue.consumer.name, "FreeTensor"))

    return _on_queue(call, number, prepare)


@declares("queue.free_events")
def free_events(call: Call, number: int) -> Steps:
    def prepare(_: Core, queue: Queue) -> Work:
        return partial(queue.await_returns, call.operation("wait", queue.producer.name, "FreeAllEvent"))

    return _on_queue(call, number, prepare)


@declares("queue.count")
def count_queued(call: Call, number: int) -> Steps:
    return _on_queue(call, number, lambda core, queue: lambda: core.reply(len(queue.queued)))


@declares("queue.count_free")
def count_free(call: Call, number: int) -> Steps:
    return _on_queue(call, number, lambda core, queue: lambda: core.reply(sum(each.is_free for each in queue.buffers)))


@declares("queue.uninitialised")
def uninitialised(call: Call) -> Steps:
    raise _no_memory(call)


def _no_memory(call: Call) -> FaultError:
    name = f"`{call.site.receiver}`" if call.site.receiver else "an object"
    return call.fault(
        "queue-misuse",
        f"{call.site.api} is called on {name}, which has no memory",
        why="declaring a queue or `TBuf` sets no memory aside",
        on_chip="it works on a junk address, or hangs",
        help="give it to `InitBuffer` first, on a `TPipe` that is still alive",
    )


def _buffer_number(call: Call, tensor: Operand) -> int:
    if not tensor.queue_buffer:
        message = f"{call.site.api} is given `{call.site.name_of(tensor)}`, which did not come from a queue"
        raise call.fault("queue-misuse", message, at=tensor, help="get it from this queue's `AllocTensor` or `DeQue`")
    return tensor.queue_buffer


@declares("queue.reset")
def reset(call: Call, pool: int) -> Steps:
    """Free a pool's memory for other use. That it waits for the work in flight is inferred."""
    _release(call, pool)
    drain = partial(Core.drain, operation=call.operation("barrier", Pipe.S, "Reset"))
    return [drain] if pool else [drain, _close_queues]


def _release(call: Call, pool: int) -> None:
    kept = (each for each in call.state.buffers if each.kind in ("array", "tensor") or pool not in (0, each.pool))
    call.state = replace(call.state, buffers=tuple(kept))


def _close_queues(core: Core) -> None:
    for queue in core.queues.values():
        queue.close()
    core.queues.clear()


@declares("queue.open_pipe")
def open_pipe(call: Call, address: int) -> Steps:
    call.state = replace(call.state, registers=frozenset())

    def action(core: Core) -> None:
        core.history.has_tpipe = True
        other_address, other_site = core.scratch.setdefault("TPipe", (address, call.site))
        if other_address != address:
            raise FaultError(
                Finding(
                    "deadlock",
                    "error",
                    "two `TPipe`s are alive at once",
                    [call.site.mark("the second"), other_site.mark("the first")],
                    why="a `TPipe` owns all of the core's buffers and event ids",
                    on_chip="the kernel hangs at random",
                    help="pass a pointer to the first one around, or `Destroy` it before making another",
                )
            )

    return action


@declares("queue.close_pipe")
def close_pipe(call: Call, address: int, drain: bool) -> Steps:
    operation = call.operation("barrier", Pipe.S, "the TPipe's end")
    _release(call, 0)

    def action(core: Core) -> None:
        if core.scratch.pop("TPipe", None):
            _close_queues(core)
            if drain:
                core.drain(operation)

    return action


@declares("queue.current_pipe")
def current_pipe(call: Call) -> Steps:
    return lambda core: core.reply(core.scratch.get("TPipe", (0,))[0])
