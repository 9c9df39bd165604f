"""pyasc's enumerations. A member's value is its spelling in C++."""

import re
from enum import Enum
from typing import Any

from ascend_sim.toolchain.compiler import INCLUDE

ENUMS: dict[str, Any] = {}


def header(path: str) -> str:
    return (INCLUDE / "ascend_sim" / path).read_text()


def _define(name: str, path: str, cpp_name: str = "") -> None:
    """With the members that the header gives it."""
    cpp_name = cpp_name or name
    declared = rf"_ENUM\({cpp_name},(?: \w*int\w*,)?([^)]*)\)|enum (?:class )?{cpp_name}\b[^{{]*\{{([^}}]*)\}}"
    found = re.search(declared, header(path))
    assert found, cpp_name
    members = [member.partition("=")[0].strip() for member in (found[1] or found[2]).split(",")]
    scope = "" if cpp_name == "pipe_t" else f"{cpp_name}::"
    ENUMS[name] = Enum(name, {member: scope + member for member in members})


for _path, _names in {
    "language.h": ["PipeID:pipe_t"],
    "basic/tensors.h": ["TPosition", "Hardware", "DataFormat", "CacheMode", "CacheRwMode"],
    "basic/sync.h": ["HardEvent", "MemDsbT"],
    "basic/scalar.h": ["CacheLine", "DcciDst"],
    "basic/vector_modes.h": ["RoundMode", "CMPMODE", "SelMode:SELMODE", "ReduceOrder", "MaskMode"],
    "basic/vector_moves.h": ["TransposeType"],
    "basic/cube_fixpipe.h": ["QuantModes:QuantMode_t"],
    "high_level/matmul_tiling.h": ["CubeFormat", "ScheduleType"],
    "high_level/matmul_config.h": ["LayoutMode", "BatchMode", "IterateOrder", "MatmulConfigMode"],
}.items():
    for _name in _names:
        _define(_name.partition(":")[0], _path, _name.partition(":")[2])
ENUMS["FixpipeConfig"] = Enum("FixpipeConfig", {"cfg_row_major": "CFG_ROW_MAJOR", "cfg_nz": "CFG_NZ"})


def snake(name: str) -> str:
    """`single_core_m` for `singleCoreM`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
