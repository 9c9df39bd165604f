import re
import textwrap

import numpy as np
import pytest

import ascend_sim
from ascend_sim import dsl

HEADING = """\
import cannbotdsl as cb
from cannbotdsl import Buffer, Channel, ChannelKind, MemLoc, dtypes, host, jit, kernel, matmul, mem_copy, tile_slice
from cannbotdsl.lang.vf import vf
from cannbotdsl.ops.reg import *
"""
rng = np.random.default_rng(0)


@pytest.fixture
def script(python):
    return lambda text, **given: python(HEADING + textwrap.dedent(text), **given)


@pytest.fixture
def launch(script):
    """Runs a kernel with this body, whose parameters are the keywords."""

    def run(body, blocks=1, check=True, **arguments):
        names = ", ".join(arguments)
        body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        made = script(f"@kernel\ndef k({names}):\n{body}\n@host\ndef run({names}):\n    k[{blocks}]({names})\n")
        result = made["run"](**arguments, check=check)
        assert not check or not [finding for finding in result.findings if finding.severity != "advice"], result
        return result

    return run


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


ADD = """
@kernel(profile=cb.ProfileSpec("sum", "Add", inputs=("x", "y"), outputs=("z",)))
class Add:
    def __init__(self, tile, depth):
        self.tile = tile
        self.x, self.y, self.z = [Channel(MemLoc.UB, (tile,), dtypes.float32, depth=depth) for _ in range(3)]

    def __call__(self, x, y, z):
        n, tile = x.shape[0], self.tile
        for t in cb.range(cb.get_block_idx(), cb.ceil_div(n, tile), cb.get_block_num(), unroll=2):
            mem_copy(self.x.produce(), tile_slice(x, (tile,), (t,)))
            mem_copy(self.y.produce(), tile_slice(y, (tile,), (t,)))
            self.add(self.x.consume(), self.y.consume(), self.z.produce(), min(tile, n - t * tile))
            mem_copy(tile_slice(z, (tile,), (t,)), self.z.consume())

    @jit
    def add(self, a, b, c, count):
        with vf(mode="simd"):
            left = mask_counter(count)
            for i in range(cb.ceil_div(count, 64)):
                mask, left = update_mask(left, 32)
                vstore(c, i * 64, vadd(vload(a, i * 64), vload(b, i * 64), mask=mask), mask)

@host
def add(x, y, z, depth: cb.Constexpr[int] = 2):
    Add(1024, depth)[2](x, y, z)
"""


def test_channels_are_synchronised_and_deeper_ones_overlap(script):
    add, x, y = script(ADD)["add"], normal(40_003), normal(40_003)
    times = {}
    for depth in (1, 2, 12):  # The last has more slots than there are mutexes.
        z = ascend_sim.empty(len(x))
        run = add(x, y, z, depth)
        assert all(finding.severity == "advice" for finding in run.findings)
        assert "InitBuffer" not in str(run.findings)
        np.testing.assert_array_equal(z, x + y)
        np.testing.assert_array_equal(run.rerun(seed=depth)["z"], z)
        times[depth] = run.estimated_us
    assert times[2] < 0.8 * times[1]
    assert "Mutex::Lock<PIPE_MTE2>" in dsl.ascend_c(add)
    about = {"shape": (40_003,), "dtype": "float32", "format": "ND"}
    (record,) = dsl.profiled(add)
    assert (record["name"], record["op_type"], record["outputs"]) == ("sum", "Add", {"z": about})


def test_the_inferred_locks_are_what_makes_it_safe(script):
    add, x = script(ADD)["add"], normal(4096)
    add(x, x.copy(), x.copy())
    bare = ascend_sim.compile(re.sub(r".*Mutex::.*", "", dsl.ascend_c(add)))
    assert next(iter(bare))[2](x, x.copy(), x.copy(), check=False).errors[0].kind == "race"


