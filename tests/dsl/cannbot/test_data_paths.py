"""Channels, views and copies, the cube, and what cores hand to each other."""

import re

import numpy as np
import pytest

import ascend_sim
from ascend_sim import dsl

rng = np.random.default_rng(0)


def test_channels_are_synchronised_and_deeper_ones_overlap(with_add, normal):
    add, x, y = with_add()["add"], normal(40_003), normal(40_003)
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


def test_the_inferred_locks_are_what_makes_it_safe(with_add, normal):
    add, x = with_add()["add"], normal(4096)
    add(x, x.copy(), x.copy())
    bare = ascend_sim.compile(re.sub(r".*Mutex::.*", "", dsl.ascend_c(add)))
    assert next(iter(bare))[2](x, x.copy(), x.copy(), check=False).errors[0].kind == "race"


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
def test_views_of_gm(launch, normal, source, target, expected):
    x = normal(4, 5, 12)
    y = ascend_sim.empty(expected(x).shape)
    launch(f"b = Buffer(MemLoc.UB, {target}, x.dtype)\nmem_copy(b, {source})\nmem_copy(y, b)", x=x, y=y)
    np.testing.assert_array_equal(y, expected(x))


def test_ragged_tiles_in_two_dimensions(launch, normal):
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


def test_placing_ub_by_hand(launch, normal):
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


def test_consuming_too_early_reads_nothing(launch, normal):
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


def test_a_bias_and_relu(launch, normal):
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


def test_cores_meet_and_add_atomically(launch, normal):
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
