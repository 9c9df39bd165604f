"""Looks at the pointers that a kernel is given."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ascend_sim.device.module import Entry
from ascend_sim.findings import Finding, Location, errors_in
from ascend_sim.instructions import Site
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation, Memory
from ascend_sim.machine.unwritten import is_workspace
from ascend_sim.toolchain.errors import is_template_library

NEARLY_NULL = 1 << 32
LIBRARY_OVERRUN = (
    "the library goes by the shapes and layouts that it is given: check them against each array, "
    "and give a workspace the bytes that `GetWorkspaceSize` asks for"
)


class Arguments:
    def __init__(self, entry: Entry, packed: bytes, site: Site | None, memory: Memory) -> None:
        self.entry, self.site, self.memory = entry, site, memory
        self._addresses = {
            position: int.from_bytes(packed[each["offset"] :][:8], "little")
            for position, each in enumerate(entry.parameters)
            if each["is_pointer"]
        }

    def _name(self, position: int) -> str:
        return str(self.entry.parameters[position]["name"])

    def _given(self, position: int) -> str:
        return self.site.launch_argument(position) if self.site else ""

    def _allocation(self, position: int) -> Allocation | None:
        return self.memory.nearest(self._addresses[position] - layout.BASE)

    def starts_in(self, allocation: Allocation) -> list[int]:
        inside = (at for at in self._addresses if self._allocation(at) is allocation)
        return sorted(self._addresses[at] - layout.BASE for at in inside)

    def name_allocations(self) -> None:
        """What the host has allocated has no name, so findings call it by the parameter that points to its start."""
        for position, address in reversed(self._addresses.items()):
            if (allocation := self._allocation(position)) and allocation.site:
                allocation.name = self._name(position) if address - layout.BASE == allocation.start else ""

    def swapped(self) -> Finding | None:
        """Is the workspace given as the tiling data, and the other way round? Call it before the launch."""
        tiling = next((at for at in self._addresses if _is_tiling(self._name(at))), None)
        workspace = next((at for at in self._addresses if is_workspace(self._name(at))), None)
        if tiling is None or workspace is None or tiling == workspace:
            return None
        as_tiling, as_workspace = self._allocation(tiling), self._allocation(workspace)
        by_contents = as_tiling and as_tiling.fresh and as_workspace and as_workspace.defined
        if not by_contents and not (is_workspace(self._given(tiling)) and _is_tiling(self._given(workspace))):
            return None
        first, second = (self._name(at) for at in sorted((tiling, workspace)))
        evidence = f"`{self._name(tiling)}` gets `{self._given(tiling)}`"
        if by_contents:
            evidence = f"`{self._name(tiling)}` gets memory that nothing has written"
        return Finding(
            "host-misuse",
            "error",
            f"`{self.entry.name}` seems to be given its workspace and its tiling data the wrong way round",
            [*self._launch_line(evidence), self.entry.site.mark(f"takes `{first}`, then `{second}`")],
            why="both are plain pointers, so the compiler cannot tell",
            on_chip="no error, and the kernel takes its sizes from whatever the workspace holds, often zeros",
            help="swap them; the vendor's order is inputs, outputs, workspace, tiling",
        )

    def with_host_pointers(self, findings: list[Finding], host_view: int) -> list[Finding]:
        """A launch's findings, with the fault that a host pointer causes traced back to it.

        `host_view` is what the host adds to an address of ours to reach pinned memory.
        """
        foreign = [
            at for at, address in self._addresses.items()
            if address >= NEARLY_NULL and not 0 <= address - layout.BASE < layout.GM_END
        ]  # fmt: skip
        fault = next((each for each in errors_in(findings) if each.kind in ("crash", "host-misuse")), None)
        if not foreign or not fault:
            return findings
        position = next((at for at in foreign if _mentions(fault.locations, self._name(at))), foreign[0])
        given, name = self._given(position), self._name(position)
        used = [Location(each.file, each.line, "the kernel faults here", each.text) for each in fault.locations[:1]]
        finding = Finding(
            "host-misuse",
            "error",
            f"`{self.entry.name}` is given a pointer to host memory for `{name}`",
            [*self._launch_line(f"passes `{given}`" if given else ""), *self._origin(position, host_view), *used],
            why="the host and the device have separate memories, and a kernel reaches only the device's",
            on_chip="the core faults",
            help="pass memory from `aclrtMalloc`, and copy the data there with `aclrtMemcpy`",
        )
        return [finding, *(each for each in findings if each is not fault)]

    def at_the_call(self, findings: list[Finding]) -> list[Finding]:
        """A library kernel's findings lead to the learner's call. Advice is dropped: they cannot act on it."""
        call = self._launch_line(f"in the kernel of this `{self.entry.name}`")
        return [replace(each, locations=[*call, *each.locations]) for each in findings if each.severity != "advice"]

    def from_own_line(self, finding: Finding) -> Finding:
        """A finding inside the template library starts at the learner's line: in their kernel, or else the launch."""
        inside = finding.locations[0] if finding.locations else None
        if inside is None or not is_template_library(inside.file):
            return finding
        callers = self.entry.module.lines.callers(inside.file, inside.line)
        own = [site.mark("the library is called here") for site in callers]
        own = own or self._launch_line("the library's kernel is launched here")
        own = own or [self.entry.site.mark("this kernel calls the library")]
        fix = LIBRARY_OVERRUN if finding.kind == "out-of-bounds" else finding.help
        return replace(finding, locations=[*own, *finding.locations], help=fix)

    def _launch_line(self, label: str) -> list[Location]:
        return [self.site.mark(label)] if self.site and self.site.line else []

    def _origin(self, position: int, host_view: int) -> Iterator[Location]:
        pinned = self.memory.nearest(self._addresses[position] - host_view)
        if pinned and pinned.on_host and pinned.site:
            yield pinned.site.mark("this memory is pinned, but it is still the host's")
        elif self.site and (variable := re.search(r"(\w+)(?:\.data\(\)|\[.*)?$", self._given(position))):
            origin = self.site.origin
            declares = re.compile(rf"[\w>*&,]\s*[\s*]{variable[1]}\s*[=(\[{{;]")
            for number in range(origin.line - 1, 0, -1):
                if declares.search(text := origin.source[number - 1]):
                    yield Location(origin.file, number, f"`{variable[1]}` comes from here", text)
                    return


def _is_tiling(name: str) -> bool:
    return "tiling" in name.lower()


def _mentions(locations: list[Location], name: str) -> bool:
    return any(re.search(rf"\b{re.escape(name)}", each.text) for each in locations)
