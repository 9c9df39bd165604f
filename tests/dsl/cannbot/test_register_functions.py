"""What stands under `with vf():`, against NumPy."""

import re

import numpy as np
import pytest

import ascend_sim

LANES = {
    "vadd(a, b, mask=m)": lambda a, b: a + b,
    "vsub(a, b, mask=m)": lambda a, b: a - b,
    "vmul(a, b, mask=m)": lambda a, b: a * b,
    "vdiv(a, b, mask=m)": lambda a, b: a / b,
    "vmax(a, b, mask=m)": np.maximum,
    "vmin(a, b, mask=m)": np.minimum,
    "vabs_sub(a, b, mask=m)": lambda a, b: abs(a - b),
    "vexp_sub(a, b, mask=m)": lambda a, b: np.exp(a - b),
    "vmadd(a, b, a, mask=m)": lambda a, b: a * b + a,
    "vlog(vsqrt(vabs(a, mask=m), mask=m), mask=m)": lambda a, b: np.log(np.sqrt(abs(a))),
    "vexp(vneg(vrelu(a, mask=m), mask=m), mask=m)": lambda a, b: np.exp(-np.maximum(a, 0)),
    "vmins(vmaxs(vadds(vmuls(a, s, mask=m), 1, mask=m), 0, mask=m), 2, mask=m)": lambda a, b: (a * 1.5 + 1).clip(0, 2),
    "vleakyrelu(a, slope=0.5, mask=m)": lambda a, b: np.maximum(a, a / 2),
    "vprelu(a, b, mask=m)": lambda a, b: np.where(a > 0, a, a * b),
    "vsub(vaxpy(a, b, s, mask=m), a, mask=m)": lambda a, b: 1.5 * b,
    "vmula(a, b, b, mask=m)": lambda a, b: a + b * b,
    "vceil(a, mask=m)": lambda a, b: np.ceil(a),
    "vfloor(a, mask=m)": lambda a, b: np.floor(a),
    "vtrunc(a, mask=m)": lambda a, b: np.trunc(a),
    "vinterleave(a, b)[1]": lambda a, b: np.stack([a, b], 1).ravel()[64:],
    "vdeinterleave(a, b)[1]": lambda a, b: np.concatenate([a, b])[1::2],
    "vreinterpret(vshr(vshl(vreinterpret(a, dtypes.uint32), 1, mask=m), 1, mask=m), x.dtype)": lambda a, b: abs(a),
    "vdups(2, x.dtype, mask=create_mask('q'), mode='merging', merge=b)": lambda a, b: np.r_[[2] * 16, b[16:]],
    "vdup(a, mask=create_mask('q'), mode='merging', merge=b)": lambda a, b: np.r_[[a[0]] * 16, b[16:]],
    "vload_broadcast(ub, 8, mode='datablock')": lambda a, b: a[8:16].repeat(8),
    "vexp_sub(varange(0, dtypes.float16), vdups(120, dtypes.float16), mask=m)": (
        lambda a, b: np.exp(np.arange(0, 128, 2) - 120.0)
    ),
    "vselect(a, b, cond_mask=mask_and(vgt(a, b, mask=m), mask_not(vles(a, 0, mask=m), exec_mask=m), exec_mask=m))": (
        lambda a, b: np.where((a > b) & (a > 0), a, b)
    ),
    "vdup(vreduce_sum(a, mask=m), mask=m)": lambda a, b: a.sum() + 0 * a,
    "vdup(vreduce_max(a, mask=create_mask('h')), mask=m)": lambda a, b: a[:32].max() + 0 * a,
    "vreduce_min_datablock(a, mask=m)": lambda a, b: np.pad(a.reshape(8, 8).min(axis=1), (0, 56)),
    "vload_broadcast(ub, 3)": lambda a, b: a[3] + 0 * a,
    "vdups(2, dtypes.float32, mask=update_mask(5)[0])": lambda a, b: 2.0 * (np.arange(64) < 5),
    "vcast(varange(3, dtypes.int32), dtypes.float32, mask=m)": lambda a, b: np.arange(3, 67),
    "vcast(vcast(a, dtypes.int32, mask=m, rounding=RoundingMode.RD), dtypes.float32, mask=m)": lambda a, b: np.floor(a),
    "vcast(vcast(vmuls(a, 1e5, mask=m), dtypes.float16, mask=m, saturate=True), dtypes.float32, mask=m)": (
        lambda a, b: (a * np.float32(1e5)).clip(-65504, 65504).astype(np.float16)
    ),
    "vgather(ub, vdups(65, dtypes.uint32), mask=m)": lambda a, b: b[1] + 0 * a,
}


