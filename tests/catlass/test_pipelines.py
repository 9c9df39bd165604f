"""What a swizzle or a dispatch policy changes: the order of the work, and its overlap."""

import re

import numpy as np
import pytest

import ascend_sim
from ascend_sim.chips import Pipe

POLICIES = {
    "single": "MmadAtlasA2PreloadAsync<0, 1, 1, 1, 1, false, false>",
    "pingpong": "MmadAtlasA2Pingpong<false>",
    "unit_flag": "MmadAtlasA2Pingpong<true>",
    "preload": "MmadAtlasA2Preload<false, false>",
    "shuffled": "MmadAtlasA2Preload<false, true>",
    "deep": "MmadAtlasA2PreloadAsync<2, 3, 2, 2, 2, false, false>",
}
# Tile operations that say when they are issued: a, the copy of A, with its K; m, a product; s, a store.
TELLING = """
using Halves = GemmType<half, Row>;
using Copies = Tile::TileCopy<A2, Halves, Halves, Halves>;
struct TellingCopies : Copies {
    struct CopyGmToL1A : Copies::CopyGmToL1A {
        template <class Dst, class Src>
        __aicore__ void operator()(Dst dst, Src src, layout::zN inL1, Row inGm)
        {
            printf("a%u ", inGm.shape(1));
            Copies::CopyGmToL1A::operator()(dst, src, inL1, inGm);
        }
    };
    struct CopyL0CToGm : Copies::CopyL0CToGm {
        template <class... All>
        __aicore__ void operator()(All... all) { printf("s "); Copies::CopyL0CToGm::operator()(all...); }
    };
};
struct TellingMmad : Tile::TileMmad<A2, Halves, Halves> {
    template <class... All>
    __aicore__ void operator()(All... all) { printf("m "); TileMmad::operator()(all...); }
};
template <class Policy, class Shape = GemmShape<32, 32, 32>>
using Telling = Block::BlockMmad<Policy, Shape, Shape, Halves, Halves, Halves, void, TellingCopies, TellingMmad>;

struct Say {
    const char* word;
    __aicore__ void operator()() { printf("%s ", word); }
};
__global__ __cube__ void called_back(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    Say before{"before"}, after{"after"};
    Arch::Resource<A2> resource;
    Telling<MmadAtlasA2PreloadAsyncWithCallback<1, 2, 2, 2, 1, false, false>> block(resource);
    Row square{32, 32};
    for (int at : {0, 1024}) {
        block(InGm<half>(a), square, InGm<half>(b), square, InGm<half>(c)[at], square, {32, 32, 32},
              MakeCallback(&before), MakeCallback(&after));
        printf("returns ");
    }
    block.SynchronizeBlock();
    printf("end");
}
"""
ORDERS = """
template <class Scheduler>
__aicore__ void list(uint32_t m, uint32_t n)
{
    Scheduler scheduler({m, n, 1}, {10, 10});
    for (uint32_t task = 0; task < scheduler.GetCoreLoops(); ++task) {
        GemmCoord block = scheduler.GetBlockCoord(task), size = scheduler.GetActualBlockShape(block);
        printf("%u,%u,%u,%u ", block.m(), block.n(), size.m(), size.n());
    }
    printf("\\n");
}
__global__ __vector__ void orders(uint32_t m, uint32_t n)
{
    list<Block::GemmIdentityBlockSwizzle<3, 0>>(m, n);
    list<Block::GemmIdentityBlockSwizzle<3, 1>>(m, n);
    list<Block::GemmIdentityBlockSwizzle<>>(m, n);
}
__global__ __vector__ void tile_orders()
{
    Epilogue::Tile::EpilogueHorizontalTileSwizzle first({2, 2}, {1, 1});
    Epilogue::Tile::EpilogueIdentityTileSwizzle second({2, 2}, {1, 1});
    for (uint32_t i = 0; i < 4; ++i) printf("%u%u ", first.GetTileCoord(i).row(), first.GetTileCoord(i).column());
    for (uint32_t i = 0; i < 4; ++i) printf("%u%u ", second.GetTileCoord(i).row(), second.GetTileCoord(i).column());
}
"""
TIMED = "".join(
    f"BASIC({name}, Mmads<{POLICIES[name]}, half, half, Row, Row, GemmShape<128, 256, 256>>)\n"
    for name in ("single", "pingpong", "unit_flag")
) + "".join(
    f"GROUPED({name}, Mmads<{policy}, int8_t, int32_t, Row, Row, GemmShape<128, 256, 512>, 128>,"
    " Dequant<bfloat16_t, MatrixShape<32, 256>>, 1)\n"
    for name, policy in {
        "waiting": "MmadAtlasA2Pingpong<false>",
        "called_back": "MmadAtlasA2PreloadAsyncWithCallback<1, 2, 2, 2, 1, false, false>",
    }.items()
)


