"""Each mistake gives one finding that says enough, on the right lines, and each correct idiom gives none.

A case in `cases/` starts with what is expected of it: `//= error race on 2 blocks: "words" "more words"`, or
`//= clean`. Lines that end in `//<` must be among those shown. `//= on dav-2201` keeps a case to one chip.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import ascend_sim
from ascend_sim.chips import CHIPS, DEFAULT_ARCH
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

FOLDER = Path(__file__).with_name("cases")
HEADING = re.compile(r"^//= (?:clean|(\w+) ([\w-]+))(?: on (\d+) blocks)?(?:: (.*))?\n", re.MULTILINE)
NAME = re.compile(r"^(?:(?:KERNEL|CUBE|MIX|THREADS|CASE)\(|__global__ .*void )(\w+)", re.MULTILINE)


class Case(NamedTuple):
    file: str
    name: str
    arch: str
    blocks: int
    expected: list[tuple[str, str]]
    words: list[str]
    lines: list[str]


def cases():
    for path in sorted(FOLDER.glob("*.asc")):
        parts = HEADING.split(path.read_text())[1:]
        for severity, kind, blocks, words, body in zip(*[iter(parts)] * 5, strict=True):
            chips = [DEFAULT_ARCH] if path.stem in ("threads", "host") else CHIPS
            expected = [(severity, kind)] if kind else []
            lines = [line for line in body.splitlines() if line.endswith("//<")]
            for arch in re.findall(r"//= on (dav-\d+)", body) or chips:
                facts = (int(blocks or 1), expected, re.findall(r'"(.*?)"', words or ""), lines)
                case = Case(path.stem, NAME.search(body)[1], arch, *facts)
                yield pytest.param(case, id=f"{case.file}-{case.name}-{arch}")


@pytest.fixture(scope="module")
def host_program():
    return executable(Source(str(FOLDER / "host.asc")), BuildOptions())


@pytest.fixture
def run(request, build, case):
    if case.file == "host":
        return Program([request.getfixturevalue("host_program"), case.name], case.arch).run()
    source = (FOLDER / "common.h").read_text() + (FOLDER / f"{case.file}.asc").read_text()
    kernel = getattr(build(source, case.arch), case.name)
    launch = kernel[case.blocks, 64] if case.file == "threads" else kernel[case.blocks]
    return launch(np.arange(4096, dtype=np.float32), ascend_sim.empty(4096), check=False, timeout=10)


@pytest.mark.parametrize("case", list(cases()))
def test_case(case, run):
    findings = [finding for finding in run.findings if finding.severity != "advice"]
    assert [(finding.severity, finding.kind) for finding in findings] == case.expected, repr(run)
    if not case.expected:  # The inputs are tiny.
        assert not {"idle-cores", "small-transfer"} & {finding.kind for finding in run.findings}
    for finding in findings:
        shown = {place.line: place.text for place in finding.locations}.values()
        assert not [line for line in case.lines if case.lines.count(line) > list(shown).count(line)], str(finding)
        assert not [words for words in case.words if words not in str(finding)], str(finding)
        assert all((finding.why, finding.on_chip, finding.help)), str(finding)


TO_L1 = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(1, 1) void to_l1() {
    InitSocState(); LocalTensor<float> ub{TPosition::VECCALC, 0, 64}, l1{TPosition::A1, 0, 64};
    if ASCEND_IS_AIV { Duplicate(ub, 1.0f, 64); PipeBarrier<PIPE_ALL>(); DataCopy(l1, ub, 64); }
    PipeBarrier<PIPE_ALL>();
}"""


@pytest.mark.parametrize(("value", "kinds"), [("true", []), ("false", ["host-misuse"])])
def test_the_option_for_copies_to_l1(value, kinds):
    kernel = ascend_sim.compile(TO_L1, defines={"ENABLE_CV_COMM_VIA_SSBUF": value}).to_l1
    assert [finding.kind for finding in kernel[1](check=False).findings] == kinds


def test_a_scalar_read_needs_its_flag_without_automatic_synchronisation():
    source = """#include "kernel_operator.h"
    using namespace AscendC;
    __global__ __vector__ void first(__gm__ float* z) {
        TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 256); auto a = buffer.Get<float>();
        Duplicate(a, 1.0f, 64);
        z[0] = a.GetValue(0);
    }"""
    (race,) = ascend_sim.compile(source, auto_sync=False).first[1](ascend_sim.empty(1), check=False).findings
    assert (race.kind, "HardEvent::V_S" in race.help) == ("race", True)
