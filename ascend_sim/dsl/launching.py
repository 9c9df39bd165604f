"""From a compiled Python kernel to a launch. From here on it is Ascend C like any other."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ascend_sim.dsl.code import Code, Line, writing
from ascend_sim.dsl.expressions import Compilation
from ascend_sim.dsl.functions import Function
from ascend_sim.dsl.language import Language
from ascend_sim.dsl.values import dtype_of
from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.kernels import Kernel, Library
from ascend_sim.toolchain.build import BuildOptions, Source, Translation
from ascend_sim.toolchain.images import TRANSLATED, Place

OPTIONS = ("check", "seed", "timeout", "echo", "compute")
_HEADING = ('#include "kernel_operator.h"', "using namespace AscendC;")


@dataclass(frozen=True)
class Program:
    """One kernel in Ascend C."""

    language: Language
    lines: tuple[tuple[str, Place], ...]
    sources: tuple[tuple[str, str], ...]
    defines: tuple[str, ...]
    auto_sync: bool = True

    def kernel(self) -> Kernel:
        return _built(self)

    def __str__(self) -> str:
        """With each line of Python as a comment, above what it became."""
        python = {file: text.split("\n") for file, text in self.sources}
        shown, last = [f"// Build with -D{each}" for each in self.defines], None
        for text, place in self.lines:
            indent = text[: len(text) - len(text.lstrip())]
            if indent and place[:2] != last and not text.lstrip().startswith("}"):
                shown.append(f"{indent}// {place.line}: {python[place.file][place.line - 1].strip().rstrip(chr(92))}")
            shown.append(text)
            last = place[:2]
        return "\n".join(shown) + "\n"


@contextmanager
def compiling(language: Language, function: Function, name: str) -> Iterator[Compilation]:
    compilation = Compilation(language, Code(Place("", 0)))
    compilation.code.place = Place(compilation.file_of(function), function.tree.lineno)
    compilation.code.name = compilation.code.fresh("void", name)
    with writing(compilation.code):
        yield compilation


def program(compilation: Compilation, head: Place, parameters: Sequence[str], kind: str = "") -> Program:
    """`kind` is the kernel's qualifier. Left out, it follows from the pipes that the kernel uses."""
    code = compilation.code
    is_mix = len(code.units) == 2
    kind = kind or ("__mix__(1, 2)" if is_mix else "__cube__" if "AIC" in code.units else "__vector__")
    declarations = ", ".join(f"{code.types[each]} {each}" for each in parameters)

    def indented(line: Line, depth: int) -> tuple[str, Place]:
        guard = f"if ASCEND_IS_{line.unit} " if is_mix and line.unit else ""
        return "    " * (line.depth + depth) + guard + line.text, line.place

    lines = [
        *((text, head) for text in _HEADING),
        *(indented(line, 0) for line in code.preamble),
        ("", head),
        (f"__global__ {kind} void {code.name}({declarations}) {{", head),
        *(indented(line, 1) for line in code.top if line.text),
        ("}", head),
    ]
    return Program(compilation.language, tuple(lines), tuple(compilation.sources.items()), tuple(sorted(code.defines)))


@lru_cache(64)
def _built(made: Program) -> Kernel:
    sources, places = dict(made.sources), [place for _, place in made.lines]
    translation = Translation(sources, places, made.language.reword)
    source = Source(TRANSLATED, "\n".join(text for text, _ in made.lines), translation=translation)
    try:
        (kernel,) = Library(source, BuildOptions(made.language.arch, auto_sync=made.auto_sync, defines=made.defines))
    except CompileError as error:
        raise CompileError([_in_python(finding, translation) for finding in error.findings[:1]]) from None
    return kernel


def _in_python(finding: Finding, translation: Translation) -> Finding:
    """Our own checks come first, so this is seldom reached: g++ has refused what we made of a line."""
    lines = [
        each.line for each in finding.locations if each.file == TRANSLATED and each.line <= len(translation.places)
    ]
    if not lines:
        return finding
    file, line, api, _ = translation.places[lines[0] - 1]
    location = Location(file, line, text=translation.sources[file].split("\n")[line - 1])
    message = f"`{api}` does not take arguments of these types" if api else "this line cannot be compiled"
    return replace(finding, message=message, locations=[location], help="")


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return isinstance(value, np.ndarray) or (torch is not None and isinstance(value, torch.Tensor))


def on_host(tensor: Any) -> Any:
    """A CPU tensor of torch's as an array with the same memory. Anything else stays as it is."""
    if isinstance(tensor, np.ndarray) or tensor.device.type != "cpu":
        return tensor
    number = dtype_of(tensor.dtype).number
    bits = getattr(sys.modules["torch"], f"int{8 * number.size}")
    return tensor.detach().view(bits).numpy().view(number.storage)


def dump(made: Program, name: str, folder: str | None) -> None:
    if folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{name}.asc").write_text(str(made), "utf-8")


def take_options(keywords: dict[str, Any], function: Function) -> dict[str, Any]:
    """Removes from a call's keywords those that every kernel takes, unless the function has such a parameter."""
    ours = [name for name in OPTIONS if name in keywords and name not in function.signature.parameters]
    return {name: keywords.pop(name) for name in ours}


def launch(made: Program, blocks: Any, values: Sequence[Any], options: dict[str, Any]) -> Any:
    """The run, unless the tensors are on the `npu` device, whose launches return nothing."""
    return made.kernel()[blocks](*(on_host(value) if is_tensor(value) else value for value in values), **options)


class Listing(str):
    """Text that a notebook shows as C++."""

    def _repr_markdown_(self) -> str:
        return f"````cpp\n{self}````"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))


def ascend_c(kernel: Any) -> Listing:
    """The Ascend C that ascend-sim made for the latest launch of a pyasc kernel, or of a CANNBotDSL host function."""
    if not hasattr(kernel, "programs"):
        raise TypeError(f"`ascend_c` takes an `@asc.jit` kernel or a `@host` function, not {kernel!r}")
    if not kernel.programs:
        raise ValueError("launch it first: its Ascend C depends on the types and constants that it is given")
    return Listing("\n".join(map(str, kernel.programs)))
