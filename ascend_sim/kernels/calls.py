"""One call of a kernel: copy in, launch, copy back. It keeps its inputs, so that it can be run again."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ascend_sim.device import client, defaults
from ascend_sim.findings import Finding
from ascend_sim.instructions import Array
from ascend_sim.kernels.arrays import Block
from ascend_sim.machine import layout
from ascend_sim.machine.order import Order
from ascend_sim.machine.unwritten import is_workspace
from ascend_sim.machine.watch import Watch
from ascend_sim.runs import Run, launches_from
from ascend_sim.toolchain.images import Image


@dataclass(frozen=True, eq=False)
class KernelCall:
    image: Image
    entry: dict[str, Any]
    configuration: list[list[int]]
    arguments: bytes  # With its pointers still null.
    blocks: list[Block]
    timeout: float
    values: bool = True
    reword: Callable[[Finding], Finding] = lambda finding: finding  # For a kernel that is not written in C++.

    def run(self, order: Order, watch: Watch | None = None, *, in_place: bool = False) -> Run:
        """With `in_place`, results go into the caller's arrays; otherwise into new ones."""
        starts: list[int] = []
        with client.borrowed() as device:
            try:
                module, _ = device.load(self.image)
                device.configure(order, self.timeout, values=self.values, watch=watch)
                arguments = self._copy_in(device, starts)
                device.ask("launch", arguments, module=module, key=self.entry["key"], configuration=self.configuration)
                results = [at for at, block in zip(starts, self.blocks, strict=True) if not is_workspace(block.name)]
                result, rows = device.ask("synchronize", results=results)
                result["findings"] = [self.reword(Finding.from_json(each)).to_json() for each in result["findings"]]
                if result["damaged"]:
                    device.close()  # GM stays mapped here.
                if in_place:
                    defaults.observe(result, rows)
                arrays = self._copy_out(device, starts, result, in_place=in_place)
                if in_place and defaults.witness:
                    defaults.witness(*self._before_and_after([start in result["written"] for start in starts]))
            except client.DeviceError as error:
                findings = [*map(self.reword, error.findings)]
                if in_place:
                    defaults.observe({"findings": [each.to_json() for each in findings], "launches": []}, b"")
                return Run(self.image.arch, findings, [], replay=self.run)
            finally:
                device.free(starts)
        findings = [Finding.from_json(record) for record in result["findings"]]
        return Run(
            self.image.arch,
            findings,
            launches_from(result, rows),
            result["output"],
            0,
            arrays,
            self.run,
            partial(self.run, order),
        )

    def _before_and_after(self, written: list[bool]) -> tuple[list[Array], list[Array]]:
        before, after = [], []
        for block, is_written in zip(self.blocks, written, strict=True):
            for _, array, offset in block.members:
                before += [] if block.contents is None else [Block.view(block.contents, array, offset)]
                after += [array] * is_written
        return before, after

    def _copy_in(self, device: client.Device, starts: list[int]) -> bytes:
        arguments, written = bytearray(self.arguments), []
        for block in self.blocks:
            start = device.allocate(block.size, block.name)
            starts.append(start)
            device.bytes_at(start, block.size)[:] = layout.POISON if block.contents is None else block.contents
            written += [(start + low, start + high) for low, high in block.written]
            for parameter, _, offset in block.members:
                struct.pack_into(
                    "<Q", arguments, self.entry["parameters"][parameter]["offset"], layout.BASE + start + offset
                )
        device.ask("written", runs=written)
        return bytes(arguments)

    def _copy_out(
        self, device: client.Device, starts: list[int], result: dict[str, Any], *, in_place: bool
    ) -> dict[str, Array]:
        arrays = {}
        for block, start in zip(self.blocks, starts, strict=True):
            for parameter, array, offset in block.members:
                name = self.entry["parameters"][parameter]["name"]
                final = Block.view(device.bytes_at(start, block.size), array, offset)
                arrays[name] = array if in_place else final.copy()
                if in_place and array.flags.writeable:
                    array[...] = final
                elif in_place and start in result["written"] and array.tobytes() != final.tobytes():
                    raise ValueError(f"the kernel writes `{name}`, but that array is read-only")
            if in_place and start in result["defined"]:
                block.note_defined()
        return arrays
