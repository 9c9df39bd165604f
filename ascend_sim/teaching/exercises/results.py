"""A grade, and its feedback as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascend_sim.findings import Finding, render
from ascend_sim.runs import Run

MOST_FINDINGS = 3


@dataclass(frozen=True)
class Case:
    """One run of an answer, judged."""

    label: str  # Its shape, chip and order.
    run: Run
    differences: Sequence[Finding]
    finished: bool

    @property
    def hazards(self) -> list[Finding]:
        return [finding for finding in self.run.findings if finding.severity != "advice"]

    @property
    def right(self) -> bool:
        return self.finished and not self.differences

    @property
    def safe(self) -> bool:
        """Doing nothing is not safety: a run must be right as well."""
        return self.right and not self.hazards


@dataclass(frozen=True)
class Part:
    name: str
    weight: float
    earned: float  # From 0 to 1.
    summary: str


@dataclass(frozen=True, repr=False)
class Grade:
    title: str
    parts: Sequence[Part] = ()  # Empty while the answer is still to do.
    cases: Sequence[Case] = ()
    breaches: Sequence[Finding] = ()  # Of the exercise's rules, such as which API to use.
    slowest: Case | None = None  # Against the budget, if it was missed.

    @property
    def attempted(self) -> bool:
        return bool(self.parts)

    @property
    def score(self) -> float:
        """From 0 to 1."""
        if self.breaches or not self.parts:
            return 0.0
        return sum(part.weight * part.earned for part in self.parts) / sum(part.weight for part in self.parts)

    @property
    def passed(self) -> bool:
        return self.attempted and not self.breaches and all(part.earned == 1 for part in self.parts)

    def points(self, out_of: float) -> float:
        """A plain float within range: nbgrader takes almost anything else for full marks."""
        return float(min(out_of, round(self.score * out_of, 2)))

    @property
    def shown(self) -> Case | None:
        """The run that the feedback is about."""
        wrong = (case for case in self.cases if not case.right)
        return next(wrong, None) or next((case for case in self.cases if not case.safe), self.slowest)

    @property
    def headline(self) -> str:
        verdict = "Passed" if self.passed else f"Not yet ({self.score:.0%})" if self.attempted else "Still to do"
        return f"{verdict}: {self.title}"

    @property
    def details(self) -> str:
        sections = [render(self.breaches)]
        if case := self.shown:
            findings = case.run.findings if case.safe else case.hazards
            worst = sorted(findings, key=lambda finding: finding.severity != "error")[:MOST_FINDINGS]
            differences = [finding for finding in case.differences if finding not in self.breaches]
            if worst or differences:
                sections += [f"With {case.label}:", render(worst), render(differences)]
            if case.right and case.hazards:
                sections.append("The numbers came out right in this run, but a chip does not promise that.")
        return "\n\n".join(filter(None, sections))

    def __repr__(self) -> str:
        marks = [f"  {'✓' if part.earned == 1 else '✗'} {part.name}: {part.summary}" for part in self.parts]
        return "\n\n".join(filter(None, ["\n".join([self.headline, *marks]), self.details]))
