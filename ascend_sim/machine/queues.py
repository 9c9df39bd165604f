"""Queues: each buffer goes round from free to filling, queued and in use, with two flags to guard it."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.race_findings import Hint
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding, Location, Severity, plural
from ascend_sim.instructions import Site
from ascend_sim.machine.layout import REPLY
from ascend_sim.machine.pipes import Flag, PipeState

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

MOST_HELD = 8  # At one position: a buffer takes one of the eight event ids of its pair of pipes.


class QueueBuffer:
    __slots__ = (
        *("allocated_at", "emptied", "enqueued_at", "filled", "freed_at", "is_free", "is_queued"),
        *("number", "queue", "ticket"),
    )
    queue: "Queue"
    ticket: int  # All that the program needs to make a tensor of it.

    def __init__(self, number: int) -> None:
        self.number = number
        self.forget()

    def forget(self) -> None:
        self.is_free = self.is_queued = False
        self.filled = Flag("an `EnQue`")
        self.emptied = Flag("a `FreeTensor`")
        self.allocated_at: Site | None = None
        self.enqueued_at: Site | None = None
        self.freed_at: Site | None = None

    def history(self) -> list[Location]:
        steps = {"allocated": self.allocated_at, "enqueued": self.enqueued_at, "freed": self.freed_at}
        return [site.mark(f"{step} here") for step, site in steps.items() if site]

    def used_after_free(self, site: Site) -> Finding:
        return _misuse(
            f"{site.api} uses a tensor that has been given back to {self.queue.name}",
            [site.mark("used here"), *self.history()],
            why="after `FreeTensor` the queue no longer guards the buffer, and the next `AllocTensor` may refill it",
            on_chip="no error, and the data is sometimes overwritten first",
            help="call `FreeTensor` after the tensor's last use",
        )

    def missing_step(self, earlier: Access, later: Access) -> Hint | None:
        """The queue call that would have ordered two racing accesses, if there is one."""
        if self.is_free or (earlier.pipe, later.pipe) != (self.queue.producer.name, self.queue.consumer.name):
            return None
        # A vector function has only a pointer, under a name of its own.
        whole = later if later.footprint.operand.queue_buffer else earlier
        queue, tensor = self.queue.name.strip("`"), whole.array
        first, second = earlier.site.beside(later.site)
        user = later.site if whole is later else second
        deque_it = f"`{tensor} = {queue}.DeQue<{whole.footprint.operand.type.name}>();` before line {user.line}"
        filled, filler = (earlier.array, earlier.site) if earlier.footprint.operand.queue_buffer else (tensor, first)
        if self.is_queued and self.enqueued_at:
            why = "pipes run side by side; `EnQue` signals, but only `DeQue` waits"
            return Hint(why, f"add {deque_it}", [self.enqueued_at.mark("only signals")], [self.queue.subject])
        if self.enqueued_at:
            why = "pipes run side by side, and `EnQue` vouches only for the calls that come before it"
            fix = f"move line {self.enqueued_at.line}, and its `DeQue`, after line {filler.line}"
            return Hint(why, fix, [self.enqueued_at.mark("comes too early")])
        return Hint("", f"add `{queue}.EnQue({filled});` after line {filler.line}, and {deque_it}")


class QueueBuffers(dict[int, QueueBuffer]):
    """A core's queue buffers by number. They outlast a block, as the plans that refer to them do."""

    def __missing__(self, number: int) -> QueueBuffer:
        self[number] = QueueBuffer(number)
        return self[number]

    def forget(self) -> None:
        for buffer in self.values():
            buffer.forget()


