"""What a source that includes torch's headers needs from the build. It finds torch without importing it."""

import importlib.util
import json
import re
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from ascend_sim.findings import SetupError
from ascend_sim.toolchain.cache import digest, stored
from ascend_sim.toolchain.compiler import INCLUDE

STAND_IN = Path(__file__).parents[1] / "frameworks" / "standins" / "torch_npu"
STANDARD = "c++20"
_CORE = INCLUDE / "ascend_sim" / "torch_core.h"


def torch_folder() -> Path:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise SetupError("this needs PyTorch's CPU build: see docs/frameworks.md")
    return Path(spec.origin).parent


def search() -> list[str]:
    folders = (torch_folder() / "include", STAND_IN / "include", sysconfig.get_path("include"))
    return [word for folder in folders for word in ("-isystem", str(folder))]


def prelude(*, python: bool) -> str:
    """What is worth precompiling. Bindings without pybind11 have their own, as its code would double their time."""
    version = digest((torch_folder() / "version.py").read_bytes(), sys.version, _CORE.read_bytes())
    return f"// {version}\n#include <ascend_sim/{_CORE.name}>\n" + "#include <torch/csrc/utils/pybind.h>\n" * python


def is_used_by(text: str) -> bool:
    return bool(re.search(r'#\s*include\s*[<"](torch|ATen)/', text))


def adapted(text: str, options: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """Search options in which torch's and Python's folders are system ones, and a macro that lists what to include."""
    system = re.compile(r".*/((torch(_npu)?|pybind11)/include.*|include/python[\d.]+)/?")
    pairs = zip(options, [*options[1:], ""], strict=False)
    theirs = ("-isystem" if word == "-I" and system.fullmatch(folder) else word for word, folder in pairs)
    options = (*search(), *theirs)  # Ours first: a second copy of pybind11 would clash with the precompiled one.
    operators = torch_folder() / "include" / "ATen" / "ops"
    names = sorted(set(re.findall(r"\b(?:at|torch)::(\w+)\s*\(", text)))
    headers = [f"ATen/ops/{name}.h" for name in names if (operators / f"{name}.h").exists()]
    headers += ["torch/csrc/utils/pybind.h"] * ("PYBIND11_MODULE" in text)
    headers += ["torch/csrc/autograd/custom_function.h"] * ("::autograd" in text)
    listing = stored("".join(f"#include <{header}>\n" for header in headers).encode(), ".h")
    return options, f"ASCEND_SIM_TORCH_HEADERS={json.dumps(str(listing))}"
