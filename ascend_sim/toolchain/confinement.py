"""Refuses graded code that reaches past Ascend C. It catches what can be named; the sandbox is the barrier."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NoReturn

from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.toolchain.compiler import device_runtime, gxx
from ascend_sim.toolchain.images import HOST_ONLY, Image, link_device

_LITERALS = r"""R"([^\s()\\]{0,16})\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)+'"""
_NOT_CODE = re.compile(rf"//[^\n]*|/\*.*?\*/|{_LITERALS}", re.DOTALL)
_LINE_DIRECTIVE = re.compile(r"^[^\S\n]*(?:#|%:)\s*(?:line\b|\d+)", re.MULTILINE)
_OUR_NAMES = re.compile(r"\b(?:ascend_sim|ASCEND_SIM|__tsan|__ubsan|__sanitizer)\w*")
_MARKER = re.compile(r'^# (\d+) ("(?:[^"\\\n]|\\.)*").*\n', re.MULTILINE)
_ATTRIBUTE = r"(?:__)?(?:optimize|target|naked|section|ifunc|alias|weakref|constructor|destructor)(?:__)?"
_ESCAPES = re.compile(
    r"\b(?:asm|__asm|__asm__|(?:__)?no_sanitize\w*|__builtin_(?:ia32|aarch64)\w+)\b"
    r"|#pragma\s+(?:GCC\s+(?:optimize|target)|redefine_extname|weak)"
    rf"|(?:\b__attribute(?:__)?\s*\(\s*\(|\[\s*\[)[^;{{]{{0,200}}?\b{_ATTRIBUTE}\s*(?:\(|\)\s*\)|\]\s*\]|,)"
)
# What g++ may call on its own for ordinary code.
_IMPLICIT = re.compile(
    r"__cxa_\w+|__gxx_personality\w+|_Unwind_Resume|_ITM_\w+|__gmon_start__|_Zd[la]Pvm?|memcmp|strlen|l{0,2}abs"
    r"|_ZTVN10__cxxabiv1\w+|_ZSt\d+(?:__throw_|terminate)\w+"
)


def check_text(file: str, written: str, preprocessed: str) -> None:
    """Macros can spell anything, so the code is searched as the compiler will see it."""
    joined = re.sub(r"\\[^\S\n]*\n", "", re.sub(r"\r\n?", "\n", written))
    code = _code(joined)
    # A line directive would pass the code off as a header's.
    if found := _LINE_DIRECTIVE.search(joined) or _LINE_DIRECTIVE.search(code) or _OUR_NAMES.search(code):
        _refuse(found, file, 1, written)
    pieces = _MARKER.split(preprocessed)
    for line, name, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if name == json.dumps(file, ensure_ascii=False) and (found := _ESCAPES.search(_code(text))):
            _refuse(found, file, int(line), written)


def check_symbols(image: Image) -> None:
    """Device code may call the device's runtime and the maths library, and nothing else outside itself."""
    outside = _symbols(link_device(image), defined=False) - _offered()
    explained = {f"__wrap_{name}" for name in HOST_ONLY}  # Loading fails, with a better message.
    if foreign := sorted(name for name in outside - explained if not _IMPLICIT.fullmatch(name)):
        names = ", ".join(f"`{name}`" for name in foreign[:5])
        message = f"device code refers to {names}, which is neither in the answer nor part of Ascend C"
        raise CompileError([Finding("rule", "error", message, help="define it, or do without it")])


def _code(text: str) -> str:
    return _NOT_CODE.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def _refuse(found: re.Match[str], file: str, first_line: int, written: str) -> NoReturn:
    line = first_line + found.string.count("\n", 0, found.start())
    place = Location(file, line, text="".join(written.split("\n")[line - 1 : line]))
    why = "it reaches past Ascend C, to the computer or to the simulator's checks"
    message = f"a graded answer may not use `{' '.join(found[0].split())}`"
    raise CompileError([Finding("rule", "error", message, [place], why=why)])


@cache
def _offered() -> set[str]:
    maths = Path(gxx(["-print-file-name=libm.so.6"]).decode().strip())
    return _symbols(device_runtime(), defined=True) | _symbols(maths, defined=True)


def _symbols(library: Path, *, defined: bool) -> set[str]:
    """Not by `nm`, which loads every installed linker plug-in first."""
    listing = subprocess.run(["readelf", "-W", "--dyn-syms", library], capture_output=True, check=True).stdout
    rows = re.findall(r"(?m)^ *\d+:.* (UND|ABS|\d+) ([^\s@]+)", listing.decode(errors="replace"))
    return {name for section, name in rows if (section != "UND") == defined}
