"""Collects a launch's findings: one for each cause, with a count."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

from ascend_sim import limits
from ascend_sim.findings import Finding


class FaultError(Exception):
    """A finding after which the launch cannot go on."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class Reporter:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._by_cause: dict[Hashable, Finding] = {}
        self._by_lines: dict[Hashable, Finding] = {}
        self._cores: defaultdict[int, set[str]] = defaultdict(set)

    def report(self, cause: Hashable, core: str, describe: Callable[[], Finding]) -> Finding:
        """Count `cause`. Describing it is slow, so `describe` runs only the first time."""
        if (finding := self._by_cause.get(cause)) is None:
            described = describe()
            finding = self._by_cause[cause] = self._enrol(replace(described, core=described.core or core, count=0))
        finding.count += 1
        cores = self._cores[id(finding)]
        cores.add(core)
        finding.other_cores = len(cores) - 1
        return finding

    def repeat(self, finding: Finding, core: str = "") -> None:
        """Count a finding that is described already."""
        first = finding.locations[0] if finding.locations else None
        self.report((finding.message, first and (first.file, first.line)), core, lambda: finding)

    def adopt(self, finding: Finding) -> None:
        """Take over a finding that another reporter has counted."""
        lasting = {subject for subject in finding.subjects if "@" in subject}
        rivals = (each for each in self.findings if each.severity in (finding.severity, "error"))
        known = next((each for each in rivals if lasting & {*each.subjects}), None) or self._enrol(finding)
        if known is not finding:
            known.count += finding.count

    def _enrol(self, finding: Finding) -> Finding:
        """Two call stacks that end on the same lines are one mistake to the reader."""
        lines = (
            frozenset((place.file, place.line) for place in finding.locations if not place.is_context)
            or finding.message
        )
        cause = (finding.kind, finding.severity, lines)
        if cause not in self._by_lines:
            self._by_lines[cause] = finding
            if sum(other.severity == finding.severity for other in self.findings) < limits.FINDINGS:
                self.findings.append(finding)
        return self._by_lines[cause]
