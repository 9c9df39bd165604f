"""A folder laid out like an installed CANN toolkit: `bisheng`, the CMake package, headers and libraries."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from ascend_sim.toolchain import compiler
from ascend_sim.toolchain.cache import built, digest, lasting_folder
from ascend_sim.toolchain.headers import header_folder
from ascend_sim.toolchain.torch_headers import STAND_IN

CMAKE_PACKAGE = compiler.HERE / "cmake"
STAND_INS = STAND_IN.parent  # The vendor's Python packages: on the path only by `env`, `run` or the extension.
RUNTIME_LIBRARIES = (
    *("ascendcl", "acl_rt", "acl_rtc", "c_sec", "msprofiler", "graph", "ge_runner", "nnopbase"),
    *("ops_blas", "acl_op_executor", "acl_mdl"),
)
# Projects name these, but what we have of them is in the headers or the runtime.
EMPTY_LIBRARIES = (
    *("tiling_api", "register", "platform", "graph_base", "unified_dlog", "ascendalog", "mmpa", "runtime", "nnopbase"),
    *("ascendc_runtime", "error_manager", "profapi", "runtime_camodel", "npu_drv", "gert", "rt2_registry"),
)
COMMANDS = {
    "bisheng": "from ascend_sim.toolchain.driver import main; sys.exit(main(sys.argv[1:]))",
    "ascend-sim-package": "from ascend_sim.toolchain.packages.project import main; sys.exit(main())",
    "atc": "from ascend_sim.toolchain.packages.atc import main; sys.exit(main())",
}
HOME_VARIABLES = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME")
SEARCH_PATHS = {"PATH": "bin", "CMAKE_PREFIX_PATH": "", "LIBRARY_PATH": "lib64"}


def folder() -> Path:
    runtime, headers = compiler.host_runtime(), header_folder()
    python = {name: compiler.python_command(code) for name, code in COMMANDS.items()}
    recipe = [path.read_bytes() for path in (Path(__file__), *sorted(CMAKE_PACKAGE.iterdir()))]
    public = sorted(path for path in compiler.INCLUDE.iterdir() if path.name != "ascend_sim")
    name = f"toolkit-{digest(runtime, headers, python, public, *recipe)}"

    def write(root: Path) -> None:
        shutil.copytree(CMAKE_PACKAGE, root / "lib" / "cmake" / "ASC", copy_function=shutil.copyfile)
        for part in ("bin", "include", "lib64"):
            (root / part).mkdir()
        for command, words in python.items():
            (root / "bin" / command).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            (root / "bin" / command).chmod(0o755)
        for path in public:
            (root / "include" / path.name).symlink_to(path)
        for library in RUNTIME_LIBRARIES:
            # A linker script, so that programs find the runtime by its full path, without LD_LIBRARY_PATH.
            (root / "lib64" / f"lib{library}.so").write_text(f'INPUT("{runtime}")\n')
        for library in EMPTY_LIBRARIES:
            (root / "lib64" / f"lib{library}.a").write_text("!<arch>\n")
        (root / "set_env.sh").write_text(_shell_lines(root.with_name(name)))

    return built(name, write, lasting=True)


def shell_lines() -> str:
    """What `ascend-sim env` prints."""
    return _shell_lines(folder())


def environment(base: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The variables that those lines would change."""
    root, paths = folder(), {}
    for name, part in SEARCH_PATHS.items():
        paths[name] = ":".join(dict.fromkeys(filter(None, [str(root / part), *base.get(name, "").split(":")])))
    paths["PYTHONPATH"] = ":".join(
        dict.fromkeys(filter(None, [str(STAND_INS), *base.get("PYTHONPATH", "").split(":")]))
    )
    return paths | _places(root)


def _places(root: Path) -> dict[str, str]:
    # Installed operator packages outlast any one toolkit folder.
    return dict.fromkeys(HOME_VARIABLES, str(root)) | {"ASCEND_OPP_PATH": str(lasting_folder() / "opp")}


def _shell_lines(root: Path) -> str:
    lines = [f"export {name}={shlex.quote(path)}\n" for name, path in _places(root).items()]
    for name, part in SEARCH_PATHS.items():
        lines.append(f'export {name}={shlex.quote(str(root / part))}"${{{name}:+:${name}}}"\n')
    lines.append(f'export PYTHONPATH={shlex.quote(str(STAND_INS))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n')
    return "".join(lines)