def test_register_functions(launch, normal):
    x, y = normal(2, 64), ascend_sim.empty((len(LANES), 64))
    stores = "".join(f"    vstore(out, {64 * row}, {text}, m)\n" for row, text in enumerate(LANES))
    body = (
        "ub, out = Buffer(MemLoc.UB, x.shape, x.dtype), Buffer(MemLoc.UB, y.shape, y.dtype)\nmem_copy(ub, x)\n"
        f"with vf():\n    m, a, b = full_mask(), vload(ub, 0), vload(ub[1, None], 0)\n{stores}mem_copy(y, out)"
    )
    launch(body, x=x, y=y, s=1.5)
    for row, (text, reference) in enumerate(LANES.items()):
        np.testing.assert_allclose(y[row], reference(*x), rtol=1e-5, atol=1e-5, err_msg=text)


def test_a_register_is_carried_round_a_loop_and_halves_are_widened(launch, normal):
    x, y, total = normal(256).astype(np.float16), ascend_sim.empty(256, np.float16), ascend_sim.empty(1)
    body = """
        ub, out, one = (Buffer(MemLoc.UB, each.shape, each.dtype) for each in (x, y, total))
        mem_copy(ub, x)
        with vf():
            m, acc = full_mask(), vdups(0, dtypes.float32)
            for i in range(4):
                wide = vcast(vload_unpack(ub, 64 * i, unpack_mode=UnpackMode.B16_TO_B32), dtypes.float32, mask=m)
                acc = vadd(acc, wide, mask=m)
                vstore_pack(out, 64 * i, vcast(acc, dtypes.float16, mask=m), m, pack_mode=PackMode.B32_TO_B16)
            vstore_first(one, 0, vreduce_sum(acc, mask=m))
        mem_copy(y, out)
        total[0] = one[0]
    """
    launch(body, x=x, y=y, total=total)
    np.testing.assert_array_equal(y, x.reshape(4, 64).astype(np.float32).cumsum(axis=0).astype(np.float16).ravel())
    np.testing.assert_allclose(total[0], x.sum(dtype=np.float32), atol=1e-4)


@pytest.mark.parametrize(("dtype", "mode"), [(np.uint16, "UNPACK2"), (np.uint8, "UNPACK4")])
def test_unpacking_widens_integers(launch, dtype, mode):
    body = f"""
        narrow, wide = Buffer(MemLoc.UB, (64,), x.dtype), Buffer(MemLoc.UB, (64,), y.dtype)
        mem_copy(narrow, x)
        with vf():
            vstore(wide, 0, vload_unpack(narrow, 0, unpack_mode=UnpackMode.{mode}), full_mask())
        mem_copy(y, wide)
    """
    x = np.arange(150, 214, dtype=dtype)
    np.testing.assert_array_equal(launch(body, x=x, y=ascend_sim.empty(64, np.int32))["y"], x)


def test_the_help_for_two_stores_mends_them(launch, normal):
    body = """
        ub = Buffer(MemLoc.UB, (64,), x.dtype)
        with vf():
            vstore(ub, 0, vdups(1, x.dtype), full_mask())
        # with vf():
            vstore(ub, 0, vdups(2, x.dtype), full_mask())
        mem_copy(x, ub)
    """
    (race,) = launch(body, check=False, x=normal(64)).findings
    assert race.help.startswith("start a new `with vf():` between")
    assert (launch(body.replace("# ", ""), x=normal(64))["x"] == 2).all()


def test_findings_inside_a_vector_function(launch, normal):
    body = """
        first, second = Buffer(MemLoc.UB, (64,), x.dtype), Buffer(MemLoc.UB, (64,), x.dtype)
        with vf():
            vstore(first, 0, vdups(1, x.dtype), full_mask())
            BARRIER
            vstore(second, 0, vload(first, 0), full_mask())
        mem_copy(x, second)
    """
    (race,) = launch(body.replace("BARRIER", "pass"), check=False, x=normal(64)).errors
    assert re.match("`vload` may read .* before `vstore`", race.message)
    assert 'vmem_bar("vst_vld")' in race.help
    assert (launch(body.replace("BARRIER", "vmem_bar()"), x=normal(64))["x"] == 1).all()