@pytest.fixture(scope="module")
def telling(assemble):
    return assemble(TELLING + "".join(f"BASIC({name}, Telling<{each}>)\n" for name, each in POLICIES.items()))


def multiply(kernel, m, n, k, **options):
    a, b = np.ones((m, k), np.float16), np.ones((k, n), np.float16)
    return kernel(a, b, ascend_sim.empty((m, n), np.float16), m, n, k, echo=False, **options)


def printed(run):
    return re.sub(r"\[AI[CV] Block .*?\] ", "", run.output)


def orders(assemble, m, n):
    lines = printed(assemble(ORDERS).orders[1](m, n, echo=False)).splitlines()
    return [[tuple(map(int, block.split(","))) for block in line.split()] for line in lines]


def test_the_order_of_a_swizzle(assemble):
    def spelt(blocks):
        return " ".join(f"{row}{column}" for row, column, *_ in blocks)

    assert spelt(orders(assemble, 40, 20)[0]) == "00 10 20 01 11 21 31 30"
    assert spelt(orders(assemble, 20, 40)[1]) == "00 01 02 10 11 12 13 03"
    assert spelt(orders(assemble, 20, 30)[2]) == "00 01 02 12 11 10"
    assert printed(assemble(ORDERS).tile_orders[1](echo=False)).split() == [
        "00",
        "10",
        "01",
        "11",
        "00",
        "01",
        "10",
        "11",
    ]


def test_a_swizzle_covers_each_element_once(assemble):
    for m, n in np.random.default_rng(0).integers(1, 120, (10, 2)).tolist():
        for blocks in orders(assemble, m, n):
            visits = np.zeros((130, 130), int)
            for row, column, rows, columns in blocks:
                visits[10 * row :][:rows, 10 * column :][:, :columns] += 1
            assert (visits[:m, :n] == 1).all()
            assert visits.sum() == m * n


@pytest.mark.parametrize(
    ("name", "issued"),
    [
        ("single", "a32 m a5 m s a32 m a5 m s"),
        ("pingpong", "a32 a5 m m s a32 a5 m m s"),
        ("preload", "a32 a5 m a32 m s a5 m m s"),
        ("deep", "a32 a5 a32 m a5 m s m m s"),
    ],
)
def test_a_policy_decides_how_far_ahead_the_copies_are(telling, name, issued):
    assert printed(multiply(telling.kernels[name][1], 64, 32, 37)).split() == issued.split()


def test_with_shuffled_k_each_core_starts_at_another_tile(telling):
    def copies(kernel):
        return [word for word in printed(multiply(kernel[4], 128, 32, 69)).split() if word[0] == "a"]

    assert copies(telling.preload) == ["a32", "a32", "a5"] * 4
    assert " ".join(copies(telling.shuffled)) == "a32 a32 a5 a32 a5 a32 a5 a32 a32 a32 a32 a5"


def test_callbacks_stand_around_their_own_store(telling):
    a = np.ones((32, 32), np.float16)
    run = telling.called_back[1](a, a.copy(), ascend_sim.empty((64, 32), np.float16), echo=False)
    assert printed(run) == "a32 returns a32 m before s after returns m before s after end"
    assert (run["c"] == 32).all()


def test_stages_and_the_unit_flag_each_save_time(assemble):
    kernels = assemble(TIMED).kernels
    runs = [multiply(kernels[name][1], 512, 256, 512, compute=False) for name in ("single", "pingpong", "unit_flag")]
    single, pingpong, unit_flag = (run.launches[0].estimated_us for run in runs)
    assert single > 1.2 * pingpong
    assert pingpong > unit_flag


def test_the_critical_path_goes_through_the_unit_flag(assemble):
    profile = multiply(assemble(TIMED).unit_flag[1], 512, 256, 512, compute=False).profile()
    assert sum(step.share for step in profile.critical_path if step.pipe == Pipe.S.name) < 0.05
    assert sum(step.share for step in profile.critical_path) == pytest.approx(1)
    assert "of copy_gm_to_l1.hpp" in str(profile)


def test_callbacks_let_the_cube_work_while_the_workspace_is_full(assemble):
    def time(name):
        m, n, k = 1024, 256, 1024
        inputs = np.int64([m]), np.ones((m, k), np.int8), np.ones((k, n), np.int8), np.ones(n, "u2"), np.ones(m, "u2")
        outputs = ascend_sim.empty((m, n), np.uint16), ascend_sim.empty(128 * 256, np.int32)
        run = assemble(TIMED).kernels[name][1](*inputs, *outputs, m, n, k, 1, 1, compute=False)
        return run.launches[0].estimated_us

    assert time("waiting") > 1.2 * time("called_back")
