"""The vendor's rules for a kernel with static tensors, which has no `TPipe` to set it up, lend it flags or wait."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ascend_sim.checks.clocks import covers
from ascend_sim.chips import Generation, Space
from ascend_sim.findings import Finding
from ascend_sim.instructions import Operand, Site
from ascend_sim.machine.calls import Action, Call

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

# Calls that the guide to static tensors does not list: where they are missing, and what to use in their place.
# It leaves out `Select` and the hardware `SyncAll` on dav-2201 too, but the vendor's own static kernels call them.
_UNLISTED = {
    "vector.reduce_sum": (tuple(Generation), "`ReduceRepeat`"),
    "vector.reduce_extreme": ((Generation.C220,), "`ReduceRepeat`"),
    "vector.index": ((Generation.C220,), "`SetValue` in a loop"),
    "vector.add_deq_relu": ((Generation.C220,), "`Add`, `Cast` and `Relu`"),
    "vector.transpose_blocks": ((Generation.C310,), "`Transpose`"),
    "workspace.sync_all": ((Generation.C220,), "`CrossCoreSetFlag` and `CrossCoreWaitFlag`"),
    **dict.fromkeys(
        ("workspace.set", "workspace.wait", "workspace.wait_turn", "workspace.pass_turn"),
        (tuple(Generation), "`CrossCoreSetFlag` and `CrossCoreWaitFlag`"),
    ),
    "high_level": (tuple(Generation), "calls of the basic API"),
}


def unlisted(call: Call, arguments: Sequence[Any]) -> Iterator[Action]:
    """The check of a call that only a kernel with a `TPipe` may make."""
    generations, instead = _UNLISTED.get(call.name) or _UNLISTED.get(call.name.partition(".")[0]) or ((), "")

    def describe() -> Finding:
        return call.finding(
            "host-misuse",
            f"{call.site.api} is not among the calls that a static-tensor kernel may use on {call.chip.arch}",
            "warning",
            why="a call outside the vendor's list may take event ids from a `TPipe`, and this kernel has none",
            on_chip="its hidden flags may clash with yours, and the behaviour is then undefined",
            help=f"use {instead}, or take the kernel's buffers from a `TPipe`",
        )

    def check(core: "Core") -> None:
        if not core.history.has_tpipe:
            core.report((call.site, "unlisted"), describe)

    if call.chip.generation in generations and not any(
        isinstance(each, Operand) and not each.is_tensor for each in arguments
    ):
        yield check


def new_allocator(site: Site, space: Space, core: "Core") -> None:
    """A `LocalMemAllocator` hands out its first tensor."""
    if first := core.allocators.get(space):
        core.report((site, "allocator"), partial(_second_allocator, site, first, space))
    core.allocators.setdefault(space, site)


def _second_allocator(site: Site, first: Site, space: Space) -> Finding:
    again = site.line == first.line
    return Finding(
        "host-misuse",
        "warning",
        f"the kernel makes a second `LocalMemAllocator` for {space.name}",
        [
            site.mark(f"{'each new allocator' if again else 'this one'} starts again at the bottom of {space.name}"),
            *([] if again else [first.mark("the first one has handed out those bytes here")]),
        ],
        why="a kernel may have one for each memory in its whole run: each starts at the same address",
        on_chip="no error, and tensors of the two allocators share their bytes",
        help="make one allocator, outside any loop, and pass it or its tensors to the code that needs them",
    )


def omissions(core: "Core", kernel: Site) -> Iterator[Finding]:
    """Call it when the kernel has reached its last line."""
    # The vendor's own kernels keep a `TPipe` with no buffers beside an allocator, for its event ids.
    pooled = (each.space for _, each in core.launch.recorder.buffers if each.kind == "buffer")
    if core.allocators and core.history.has_tpipe and (shared := [each for each in pooled if each in core.allocators]):
        yield Finding(
            "host-misuse",
            "warning",
            f"both a `LocalMemAllocator` and a `TPipe` hand out {shared[0].name}",
            [core.allocators[shared[0]].mark("the `TPipe` does not know of this tensor"), kernel.mark()],
            why="each hands out memory as if it were alone, so the vendor forbids mixing them",
            on_chip="undefined: their buffers may share bytes",
            help="take the tensor from a `TBuf`: `pipe.InitBuffer(buffer, bytes)`, then `buffer.Get<T>()`",
        )
    tensor = (
        None if core.history.has_tpipe else next((each for each in core.known_buffers() if each.kind == "tensor"), None)
    )
    pipes = [pipe for pipe in core.own_pipes if pipe is not core.scalar and pipe.count]
    if tensor is None or not pipes:
        return
    if not core.is_initialised:
        yield Finding(
            "host-misuse",
            "warning",
            "this kernel uses static tensors, and never calls `InitSocState`",
            [tensor.site.mark("a tensor with no `TPipe` behind it"), kernel.mark()],
            why="masks and atomic modes outlast a kernel, and only `InitSocState` or a `TPipe` resets them",
            on_chip="it works until it runs after a kernel that has left a mode set",
            help="make `InitSocState();` the kernel's first line",
            subjects=["`InitSocState`"],
        )
    if busy := [pipe.name.name for pipe in pipes if pipe.backlog or not covers(core.scalar.known, pipe.count)]:
        yield Finding(
            "host-misuse",
            "warning",
            "this kernel uses static tensors, and ends without waiting for its pipes",
            [kernel.mark(f"nothing has waited for {' and '.join(busy)} at its end")],
            why="a `TPipe` waits for all pipes when it goes out of scope, and this kernel has none",
            on_chip="it often works, but the vendor's rules for static tensors require the barrier",
            help="make `PipeBarrier<PIPE_ALL>();` the kernel's last line",
        )
