"""Builds an operator package, for the `npu_op_*` CMake functions: a library, its `aclnn` headers and `op_proto.h`."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ascend_sim import limits
from ascend_sim.chips.catalogue import ARCH_OF_FAMILY
from ascend_sim.findings import CompileError, Finding, SetupError
from ascend_sim.toolchain import build
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.cache import stored
from ascend_sim.toolchain.compiler import INCLUDE

UNITS = {family.lower(): arch for family, arch in ARCH_OF_FAMILY.items()}
# By the value of `ge::DataType`.
TYPES = {
    0: "float", 1: "half", 2: "int8_t", 3: "int32_t", 4: "uint8_t", 6: "int16_t", 7: "uint16_t", 8: "uint32_t",
    9: "int64_t", 10: "uint64_t", 12: "bool", 27: "bfloat16_t",
}  # fmt: skip


class Parameter(NamedTuple):
    name: str
    types: list[int]


@dataclass
class Operator:
    type: str
    inputs: list[Parameter] = field(default_factory=list)
    outputs: list[Parameter] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)  # With their C types.
    units: list[str] = field(default_factory=list)

    @property
    def snake_name(self) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.type).lower()

    @property
    def functions(self) -> tuple[str, str]:
        """The heads of its two C functions."""
        parameters = [f"const aclTensor* {each.name}" for each in self.inputs]
        parameters += [f"{kind} {name}" for name, kind in self.attributes.items()]
        parameters += [f"const aclTensor* {each.name}" for each in self.outputs]
        start = f'extern "C" aclnnStatus aclnn{self.type}'
        return (
            f"{start}GetWorkspaceSize({', '.join(parameters)}, uint64_t* workspaceSize, aclOpExecutor** executor)",
            f"{start}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
        )

    @property
    def prototype(self) -> str:
        lines = [
            f"    .{macro}({name}, TensorType({{{', '.join(f'DataType({code})' for code in sorted(set(types)))}}}))\n"
            for macro, parameters in (("INPUT", self.inputs), ("OUTPUT", self.outputs))
            for name, types in parameters
        ]
        return f"REG_OP({self.type})\n{''.join(lines)}    .OP_END_FACTORY_REG({self.type});\n"


def _refusal(message: str, kind: str = "compile") -> CompileError:
    return CompileError([Finding(kind, "error", message)])


def _read_operators(objects: Sequence[Path], files: Sequence[str], folder: Path) -> list[Operator]:
    main = stored(b"#include <ascend_sim/package.h>\nint main() { ascend_sim::print_operators(); }", ".cpp")
    build.link(["-I", INCLUDE, main, *objects], folder / "describe", files)
    printed = subprocess.run([folder / "describe"], stdout=subprocess.PIPE, check=True, timeout=limits.TIMEOUT_SECONDS)
    operators: list[Operator] = []
    for kind, name, *rest in (json.loads(line) for line in printed.stdout.splitlines() if line.startswith(b'["')):
        if kind == "operator":
            if not rest[0]:
                raise _refusal(f"operator `{name}` has no tiling function: call `AICore().SetTiling`")
            operators.append(Operator(name))
        elif kind == "unit":
            operators[-1].units.append(name)
        elif kind == "attribute":
            operators[-1].attributes[name] = rest[0]
        else:
            required, formats, *types = rest
            about, first = f"`{name}` of `{operators[-1].type}`", next(iter(operators[-1].inputs), None)
            if not required or not TYPES.keys() >= set(types):
                raise _refusal(
                    f"ascend-sim cannot package {about} yet: it is optional, or of a rare type", "not-implemented"
                )
            if not types or formats != len(types) or (first and len(first.types) != len(types)):
                raise _refusal(f"the `DataType` and `Format` lists of {about} must be as long as all the others")
            getattr(operators[-1], f"{kind}s").append(Parameter(name, types))
    return operators


def _kernels(operator: Operator, path: Path, options: BuildOptions) -> Iterator[str]:
    """Code that holds a build of the kernel for each row of types, and each tiling key."""
    parameters = (*operator.inputs, *operator.outputs)
    keys = {int(key) for key in re.findall(rb"TILING_KEY_IS\s*\(\s*(\d+)", path.read_bytes())} or {0}
    for row, key in product(range(len(parameters[0].types)), sorted(keys)):
        defines = [f"DTYPE_{each.name.upper()}={TYPES[each.types[row]]}" for each in parameters]
        own = replace(
            options,
            defines=(*defines, f"TILING_KEY_VAR={key}"),
            preprocessor=("-include", str(INCLUDE / "ascend_sim" / "packaged_kernel.h")),
        )
        result, symbols = build.build_instances(Source(str(path)), own, [operator.snake_name])
        image, label = bytes(result.image), f"image_{operator.type}_{row}_{key}"
        included = (
            f".section .rodata\n{label}: .incbin {json.dumps(str(stored(image, '.image')), ensure_ascii=False)}\n.text"
        )
        yield f"""
            asm({json.dumps(included, ensure_ascii=False)});
            extern "C" __attribute__((visibility("hidden"))) const char {label}[];
            static bool has_{label} = ascend_sim::add_kernel(
                "{operator.type}", {row}, {key}, "{symbols[operator.snake_name]}", {{{label}, {len(image)}}});"""


def _entry_points(operator: Operator) -> str:
    tensors = ", ".join(each.name for each in (*operator.inputs, *operator.outputs))
    attributes = ", ".join(f"double({name})" for name in operator.attributes)
    first, second = operator.functions
    return f"""
        {first} {{ return ascend_sim::prepare_call("{operator.type}", {{{tensors}}}, {{{attributes}}}, workspaceSize, executor); }}
        {second} {{ return ascend_sim::make_call(workspace, workspaceSize, executor, stream); }}
        ASCEND_SIM_MAP_OP({operator.type}, ascend_sim::node_of("{operator.type}"));"""  # noqa: E501


def build_package(name: str, units: Sequence[str], hosts: Sequence[str], kernels: dict[str, Path], out: Path) -> None:
    """It is for the newest chip among `units`. `kernels` has a file for each operator, and under "" their folder."""
    unit = next((each for each in UNITS if each in units), None)
    if unit is None:
        raise _refusal(f"ASCEND_COMPUTE_UNIT must name one of {', '.join(UNITS)}")
    options = BuildOptions(UNITS[unit])
    objects = [build.build_object(Source(path), options) for path in dict.fromkeys(hosts)]
    paths, files = [each.path for each in objects], [file for each in objects for file in each.sources]
    with TemporaryDirectory() as folder:
        operators = _read_operators(paths, files, Path(folder))
    (config := out / "lib" / "cmake" / name).mkdir(parents=True, exist_ok=True)
    (headers := out / "include").mkdir(exist_ok=True)
    prototypes = f"namespace ge {{\n{''.join(each.prototype for each in operators)}}}\n"
    (headers / "op_proto.h").write_text(f'#pragma once\n#include "graph/operator_reg.h"\n{prototypes}')
    code = ["#include <ascend_sim/package.h>\n#include <graph/operator_reg.h>", prototypes]
    for operator in operators:
        if unit not in operator.units:
            raise _refusal(f'operator `{operator.type}` is built for {unit}, but lacks `AddConfig("{unit}")`')
        declared = "".join(f"{head};\n" for head in operator.functions)
        (headers / f"aclnn_{operator.snake_name}.h").write_text(
            f'#pragma once\n#include "aclnn/acl_meta.h"\n{declared}'
        )
        path = kernels[""] / kernels.get(operator.type, f"{operator.snake_name}.cpp")
        code += [*_kernels(operator, path, options), _entry_points(operator)]
    generated = stored("\n".join(code).encode(), ".cpp")
    build.link(["-shared", "-fPIC", "-I", INCLUDE, generated, *paths], out / "lib" / "libcust_opapi.so", files)
    (config / f"{name}-config.cmake").write_text(f"""\
get_filename_component(root "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
add_library({name}::{name} SHARED IMPORTED)
set_target_properties({name}::{name} PROPERTIES IMPORTED_NO_SONAME TRUE
  IMPORTED_LOCATION "${{root}}/lib/libcust_opapi.so"
  INTERFACE_INCLUDE_DIRECTORIES "${{root}}/include;$ENV{{ASCEND_HOME_PATH}}/include")
""")


def main() -> int:
    parser = argparse.ArgumentParser()
    for single in ("name", "out"):
        parser.add_argument(single)
    for several in ("--units", "--hosts", "--kernels"):
        parser.add_argument(several, nargs="*")
    given = parser.parse_args()
    kernels = {kind: Path(path) for kind, _, path in (each.partition("=") for each in given.kernels)}
    try:
        build_package(given.name, given.units, given.hosts, kernels, Path(given.out))
    except (CompileError, SetupError, OSError, subprocess.SubprocessError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0
