"""Turns g++'s output into findings on the learner's own lines."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from ascend_sim import limits
from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.toolchain.cache import cache_folder, lasting_folder, spare_folder
from ascend_sim.toolchain.compiler import INCLUDE, LIBRARIES, ToolError

MOST_ERRORS = 3
MOST_FORMS = 4

_DIAGNOSTIC = re.compile(
    r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? +(?:(?:fatal )?(?P<level>error|note|warning): )?(?P<text>.*)"
)
_MISSING_NAME = re.compile(
    r"'(?:[\w:]+::)?(\w+)' (?:is not a member of|was not declared|has not been declared|does not name a|in namespace)"
    r"|has no member named '(\w+)'|no arguments to '(\w+)' that depend"
)
_ESCAPED = re.compile(r"\\U([0-9a-f]{8})")
_LINKER = re.compile(
    r"(?:^|ld: )(?:(?P<file>(?:(?!ld: ).)*?):(?P<line>\d+):(?:\(.*?\):)? |(?:(?!ld: ).)*?: )?"
    r"(?P<problem>undefined reference to|multiple definition of) `(?P<name>.*?)'",
    re.MULTILINE,
)
_HOST_ONLY = {"__wrap__ZSt4cout": "std::cout", "__wrap__ZSt4cerr": "std::cerr"}
_NOISE_IN_FORMS = r"^(template<.*?> (?=\w))?(void )?|\bconst |&|\bAscendC::| \[with .*|\w+<[\w, ]+>::"
_NOISE = {
    r"ascend_sim_printf": "printf",
    r"; did you mean '(?:\w+::)*ascend_sim\w*'\?": "",
    r"\{anonymous\}::": "",
    r"::ascend_sim_kernel::ascend_sim_body": "",
    r" \{aka '[^']*'\}| \[with [^\n]*\]$| \[-[Wf][\w=+-]+\]$|ascend_sim::|AscendC::(?=\w+(?:<|&|'? *$))": "",
}


@contextmanager
def explained(text_of: Callable[[str], str | None], files: Iterable[str], *, on_device: bool = False) -> Iterator[None]:
    """Put what goes wrong in terms of the learner's own lines. `files` are those of theirs that a linker may name."""
    try:
        try:
            yield
        except ToolError as refusal:
            output = str(refusal)
            raise CompileError(_from_linker(output, files, on_device=on_device) or _from_compiler(output)) from None
    except CompileError as error:
        for location in (location for finding in error.findings for location in finding.locations):
            location.text = "".join((text_of(location.file) or "").split("\n")[location.line - 1 : location.line])
        raise CompileError(error.findings) from None


def rooted(file: str) -> str:
    """A file's name in debug information. Sources are compiled from the root folder."""
    return os.path.normpath("/" + file.lstrip("/"))


def _from_compiler(output: str) -> list[Finding]:
    findings: list[Finding] = []
    instantiated_at: list[Location] = []
    forms: list[str] = []
    for text in output.splitlines():
        diagnostic = _DIAGNOSTIC.match(text)
        if not diagnostic:
            instantiated_at = [] if re.search(r": (In|At) ", text) else instantiated_at
            continue
        place, message = Location(diagnostic["file"], int(diagnostic["line"])), _tidy(diagnostic["text"])
        theirs = [] if is_ours(place.file) else [place]
        if diagnostic["level"] is None:
            instantiated_at += theirs
        elif diagnostic["level"] == "error":
            findings.append(_finding(message, _to_show(theirs + instantiated_at)))
            forms = []
        elif findings and (numbers := re.fullmatch(r"the comparison reduces to '\((.*)\)'", message)):
            findings[-1].why = f"the condition comes to `{numbers[1]}`"
        elif diagnostic["level"] == "note" and findings and (form := re.match(r"candidate(?: \d+)?: '(.*)'", message)):
            forms.append(re.sub(_NOISE_IN_FORMS, "", form[1]))
            if findings[-1].kind == "compile":
                findings[-1].help = "its forms include " + "; ".join(f"`{form}`" for form in forms[:MOST_FORMS])
    gaps = [finding for finding in findings if finding.kind == "not-implemented"]
    distinct = {
        (finding.message if gaps else str(finding.locations[:1])): finding for finding in reversed(gaps or findings)
    }
    return list(reversed(distinct.values()))[:MOST_ERRORS] or [_without_lines(output)]