def test_compiling_ahead_with_a_dynamic_size(script):
    names = script(ADD)
    cb = names["cb"]
    spec = cb.TensorSpec((cb.Dim("N", max=5000, multiple_of=2),), cb.dtypes.float32)
    program = cb.compile(names["add"], spec, spec, spec)
    listing = dsl.ascend_c(program)
    for n in (2, 3000):
        x, z = normal(n), ascend_sim.empty(n)
        program(x, x, z)
        np.testing.assert_array_equal(z, x + x)
        assert dsl.ascend_c(program) == listing
    for bad, message in ((normal(7), "does not allow"), (normal(8).astype(np.float16), "compiled for")):
        with pytest.raises(ValueError, match=message):
            program(bad, bad, bad)
    with pytest.raises(ValueError, match="compiled for"):
        program(normal(8), normal(6), normal(8))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("x[1, None, None]", "(5, 12)", lambda x: x[1]),
        ("x[1:3, 2:5, 3:10]", "(2, 3, 7)", lambda x: x[1:3, 2:5, 3:10]),
        ("x[None, None, 4:]", "(4, 5, 8)", lambda x: x[:, :, 4:]),
        ("cb.permute(x, (2, 0, -2))", "(12, 4, 5)", lambda x: x.transpose(2, 0, 1)),
        ("tile_slice(x.view(-1, 12), (8, 8), (2, 1))", "(4, 4)", lambda x: x.reshape(-1, 12)[16:, 8:]),
        ("x.reinterpret(shape=(3, 2), stride=(24, 1), offset=8)", "(3, 2)", lambda x: x.reshape(-1, 24)[:3, 2:4]),
    ],
)
def test_views_of_gm(launch, source, target, expected):
    x = normal(4, 5, 12)
    y = ascend_sim.empty(expected(x).shape)
    launch(f"b = Buffer(MemLoc.UB, {target}, x.dtype)\nmem_copy(b, {source})\nmem_copy(y, b)", x=x, y=y)
    np.testing.assert_array_equal(y, expected(x))


def test_ragged_tiles_in_two_dimensions(launch):
    x, y = normal(37, 53), ascend_sim.empty((37, 53))
    body = """
        tiles = Channel(MemLoc.UB, (16, 24), x.dtype, depth=2)
        for i in range(cb.get_block_idx(), 3, 2):
            for j in range(3):
                mem_copy(tiles.produce(), tile_slice(x, (16, 24), (i, j)))
                mem_copy(tile_slice(y, (16, 24), (i, j)), tiles.consume())
    """
    launch(body, 2, x=x, y=y)
    np.testing.assert_array_equal(y, x)


def test_placing_ub_by_hand(launch):
    body = """
        ub = cb.UB.view(262144)
        slots = cb.make_channel([ub[at : at + 256].view(dtypes.float32) for at in (0, 512)])
        other = cb.make_buffer(ub.reinterpret(dtypes.float32, (64,), offset=START))
        mem_copy(slots.produce(), x)  # fill
        mem_copy(y, slots.consume())  # drain
        mem_copy(other, x)  # other
    """
    x, y = normal(64), ascend_sim.empty(64)
    launch(body.replace("START", "256"), x=x, y=y)
    np.testing.assert_array_equal(y, x)
    races = launch(body.replace("START", "128"), check=False, x=x, y=y).errors
    assert {place.text.partition("# ")[2] for race in races for place in race.locations} >= {"drain", "other"}
    assert "`mem_copy` may overwrite `other`" in str(races)
    assert not re.search("SetFlag|PipeBarrier|::", " ".join(race.help for race in races))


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


def test_register_functions(launch):
    x, y = normal(2, 64), ascend_sim.empty((len(LANES), 64))
    stores = "".join(f"    vstore(out, {64 * row}, {text}, m)\n" for row, text in enumerate(LANES))
    body = (
        "ub, out = Buffer(MemLoc.UB, x.shape, x.dtype), Buffer(MemLoc.UB, y.shape, y.dtype)\nmem_copy(ub, x)\n"
        f"with vf():\n    m, a, b = full_mask(), vload(ub, 0), vload(ub[1, None], 0)\n{stores}mem_copy(y, out)"
    )
    launch(body, x=x, y=y, s=1.5)
    for row, (text, reference) in enumerate(LANES.items()):
        np.testing.assert_allclose(y[row], reference(*x), rtol=1e-5, atol=1e-5, err_msg=text)


def test_a_register_is_carried_round_a_loop_and_halves_are_widened(launch):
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


def test_the_help_for_two_stores_mends_them(launch):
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


def test_findings_inside_a_vector_function(launch):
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


def test_consuming_too_early_reads_nothing(launch):
    body = """
        tiles = Channel(MemLoc.UB, (64,), x.dtype, depth=2)
        mem_copy(tiles.produce(), x)
        tiles.consume()
        mem_copy(y, tiles.consume())  # here
    """
    (finding,) = launch(body, check=False, x=normal(64), y=normal(64)).errors
    assert finding.kind == "uninitialized"
    assert finding.locations[0].text.endswith("# here")
    assert "produce()" in finding.help


