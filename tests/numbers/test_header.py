"""The C++ number types against NumPy, ml_dtypes and the Python types."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascend_sim.numbers import types as t

HERE = Path(__file__).parent
INCLUDE = HERE.parents[1] / "ascend_sim/toolchain/include"
IN_NUMPY = [t.HALF, t.BFLOAT16, t.FP8_E4M3FN, t.FP8_E5M2]
FLOATS = [*IN_NUMPY, t.FP8_E8M0, t.HIFLOAT8, t.FP4X2_E2M1, t.FP4X2_E1M2]

pytestmark = pytest.mark.filterwarnings("ignore:(overflow|invalid value) encountered in cast")


@pytest.fixture(scope="module", params=[["-O0"], ["-O1", "-march=native"]], ids=["portable", "native"])
def in_cpp(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("numbers") / "conversions"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}", *request.param]
    subprocess.run(["g++", *flags, HERE / "conversions.cpp", "-o", program], check=True)

    def convert(stored, source, target):
        done = subprocess.run([program, source.name, target.name], input=stored.tobytes(), capture_output=True)
        assert done.returncode == 0, done.stderr
        return scalars(np.frombuffer(done.stdout, target.storage), target)

    return convert


def scalars(stored, kind):
    """A C++ scalar of a packed type is its low four bits."""
    return kind.decode(stored)[:: 2 if kind.bits == 4 else 1]


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(np.signbit(result[result == 0]), np.signbit(expected[result == 0]))


@pytest.mark.parametrize("kind", [*FLOATS, t.INT4], ids=str)
def test_every_pattern_decodes(in_cpp, kind):
    stored = np.arange(256**kind.size, dtype=f"u{kind.size}").view(kind.storage)
    expected = scalars(stored, kind) if kind.storage == np.uint8 else stored.astype(np.float32)
    assert_same(in_cpp(stored, kind, t.FLOAT), expected)


@pytest.mark.parametrize("kind", FLOATS, ids=str)
def test_every_tie_and_its_neighbours_encode(in_cpp, kind):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32).view(np.uint32)
    subnormal_ties = (np.arange(2048) * 2.0**-25).astype(np.float32).view(np.uint32)
    bits = np.concatenate([np.arange(2**17, dtype=np.uint32) << 15, halves, halves | 0x1000, subnormal_ties])
    floats = np.concatenate([bits - 1, bits, bits + 1]).view(np.float32)
    expected = floats.astype(kind.storage) if kind in IN_NUMPY else kind.encode(floats)
    assert_same(in_cpp(floats, t.FLOAT, kind), kind.decode(expected))


@pytest.mark.parametrize("kind", IN_NUMPY, ids=str)
def test_doubles_are_rounded_once(in_cpp, kind):
    values = np.arange(256**kind.size // 2, dtype=f"u{kind.size}").view(kind.storage).astype(np.float64)
    values = values[np.isfinite(values)]
    ties = (values[:-1] + values[1:]) / 2
    for doubles, expected in [(np.nextafter(ties, 0), values[:-1]), (-np.nextafter(ties, np.inf), -values[1:])]:
        assert_same(in_cpp(doubles, t.DOUBLE, kind), expected)
        assert_same(kind.decode(kind.encode(doubles)), expected)


def test_long_integers_are_rounded_once(in_cpp):
    tie = 2**62 + 2**54
    result = in_cpp(np.array([tie, tie + 1, -tie - 1]), t.INT64, t.BFLOAT16)
    assert result.tolist() == [2**62, 2**62 + 2**55, -(2**62) - 2**55]
