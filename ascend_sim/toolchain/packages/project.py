"""Builds the package of a CMake project, from the notes that `cmake/Packages.cmake` has taken of its calls."""

import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from ascend_sim.chips.catalogue import arch_of
from ascend_sim.findings import CompileError, SetupError
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.packages import products
from ascend_sim.toolchain.packages.assembly import assemble
from ascend_sim.toolchain.packages.kernels import Kernel
from ascend_sim.toolchain.packages.operators import Operator, refusal


class Project:
    def __init__(self, folder: Path) -> None:
        """A note is a line of words with tabs between, and its first word is its kind."""
        self.staged = folder / "staged"
        self.notes: defaultdict[str, list[list[str]]] = defaultdict(list)
        for path in sorted(folder.glob("*.notes")):
            for kind, *words in (line.split("\t") for line in path.read_text().splitlines()):
                self.notes[kind].append(words)
        self.name, self.type, self.destination = self.notes["package"][0]

    def _words(self, kind: str) -> list[str]:
        return list(dict.fromkeys(word for words in self.notes[kind] for word in words if word))

    def build(self) -> None:
        if not re.fullmatch(r"\w[\w.+-]*", self.name):
            raise refusal(f"`{self.name}` cannot name a package", "use letters, digits and underscores")
        search = tuple(f"-I{path}" for path in self._words("includes"))
        options = BuildOptions(defines=tuple(self._words("defines")), preprocessor=search)
        archs = [arch_of(unit) for unit in self._words("units")]
        package = assemble([Source(path) for path in self._words("hosts")], options, archs, self._kernel)
        known = {"", "ALL", *(each.type for each in package.operators)}
        if missing := {words[0] for kind in ("kernel", "options") for words in self.notes[kind]} - known:
            fix = "check its spelling, its `OP_ADD`, and that its file is among those of `npu_op_code_gen`"
            raise refusal(f"the project names an operator `{min(missing)}`, which no host file defines", fix)
        shutil.rmtree(self.staged, ignore_errors=True)
        if self.type == "RUN":
            products.write_vendor_folder(package, self.staged)
        else:
            stem = "".join(self._words("output_name"))
            products.write_library(package, self.name, self.staged, static=self.type == "STATIC", stem=stem)
        print(f"Built {', '.join(each.type for each in package.operators)} for simulated {package.arch}")

    def _applying(self, kind: str, operator: Operator, arch: str, general: str) -> list[list[str]]:
        """The notes for all operators, then those for this one."""
        notes = [each for scope in (general, operator.type) for each in self.notes[kind] if each[0] == scope]
        return [rest for _, units, *rest in notes if not units or arch in map(arch_of, units.split())]

    def _kernel(self, operator: Operator, arch: str) -> Kernel:
        if not (bases := self._words("base")):
            raise refusal("the package has no kernels", "call `npu_op_kernel_library`")
        places = [*reversed(self._applying("kernel", operator, arch, "")), ["", ""]]
        paths = [Path(bases[0], folder, file or f"{operator.snake_name}.cpp") for folder, file in places]
        # A file that is named outright must exist.
        path = paths[0] if places[0][1] else next(filter(Path.is_file, paths), paths[0])
        if not path.is_file():
            fix = "give its place to `npu_op_kernel_sources`, with OP_TYPE and KERNEL_FILE"
            raise refusal(f"the kernel of `{operator.type}` should be in {path}, and there is no such file", fix)
        options = " ".join(word for words in self._applying("options", operator, arch, "ALL") for word in words)
        return Kernel(Source(str(path)), shlex.split(options))


def main() -> int:
    """Arguments: the target, `binary` or `package`, and the folder of notes."""
    target, folder = sys.argv[1:]
    try:
        project = Project(Path(folder))
        if target == "binary":
            project.build()
        else:
            products.write_installer(project.name, project.staged, Path(project.destination))
    except (CompileError, SetupError, OSError, subprocess.SubprocessError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0