CUBE = """
    a1, b1 = Channel(MemLoc.L1, (32, 64), a.dtype, depth=2), Channel(MemLoc.L1, {b_tile}, b.dtype, depth=2)
    a0, b0 = Channel(MemLoc.L0A, (32, 32), a.dtype, depth=2), Channel(MemLoc.L0B, (48, 32), b.dtype, depth=2)
    sums = Channel(MemLoc.L0C, (32, 48), {sum_type}, depth=2)
    to_nz = cb.make_copy_engine(format_transform="nd2nz")
    {before}
    for i in range(cb.get_block_idx(), cb.ceil_div(a.shape[0], 32), cb.get_block_num()):
        total = sums.produce()
        for k in range(a.shape[1] // 64):
            mem_copy(a1.produce(), tile_slice(a, (32, 64), (i, k)), engine=to_nz)
            mem_copy(b1.produce(), tile_slice({b}, {b_tile}, {b_at}))
            left, right = a1.consume(), b1.consume()
            for part in cb.range_constexpr(2):
                mem_copy(a0.produce(), tile_slice(left, (32, 32), (0, part)))
                mem_copy(b0.produce(), {b_part})
                matmul(total, a0.consume(), b0.consume(), init=k == 0 and part == 0)
        {after}
"""
USUAL = {"b": "b", "b_tile": (48, 64), "b_at": "(0, k)", "b_part": "tile_slice(right, (48, 32), (0, part))"}
USUAL |= {"sum_type": "dtypes.float32", "before": "", "after": "mem_copy(tile_slice(c, (32, 48), (i, 0)), total)"}
TRANSPOSED = {"b_tile": (64, 48), "b_at": "(k, 0)", "b_part": "right[32 * part : 32 * part + 32, None], transpose=True"}


def matrices(rows, dtype=np.float16):
    a, b = (rng.integers(-3, 4, shape) for shape in ((rows, 128), (48, 128)))
    return a.astype(dtype), b.astype(dtype), a @ b.T


@pytest.mark.parametrize(
    ("dtype", "out", "changes"),
    [
        (np.float16, np.float32, {}),
        (np.float32, np.float16, {}),
        (np.int8, np.int32, {"sum_type": "dtypes.int32"}),
        (np.float16, np.float32, TRANSPOSED),
        (np.float16, np.float32, {"b": "cb.permute(b, (1, 0))"}),
    ],
)
def test_matrix_products(launch, dtype, out, changes):
    a, b, product = matrices(150, dtype)
    c = ascend_sim.empty(product.shape, out)
    b = b.T.copy() if "b" in changes or "b_part" in changes else b
    launch(CUBE.format(**USUAL | changes), 2, a=a, b=b, c=c)
    np.testing.assert_array_equal(c, product)


def test_a_bias_and_relu(launch):
    a, b, bias = (
        normal(16, 16).round().astype(np.float16),
        normal(32, 16).round().astype(np.float16),
        normal(32).round(),
    )
    body = """
        a1, b1 = Buffer(MemLoc.L1, a.shape, a.dtype), Buffer(MemLoc.L1, b.shape, b.dtype)
        a0, b0 = Buffer(MemLoc.L0A, a.shape, a.dtype), Buffer(MemLoc.L0B, b.shape, b.dtype)
        row, table = Buffer(MemLoc.L1, (32,), c.dtype, data_format="nd"), Buffer(MemLoc.BIAS, (32,), c.dtype)
        total = Buffer(MemLoc.L0C, c.shape, c.dtype)
        for target, source in ((a1, a), (b1, b), (row, bias), (a0, a1), (b0, b1), (table, row)):
            mem_copy(target, source)
        matmul(total, a0, b0, bias=table)
        mem_copy(c, total, engine=cb.make_copy_engine(relu=True))
    """
    c = launch(body, a=a, b=b, bias=bias, c=ascend_sim.empty((16, 32)))["c"]
    np.testing.assert_array_equal(c, np.maximum(a @ b.T + bias, 0))


