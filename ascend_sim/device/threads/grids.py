"""A launch of a SIMT kernel. Each core runs one block after another natively, without coming back to Python."""

import math
from collections import deque

import numpy as np

from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.clocks import History
from ascend_sim.chips import Pipe, Space, Unit
from ascend_sim.chips.layouts import padded
from ascend_sim.device.threads.driver import Driver, sample, spread_over
from ascend_sim.device.threads.native import BlockQueue, Task
from ascend_sim.isa.simt import blocks
from ascend_sim.machine import layout
from ascend_sim.machine.calls import Call
from ascend_sim.machine.core import Core
from ascend_sim.machine.launch import Launch
from ascend_sim.machine.trace import Operation, pack_row
from ascend_sim.timing.blocks import lay_out

SAMPLED_BLOCKS = 4
INTERLEAVED_BLOCKS = 4  # In another order than the default. More start only while all of these wait.
GAP_BYTES = 16384  # Between shared arrays, so that an overrun of one is not a legal access to the next.
BANK_PERIOD = 512


class ThreadLaunch(Launch):
    def _run_blocks(self) -> None:
        assert self.grid.threads
        shape, size = self.grid.threads
        self._current = Core(self, Unit.AIV, 0, self.program.header(0))
        self._current.history = History(0, "")
        driver = self._driver = Driver(self, shape, hybrid=False)
        driver.names.block = size
        driver.facts = {"shared_bytes": self.grid.dynamic_ub, "bound": driver.program.entry.bound}
        queue = BlockQueue(self.scheduler.blocks(self.grid.blocks))
        sample(queue, spread_over(self.grid.blocks, SAMPLED_BLOCKS), math.prod(size))

        running: deque[int] = deque()
        started = waits = 0
        while running or queue.waiting:
            wanted = waits >= len(running) or (self.scheduler.reorders and len(running) < INTERLEAVED_BLOCKS)
            if queue.waiting and wanted and started < self.resident_blocks:
                driver.native.start(started, Task(driver.program.entry.run, driver.program.arguments, queue, size))
                running.appendleft(started)
                started += 1
            place = running.popleft()
            stalled = driver.advance(place, self._shared_array)
            self._progress[0] = max(int(queue.words[0]) - len(running) - 1, 0)
            waits = waits + 1 if stalled else 0
            if stalled is not None:
                running.append(place)
        self._lay_out_in_time(queue)

    def _shared_array(self, call: Call, name: str, declaration: int, size: int | None) -> Buffer:
        driver, length = self._driver, self.grid.dynamic_ub if size is None else size
        for array in driver.arrays:
            if (array.number, array.end - array.start) == (declaration, length):
                return array
        driver.facts["shared_bytes"] += size or 0
        if problem := blocks.shared_problem(call.chip, driver.facts["shared_bytes"]):
            raise call.fault(
                "capacity",
                f"with `{name}`, a block needs {problem}",
                on_chip="the launch fails",
                help="use smaller `__ubuf__` arrays",
            )
        end = max((array.end for array in driver.arrays), default=0)
        gap = GAP_BYTES if end < layout.SPACE_BYTES // 2 else 0
        return Buffer(
            Space.UB,
            start := padded(end + gap, BANK_PERIOD),
            start + length,
            call.site,
            "array",
            declaration,
            0,
            name,
        )

    def _lay_out_in_time(self, queue: BlockQueue) -> None:
        """Each block goes to the core that is free first, whatever the order in which we ran them."""
        driver = self._driver
        cycles = driver.cycles(np.sort(queue.rows, order="number"), driver.rates())
        detail = f"{math.prod(driver.names.block)} threads"
        operation = self.recorder.declare(Operation("instruction", Pipe.V, self.program.site, detail))
        for number, (start, end, core) in enumerate(lay_out(self.chip, self.resident_blocks, cycles)):
            self.cycles = max(self.cycles, end)
            span = {"block": number, "start": start, "end": end}
            self.cores.append({"label": f"core {core}", "unit": Unit.AIV, "threads": True, **span})
            self.recorder.rows += pack_row(operation, number, 0, start, end, 0)
