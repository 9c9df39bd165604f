"""A native program, with its host `main`. We lend it a device, and collect the results from there."""

from dataclasses import replace
from functools import partial

from ascend_sim.device import client
from ascend_sim.findings import Finding
from ascend_sim.machine.order import Order
from ascend_sim.machine.watch import Watch
from ascend_sim.programs.watch import Watched
from ascend_sim.runs import Run, launches_from
from ascend_sim.toolchain.build import BuildOptions, Source, build_program
from ascend_sim.toolchain.compiler import DEVICE_VARIABLE


class Program(Watched):
    def run(self, order: Order | None = None, watch: Watch | None = None) -> Run:
        with client.borrowed(keep=False) as device:
            device.configure(order or Order(), self.timeout, watch=watch)
            files = (device.gm_file, device.guest_channel.fileno())
            ending = self.watch(self.command, files, {DEVICE_VARIABLE: ",".join(map(str, files))}, device.stop_kernel)
            try:
                result, rows = device.ask("synchronize", abandon=bool(ending.overrun or ending.status < 0))
            except client.DeviceError as error:
                return Run(self.arch, error.findings, [], ending.output, ending.status, replay=self.run)
        findings = ending.explain([Finding.from_json(record) for record in result["findings"]])
        launches = launches_from(result, rows)
        arch = launches[0].chip.arch if launches else self.arch
        quietly = partial(replace(self, stdout=None, stderr=None).run, order)
        return Run(arch, findings, launches, ending.output, ending.status, {}, self.run, quietly, result["graphs"])


def executable(source: Source, options: BuildOptions) -> str:
    """Build a program, while a device starts up for it."""
    client.prepare(unused=True)
    return str(build_program(source, options))