def test_a_cross_core_channel(launch):
    before = """handed = Channel(MemLoc.UB, (16, 48), c.dtype, depth=2, kind=ChannelKind.CrossCore)
    out, halves = Channel(MemLoc.UB, (16, 48), c.dtype, depth=2), cb.make_copy_engine(split_axis=0)"""
    after = """mem_copy(handed.produce(), total, engine=halves)
        given, result = handed.consume(), out.produce()
        with vf():
            for at in range(0, 16 * 48, 64):
                vstore(result, at, vabs(vload(given, at), mask=full_mask()), full_mask())
        mem_copy(tile_slice(c, (32, 48), (i, 0)), out.consume(), engine=halves, part_id=cb.get_subblock_id())"""
    a, b, product = matrices(320)
    run = launch(CUBE.format(**USUAL | {"before": before, "after": after}), 2, a=a, b=b, c=ascend_sim.empty((320, 48)))
    np.testing.assert_array_equal(run["c"], abs(product))
    np.testing.assert_array_equal(run.rerun(seed=1)["c"], abs(product))


def test_vector_cores_feed_the_cube(launch):
    body = """
        halves, me = cb.make_copy_engine(split_axis=0), cb.get_subblock_id()
        mine = Buffer(MemLoc.UB, (16, 16), a.dtype)
        a1 = Channel(MemLoc.L1, (32, 16), a.dtype, depth=1, kind=ChannelKind.CrossCore)
        a0, b0 = Buffer(MemLoc.L0A, (32, 16), a.dtype), Buffer(MemLoc.L0B, (32, 16), a.dtype)
        total = Buffer(MemLoc.L0C, (32, 32), c.dtype)
        for k in range(3):
            mem_copy(mine, tile_slice(a, (32, 16), (0, k)), engine=halves, part_id=me)
            mem_copy(a1.produce(), mine, engine=halves, part_id=me)
            both = a1.consume()
            mem_copy(a0, both)
            mem_copy(b0, both)
            matmul(total, a0, b0, init=k == 0)
        mem_copy(c, total)
    """
    a = rng.integers(-3, 4, (32, 48)).astype(np.float16)
    np.testing.assert_array_equal(launch(body, a=a, c=ascend_sim.empty((32, 32)))["c"], a @ a.T)


def test_cores_meet_and_add_atomically(launch):
    body = """
        ub, me = Buffer(MemLoc.UB, (1, 16), x.dtype), cb.get_block_idx()
        mem_copy(ub, x[me, None])
        mem_copy(total, ub, atomic_add=True)
        MEET
        mem_copy(ub, total)
        mem_copy(y[me, None], ub)
    """
    x = normal(4, 16).round()
    arrays = {"x": x, "total": np.zeros(16, np.float32), "y": ascend_sim.empty((4, 16))}
    assert (launch(body.replace("MEET", "cb.global_sync_all()"), 4, **arrays)["y"] == x.sum(axis=0)).all()
    assert "global_sync_all()" in launch(body.replace("MEET", "pass"), 4, False, **arrays).errors[0].help


def test_both_kinds_of_control_flow(script, capsys):
    names = script("""
        @cb.datastruct
        class Bounds:
            low: dtypes.int32
            high: dtypes.int32

        @jit
        def first_above(limit):
            for size in (8, 16, 32):
                if cb.const_expr(size > limit):
                    return size

        @kernel
        def k(out, bounds, limit: cb.Constexpr[int], scale: dtypes.float16):
            print("compiling", limit, bounds.low)
            n = 0
            while cb.const_expr(n < 3):
                out[n] = n
                n += 1
            out[3] = first_above(limit)
            out[4] = max(bounds.low, 2, bounds.high) + abs(-bounds.low) + int(bounds.low < 5 < bounds.high)
            out[5] = bounds.high / bounds.low * scale
            count = 0
            for i in range(bounds.high):
                if i > 0 and out[i - 1] > 1:  # It must not read out[-1].
                    count += 1
            else:
                out[6] = count
            out[7] = any([bounds.low > 9, bounds.high > 1])

        @host
        def run(out):
            k(out, Bounds(4, 6), first_above(7), 2)
    """)
    out = np.zeros(8, np.float32)
    names["run"](out)
    assert out.tolist() == [0, 1, 2, 16, 11, 3, 3, 1]
    assert capsys.readouterr().out == "compiling 8 <a run-time int32>\n"


