"""Chooses how a product is shared between cores and cut into base blocks, and checks such a choice."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from types import SimpleNamespace
from typing import Any

from ascend_sim.chips import Chip, Space
from ascend_sim.chips.layouts import SIDE, c0_of, count, padded
from ascend_sim.isa.host import RefusedError, answers

USUAL_BASE_M, USUAL_BASE_N = 128, 256
L1_KEPT_BYTES = 32 * 1024  # For biases, scales and quantisation parameters.
MX_K = SPARSE_K = 64
RESULT_BYTES = 4


@dataclass(frozen=True)
class Tiling:
    """The first fields of `TCubeTiling`, in its order."""

    usedCoreNum: int
    M: int
    N: int
    Ka: int
    Kb: int
    singleCoreM: int
    singleCoreN: int
    singleCoreK: int
    baseM: int
    baseN: int
    baseK: int
    depthA1: int = 2
    depthB1: int = 2
    stepM: int = 1
    stepN: int = 1
    isBias: int = 0
    transLength: int = 0
    iterateOrder: int = 0
    shareMode: int = 0
    shareL1Size: int = 0
    shareL0CSize: int = 0
    shareUbSize: int = 0
    batchM: int = 1
    batchN: int = 1
    singleBatchM: int = 1
    singleBatchN: int = 1
    stepKa: int = 1
    stepKb: int = 1
    depthAL1CacheUB: int = 0
    depthBL1CacheUB: int = 0
    dbL0A: int = 2
    dbL0B: int = 2
    dbL0C: int = 1


def tile_bytes(outer: int, k: int, bits: int) -> int:
    """Room for a tile of A or B in whole fractals, whichever way round it is stored."""
    unit = max(SIDE, c0_of(bits))
    return padded(outer, unit) * padded(k, unit) * bits // 8


def misfit(chip: Chip, tiling: Tiling, bits: int) -> str:
    """Why the base blocks do not fit the cube's memories; empty if they do."""
    m, n, k = padded(tiling.baseM, SIDE), padded(tiling.baseN, SIDE), padded(tiling.baseK, c0_of(bits))
    if min(tiling.baseM, tiling.baseN, tiling.baseK) < 1:
        return f"the base block is {tiling.baseM} x {tiling.baseN} x {tiling.baseK}"
    needs = {Space.L0A: m * k * bits // 8, Space.L0B: n * k * bits // 8, Space.L0C: m * n * RESULT_BYTES}
    needs[Space.L1] = tiling.depthA1 * needs[Space.L0A] + tiling.depthB1 * needs[Space.L0B]
    needs[Space.BIAS] = n * RESULT_BYTES * tiling.isBias
    for space, size in needs.items():
        if size > chip.capacity[space]:
            block = f"base blocks of {m} x {n} x {k} (M x N x K)"
            return f"{block} need {size} bytes of {space.name}, and {chip.arch} has {chip.capacity[space]}"
    return ""


@answers("matmul_tiling")
def choose(chip: Chip, **settings: int) -> Sequence[int]:
    """`settings` are the fields of `MatmulApiTilingBase::Settings`; -1 leaves one to us."""
    wanted: Any = SimpleNamespace(**settings)
    m, n, k = (
        next((size for size in sizes if size > 0), 0)
        for sizes in ((wanted.m, wanted.orgM), (wanted.n, wanted.orgN), (wanted.k, wanted.orgKa))
    )
    if not m * n * k or wanted.dim < 1:
        raise RefusedError(f"the shape is {m} x {n} x {k} on {wanted.dim} cores: call `SetShape` and `SetDim` first")
    single_m, single_n, single_k = _share_out(wanted, m, n, k)
    cores = count(m, single_m) * count(n, single_n) * (count(k, single_k) if wanted.splitK else 1)
    whole_m, whole_n, ka, kb = (max(org, 0) or size for org, size in zip(_original(wanted), (m, n, k, k), strict=True))
    base_m, base_n, base_k = _base_block(chip, wanted, single_m, single_n, single_k)
    tiling = Tiling(
        cores, whole_m, whole_n, ka, kb, single_m, single_n, single_k, base_m, base_n, base_k, isBias=wanted.bias
    )
    tiling = _fill_l1(chip, wanted, tiling)
    if problem := misfit(chip, tiling, wanted.bits):
        raise RefusedError(problem)
    return astuple(tiling)


def _original(wanted: Any) -> tuple[int, ...]:
    return wanted.orgM, wanted.orgN, wanted.orgKa, wanted.orgKb


def _share_out(wanted: Any, m: int, n: int, k: int) -> tuple[int, int, int]:
    """One core's share: the least work for the busiest core, then the least data for it to read."""
    c0 = max(SIDE, c0_of(wanted.bits))

    def choices(size: int, given: int, low: int, high: int, *units: int) -> set[int]:
        shares = (min(padded(count(size, parts), max(units)), size) for parts in range(1, wanted.dim + 1))
        return {given} if given > 0 else {each for each in shares if low <= each and not 0 < high < each} or {size}

    # Inferred from a vendor example, which is right only if a narrow MX product is not shared out along N.
    unit_n = USUAL_BASE_N if wanted.mx and wanted.baseN < 0 else c0
    along_k = choices(k, wanted.singleK, wanted.minK, wanted.maxK, c0, wanted.alignK)
    shares = [
        (share_m, share_n, share_k)
        for share_m in choices(m, wanted.singleM, wanted.minM, wanted.maxM, SIDE, wanted.alignM, wanted.baseM)
        for share_n in choices(n, wanted.singleN, wanted.minN, wanted.maxN, unit_n, wanted.alignN, wanted.baseN)
        for share_k in (along_k if wanted.splitK or wanted.singleK > 0 else [k])
    ]

    def cost(share: tuple[int, int, int]) -> tuple[int, ...]:
        share_m, share_n, share_k = share
        cores = count(m, share_m) * count(n, share_n) * (count(k, share_k) if wanted.splitK else 1)
        # A vector core that takes C tile by tile has the simplest loop if its share is one tile wide.
        narrow = share_n if wanted.toUb and wanted.baseN > 0 else 0
        return max(cores - wanted.dim, 0), share_m * share_n * share_k, narrow, (share_m + share_n) * share_k, share_m

    return min(shares, key=cost)


def _base_block(chip: Chip, wanted: Any, m: int, n: int, k: int) -> tuple[int, int, int]:
    def chosen(fixed: int, usual: int, size: int, unit: int, low: int, high: int) -> int:
        return fixed if fixed > 0 else padded(max(min(usual, size, high if high > 0 else usual), low), unit)

    c0 = max(SIDE, c0_of(wanted.bits))
    base_m = chosen(wanted.baseM, USUAL_BASE_M, m, c0, wanted.minBaseM, wanted.maxBaseM)
    base_n = chosen(wanted.baseN, USUAL_BASE_N, n, c0, wanted.minBaseN, wanted.maxBaseN)
    room = (wanted.l0c if wanted.l0c > 0 else chip.capacity[Space.L0C]) // RESULT_BYTES
    if wanted.toUb:
        room = min(room, (wanted.ub if wanted.ub > 0 else chip.usable_ub) * 8 // wanted.resultBits)
    while base_m * base_n > room:
        if wanted.baseN < 0 and base_n > c0 and (base_n >= base_m or wanted.baseM > 0):
            base_n = padded(base_n // 2, c0)
        elif wanted.baseM < 0 and base_m > c0:
            base_m = padded(base_m // 2, c0)
        else:
            raise RefusedError(f"a base block of {base_m} x {base_n} does not fit the room for {room} results")
    unit = MX_K if wanted.mx else c0
    fitting = chip.capacity[Space.L0A] // 2 * 8 // wanted.bits // max(base_m, base_n) // unit * unit
    return base_m, base_n, chosen(wanted.baseK, max(fitting, unit), k, unit, wanted.minBaseK, wanted.maxBaseK)


def _fill_l1(chip: Chip, wanted: Any, tiling: Tiling) -> Tiling:
    """Two buffers each for A and B, as long in K as L1 has room for."""
    a, b = (tile_bytes(outer, tiling.baseK, wanted.bits) for outer in (tiling.baseM, tiling.baseN))
    room = min(wanted.l1 if wanted.l1 > 0 else 1 << 30, chip.capacity[Space.L1] - L1_KEPT_BYTES)
    step = max(min(room // (2 * (a + b)), count(tiling.singleCoreK, tiling.baseK)), 1)
    depth = step * (2 if 2 * step * (a + b) <= room else 1)
    halves = {
        f"db{space.name}": 2 if 2 * size <= chip.capacity[space] else 1
        for space, size in {Space.L0A: a, Space.L0B: b, Space.L0C: tiling.baseM * tiling.baseN * RESULT_BYTES}.items()
    }
    return replace(tiling, depthA1=depth, depthB1=depth, stepKa=step, stepKb=step, iterateOrder=wanted.order, **halves)
