"""Puts a package together: its objects, which any kind of library can be made of, and its headers."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascend_sim.chips import CHIPS
from ascend_sim.chips.catalogue import arch_of
from ascend_sim.toolchain import build
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.cache import built, digest, stored
from ascend_sim.toolchain.packages.kernels import Kernel, builds_of
from ascend_sim.toolchain.packages.operators import Operator, plain_object, read_operators, refusal

UNITS = {arch: chip.families[0].lower() for arch, chip in CHIPS.items()}


@dataclass(frozen=True)
class Package:
    arch: str
    operators: list[Operator]
    objects: list[Path]
    files: list[str]  # The learner's host files.

    def write_headers(self, calls: Path, prototypes: Path) -> None:
        for folder in (calls, prototypes):
            folder.mkdir(parents=True, exist_ok=True)
        (prototypes / "op_proto.h").write_text(f"#pragma once\n{_prototypes(self.operators)}")
        for operator in self.operators:
            (calls / f"aclnn_{operator.snake_name}.h").write_text(operator.header)


def assemble(
    hosts: Sequence[Source], options: BuildOptions, archs: Sequence[str], kernel_of: Callable[[Operator, str], Kernel]
) -> Package:
    """It is for the newest of `archs` that all its operators have a configuration for."""
    if not (archs := sorted(UNITS.keys() & set(archs), reverse=True)):
        raise refusal(
            "the package names no chip that ascend-sim has", f"put {' or '.join(UNITS.values())} in ASCEND_COMPUTE_UNIT"
        )
    objects = [build.build_object(source, replace(options, arch=archs[0])) for source in hosts]
    operators = read_operators(objects)
    arch = next((arch for arch in archs if all(_serves(each, arch) for each in operators)), None)
    if arch is None:
        lacking, unit = next(each for each in operators if not _serves(each, archs[0])), UNITS[archs[0]]
        raise refusal(f'operator `{lacking.type}` is built for {unit}, but lacks `AddConfig("{unit}")`')
    if arch != archs[0]:
        objects = [build.build_object(source, replace(options, arch=arch)) for source in hosts]
    code = [_prototypes(operators)]
    for operator in operators:
        code += _kernel_table(operator, kernel_of(operator, arch), arch)
        code += [f"{head} {{ {body} }}" for head, body in operator.functions]
        code.append(f'ASCEND_SIM_MAP_OP({operator.type}, ascend_sim::node_of("{operator.type}"));')
    paths = [plain_object("\n".join(code)), *(each.path for each in objects)]
    return Package(arch, operators, paths, [file for each in objects for file in each.sources])


def program_with(host: Source, kernel: Source, caller: Source, options: BuildOptions) -> Path:
    """A program of `caller` and a package of one operator. The options' limits on graded code are for `host`."""
    package = assemble([host], options, [options.arch], lambda *_: Kernel(kernel))
    headers = built(f"{digest(package.operators)}.headers", lambda path: package.write_headers(path, path))
    main = build.build_object(caller, BuildOptions(options.arch, preprocessor=("-I", str(headers))))
    objects = [main.path, *package.objects]
    return built(f"{digest(objects)}.exe", lambda path: build.link(objects, path, package.files, host))


def _serves(operator: Operator, arch: str) -> bool:
    return arch in map(arch_of, operator.units)


def _prototypes(operators: Sequence[Operator]) -> str:
    return f'#include "graph/operator_reg.h"\nnamespace ge {{\n{"".join(each.prototype for each in operators)}}}\n'


def _kernel_table(operator: Operator, kernel: Kernel, arch: str) -> Iterator[str]:
    builds = list(builds_of(operator, kernel, arch))
    if not builds:
        raise refusal(f"the kernel options leave no kernel of `{operator.type}` to build")
    for image in {each.image.name: each.image for each in builds}.values():
        label, path = (
            f"{operator.type}_{image.name}",
            json.dumps(str(stored(bytes(image), ".image")), ensure_ascii=False),
        )
        included = json.dumps(f".section .rodata\n{label}: .incbin {path}\n.text", ensure_ascii=False)
        yield f'asm({included});\nextern "C" __attribute__((visibility("hidden"))) const char {label}[];'
    entries = ", ".join(
        f'{{{row}, {key}ULL, "{symbol}", {{{operator.type}_{image.name}, {len(bytes(image))}}}}}'
        for row, key, symbol, image in builds
    )
    name, soc = operator.type, CHIPS[arch].soc
    yield f'static bool {name}_has_kernels = ascend_sim::add_kernels("{name}", "{soc}", {{{entries}}});'
