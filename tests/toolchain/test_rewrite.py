import contextlib
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.findings import CompileError
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.rewrite import ADDRESS_SPACES, QUALIFIERS, QUALIFIERS_WITH_ARGUMENTS, rewrite
from ascend_sim.toolchain.tokens import Tokens

DIALECT = Path(__file__).with_name("dialect.asc")
MARKER = '# 1 "a.asc"\n'
WORDS = [*QUALIFIERS, *QUALIFIERS_WITH_ARGUMENTS, *ADDRESS_SPACES, *"(){}[]<>;,=*:?\n", "<<<", ">>>", "::", "..."]
WORDS += ["void", "int", "k", "template", "namespace", "extern", '"C"', "1", "printf", "operator"]


def rewritten(text, device=True):
    tokens = Tokens((MARKER + text).encode())
    rewrite(tokens, device=device, simt=False)
    return bytes(tokens).decode().removeprefix(MARKER)


def test_the_hard_cases_build_and_run():
    run = Program([executable(Source(str(DIALECT)), BuildOptions())], "dav-3510").run()
    assert run.ok, run
    assert re.findall(r"\] (.*)", run.output) == re.findall(r"// -> (.*)", DIALECT.read_text())


def test_plain_cpp_is_left_alone():
    text = 'a < b<c<d>>> e; f(x >> 1, "k<<<1>>>(__gm__)", R"x(__global__ )")x", \'"\', my__gm__);\n'
    assert rewritten(text) == text


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_source_is_refused_or_keeps_its_lines(data):
    lines = [line for line in DIALECT.read_text().splitlines() if "__" in line or "<<<" in line]
    text = "\n".join(data.draw(st.lists(st.sampled_from(lines), min_size=1, max_size=3)))
    words = Tokens((MARKER + re.sub(r"//.*|#.*", "", text)).encode()).original
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(words)))
        words[start : start + data.draw(st.integers(0, 3))] = data.draw(st.lists(st.sampled_from(WORDS), max_size=3))
    damaged = " ".join(words).replace("> > >", ">>>")
    with contextlib.suppress(CompileError):
        assert rewritten(damaged, data.draw(st.booleans())).count("\n") == damaged.count("\n")