def test_dumps(launch):
    body = """
        ub = Buffer(MemLoc.UB, (64,), x.dtype)
        mem_copy(ub, x)
        cb.dump_tensor(ub, desc=7, dump_size=4, offset=8, shape=(2, 2))
        cb.dump_tensor(x, desc="bytes", dump_size=5, dtype=dtypes.uint8)
        cb.print(x[3] * 2, label="twice")
        with vf():
            cb.dump_reg(vadds(vload(ub, 0), 100, mask=full_mask()), desc=9, dump_size=3)
            cb.dump_tensor(ub, desc=10, dump_size=2, offset=16)
            cb.dump_reg(vdups(-1, x.dtype), dump_size=3, dtype=dtypes.uint16)
    """
    output = launch(body, x=np.arange(64, dtype=np.int32)).output
    for part in ("desc=7", "[[8,9],\n[10,11]]", "bytes\n", "[0, 0, 0, 0, 1]", "twice: 6", "100, 101, 102]", "16, 17]"):
        assert part in output
    assert "[65535, 65535, 65535]" in output


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mem_copy(ch, x[0, None])", "choose a slot"),
        ("mem_copy(x, x)", "no path from GM to GM"),
        ("mem_copy(ub, x)", "`src` has shape (4, 64)"),
        ("mem_copy(ub.view(dtypes.int32), x[0, None])", "does not convert"),
        ("mem_copy(ub, x[0, None], transpose=True)", "`transpose` does not apply"),
        ("v = x[:, 0]", "`None` keeps a whole axis"),
        ("v = x[-1, None]", "cannot be negative"),
        ("v = x[2:2, None]", "cannot be empty"),
        ("v = x[4, None]", "an axis of 4"),
        ("v = x[0]", "takes 2 indices"),
        ("v = x.view(7, -1)", "cannot be viewed"),
        ("v = tile_slice(x, (2, 64), (2, 0))", "`coord` counts tiles"),
        ("v = cb.permute(ub, (0,))", "must be a tensor in GM"),
        ("v = cb.permute(x, (0, 0))", "each of the 2 axes once"),
        ("v = ub.reinterpret(shape=(65,))", "of a buffer of 256"),
        ("v = Buffer(MemLoc.UB, (n,), x.dtype)", "needs a `capacity`"),
        ("v = Buffer(MemLoc.UB, (63400,), x.dtype)", "UB has 253952 bytes: 768 are taken"),
        ("v = Channel(MemLoc.UB, (8,), x.dtype, depth=9, kind=ChannelKind.CrossCore)", "at most 8"),
        ("v = cb.UB.view(1024)", "never both"),
        ("v = cb.make_buffer(ub)", "a part of `UB.view"),
        ("v = vload(ub, 0)", "under `with vf():`"),
        ("with vf():\n    v = ch.produce()", "cannot be used inside"),
        ("with vf():\n    v = vload(x, 0)", "reaches only UB"),
        ("with vf():\n    v = vadd(vload(ub), vload(ub))", "write `vadd(lhs, rhs, mask=...)`"),
        ("with vf():\n    v = vadd(vload(ub), 1, mask=full_mask())", "`rhs` must be a register"),
        ("with vf():\n    v = vload(ub)\nwith vf():\n    cb.dump_reg(v)", "ends with it"),
        ("with vf():\n    cb.dump_reg(vload(ub), dump_size=65)", "1 to 256 bytes"),
        ("with vf():\n    v = vshl(varange(0, dtypes.int32), -1, mask=full_mask())", "cannot be negative"),
        ("with vf():\n    v = vreinterpret(vload(ub), dtypes.int16)", "differ in width"),
        ("with vf():\n    v = vdups(1, x.dtype, mode='merging')", "with `mask` and `merge`"),
        ("with vf():\n    vstore(ub, 0, varange(0, dtypes.int32), full_mask())", "convert it with `vcast`"),
        ("cb.dump_tensor(ub, offset=64)", "this tensor's 64 elements"),
        ("cb.ProfileSpec(inputs='src')", "write `['src']`"),
        ("cb.dump_tensor(ub, offset=1)", "multiple of 32 bytes"),
        ("for i in range(n):\n    break", "cannot leave a run-time loop"),
        ("for i in range(n):\n    v = [j for j in (1, 2)]", "a comprehension"),
        ("if n:\n    return", "cannot leave a run-time loop or branch"),
        ("if n:\n    b = Buffer(MemLoc.UB, (8,), x.dtype)\nmem_copy(ub, b)", "only one side"),
        ("v = cb.range_constexpr(n)", "must be known when the kernel is compiled"),
        ("v = cb.const_expr(n > 1)", "use a plain `if`"),
        ("v = cb.range(4, unroll=2, unroll_full=True)", "not both"),
        ("for i in cb.range_constexpr(10**9): pass", "grows beyond"),
        ("k(x, n)", "only in the body of a `@host`"),
        ("run(x, n)", "only plain Python can call"),
        ("v = cb.DelayLineGroup", "does not have `DelayLineGroup` yet"),
        ("matmul(ub, ub, ub)", "must be a tensor in L0C"),
    ],
)
def test_a_mistake_is_reported_at_its_line(launch, body, expected):
    heading = "ub, ch = Buffer(MemLoc.UB, (64,), x.dtype), Channel(MemLoc.UB, (64,), x.dtype, depth=2)\n"
    with pytest.raises(dsl.KernelError) as caught:
        launch(f"{heading}{body}  # here", x=normal(4, 64), n=3)
    assert expected in str(caught.value)
    assert caught.value.findings[0].locations[0].text.endswith("# here")


