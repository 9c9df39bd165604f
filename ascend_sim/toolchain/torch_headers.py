"""What a source that includes torch's headers needs from the build. It finds torch without importing it."""

import importlib.util
import json
import re
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from ascend_sim.findings import SetupError
from ascend_sim.toolchain.cache import stored

STAND_IN = Path(__file__).parents[1] / "frameworks" / "standins" / "torch_npu"
STANDARD = "c++20"


def torch_folder() -> Path:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise SetupError("this needs PyTorch's CPU build: see docs/frameworks.md")
    return Path(spec.origin).parent


def search() -> list[str]:
    folders = (torch_folder() / "include", STAND_IN / "include", sysconfig.get_path("include"))
    return [word for folder in folders for word in ("-isystem", str(folder))]


def libraries(*, python: bool) -> list[str]:
    folder = torch_folder() / "lib"
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lc10", "-ltorch_cpu", *["-ltorch_python"] * python]


def is_used_by(text: str) -> bool:
    return bool(re.search(r'#\s*include\s*[<"](torch|ATen)/', text))


def adapted(text: str, options: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """Search options in which torch's and Python's folders are system ones, and a macro that lists what to include."""
    system = re.compile(r".*/(torch(_npu)?/include.*|include/python[\d.]+)/?")
    pairs = zip(options, [*options[1:], ""], strict=True)
    options = tuple("-isystem" if word == "-I" and system.fullmatch(folder) else word for word, folder in pairs)
    operators = torch_folder() / "include" / "ATen" / "ops"
    names = sorted(set(re.findall(r"\b(?:at|torch)::(\w+)\s*\(", text)))
    headers = [f"ATen/ops/{name}.h" for name in names if (operators / f"{name}.h").exists()]
    headers += ["torch/csrc/utils/pybind.h"] * ("PYBIND11_MODULE" in text)
    listing = stored("".join(f"#include <{header}>\n" for header in headers).encode(), ".h")
    return options, f"ASCEND_SIM_TORCH_HEADERS={json.dumps(str(listing))}"
