"""What the chip allows a block of threads, and how it splits UB between shared memory and cache."""

import math
from collections.abc import Sequence

from ascend_sim.chips import Chip, Space
from ascend_sim.chips.parts import KB

MOST_THREADS = 2048
STACK_BYTES = 1152  # For each thread, unless the file given to `aclInit` sets another size.
SMALLEST_CACHE, LARGEST_CACHE = 32 * KB, 128 * KB
REGISTERS = {256: 127, 512: 64, 1024: 32, 2048: 16}  # For each thread, by the launch bound.


def most_shared_bytes(chip: Chip) -> int:
    return chip.usable_ub - SMALLEST_CACHE


def cache_bytes(chip: Chip, shared_bytes: int) -> int:
    return min(LARGEST_CACHE, chip.usable_ub - shared_bytes)


def registers_for(bound: int) -> int:
    return next(count for most, count in REGISTERS.items() if bound <= most)


def spelt(size: Sequence[int]) -> str:
    """`32 x 8 = 256`, or just `256`."""
    shown = list(size)
    while len(shown) > 1 and shown[-1] == 1:
        shown.pop()
    return " x ".join(map(str, shown)) + (f" = {math.prod(size)}" if len(shown) > 1 else "")


def thread_problem(size: Sequence[int], bound: int) -> str:
    """Why a block of this size cannot start; empty if it can."""
    if not 1 <= bound <= MOST_THREADS:
        return f"a bound out of range: `__launch_bounds__` takes 1 to {MOST_THREADS}, and `__maxnreg__` 1 to 128"
    if min(size) < 1 or math.prod(size) > MOST_THREADS:
        return f"{spelt(size)} threads in a block, and the range is 1 to {MOST_THREADS}"
    if math.prod(size) > bound:
        return (
            f"{spelt(size)} threads in a block, but its launch bound is {bound}: "
            f"use fewer, or mark it `__launch_bounds__({math.prod(size)})`"
        )
    return ""


def shared_problem(chip: Chip, shared_bytes: int) -> str:
    """Why a block cannot have this much UB; empty if it can."""
    most, whole = most_shared_bytes(chip), chip.capacity[Space.UB]
    if 0 <= shared_bytes <= most:
        return ""
    return (
        f"{shared_bytes} bytes of shared memory, and the most is {most}: of UB's {whole // KB} KB, "
        f"{(whole - chip.usable_ub) // KB} KB are reserved and at least {SMALLEST_CACHE // KB} KB "
        "stay the threads' data cache"
    )
