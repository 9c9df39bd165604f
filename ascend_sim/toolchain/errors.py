"""Turns g++'s output into findings on the learner's own lines."""

import re
from functools import cache
from pathlib import Path

from ascend_sim.findings import Finding, Location
from ascend_sim.toolchain.cache import cache_folder, lasting_folder, spare_folder
from ascend_sim.toolchain.compiler import INCLUDE

MOST_ERRORS = 3
MOST_FORMS = 4

_DIAGNOSTIC = re.compile(
    r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? +(?:(?:fatal )?(?P<level>error|note|warning): )?(?P<text>.*)"
)
_MISSING_NAME = re.compile(
    r"'(?:[\w:]+::)?(\w+)' (?:is not a member of|was not declared|has not been declared|does not name a|in namespace)"
    r"|has no member named '(\w+)'|no arguments to '(\w+)' that depend"
)
_NOISE = {
    r"ascend_sim_printf": "printf",
    r"::ascend_sim_kernel::ascend_sim_body": "",
    r" \{aka '[^']*'\}| \[with [^\n]*\]$| \[-[Wf][\w=+-]+\]$|ascend_sim::|AscendC::(?=\w+(?:<|&|'? *$))": "",
}


def explain(output: str) -> list[Finding]:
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
            findings.append(_finding(message, (theirs + instantiated_at)[:2]))
            forms = []
        elif diagnostic["level"] == "note" and findings and (form := re.match(r"candidate(?: \d+)?: '(.*)'", message)):
            forms.append(re.sub(r"^template<.*?> (?=\w)|\bconst |&|^void |\bAscendC::", "", form[1]))
            if findings[-1].kind == "compile":
                findings[-1].help = "its forms include " + "; ".join(f"`{form}`" for form in forms[:MOST_FORMS])
    gaps = [finding for finding in findings if finding.kind == "not-implemented"]
    distinct = {
        (finding.message if gaps else str(finding.locations[:1])): finding for finding in reversed(gaps or findings)
    }
    return list(reversed(distinct.values()))[:MOST_ERRORS] or [_without_lines(output)]


def _finding(message: str, locations: list[Location]) -> Finding:
    missing = _MISSING_NAME.search(message)
    header = re.match(r"(\S+): No such file or directory", message)
    name = next(filter(None, missing.groups())) if missing else header[1] if header else ""
    if name in _vendor_names() and (header or name not in _our_words()):
        why = "it is part of Ascend C: this is a gap in the simulator, not a mistake in your code"
        return Finding("not-implemented", "error", f"ascend-sim does not have `{name}` yet", locations, why=why)
    return Finding("compile", "error", message.replace("'", "`"), locations)


def _without_lines(output: str) -> Finding:
    """The linker's complaints, or the compiler's own failure."""
    if undefined := dict.fromkeys(re.findall(r"undefined reference to `(.*)'", output)):
        return Finding("compile", "error", "nothing defines " + ", ".join(f"`{name}`" for name in undefined))
    return Finding("compile", "error", output.strip()[-2000:])


def _tidy(message: str) -> str:
    for noise, replacement in _NOISE.items():
        message = re.sub(noise, replacement, message)
    return message


def is_ours(file: str) -> bool:
    system = (INCLUDE, cache_folder(), lasting_folder(), spare_folder(), Path("/usr/include"), Path("/usr/lib"))
    return file.startswith("<") or "/include/c++/" in file or any(Path(file).is_relative_to(root) for root in system)


@cache
def _vendor_names() -> set[str]:
    """The names and headers that the vendor documents."""
    return set(Path(__file__).with_name("vendor_names.txt").read_text().split())


@cache
def _our_words() -> set[str]:
    return {word for header in INCLUDE.rglob("*.h") for word in re.findall(r"\w+", header.read_text())}
