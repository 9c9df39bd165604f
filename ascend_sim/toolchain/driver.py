"""Our `bisheng`: the vendor compiler's command line, over this toolchain. It starts often, so it imports little."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascend_sim.chips import CHIPS
from ascend_sim.chips.catalogue import arch_of
from ascend_sim.findings import CompileError, SetupError
from ascend_sim.toolchain import build, compiler, home
from ascend_sim.toolchain.build import BuildOptions, Source

USAGE = f"""\
ascend-sim's stand-in for bisheng. What it builds runs on the simulator, not on an NPU.

usage: bisheng FILE... --npu-arch={"|".join(CHIPS)} [-o OUT] [OPTION...]
  -c, -dc                   an object file; with -dc, device code may call that of other files
  -shared, -lib             a shared or a static library
  -x asc                    the files that follow are Ascend C, whatever their names
  --npu-soc=NAME            name the chip by a product, such as Ascend910B1
  --enable-simt             a bare __global__ function is a SIMT kernel
  --cce-auto-sync=off       the compiler adds no synchronisation
  -I -D -U -L -l -std -MD   as in g++"""

MODES = {"-c": "object", "-dc": "object", "-shared": "shared", "--shared": "shared"}
MODES |= {"-lib": "static", "--cce-build-static-lib": "static"}
SWITCHES = {"": True, "on": True, "true": True, "off": False, "false": False}
LANGUAGES = {".asc": "asc", ".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}
SEARCH_OPTIONS = ("-I", "-isystem", "-iquote", "-include")
WITH_VALUE = (*SEARCH_OPTIONS, "-o", "-x", "-D", "-U", "-L", "-l", "-MF", "-MT", "-MQ", "-Xlinker")
FOR_THE_LINKER = re.compile(r"-Wl,.*|-pthread|-rdynamic|-s|-(no-)?pie|-static-lib(gcc|stdc\+\+)")
# For plain C++ files only: Ascend C is always built in the one way that the checks need.
FOR_PLAIN_FILES = re.compile(r"-O[0-3sg]?|-g\w*|-W[\w=+-]+|-w|-pedantic|-pipe|-f[\w=+-]+|-m(64|arch=.*|tune=.*)")
# These tune or inspect the chip's machine code, which we never make, or ask for checks that are always on here.
WITHOUT_EFFECT = re.compile(
    r"--sanitizer|--cce-enable-sanitizer|--run-mode=(npu|sim|cpu)|--gcc-toolchain=.*|--cce-res-usage"
    r"|--cce-simd-vf-fusion=(true|false)|-MP"
)
NOT_YET = re.compile(r"--cce-(aicpu.*|auto-sync-log=.*|disable-(asc|vf-stack)-reserved-ubuf)")


class UsageError(Exception):
    """The command line is wrong."""


@dataclass
class Command:
    mode: str = "program"
    output: str = ""
    arch: str = ""
    soc: str = ""
    simt: bool = False
    auto_sync: bool = True
    separate: bool = False
    standard: str = "c++17"
    defines: list[str] = field(default_factory=list)
    search: list[str] = field(default_factory=list)
    plain: list[str] = field(default_factory=list)
    inputs: list[tuple[str, str]] = field(default_factory=list)  # With the language; none if it is for the linker.
    dependencies: dict[str, str] = field(default_factory=dict)  # -MD and its kin

    def build_options(self) -> BuildOptions:
        arch = self.arch or arch_of(self.soc)
        if arch not in CHIPS:
            problem = (
                f"ascend-sim has no chip `{self.arch or self.soc}`" if self.arch or self.soc else "no chip is named"
            )
            raise UsageError(f"{problem}: pass " + " or ".join(f"--npu-arch={arch}" for arch in CHIPS))
        defines, search = tuple(self.defines), tuple(self.search)
        return BuildOptions(arch, self.simt, self.auto_sync, self.separate, self.standard, defines, search)


def parse(arguments: Sequence[str]) -> Command:
    command, language = Command(), "none"
    for option, value in _options(arguments):
        name, _, setting = option.partition("=")
        if not option:
            if not Path(value).is_file():
                raise UsageError(f"no such file: {value}")
            if value.endswith(".aicpu"):
                raise UsageError(f"{value}: ascend-sim has no AI CPU yet: this is a gap in the simulator")
            command.inputs.append((value, _language_of(value) if language == "none" else language))
        elif option in MODES:
            command.mode = command.mode if command.mode == "object" else MODES[option]
            command.separate |= option == "-dc"
        elif option == "-o":
            command.output = value
        elif option == "-x" and value in ("none", *LANGUAGES.values()):
            language = value
        elif option == "-D":
            command.defines.append(value)
        elif option == "-U":
            command.defines = [define for define in command.defines if define.partition("=")[0] != value]
        elif option in SEARCH_OPTIONS:
            command.search += [option, value]
        elif option in ("-MD", "-MMD", "-MF", "-MT", "-MQ"):
            command.dependencies[option] = value
        elif option in ("-L", "-l", "-Xlinker") or FOR_THE_LINKER.fullmatch(option):
            command.inputs += [(word, "") for word in (option, value) if word]
        elif name == "--npu-arch":
            command.arch = setting
        elif name == "--npu-soc":
            command.soc = setting
        elif option == "--enable-simt":
            command.simt = True
        elif name == "--cce-auto-sync" and setting in SWITCHES:
            command.auto_sync = SWITCHES[setting]
        elif re.fullmatch(r"-std=(c|gnu)\+\+\w\w", option):
            command.standard = "c++17" if setting[-2:] in ("11", "14", "17") else f"c++{setting[-2:]}"
        elif FOR_PLAIN_FILES.fullmatch(option):
            command.plain.append(option)
        elif NOT_YET.fullmatch(option):
            raise UsageError(f"ascend-sim does not have `{name}` yet: this is a gap in the simulator")
        elif not WITHOUT_EFFECT.fullmatch(option):
            raise UsageError(f"unknown option `{f'{option} {value}'.strip()}` (see bisheng --help)")
    return command


def _language_of(name: str) -> str:
    suffix = Path(name).suffix
    return "c++" if suffix == ".C" else LANGUAGES.get(suffix.lower(), "")


def _options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, joined to it or not. A file is a value without an option."""
    words = iter(arguments)
    for word in words:
        option = next((option for option in WITH_VALUE if word.startswith(option) and word not in MODES), None)
        if word.startswith("@") and Path(word[1:]).is_file():
            yield from _options(shlex.split(Path(word[1:]).read_text()))
        elif not word.startswith("-"):
            yield "", word
        elif option is None:
            yield word, ""
        elif value := word.removeprefix(option) or next(words, ""):
            yield option, value
        else:
            raise UsageError(f"`{option}` needs a value")


