"""One cause is one finding: joins those that share a subject, and drops those that only follow from another."""

from collections.abc import Sequence
from dataclasses import replace

from ascend_sim.checks.subscripts import SUBSCRIPT
from ascend_sim.findings import SEVERITIES, Finding, errors_in

MOST_OTHER_OVERRUNS = 3
# An error of the first kind accounts for findings of these kinds that point to the line that it is on.
_BRINGS = {
    "out-of-bounds": ("race", "bad-argument"),
    "misaligned": ("race", "bad-argument", "out-of-bounds"),
    "queue-misuse": ("race",),
}
_LEAVE_DATA_UNWRITTEN = ("out-of-bounds", "misaligned", "race")


def causes(findings: Sequence[Finding]) -> list[Finding]:
    """`findings` are one launch's, in the order in which they were made."""
    findings = _up_to_a_stray_index(findings)
    errors = errors_in(findings)
    kept = []
    for group in _by_subject([each for each in findings if not _on_the_line_of(errors, each)]):
        worst = min(group, key=lambda finding: (SEVERITIES.index(finding.severity), finding.kind != "race"))
        others = [error for error in errors if not any(error is member for member in group)]
        if not any(_follows(worst, error) for error in others):
            kept.append(_with_overruns(worst, group) if worst.kind == "out-of-bounds" else worst)
    return kept or errors[:1]


def unexplained(findings: Sequence[Finding], earlier: Sequence[Finding]) -> list[Finding]:
    """Without the unwritten data that the errors of earlier launches account for."""
    explained = any(error.kind in _LEAVE_DATA_UNWRITTEN for error in errors_in(earlier))
    return [finding for finding in findings if not (explained and finding.kind == "uninitialized")]


def _up_to_a_stray_index(findings: Sequence[Finding]) -> list[Finding]:
    """After an index outside a kernel's own array, any of its variables may be junk.

    If the array is in UB or GM, the overrun has a finding of its own, which says more and may stand for several lines.
    """
    strays = [each for each in findings if "".join(each.subjects).startswith(SUBSCRIPT)]
    others = [each for each in findings if each not in strays]
    overruns = [each for each in others if each.kind == "out-of-bounds"]
    unmatched = [stray for stray in strays if not any(_lines(stray) & _lines(each) for each in overruns)]
    if not unmatched or any(_lines(strays[0]) & _lines(each) for each in errors_in(overruns)):
        return others
    return [*(each for each in findings[: findings.index(unmatched[0])] if each in others), unmatched[0]]


def _lines(finding: Finding) -> set[tuple[str, int]]:
    return {(place.file, place.line) for place in finding.locations if not place.is_context}


def _on_the_line_of(errors: Sequence[Finding], finding: Finding) -> bool:
    lines = _lines(finding)
    return any(
        finding.kind in _BRINGS.get(error.kind, ()) and (place.file, place.line) in lines
        for error in errors
        for place in error.locations[:1]
    )


def _follows(finding: Finding, error: Finding) -> bool:
    if finding.kind == "uninitialized" and error.kind in _LEAVE_DATA_UNWRITTEN:
        return True
    return any(subject.startswith(tuple(finding.follows)) for subject in (error.kind, *error.subjects))


def _by_subject(findings: Sequence[Finding]) -> list[list[Finding]]:
    groups: list[list[int]] = []
    for number, finding in enumerate(findings):
        joined = [each for each in groups if any({*finding.subjects} & {*findings[at].subjects} for at in each)]
        groups = [each for each in groups if each not in joined]
        groups.append(sorted([number, *(at for each in joined for at in each)]))
    return [[findings[at] for at in group] for group in sorted(groups)]


def _with_overruns(worst: Finding, group: Sequence[Finding]) -> Finding:
    """That several arrays are overrun alike is a clue: the count or the loop is at fault, not one array's size."""
    same_array = [each for each in group if each.subjects[:1] == worst.subjects[:1]]
    others = {each.subjects[0]: each for each in reversed(group) if each not in same_array and each.locations}
    marks = [replace(each.locations[0], label=f"also: {each.message}") for each in reversed(others.values())]
    return replace(worst, locations=[*worst.locations, *marks[:MOST_OTHER_OVERRUNS]])