def test_who_may_call_whom(script):
    names = script("""
        @kernel
        def k(x): pass
        @jit
        def helper(x): k[1](x)
        @host
        def through_helper(x): helper(x)
        @host
        def through_host(x): through_helper(x)
        @host
        def returning(x): return x
        @host
        def reading(x): x[0]
        @kernel
        class Tiled:
            def __init__(self, tile): pass
            def __call__(self, x): pass
        @host
        def unmarked(x, tile=8): Tiled(2 * tile)(x)
        class Twice:
            @host
            def run(self, x):
                k(x)
                k[3](x)
    """)
    x = normal(8)
    for name, message in {
        "k": "only in the body of a `@host`",
        "helper": "plain Python cannot call",
        "through_helper": "only in the body of a `@host`",
        "through_host": "only plain Python",
        "unmarked": "mark that parameter `Constexpr",
        "returning": "must return nothing",
        "reading": "only a tensor's shape",
    }.items():
        with pytest.raises(RuntimeError, match=message):
            names[name](x)
    with pytest.raises(RuntimeError, match="takes a `@host`"):
        names["cb"].compile(names["helper"])
    assert len(names["Twice"]().run(x).rerun().launches) == 2


def test_the_platform(script):
    cb = script("")["cb"]
    assert cb.__version__.startswith("0.7.")
    info = cb.get_platform_info()
    assert (info.npu_arch, info.cube_core_num, info.vector_core_num) == ("dav-3510", 32, 64)
    sizes = [cb.get_mem_size(name) // 1024 for name in ("UB", "l1", "l0a", "l0b", "l0c", "bt", "fb0")]
    assert sizes == [248, 512, 64, 64, 256, 4, 4]


def test_opkit(script):
    names = script(
        ADD
        + textwrap.dedent("""
        import numpy as np
        from opkit import aclnn, compile_cache, export

        @compile_cache
        def program(length, dtype=dtypes.float32):
            spec = cb.TensorSpec((length,), dtype)
            return cb.compile(add, spec, spec, spec)

        @compile_cache
        def nested(length): return program(length)

        @compile_cache
        def idle(): return None

        @export("add-1.0")
        def published():
            for length in (64, 100):
                program(length)

        @aclnn("Sum")
        def entry(x: np.ndarray, y: np.ndarray, in_place: bool = False):
            out = x if in_place else np.empty_like(x)
            program(len(x))(x, y, out)
            return out
        """)
    )
    program, x = names["program"], normal(100)
    assert [each["length"] for each in dsl.exported("add-1.0")] == [64, 100]
    np.testing.assert_array_equal(names["entry"](x, x), 2 * x)
    first = program(100)
    assert first is program(length=100, dtype=names["dtypes"].float32)
    program.cache_clear()
    for mistake, message in (
        (lambda: first(x, x, x), "closed"),
        (lambda: program((100,)), "a setting is"),
        (lambda: names["nested"](64), "cannot call another"),
        (lambda: names["idle"](), "exactly once"),
        (lambda: names["entry"](x, x, True), "none of its inputs"),
        (lambda: names["export"]("-bad"), "cannot be published"),
        (lambda: names["aclnn"]("Sum")(lambda x: x), "needs a type annotation"),
    ):
        with pytest.raises((RuntimeError, TypeError, ValueError), match=message):
            mistake()