def carry_out(command: Command, scratch: Path) -> None:
    sources = [(name, language) for name, language in command.inputs if language]
    if not (sources if command.mode == "object" else command.inputs):
        raise UsageError("no input files")
    if any(command.output and Path(command.output).resolve() == Path(name).resolve() for name, _ in sources):
        raise UsageError(f"`-o {command.output}` would overwrite a source file")
    if command.mode == "object":
        if command.output and len(sources) > 1:
            raise UsageError("`-o` names one object file, but there are several sources")
        for name, language in sources:
            _compile(command, name, language, Path(command.output or f"{Path(name).stem}.o"))
        return
    words = [
        _compile(command, name, language, scratch / f"{number}-{Path(name).stem}.o") if language else name
        for number, (name, language) in enumerate(command.inputs)
    ]
    output = Path(command.output or "a.out")
    if command.mode == "static":
        output.unlink(missing_ok=True)
        subprocess.run(["ar", "qcs", output.absolute(), *(word for word in words if word.endswith(".o"))], check=True)
    else:
        kind = ["-shared"] if command.mode == "shared" else []
        build.link([*kind, *words, "-L", home.folder() / "lib64"], output, [name for name, _ in sources])


def _compile(command: Command, name: str, language: str, output: Path) -> str:
    depfile = command.dependencies.get("-MF") or output.with_suffix(".d")
    target = command.dependencies.get("-MT") or _for_make(command.dependencies.get("-MQ") or str(output))
    if language == "asc":
        result = build.build_object(Source(name), command.build_options())
        shutil.copyfile(result.path, output)
        if command.dependencies:
            Path(depfile).write_bytes(os.fsencode(f"{target}: {' '.join(map(_for_make, result.sources))}\n"))
        return str(output)
    options = [*command.plain, *command.search, *(f"-D{define}" for define in command.defines)]
    options += ["-g1", "-fPIC", "-isystem", str(home.folder() / "include")]
    options += [f"-std={command.standard}"] if language == "c++" else []
    options += ["-MD", "-MF", str(depfile), "-MT", target] if command.dependencies else []
    subprocess.run([compiler.compiler_path(), *options, "-c", "-x", language, name, "-o", output], check=True)
    return str(output)


def _for_make(path: str) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", path).replace("$", "$$")


def main(arguments: Sequence[str]) -> int:
    if {"-help", "--help", "--version"} & set(arguments):
        print(USAGE.partition("\n")[0] if "--version" in arguments else USAGE)
        return 0
    try:
        with tempfile.TemporaryDirectory(prefix="bisheng-") as scratch:
            carry_out(parse(arguments), Path(scratch))
    except CompileError as error:
        print(error, file=sys.stderr)
    except (UsageError, SetupError, OSError) as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
    except subprocess.CalledProcessError:
        pass  # The tool has said why.
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1
