"""`%%ascendc`: a cell of Ascend C. With a `main` it runs; without one, its kernels become Python names."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from IPython.core.error import UsageError
from IPython.core.magic_arguments import MagicArgumentParser

import ascend_sim
from ascend_sim import limits, views
from ascend_sim.chips import CHIPS, DEFAULT_ARCH
from ascend_sim.device import client, progress
from ascend_sim.kernels import Kernel, Library
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, executable, text_sink
from ascend_sim.runs import Run
from ascend_sim.teaching import answers
from ascend_sim.toolchain import home
from ascend_sim.toolchain.build import BuildOptions, Source

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_COMMENTS = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_BINDING = re.compile(r"\b(TORCH_LIBRARY|PYBIND11_MODULE|REG_AUTO_MAPPING_OP)")
_MAIN = re.compile(r"\bint(?:32_t)?\s+main\s*\(")

parser = MagicArgumentParser(prog="%%ascendc")
parser.add_argument("name", nargs="?", help="a Python name for the cell's kernels or, if it has a main, for its run")
parser.add_argument("--arch", "--npu-arch", choices=list(CHIPS), default=DEFAULT_ARCH)
parser.add_argument("--enable-simt", action="store_true", help="make kernels that name no kind of core SIMT kernels")
parser.add_argument("--cce-auto-sync", choices=["on", "off"], default="on")
parser.add_argument("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]")
parser.add_argument("--timeout", type=float, default=limits.TIMEOUT_SECONDS, help="seconds, for a cell with a main")
parser.add_argument("--seed", type=int, help="run a main's kernels in another order that the chip allows")
parser.add_argument("--no-check", action="store_true", help="show a main's failed run instead of raising")


def run_cell(shell: "InteractiveShell", line: str, cell: str) -> Library | Run | None:
    try:
        arguments = parser.parse_args(shlex.split(line, comments=True))
    except ValueError as error:
        raise UsageError(str(error)) from None
    if problem := limits.timeout_problem(arguments.timeout):
        raise UsageError(problem)
    if arguments.name and not arguments.name.isidentifier():
        raise UsageError(f"{arguments.name!r} cannot be a Python name")
    names = shell.user_ns
    if arguments.name:
        answers.cells[arguments.name] = cell
    # If this cell fails, the next must not quietly use what an earlier version of it built.
    for word in {arguments.name, *re.findall(r"__global__[^;{]*?(\w+)\s*\([^;{]*\{", _without_qualifiers(cell))}:
        if isinstance(names.get(word), Kernel | Library | Run):
            del names[word]

    # The first line is the magic's own, so that line numbers are the ones that the notebook shows.
    source = Source(f"{arguments.name or 'cell'}.asc", "\n" + cell.removeprefix("\ufeff"))
    options = BuildOptions(
        arguments.arch,
        arguments.enable_simt,
        arguments.cce_auto_sync == "on",
        defines=tuple(arguments.defines),
        preprocessor=("-iquote", str(Path.cwd())),
    )
    result: Library | Run
    if _BINDING.search(code := _COMMENTS.sub("", cell)) and not _MAIN.search(code):
        _bind(names, source, options)
        return None
    if _MAIN.search(code):
        command, show = [executable(source, options)], text_sink(lambda text: sys.stdout.write(text))
        result = Program(command, options.arch, arguments.timeout, show).run(Order(arguments.seed))
        client.prepare(unused=True)
    else:
        result = Library(source, options)
        names.update(result.kernels)
    if arguments.name and not isinstance(names.get(arguments.name), Kernel):
        names[arguments.name] = result
    return result.check() if isinstance(result, Run) and not arguments.no_check else result


def _bind(names: dict[str, object], source: Source, options: BuildOptions) -> None:
    """A C++ binding for torch. A pybind11 module becomes a Python name."""
    from ascend_sim.frameworks.pytorch import cells

    with progress.shown(doing="Compiling the binding"):
        module = cells.load(source, options)
    if module.__name__ in sys.modules:
        names[module.__name__] = module


def _without_qualifiers(cell: str) -> str:
    return re.sub(r"\b__\w+__\s*\([^()]*\)", "", cell)


def load_ipython_extension(shell: "InteractiveShell") -> None:
    def ascendc(line: str, cell: str) -> Library | Run | None:
        return run_cell(shell, line, cell)

    ascendc.__doc__ = f"{__doc__}\n\n{parser.format_help()}"
    shell.register_magic_function(ascendc, "cell")
    shell.events.register("pre_run_cell", answers.note_python)
    for name in ("half", "bfloat16_t"):
        shell.user_ns.setdefault(name, getattr(ascend_sim, name))
    client.prepare()
    os.environ.update(home.environment())  # For `!bisheng` and `!cmake`.
    sys.path.insert(0, str(home.STAND_INS))
    views.warm_up()
    progress.show = views.bars.in_notebook if hasattr(shell, "kernel") else views.bars.in_terminal
