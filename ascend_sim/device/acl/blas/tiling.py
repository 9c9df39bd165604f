"""Chooses one of the library's kernels for a GEMM, and its tiles."""

import struct
from dataclasses import replace
from functools import cache
from math import ceil

from ascend_sim.chips import Chip, Generation, Unit
from ascend_sim.device.acl.blas.rules import TYPES, Gemm
from ascend_sim.device.module import Entry, Module
from ascend_sim.toolchain import compiler
from ascend_sim.toolchain.build import BuildOptions, Source, build_device

GENERATION = Generation.C310  # Whose calls the kernels make.
KERNELS = compiler.LIBRARIES / "gemm.asc"
# Rows and columns of C, largest first. Larger tiles load less of A and B again; smaller ones reach more cores.
TILES: tuple[tuple[int, int], ...] = ((256, 128), (128, 128), (128, 64), (64, 64))
PROBLEM = struct.Struct("10q2f")  # As in the kernels.


def plan(chip: Chip, gemm: Gemm, api: str) -> tuple[Entry, int, bytes]:
    """The kernel, under the name of the call; its number of blocks; and its arguments."""
    if gemm.multiplies:
        name, unit, tiles = "product" if (gemm.alpha, gemm.beta) == (1, 0) else "update", Unit.AIC, TILES
    else:
        name, unit, tiles = "scale", Unit.AIV, ((256, 64),)
    counts = {tile: ceil(gemm.m / tile[0]) * ceil(gemm.n / tile[1]) for tile in tiles}
    # The fewest elements loaded by the busiest core, for each step of k.
    tile = min(tiles, key=lambda each: ceil(counts[each] / chip.cores[unit]) * _edges(gemm, each))
    sizes = (gemm.m, gemm.n, gemm.k, gemm.a.ld, gemm.b.ld, gemm.c.ld, gemm.trans_a, gemm.trans_b, *tile)
    values = {each.name: struct.pack("q", each.pointer) for each in (gemm.a, gemm.b, gemm.c)}
    values["p"] = PROBLEM.pack(*sizes, gemm.alpha, gemm.beta)
    entry, arguments = _kernels(chip, gemm.a.type, gemm.c.type)[name], b""
    for parameter in entry.parameters:
        arguments = arguments.ljust(parameter["offset"], b"\0") + values[parameter["name"]]
    return replace(entry, name=api, in_library=True), min(counts[tile], chip.cores[unit]), arguments


def _edges(gemm: Gemm, tile: tuple[int, int]) -> int:
    return min(gemm.m, tile[0]) + min(gemm.n, tile[1])


@cache
def _kernels(chip: Chip, inputs: int, output: int) -> dict[str, Entry]:
    """Built when they are first called. After that, every program finds them in the build cache."""
    defines = (f"In={TYPES[inputs].in_kernel}", f"Out={TYPES[output].in_kernel}")
    image = build_device(
        Source("aclblas_gemm.asc", KERNELS.read_text()), BuildOptions(chip.arch, defines=defines)
    ).image
    return {entry.name: entry for entry in Module(image).entries.values()}
