"""A kernel with static tensors has no `TPipe` to set the core up and to wait for it, so it must do both itself."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ascend_sim.checks.clocks import covers
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core


def omissions(core: "Core", kernel: Site) -> Iterator[Finding]:
    """Call it when the kernel has reached its last line."""
    tensor = (
        None if core.has_had_tpipe else next((each for each in core.known_buffers() if each.kind == "tensor"), None)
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
