"""Writes docs/api/index.md: which of the vendor's documented calls our headers declare and our instructions run."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path

import ascend_sim.isa  # noqa: F401 (registers the instructions)
from ascend_sim.machine.calls import DECLARATIONS
from ascend_sim.toolchain.compiler import flags, gxx
from ascend_sim.toolchain.headers import BEYOND_THE_PRELUDE

PAGE = Path(__file__).parents[1] / "docs" / "api" / "index.md"
BASIC, C_API = "basic/|chip|kernel|language|numbers|tensor_api/layout", "c_api/|basic/"
# A family's title, its page, and the headers in which its names count: `Add` is in three families.
FAMILIES = {
    "queues": ("Pipes, queues and buffers", "synchronisation.md", BASIC),
    "system": ("Tensors, synchronisation and the system", "synchronisation.md", f"{BASIC}|registers/basic"),
    "vector": ("Vector instructions and copies", "vector.md", BASIC),
    "cube": ("The cube", "cube.md", BASIC),
    "registers": ("Register vectors", "registers.md", "registers/(basic|steps)"),
    "tensor": ("The Tensor API", "tensor-api.md", "tensor_api/"),
    "matmul": ("Matmul", "matmul.md", "high_level/matmul"),
    "high_level": ("Other high-level APIs", "high-level.md", "high_level/vector|basic/"),
    "c_system": ("C API: synchronisation and the system", "synchronisation.md", f"{C_API}|registers/c_api"),
    "c_vector": ("C API: vector instructions and copies", "vector.md", C_API),
    "c_cube": ("C API: the cube", "cube.md", C_API),
    "c_registers": ("C API: register vectors", "registers.md", "registers/c_api"),
    "simt": ("SIMT", "simt.md", "simt/|basic/(debug|scalar)"),
    "simt_maths": ("SIMT maths", "simt.md", "simt/|number|.*/(bits/mathcalls|cmath|stdlib)"),
    "projects": ("Tiling macros of packaged operators", "../frameworks.md#packaged-operators", "packaged_kernel"),
}
ABSENT = {"communication": "HCCL", "convolution": "Conv3D", "groups": "cube resource groups"}
ROWS = {"both": "Both chips", "dav-3510": "dav-3510", "dav-2201": "dav-2201"}
INTRODUCTION = """# Supported APIs

<!-- Written by `python scripts/api_index.py`. -->

Each call that the vendor documents for one of our chips, under the chips that the vendor lists for it. A call counts as
supported if our headers declare it and an instruction stands behind it. Some lack an overload or a mode: each family's
page says which. A C call's `_sync` twin is not listed. See also the [differences from the chip](../differences.md) and
the [pass rates on the vendor's examples](../compatibility.md).
"""


def names_by_header() -> dict[str, set[str]]:
    """What each header declares once its macros are expanded, less the calls that issue an unknown instruction."""
    headers = ["prelude.h", "chip.h", "packaged_kernel.h", *dict.fromkeys(BEYOND_THE_PRELUDE.values())]
    source = "".join(f"#include <ascend_sim/{header}>\n" for header in headers)
    text = gxx([*flags(device=True), "-E", "-dD", "-x", "c++", "-"], source.encode()).decode()
    names: dict[str, set[str]] = defaultdict(set)
    pieces = re.split(r'(?m)^# \d+ "(.*?)".*\n', text)[1:]
    code: dict[str, str] = defaultdict(str)
    for path, piece in zip(pieces[::2], pieces[1::2], strict=True):
        code[path.rpartition("/include/ascend_sim/")[2]] += piece
    for header, body in code.items():
        issued: dict[str, set[bool]] = defaultdict(set)
        for name, instruction in re.findall(r'(\w+) ?\([^{};]*\{[^{};"]*issue\("([\w.]+)",?', body):
            issued[name].add(instruction in DECLARATIONS)
        called = re.findall(r"(\w+) ?\(", body) + re.findall(r"(?:class|struct|using|#define) (\w+)", body)
        names[header] = {name for name in called if issued.get(name) != {False}}
    return names


def page() -> str:
    documented = tomllib.loads(Path(__file__).with_name("documented_apis.toml").read_text())
    declared = names_by_header()
    summary, sections = ["| Family | Supported | Documented |", "|---|--:|--:|"], []
    for family, (title, link, headers) in FAMILIES.items():
        ours = {name for header, names in declared.items() if re.match(headers, header) for name in names}
        listed = {ROWS[chips]: names.split() for chips, names in documented[family].items()}
        rows = {chips: [name for name in names if name in ours] for chips, names in listed.items()}
        summary.append(f"| [{title}]({link}) | {sum(map(len, rows.values()))} | {sum(map(len, listed.values()))} |")
        rows["Not supported"] = [name for names in listed.values() for name in names if name not in ours]
        sections += [f"## {title}"]
        sections += [f"**{row}:** " + " ".join(f"`{name}`" for name in names) for row, names in rows.items() if names]
    absent = f"Not supported at all: {', '.join(ABSENT.values())}."
    return "\n\n".join([INTRODUCTION.rstrip(), "\n".join(summary), absent, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
