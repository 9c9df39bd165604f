import numpy as np
import pytest

SOURCE = """
#define REGISTERS vector_float a, b; vector_bool all = asc_create_mask_b32(PAT_ALL), some = asc_update_mask_b32(n)
CASE(through_ub, float, float) {
  vector_float a, b;
  vector_bool all = asc_create_mask_b32(PAT_ALL);
  asc_loadalign(a, in);
  asc_storealign(out, a, all);  // store
  if (n == 1) asc_mem_bar(VST_VLD);
  if (n == 2) asc_mem_bar(VLD_VST);
  asc_loadalign(n == 3 ? a : b, out);  // load
  asc_storealign(out + 64, n == 3 ? a : b, all);
}
CASE(in_place, float, float) {
  REGISTERS;
  asc_loadalign(a, out);
  asc_abs(b, a, all);
  asc_storealign(out, b, all);
}
CASE(past_the_end, float, float) {
  REGISTERS;
  asc_loadalign(a, in + 504);  // load
  asc_reduce_sum(b, a, some);
  asc_storealign(out, b, all);
}
CASE(crooked, float, float) {
  REGISTERS;
  asc_loadalign(a, in + 1);  // load
  asc_storealign(out, a, all);
}
CASE(never_set, float, float) {
  REGISTERS;
  asc_loadalign(a, in);
  asc_copy(b, a, some);
  asc_storealign(out, b, all);
}
__global__ __vector__ void use_last_lane(__gm__ float* x, uint32_t n) {
  __ubuf__ float data[128];
  asc_copy_gm2ub(data, x, 256);
  asc_sync();
  never_set_vf(data, data + 64, n);
  asc_sync();
  x[0] = data[127];  // use
}
CASE(no_post, float, float) {
  vector_float a; vector_store_unalign rest;
  asc_loadalign(a, in);
  asc_storeunalign(out, rest, a, n);  // store
}
CASE(wild, uint32_t, uint32_t) {
  vector_uint32_t a;
  vector_bool all = asc_create_mask_b32(PAT_ALL);
  asc_loadalign(a, in);
  asc_gather(a, in, a, all);  // gather
  asc_storealign(out, a, all);
}
CASE(mask_from_bits, uint32_t, uint32_t) {
  vector_uint32_t a; vector_bool picked;
  asc_load(a, in + 508);  // load
  asc_copy(picked, a, n);
  asc_duplicate_scalar(a, 1, picked);
  asc_storealign(out, a, asc_create_mask_b32(PAT_ALL));
}
CASE(overwrite, float, float) {
  REGISTERS;
  asc_duplicate_scalar(a, 0); asc_duplicate_scalar(b, 1);
  asc_storealign(out, a, all);
  asc_storealign(out, b, some);
}
__simd_vf__ void look_up(__ubuf__ uint32_t* table) {
  vector_uint32_t a;
  vector_bool all = asc_create_mask_b32(PAT_ALL);
  asc_loadalign(a, table);
  asc_gather(a, table, a, all);  // gather
  asc_storealign(table + 256, a, all);
}
__global__ __vector__ void refill(__gm__ uint32_t* x, uint32_t at) {
  __ubuf__ uint32_t table[320];
  asc_copy_gm2ub(table, x, 1024);
  asc_sync();
  look_up(table);
  asc_copy_gm2ub(table + at, x, 32);  // fill
}
__simd_vf__ void twice(__ubuf__ float* data) {
  vector_float a;
  vector_bool all = asc_create_mask_b32(PAT_ALL);
  asc_loadalign(a, data);  // load
  asc_add(a, a, a, all);
  asc_storealign(data + 64, a, all);
}
__global__ __vector__ void no_wait(__gm__ float* x) {
  __ubuf__ float data[128];
  asc_copy_gm2ub(data, x, 256);  // fill
  twice(data);
  asc_sync();
  asc_copy_ub2gm(x, data + 64, 256);
}
"""
X = np.ones(512, np.float32)


@pytest.fixture(scope="module")
def call(functions):
    return functions(SOURCE)


@pytest.mark.parametrize(
    ("name", "n", "kind", "lines"),
    [
        ("through_ub", 0, "race", {"store", "load"}),
        ("through_ub", 2, "race", {"store", "load"}),
        ("past_the_end", 9, "out-of-bounds", {"load"}),
        ("crooked", 0, "misaligned", {"load"}),
        ("no_post", 9, "uninitialized", {"store"}),
        ("wild", 0, "out-of-bounds", {"gather"}),
    ],
)
def test_a_mistake_is_found_at_its_lines(call, marked, name, n, kind, lines):
    first = call(name, X, n=n, check=False)[0].errors[0]
    assert (first.kind, marked(first)) == (kind, lines)


@pytest.mark.parametrize(
    ("name", "n"),
    [("through_ub", 1), ("through_ub", 3), ("in_place", 0), ("past_the_end", 8), ("no_post", 8), ("never_set", 64)],
)
def test_a_correct_idiom_is_not_flagged(call, name, n):
    assert call(name, X, n=n)[0].ok


def test_a_race_with_another_pipe_names_the_load_and_can_bite(functions, marked):
    run = functions(SOURCE).library.no_wait[1](X.copy(), check=False)
    assert [(each.kind, marked(each)) for each in run.errors] == [("race", {"load", "fill"})]
    assert (run["x"][:64] == 2).all()
    assert np.isnan(run.let_race_bite()["x"][:64]).all()


@pytest.mark.parametrize(("n", "found"), [(63, [("uninitialized", {"use"})]), (64, [])])
def test_lanes_of_a_register_never_set_stay_unwritten(call, marked, n, found):
    run = call.library.use_last_lane[1](X.copy(), n, check=False)
    assert [(each.kind, marked(each)) for each in run.errors] == found


def test_a_mask_needs_only_its_own_part_of_a_register(call):
    x = np.arange(512, dtype=np.uint32)
    expected = np.unpackbits(x[510:].view(np.uint8), bitorder="little")
    np.testing.assert_array_equal(call("mask_from_bits", x, n=1)[1][:64], expected)


def test_two_stores_with_no_barrier_get_a_warning(call):
    findings = call("overwrite", X, n=1, check=False)[0].findings
    assert [(each.kind, each.severity) for each in findings if each.severity != "advice"] == [("race", "warning")]


@pytest.mark.parametrize(("at", "found"), [(64, [{"gather", "fill"}]), (72, [])])
def test_a_gather_races_only_on_the_elements_that_it_picks(call, marked, at, found):
    run = call.library.refill[1](np.tile(np.uint32([64, 200]), 128), at, check=False)
    assert [marked(each) for each in run.errors] == found


def test_registers_need_the_newer_chip(functions):
    (finding,) = functions(SOURCE, arch="dav-2201")("in_place", X, check=False)[0].errors
    assert finding.kind == "unsupported-on-arch"
    assert "dav-3510" in finding.help
