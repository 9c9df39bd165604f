import re
from pathlib import Path

import pytest
from fuzz_sources import faults, rewritten

from ascend_sim import limits
from ascend_sim.findings import CompileError
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

DIALECT = Path(__file__).with_name("dialect.asc")


def test_the_hard_cases_build_and_run():
    run = Program([executable(Source(str(DIALECT)), BuildOptions())], "dav-3510").run()
    assert run.ok, run
    assert re.findall(r"\] (.*)", run.output) == re.findall(r"// -> (.*)", DIALECT.read_text())


def test_plain_cpp_is_left_alone():
    text = 'a < b<c<d>>> e; f(x >> 1, "k<<<1>>>(__gm__)", R"x(__global__ )")x", \'"\', my__gm__);\n'
    assert rewritten(text) == text


def test_a_damaged_source_is_refused_or_keeps_its_lines():
    assert faults(tries=3000, seed=0) == {}


def test_rewriting_has_the_time_limit_of_compiling(monkeypatch):
    monkeypatch.setattr(limits, "COMPILE_SECONDS", 0)
    with pytest.raises(CompileError, match="took more than"):
        rewritten("__global__ " * 1000 + "void k() {}")
