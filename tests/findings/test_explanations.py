"""Every kind has a page, each page's example shows that kind, and its mended form is clean."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascend_sim
from ascend_sim.explanations import KINDS
from ascend_sim.findings import Finding, FindingsError
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

NOT_IN_KERNELS = {"internal", "not-implemented", "rule", "signature"}


def findings_of(source, call):
    try:
        if not call:
            program = executable(Source("example.asc", source), BuildOptions("dav-3510"))
            return Program([program], "dav-3510", 30).run().findings
        *setup, last = call.splitlines()
        names = {"np": np, "ascend_sim": ascend_sim, "example": ascend_sim.compile(source).example}
        exec("\n".join(setup), names)
        return eval(last, names).findings
    except FindingsError as error:
        return error.findings


@pytest.mark.parametrize("kind", sorted(set(KINDS) - NOT_IN_KERNELS))
def test_example_and_its_mended_form(kind):
    page = ascend_sim.explain(kind)
    broken, mended = (findings_of(source, page.call) for source in (page.example, page.mended))
    assert {each.kind for each in broken if each.severity != "advice" or each.kind == kind} == {kind}
    assert [each for each in mended if each.severity != "advice" or each.kind == kind] == []


def test_every_kind_in_the_source_has_a_page():
    made = re.compile(r'(?:Finding|\.finding|\.fault|call\.report|self\._report)\(\s*"([a-z-]+)",')
    kinds = {kind for file in Path(ascend_sim.__file__).parent.rglob("*.py") for kind in made.findall(file.read_text())}
    assert {"race", "limit"} <= kinds <= set(KINDS)


def test_a_finding_leads_to_its_page():
    finding = Finding("out-of-bounds", "error", "too far")
    assert str(finding).endswith('= more: ascend_sim.explain("out-of-bounds")')
    assert ascend_sim.explain(finding) == ascend_sim.explain("Out of bounds")
    with pytest.raises(ValueError, match="Did you mean 'uninitialized'"):
        ascend_sim.explain("uninitialised")


@pytest.mark.parametrize(("kind", "status", "words"), [("race", 0, "# race"), ("rase", 2, "Did you mean 'race'")])
def test_command(kind, status, words):
    done = subprocess.run([sys.executable, "-m", "ascend_sim.cli", "explain", kind], capture_output=True, text=True)
    assert (done.returncode, words in done.stdout + done.stderr) == (status, True)
