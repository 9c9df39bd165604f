"""A Python script. It has devices of its own, and writes the results of its kernel calls to a journal for us."""

import json
import tempfile
from dataclasses import asdict, dataclass

from ascend_sim.findings import CompileError, Finding
from ascend_sim.machine.order import Order
from ascend_sim.programs.watch import Watched
from ascend_sim.runs import Launch, Run, launches_from
from ascend_sim.toolchain import home
from ascend_sim.toolchain.compiler import python_command


@dataclass(frozen=True)
class Script(Watched):
    """`command` is the script's path and arguments. The other fields are defaults for its kernel calls."""

    simt: bool = False

    def run(self, order: Order | None = None) -> Run:
        """Raises CompileError if the script ended with one."""
        settings = {"arch": self.arch, "simt": self.simt, "timeout": self.timeout, **asdict(order or Order())}
        python = python_command("from ascend_sim.device.script_host import main; main()")
        findings: dict[tuple[object, ...], Finding] = {}
        launches: list[Launch] = []
        with tempfile.TemporaryFile() as journal:
            command = [*python, str(journal.fileno()), json.dumps(settings), *self.command]
            ending = self.watch(command, [journal.fileno()], {**home.environment(), "PYTHONUNBUFFERED": "1"})
            journal.seek(0)
            # A script that is killed may leave half an entry.
            while (line := journal.readline()).endswith(b"\n"):
                result, size = json.loads(line)
                if len(rows := journal.read(size)) < size:
                    break
                found = [Finding.from_json(record) for record in result["findings"]]
                if result.get("uncompiled"):
                    raise CompileError([*findings.values(), *found])
                launches += launches_from(result, rows)
                for finding in found:
                    cause = (finding.kind, finding.message, *((place.file, place.line) for place in finding.locations))
                    if (first := findings.setdefault(cause, finding)) is not finding:
                        first.count += finding.count
        arch = launches[0].chip.arch if launches else self.arch
        return Run(arch, ending.explain([*findings.values()]), launches, ending.output, ending.status, replay=self.run)
