"""Each tip comes when it should, names its line, and goes when it is followed."""

import pytest


def tips(run):
    return {finding.kind: finding for finding in run.findings}


@pytest.mark.parametrize(
    ("slow", "kind", "lines", "words"),
    [
        ({"n": 2**17, "buffers": 1}, "no-overlap", {"load"}, "fills the same buffer 64 times"),
        ({"drains": True}, "no-overlap", {"drain"}, "waits 32 times"),
        ({"tile": 64}, "small-transfer", {"load", "store"}, "2,048 copies of 256 bytes"),
        ({"n": 2**20}, "idle-cores", set(), "1 vector core of"),
        ({"n": 2**20, "cores": 32, "lopsided": 400}, "idle-cores", set(), "half of the 32"),
    ],
)
def test_a_slow_kernel_gets_its_tip(twice, arch, marked, slow, kind, lines, words):
    found = tips(twice(arch, **slow))
    assert set(found) - {"idle-cores"} == {kind} - {"idle-cores"}
    assert (found[kind].severity, marked(found[kind])) == ("advice", lines)
    assert words in str(found[kind])


@pytest.mark.parametrize(
    "fine",
    [
        {},
        {"n": 2**21, "cores": 48},
        {"n": 2**21, "cores": 128},
        {"n": 2**22, "cores": 48, "tile": 8192, "buffers": 1},  # HBM is full, so a second buffer would gain nothing.
        {"n": 2**14, "tile": 64, "buffers": 1, "drains": True},  # A tiny input.
        {"n": 2**12, "cores": 8},
    ],
)
def test_a_sound_kernel_gets_none(twice, arch, fine):
    assert twice(arch, **fine).findings == []


def test_following_a_tip_on_banks_removes_it(compiled, arch, marked):
    sums = compiled(arch).sums[1]
    packed, strided = (tips(sums(32768, *rest, 500))["bank-conflict"] for rest in ((40960, 1), (65536, 16)))
    assert (marked(packed), marked(strided)) == ({"add"}, {"strided"})
    assert "takes 256 cycles where 32 would do" in strided.message
    assert "256 bytes apart" in packed.help
    assert "pad the rows of `a` by 32 bytes" in strided.help
    assert sums(32768 + 256, 65536, 1, 500).findings == sums(32768, 65536, 17, 500).findings == []
    assert sums(32768, 40960, 16, 4).findings == []
