"""A seeded sample of what `make mutation` does."""

import pytest
from mutation import ESCAPED, FLAGGED, chosen, judge


@pytest.mark.parametrize("mutant", chosen(sample=10), ids=lambda mutant: f"{mutant.path.stem}-{mutant.line}")
def test_no_mutant_escapes(mutant):
    assert judge(mutant)[0] != ESCAPED


def test_a_deleted_wait_is_one_finding_at_a_right_line():
    mutant = next(each for each in chosen(["matmul"]) if "WaitFlag<HardEvent::MTE1_M>" in each.before)
    verdict, findings = judge(mutant)
    assert (verdict, [finding.kind for finding in findings]) == (FLAGGED, ["race"])
