"""Builds an operator's kernel: once for each row of types, and each tiling key or choice of template arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ascend_sim.toolchain import build, driver
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.compiler import INCLUDE
from ascend_sim.toolchain.images import Image
from ascend_sim.toolchain.packages.operators import TYPES, Operator, records_of, refusal

_ONLY_SOME = ("--tiling_key=", "--kernel-template-input=")
_PRINT_CHOICES = "int main() { ascend_sim::print_choices(g_tilingDeclareParams, g_tilingSelectParams); }"
# As `ASCENDC_TPL_AIV_ONLY` and its kin are numbered.
_CORES = ("__vector__", "__cube__", "__mix__(0, 1)", "__mix__(1, 0)", "__mix__(1, 1)", "__mix__(1, 2)")


@dataclass(frozen=True)
class Kernel:
    source: Source
    options: Sequence[str] = ()  # From `npu_op_kernel_options`.


class Build(NamedTuple):
    row: int
    key: int
    symbol: str
    image: Image


class _Variant(NamedTuple):
    key: int
    name: str  # As C++ writes it.
    defines: tuple[str, ...]


def builds_of(operator: Operator, kernel: Kernel, arch: str) -> Iterator[Build]:
    options = _options(kernel, arch)
    names = [each.name.upper() for each in (*operator.inputs, *operator.outputs)]
    for row, types in enumerate(operator.rows):
        defines = {f"DTYPE_{name}={TYPES[code]}" for name, code in zip(names, types, strict=True)}
        own = replace(options, defines=(*sorted(defines), *options.defines))
        groups = defaultdict(list)  # What needs the same macros is compiled together.
        for variant in _variants(operator, kernel, own, types):
            groups[variant.defines].append(variant)
        for more, group in groups.items():
            chosen = replace(own, defines=(*own.defines, *more))
            result, symbols = build.build_instances(kernel.source, chosen, [each.name for each in group])
            yield from (Build(row, each.key, symbols[each.name], result.image) for each in group)


def _options(kernel: Kernel, arch: str) -> BuildOptions:
    words = [word for word in kernel.options if not word.startswith((*_ONLY_SOME, "--save-temp-files"))]
    try:
        options = driver.parse([*words, f"--npu-arch={arch}"]).build_options()
    except driver.UsageError as error:
        raise refusal(f"in `npu_op_kernel_options`: {error}") from None
    macros = ("-include", str(INCLUDE / "ascend_sim" / "packaged_kernel.h"))
    return replace(options, preprocessor=(*macros, *options.preprocessor))


def _variants(operator: Operator, kernel: Kernel, options: BuildOptions, types: list[int]) -> list[_Variant]:
    words = build.words_of(kernel.source, options)
    if (operator.snake_name, "(") not in pairwise(words):
        message = f"{kernel.source.name} has no kernel `{operator.snake_name}`, which operator `{operator.type}` needs"
        raise refusal(message, "a kernel bears its operator's name, in lower case with underscores")
    if "g_tilingSelectParams" in words:
        variants = list(_instances(operator, kernel, options, types))
    else:
        keys = sorted(set(map(_key, re.findall(r"TILING_KEY_VAR==\(([^;{]*?)\)\)", "".join(words))))) or [0]
        variants = [_Variant(key, operator.snake_name, (f"TILING_KEY_VAR={key}ULL",)) for key in keys]
    wanted = _setting(kernel, "--tiling_key=").split(",")
    return [each for each in variants if wanted == [""] or str(each.key) in wanted]


def _key(text: str) -> int:
    try:
        return int(text.strip("()").rstrip("uUlL"), 0)
    except ValueError:
        message = f"ascend-sim cannot tell the value of the tiling key `{text}`"
        raise refusal(message, "write a number, or a macro for one", "not-implemented") from None


def _instances(operator: Operator, kernel: Kernel, options: BuildOptions, types: list[int]) -> Iterator[_Variant]:
    """The C++ that encodes a tiling key at run time also lists what `ASCENDC_TPL_SEL` allows."""
    pairs = (each.partition("=") for each in re.split(r"[;\s]", _setting(kernel, "--kernel-template-input=")) if each)
    wanted = {name: values.split(",") for name, _, values in pairs}
    program = build.build_program(replace(kernel.source, appendix=_PRINT_CHOICES), options)
    for _, key, cores, tiling_struct, *arguments in records_of(program):
        spelt, fits = {}, True
        for name, value, is_type, tied_to, index in arguments:
            if is_type and value not in TYPES:
                raise refusal(f"ascend-sim cannot package the type of `{name}` yet", kind="not-implemented")
            spelt[name] = TYPES[value] if is_type else str(value)
            tied = {"input": types[: len(operator.inputs)], "output": types[len(operator.inputs) :]}.get(tied_to)
            fits &= not (is_type and tied) or [value] == (tied or [])[index : index + 1]
        if unknown := wanted.keys() - spelt.keys():
            raise refusal(f"`--kernel-template-input` names `{min(unknown)}`, which `{operator.type}` does not declare")
        if fits and all(spelt[name] in values for name, values in wanted.items()):
            defines = [f"__global__=__global__ {_CORES[cores]}"] if cores >= 0 else []
            defines += [f"ASCEND_SIM_TILING={tiling_struct}"] if tiling_struct else []
            yield _Variant(key, f"{operator.snake_name}<{', '.join(spelt.values())}>", tuple(defines))


def _setting(kernel: Kernel, option: str) -> str:
    return next((word.removeprefix(option) for word in reversed(kernel.options) if word.startswith(option)), "")
