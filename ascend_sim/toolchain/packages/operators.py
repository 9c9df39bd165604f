"""What a package's host files define, and the C and GE declarations that follow from it."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ascend_sim import limits
from ascend_sim.findings import CompileError, Finding
from ascend_sim.toolchain import build, compiler
from ascend_sim.toolchain.build import ObjectFile
from ascend_sim.toolchain.cache import built, digest

# By the value of `ge::DataType`.
TYPES = {
    0: "float", 1: "half", 2: "int8_t", 3: "int32_t", 4: "uint8_t", 6: "int16_t", 7: "uint16_t", 8: "uint32_t",
    9: "int64_t", 10: "uint64_t", 12: "bool", 27: "bfloat16_t",
}  # fmt: skip
INT64 = 9
ARRAYS = {0: "aclFloatArray", 12: "aclBoolArray"}


class Parameter(NamedTuple):
    name: str
    types: list[int]
    array: str = ""  # For an input whose values the host needs: the C type that brings them.


class Attribute(NamedTuple):
    name: str
    c_type: str


@dataclass
class Operator:
    type: str
    inputs: list[Parameter] = field(default_factory=list)
    outputs: list[Parameter] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    units: list[str] = field(default_factory=list)

    @property
    def snake_name(self) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.type).lower()

    @property
    def rows(self) -> list[list[int]]:
        """For each position in the `DataType` lists, the types of the inputs and outputs."""
        return [list(row) for row in zip(*(each.types for each in (*self.inputs, *self.outputs)), strict=True)]

    @property
    def functions(self) -> Iterator[tuple[str, str]]:
        """The head and the body of each of its C functions."""
        start = f'extern "C" aclnnStatus aclnn{self.type}'
        yield self._first_step(start, arrays=True)
        if any(each.array for each in self.inputs):
            yield self._first_step(f"{start}Tensor", arrays=False)
        yield (
            f"{start}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
            f'return ascend_sim::make_call("{self.type}", workspace, workspaceSize, executor, stream);',
        )

    def _first_step(self, start: str, *, arrays: bool) -> tuple[str, str]:
        in_place = {each.name for each in self.inputs} & {each.name for each in self.outputs}
        names = {each.name: _camel(each.name) + "Ref" * (each.name in in_place) for each in self.inputs}
        results = [each.name for each in self.outputs if each.name not in in_place]
        names |= {name: f"{_camel(name)}Out" if len(self.outputs) > 1 else "out" for name in results}
        parameters = [
            f"{'const ' * (each.name not in in_place)}{(arrays and each.array) or 'aclTensor'}* {names[each.name]}"
            for each in self.inputs
        ]
        parameters += [f"{each.c_type} {_camel(each.name)}" for each in self.attributes]
        parameters += [f"const aclTensor* {names[name]}" for name in results]
        tensors = ", ".join(names[each.name] for each in (*self.inputs, *self.outputs))
        attributes = ", ".join(_camel(each.name) for each in self.attributes)
        given = f"{{{tensors}}}, {{{attributes}}}"
        return (
            f"{start}GetWorkspaceSize({', '.join(parameters)}, uint64_t* workspaceSize, aclOpExecutor** executor)",
            f'return ascend_sim::prepare_call("{self.type}", {given}, workspaceSize, executor);',
        )

    @property
    def header(self) -> str:
        return '#pragma once\n#include "aclnn/acl_meta.h"\n' + "".join(f"{head};\n" for head, _ in self.functions)

    @property
    def prototype(self) -> str:
        lines = [
            f"    .{macro}({name}, TensorType({{{', '.join(f'DataType({code})' for code in sorted(set(types)))}}}))\n"
            for macro, parameters in (("INPUT", self.inputs), ("OUTPUT", self.outputs))
            for name, types, _ in parameters
        ]
        return f"REG_OP({self.type})\n{''.join(lines)}    .OP_END_FACTORY_REG({self.type});\n"


def refusal(message: str, fix: str = "", kind: str = "compile") -> CompileError:
    return CompileError([Finding(kind, "error", message, help=fix)])


def plain_object(code: str) -> Path:
    """Our own C++, which needs no device build."""
    command = ["-c", "-std=c++17", "-fPIC", "-I", str(compiler.INCLUDE), "-x", "c++", "-"]
    text = f"#include <ascend_sim/package.h>\n{code}".encode(errors="surrogateescape")
    name = f"{digest(text, command, compiler.host_runtime())}.o"  # The runtime changes with that header.
    return built(name, lambda path: compiler.gxx([*command, "-o", path], text))


def records_of(program: Path) -> list[list[Any]]:
    """Runs a program that describes the learner's code, in lines of JSON."""
    try:
        done = subprocess.run([program], capture_output=True, check=True, timeout=limits.TIMEOUT_SECONDS)
    except subprocess.SubprocessError:
        raise refusal("an `OpDef`'s constructor, or another static initialiser, crashes or never ends") from None
    records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b'["')]
    if problem := next((record[1] for record in records if record[0] == "error"), None):
        raise refusal(problem)
    return records


def read_operators(hosts: Sequence[ObjectFile]) -> list[Operator]:
    objects = [plain_object("int main() { ascend_sim::print_operators(); }"), *(each.path for each in hosts)]
    files = [file for each in hosts for file in each.sources]
    operators: list[Operator] = []
    for kind, name, *rest in records_of(built(f"{digest(objects)}.exe", lambda path: build.link(objects, path, files))):
        if kind == "operator":
            if not rest[0]:
                raise refusal(f"operator `{name}` has no tiling function", "call `AICore().SetTiling`")
            operators.append(Operator(name))
        elif kind == "unit":
            operators[-1].units.append(name)
        elif kind == "attribute":
            if not rest[0]:
                raise refusal(f"attribute `{name}` of `{operators[-1].type}` has no type", "add `.Float()` or its kin")
            operators[-1].attributes.append(Attribute(name, rest[0]))
        else:
            getattr(operators[-1], f"{kind}s").append(_parameter(operators[-1], kind, name, *rest))
    if not operators:
        raise refusal(
            "the package defines no operator", "put `OP_ADD(Name);` after each class that derives from `OpDef`"
        )
    if barren := next((each for each in operators if not each.outputs), None):
        raise refusal(f"operator `{barren.type}` has no output")
    return operators


def _parameter(
    operator: Operator, kind: str, name: str, required: int, depends: int, formats: int, *types: int
) -> Parameter:
    about, first = f"`{name}` of `{operator.type}`", next(iter(operator.inputs + operator.outputs), None)
    if not required or not TYPES.keys() >= set(types):
        message = f"ascend-sim cannot package {about} yet: it is optional, dynamic or of a rare type"
        raise refusal(message, kind="not-implemented")
    if not types or formats != len(types) or (first and len(first.types) != len(types)):
        fix = "the lists pair up by position: repeat an entry where it stays the same"
        raise refusal(f"the `DataType` and `Format` lists of {about} must be as long as all the others", fix)
    if not depends:
        return Parameter(name, list(types))
    whole = INT64 in types and all("int" in TYPES[each] for each in types)
    array = "aclIntArray" if whole else ARRAYS.get(types[0], "") * (len(set(types)) == 1)
    if kind != "input" or not array:
        fix = "it is for an input that is always `DT_FLOAT`, always `DT_BOOL`, or of integer types including `DT_INT64`"
        raise refusal(f"{about} cannot have `ValueDepend`", fix)
    return Parameter(name, list(types), array)


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)