def _to_show(places: list[Location]) -> list[Location]:
    """`places` lead outwards from an error. For one inside the template library, the learner's line comes first."""
    own = [place for place in places if not is_template_library(place.file)]
    return [*own[:1], places[0]] if places and is_template_library(places[0].file) else own[:2]


def _finding(message: str, locations: list[Location]) -> Finding:
    missing = _MISSING_NAME.search(message)
    header = re.match(r"(\S+): No such file or directory", message)
    name = next(filter(None, missing.groups())) if missing else header[1] if header else ""
    if name in _vendor_names() and (header or name not in our_words()):
        why = "it is part of Ascend C: this is a gap in the simulator, not a mistake in your code"
        return Finding("not-implemented", "error", f"ascend-sim does not have `{name}` yet", locations, why=why)
    if header and name.startswith(("catlass/", "tla/")):
        fix = f"check the name: ascend-sim has only the part of CATLASS that is in {LIBRARIES / 'catlass'}"
        return Finding("compile", "error", f"there is no header `{name}`", locations, help=fix)
    in_a_word = _ESCAPED.search(message) or message.startswith("extended character")
    message = _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), message)
    if in_a_word and (character := next((each for each in message if not (each.isascii() or each.isalpha())), "")):
        plain = unicodedata.normalize("NFKC", character).translate(str.maketrans("“”‘’。", "\"\"''."))
        fix = f"type {'an ordinary space' if plain == ' ' else f'`{plain}`'} instead" if plain.isascii() else ""
        message = f"`{character}` ({unicodedata.name(character, 'unnamed').lower()}) is not a character of C++"
        return Finding("compile", "error", message, locations, help=fix)
    fix = "the line above may lack its `;`" if re.match(r"expected .*';' before", message) else ""
    return Finding("compile", "error", message.replace("'", "`"), locations, help=fix)


def _from_linker(output: str, files: Iterable[str], *, on_device: bool) -> list[Finding]:
    names = {rooted(file): file for file in files}
    findings: dict[str, Finding] = {}
    for found in _LINKER.finditer(output):
        name, file = _tidy(found["name"]), names.get(rooted(found["file"] or "?"))
        if found["problem"] == "multiple definition of":
            message, fix = f"`{name}` is defined in more than one file", "in a header, make it `inline`"
        elif name in _HOST_ONLY:
            message, fix = f"a kernel cannot use `{_HOST_ONLY[name]}`", "use `printf`"
        elif on_device:
            message = f"a kernel uses `{name}`, which this file's device code does not define"
            fix = "a kernel can call only device functions; to call those of another file, compile both with `-dc`"
        elif name == "main":
            message, fix = "the program has no `main`", "write one, or call the kernels from Python"
        else:
            message, fix = f"nothing defines `{name}`", "give it a body, or add the file or library that has one"
        places = [Location(file, int(found["line"]))] if file else []
        findings.setdefault(name, Finding("compile", "error", message, places, help=fix))
    return list(findings.values())[:MOST_ERRORS]


def _without_lines(output: str) -> Finding:
    """The tool's own failure."""
    if re.search(r"out of memory|memory exhausted", output):
        return Finding("limit", "error", f"compiling needs more than {limits.COMPILER_BYTES // limits.MIB} MiB")
    if library := re.search(r"cannot find (-l[^\s:]+)", output):
        return Finding("compile", "error", f"the linker cannot find the library `{library[1]}`")
    return Finding("compile", "error", output.strip()[-2000:])


def _tidy(message: str) -> str:
    for noise, replacement in _NOISE.items():
        message = re.sub(noise, replacement, message)
    return message


def is_ours(file: str) -> bool:
    system = (INCLUDE, cache_folder(), lasting_folder(), spare_folder(), Path("/usr/include"), Path("/usr/lib"))
    library = re.search(r"/include/(c\+\+|python[\d.]+)/|/torch(_npu)?/include/", file)
    return file.startswith("<") or bool(library) or any(Path(file).is_relative_to(root) for root in system)


def is_template_library(file: str) -> bool:
    return Path(file).is_relative_to(LIBRARIES / "catlass")


@cache
def _vendor_names() -> set[str]:
    """The names and headers that the vendor documents."""
    return set(Path(__file__).with_name("vendor_names.txt").read_text().split())


@cache
def our_words() -> set[str]:
    return {word for header in INCLUDE.rglob("*.h") for word in re.findall(r"\w+", header.read_text())}
