import numpy as np

A5 = "dav-3510"
CASES = {
    "saturating": (
        "half",
        "Add(z, a, a, 1); SetCtrlSpr<48, 48>(0); Add(z[16], a, a, 2); SetCtrlSpr<48, 48>(1); Add(z[32], a, a, 1)",
    ),
    "saturating_integers": (
        "int16_t half",
        "SetCtrlSpr<53, 53>(1); Adds(z, z, (int16_t)9, 1); Add(a, a, a, 1); SetCtrlSpr<53, 53>(0)",
    ),
}


def test_the_control_register_makes_arithmetic_saturate(bench, arch):
    result = bench(CASES, arch)("saturating", a=np.float16([60000, np.nan]))("f2")
    assert list(result[[0, 16, 17, 32]]) == [np.inf, 65504, 0, np.inf]
    outcome = bench(CASES, A5)("saturating_integers", z=np.int16([32760]), a=np.float16([60000]))
    assert (outcome("i2")[0], outcome("f2", "a")[0]) == (32767, np.inf)
