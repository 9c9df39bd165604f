"""Takes torch out of a binding's device build, which would otherwise spend seconds on headers that no kernel uses.

Torch's headers are replaced by empty ones, and the declarations that need them are dropped. This goes by names, so it
can drop too much or too little. The compiler then refuses the rest, and the source is built whole.
"""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ascend_sim.findings import CompileError
from ascend_sim.toolchain.cache import built, digest
from ascend_sim.toolchain.tokens import Tokens

_HEADER = re.compile(r'#\s*include\s*[<"]((?:torch|torch_npu|ATen|c10|pybind11)(?:/\w+)+\.h|Python\.h)[>"]')
_NAMESPACES = ("at", "torch", "c10", "c10_npu", "at_npu", "torch_npu", "py", "pybind11")
_GLOBAL_NAME = re.compile(r"(?:TORCH|C10|AT|PYBIND11|PY)_\w+|Py[A-Z_]\w+")
_CONDITION = re.compile(rf"#\s*(?:el)?if.*\b(?:{_GLOBAL_NAME.pattern})")
_ON_DEVICE = {
    "__global__",
    "__aicore__",
    "__callee__",
    "__simd_vf__",
    "__simd_callee__",
    "__simt_vf__",
    "__simt_callee__",
}
_KEY = re.compile(r'"\*?(Z[^"\n]+)E17ascend_sim_kernel"')


class NeedsTorchError(Exception):
    """The device build may depend on torch's headers."""


def empty_headers(texts: Iterable[str]) -> Path:
    """A folder of those that these files include."""
    text = "\n".join(texts)
    if _CONDITION.search(text):
        raise NeedsTorchError
    names = sorted(set(_HEADER.findall(text)))

    def write(folder: Path) -> None:
        folder.mkdir()
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()

    return built(f"empty-{digest(names)}", write)


def pruned(tokens: Tokens) -> Tokens:
    """Without the declarations that name torch, and the host functions that name those. Lines keep their numbers."""
    dropped: set[str] = set()
    for declaration in _declarations(tokens, 0, len(tokens)):
        words = {tokens.at(index) for index in declaration}
        if words & _ON_DEVICE:
            continue
        head = tokens.outermost(declaration.start, declaration.stop)
        after_name = next((index for index in head if tokens.at(index) in set("(=;{")), declaration.start)
        is_function = (
            tokens.at(after_name) == "(" and "constexpr" not in tokens.original[declaration.start : after_name]
        )
        if any(_is_torch_s(tokens, index) for index in declaration) or (is_function and words & dropped):
            if tokens.at(declaration.start) == "template" and not is_function:
                raise NeedsTorchError  # Without a specialisation, a kernel would quietly get the general form.
            dropped.add("Tensor" if tokens.at(after_name - 2) == "namespace" else tokens.at(after_name - 1))
            tokens.erase(declaration)
    return Tokens(bytes(tokens))


def is_unrelated(error: CompileError, tokens: Tokens) -> bool:
    """Is its first finding above all that names torch? Then the whole source has the same mistake."""
    first = next((index for index in range(len(tokens)) if _is_torch_s(tokens, index)), len(tokens))
    above = {tokens.place(index) for index in range(first)} - {tokens.place(first)}
    places = {(location.file, location.line) for location in error.findings[0].locations}
    return bool(places) and places <= above


def missing_kernels(host: Path, device: Path) -> list[str]:
    """Those in the host's assembly alone, named as in C++: instances of templates that dropped code launches."""
    ours, theirs = (set(_KEY.findall(path.read_text(errors="replace"))) for path in (device, host))
    if not (symbols := [f"_{key}" for key in sorted(theirs - ours)]):
        return []
    names = subprocess.run(["c++filt", "--no-params", *symbols], capture_output=True, text=True, check=True).stdout
    return names.replace("(anonymous namespace)::", "").splitlines()


def _is_torch_s(tokens: Tokens, index: int) -> bool:
    if tokens.at(index) in _NAMESPACES:
        return tokens.at(index + 1) == "::" or "namespace" in (tokens.at(index - 1), tokens.at(index - 3))
    return bool(_GLOBAL_NAME.fullmatch(tokens.at(index)))


def _declarations(tokens: Tokens, start: int, end: int) -> Iterator[range]:
    """Those at namespace scope."""
    for index in tokens.outermost(start, end):
        head = tokens.original[start : min(start + 2, index)]
        if tokens.at(index) == ";":
            yield range(start, index + 1)
            start = index + 1
        elif tokens.at(index) == "{" and ("namespace" in head or (head == ["extern", '"C"'] and index == start + 2)):
            yield from _declarations(tokens, index + 1, tokens.closer(index))
            start = tokens.closer(index) + 1
        elif tokens.at(index) == "{" and tokens.at(tokens.closer(index) + 1) not in set(";,({"):
            yield range(start, tokens.closer(index) + 1)
            start = tokens.closer(index) + 1
