"""`@@include` inlines code from `src/`, `@@delete` and `@@replace` break it, `@@contents` is the map."""

import re
import textwrap
from pathlib import Path

from ascend_sim.teaching.contents import course_map, read_entries
from ascend_sim.teaching.lessons import LessonError

_DIRECTIVE = re.compile(r"\s*@@(?P<verb>[a-z]+)(?:\[(?P<nth>[1-9]\d*)\])?\s+(?P<argument>\S.*?)\s*")
_INCLUDE_AND_EDITS = re.compile(r"^([ \t]*)@@include[ \t]+(\S.*)((?:\n[ \t]*@@(?:delete|replace)\b.*)*)", re.MULTILINE)
_STRAY_DIRECTIVE = re.compile(r"^[ \t]*(@@[a-z].*)", re.MULTILINE)
_MARKER = re.compile(r"\s*(?://|#)\s*(?P<end>end)?region:\s*(?P<name>[\w-]+)\s*")


def expand_includes(text: str, root: Path) -> str:
    """Replace each `@@include`, and the edits under it, with the code that it names."""
    if text.strip() == "@@contents":
        return course_map(read_entries(root))

    def inline(match: re.Match[str]) -> str:
        indent, reference, edits = match.groups()
        lines = _edit(_read(reference.strip(), root), edits.splitlines()[1:], reference.strip())
        return textwrap.indent(textwrap.dedent("\n".join(lines)).strip("\n"), indent)

    if stray := _STRAY_DIRECTIVE.search(_INCLUDE_AND_EDITS.sub("", text)):
        raise LessonError(f"`{stray[1]}`: expected `@@include FILE`, or `@@delete` or `@@replace` right under one")
    return _INCLUDE_AND_EDITS.sub(inline, text)


def _read(reference: str, root: Path) -> list[str]:
    """The lines of `src/FILE` or `src/FILE#REGION`, without region markers."""
    name, _, region = reference.partition("#")
    path = (root / name).resolve()
    if not path.is_relative_to((root / "src").resolve()) or not path.is_file():
        raise LessonError(f"cannot include {name}: expected a file under src/, named from the top of the project")
    lines, regions, inside = [], set(), False
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if marker := _MARKER.fullmatch(line):
            regions.add(marker["name"])
            if marker["name"] == region:
                if inside != bool(marker["end"]):
                    raise LessonError(f"the markers of region `{region}` in {name} do not pair up")
                inside = not inside
        elif inside or not region:
            lines.append(line)
    if region and region not in regions:
        raise LessonError(f"{name} has no region `{region}` (it has: {', '.join(sorted(regions)) or 'none'})")
    if inside:
        raise LessonError(f"{name} has no `endregion: {region}`")
    return lines


def _edit(original: list[str], edits: list[str], reference: str) -> list[str]:
    """Apply the edits. Each looks for its line in the original, so that one never renumbers another's matches."""
    lines = dict(enumerate(original))
    for edit in edits:
        directive = _DIRECTIVE.fullmatch(edit)
        if not directive or (directive["verb"] == "replace" and " => " not in directive["argument"]):
            raise LessonError(f"`{edit.strip()}`: expected `@@delete TEXT` or `@@replace OLD => NEW`")
        old, _, new = directive["argument"].partition(" => ")
        found = [index for index, line in enumerate(original) if old in line]
        nth = int(directive["nth"] or 1)
        if len(found) < nth:
            raise LessonError(f"`{edit.strip()}`: {reference} has {len(found) or 'no'} lines that contain `{old}`")
        if len(found) > 1 and not directive["nth"]:
            raise LessonError(
                f"`{edit.strip()}`: {reference} has {len(found)} such lines; choose one, as in @@{directive['verb']}[2]"
            )
        index = found[nth - 1]
        if old not in lines.get(index, ""):
            raise LessonError(f"`{edit.strip()}`: an earlier edit has already changed that text")
        if directive["verb"] == "delete":
            del lines[index]
        else:
            lines[index] = lines[index].replace(old, new)
    return list(lines.values())
