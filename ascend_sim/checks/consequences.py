"""One cause is one finding: drops those that only follow from another."""

from collections.abc import Sequence

from ascend_sim.findings import Finding, errors_in

# An error of the first kind accounts for findings of these kinds that point to the line that it is on.
_BRINGS = {
    "out-of-bounds": ("race", "uninitialized", "bad-argument"),
    "misaligned": ("race", "uninitialized", "bad-argument", "out-of-bounds"),
    "queue-misuse": ("race",),
    "race": ("uninitialized",),
}


def causes(findings: Sequence[Finding]) -> list[Finding]:
    """`findings` are one launch's, in the order in which they were made."""
    errors = errors_in(findings)
    kept: list[Finding] = []
    for finding in findings:
        lines = {(place.file, place.line) for place in finding.locations}
        if not any(
            finding.kind in _BRINGS.get(error.kind, ()) and (place.file, place.line) in lines
            for error in errors
            for place in error.locations[:1]
        ):
            kept.append(finding)
    return [finding for finding in kept if not finding.subject or finding is _worst(kept, finding.subject)]


def _worst(findings: Sequence[Finding], subject: str) -> Finding:
    same = [finding for finding in findings if finding.subject == subject]
    return (errors_in(same) or same)[0]