class Queue:
    def __init__(
        self, core: "Core", site: Site, position: str, pipes: tuple[PipeState, PipeState], depth: int,
        buffers: list[QueueBuffer],
    ) -> None:  # fmt: skip
        self.core = core
        self.site = site
        self.position = position
        self.producer, self.consumer = pipes
        # Within one pipe a queue orders nothing, but the vendor relies on it for the fixpipe buffer. Inferred.
        self.orders = self.producer is not self.consumer or self.producer.name is Pipe.FIX
        self.depth = depth
        self.buffers = buffers
        self.turn = deque(buffers)
        self.queued: deque[QueueBuffer] = deque()
        self.held: list[int] = core.scratch.setdefault(("tensors held", position), [0])
        for buffer in buffers:
            buffer.forget()
            buffer.queue, buffer.is_free = self, True

    @property
    def name(self) -> str:
        users = (buffer.allocated_at.receiver for buffer in self.buffers if buffer.allocated_at)
        return f"`{next(users, '') or self.site.argument(0) or 'queue'}`"

    @property
    def subject(self) -> str:
        return f"a missing `DeQue` of {self.name}"

    def allocate(self, site: Site, operation: int) -> None:
        turn = self.turn
        if not turn[0].is_free:
            turn.rotate(-self._next_free(site))
        buffer = turn[0]
        turn.rotate(-1)
        if buffer.freed_at and self.orders:
            self.producer.wait(buffer.emptied, operation, buffer.number)
        buffer.is_free = False
        buffer.allocated_at = site
        buffer.enqueued_at = buffer.freed_at = None
        self.held[0] += 1
        if self.held[0] > MOST_HELD:
            self.core.report((site, "held"), lambda: self._too_many(site))
        self.core.header[REPLY] = buffer.ticket

    def enqueue(self, buffer: QueueBuffer, site: Site, operation: int, producer: PipeState) -> None:
        if buffer.is_free or buffer.is_queued or buffer.queue is not self:
            raise FaultError(self._not_held(buffer, site))
        if len(self.queued) >= self.depth > 0:
            raise FaultError(replace(self._full(site), subjects=[self.subject]))
        buffer.is_queued = True
        buffer.enqueued_at = site
        self.queued.append(buffer)
        if self.orders:
            producer.set(buffer.filled, operation, buffer.number)
        self.core.header[REPLY] = 1

    def dequeue(self, site: Site, operation: int, consumer: PipeState) -> None:
        if not self.queued:
            raise FaultError(self._empty(site))
        buffer = self.queued.popleft()
        buffer.is_queued = False
        if self.orders:
            consumer.wait(buffer.filled, operation, buffer.number)
        self.core.header[REPLY] = buffer.ticket

    def free(self, buffer: QueueBuffer, site: Site, operation: int) -> None:
        if buffer.is_free or buffer.queue is not self:
            raise FaultError(self._not_held(buffer, site))
        if buffer.is_queued:
            # Go on as if it had been dequeued, without the wait.
            self.core.report((site, "queued"), lambda: replace(self._not_held(buffer, site), subjects=[self.subject]))
            self.queued.remove(buffer)
            buffer.is_queued, buffer.filled = False, Flag(buffer.filled.name)
        buffer.is_free = True
        buffer.freed_at = site
        self.held[0] -= 1
        if self.orders:
            self.consumer.set(buffer.emptied, operation, buffer.number)

    def await_returns(self, operation: int) -> None:
        """Wait for the flags that `FreeTensor` has left set."""
        for buffer in self.buffers:
            if buffer.is_free and buffer.freed_at and self.orders:
                self.producer.wait(buffer.emptied, operation, buffer.number)
                buffer.freed_at = None

    def close(self) -> None:
        """Report tensors that were never freed. The buffers then belong to no queue."""
        for buffer in self.buffers:
            if not buffer.is_free and buffer.allocated_at:
                self.core.report((buffer.allocated_at, "leak"), partial(self._leak, buffer))
                self.held[0] -= 1
            buffer.forget()

    def _next_free(self, site: Site) -> int:
        for distance, buffer in enumerate(self.turn):
            if buffer.is_free:
                return distance
        holders = {buffer.allocated_at for buffer in self.buffers if buffer.allocated_at}
        raise FaultError(
            _misuse(
                f"`AllocTensor` finds no free buffer in {self.name}",
                [
                    site.mark("waits for ever"),
                    *(holder.mark("holds a buffer that was never freed") for holder in holders),
                    self.site.mark(f"{plural(len(self.buffers), 'buffer')} in all"),
                ],
                why="a buffer comes back to its queue only through `FreeTensor`",
                on_chip="the core spins until the task times out",
                help="call `FreeTensor` after each tensor's last use, or give the queue more buffers",
                subject=f"a missing `FreeTensor` of {self.name}",
            )
        )

    def _not_held(self, buffer: QueueBuffer, site: Site) -> Finding:
        if buffer.queue is not self:
            problem, fix = f"belongs to {buffer.queue.name}, not to {self.name}", "use the queue that it came from"
        elif buffer.is_free:
            problem, fix = "is already free", "free each tensor once, after its last use"
        else:
            problem, fix = (
                f"is still waiting in {self.name}",
                f"call `{self.name[1:-1]}.DeQue` before the tensor is used",
            )
        return _misuse(
            f"{site.api} is given a tensor that {problem}",
            [site.mark(), *buffer.history()],
            why="each tensor goes once through `AllocTensor`, `EnQue`, `DeQue` and `FreeTensor` of its own queue",
            on_chip="the queue's flags get out of step, so the kernel may hang or use the wrong data",
            help=fix,
        )

    def _full(self, site: Site) -> Finding:
        waiting = {buffer.enqueued_at for buffer in self.queued if buffer.enqueued_at}
        return _misuse(
            f"`EnQue` finds {self.name} full: its depth is {self.depth}",
            [site.mark(), *(earlier.mark("enqueued here, and not dequeued since") for earlier in waiting)],
            why="the depth, a queue's second template argument, is how many `EnQue`s may come in a row",
            on_chip="the tensor is not queued as you meant",
            help="`DeQue` the earlier tensor first, or raise the depth",
        )

    def _empty(self, site: Site) -> Finding:
        filling = [buffer.allocated_at for buffer in self.buffers if not buffer.is_free and not buffer.enqueued_at]
        return _misuse(
            f"`DeQue` finds {self.name} empty",
            [site.mark(), *(held.mark("allocated here, but never enqueued") for held in set(filling) if held)],
            why="`DeQue` hands out what an earlier `EnQue` has put in; it does not wait for a later one",
            on_chip="it returns a bad tensor, or hangs",
            help="`EnQue` the tensor once the call that fills it has been made",
        )

    def _leak(self, buffer: QueueBuffer) -> Finding:
        return _misuse(
            f"a tensor from {self.name} is never freed",
            buffer.history(),
            severity="warning",
            why="a buffer comes back to its queue only through `FreeTensor`",
            on_chip="harmless at the very end of a kernel, but in a loop the queue runs out of buffers",
            help="call `FreeTensor` after its last use",
            subject=f"a missing `FreeTensor` of {self.name}",
        )

    def _too_many(self, site: Site) -> Finding:
        queues = [queue for queue in self.core.queues.values() if queue.position == self.position]
        holders = {buffer.allocated_at for queue in queues for buffer in queue.buffers if not buffer.is_free}
        return Finding(
            "capacity",
            "error",
            f"{self.held[0]} tensors are held at {self.position} at once, and the limit is {MOST_HELD}",
            [site.mark("one too many"), *(held.mark("still held") for held in holders - {site} if held)],
            why="each takes one of the event ids between its two pipes",
            on_chip="the kernel may hang",
            help="allocate one larger tensor and slice it, or free some first",
        )


def _misuse(message: str, locations: list[Location], severity: Severity = "error", **notes: str) -> Finding:
    texts = notes["why"], notes["on_chip"], notes["help"]
    subjects = [notes["subject"]] if "subject" in notes else []
    return Finding("queue-misuse", severity, message, locations, *texts, subjects=subjects)
