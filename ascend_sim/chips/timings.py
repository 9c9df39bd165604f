"""The times that the vendor does not publish. `make calibrate` fits them to times measured on silicon."""

import json
from dataclasses import dataclass
from pathlib import Path

FITTED = Path(__file__).with_name("timings.json")


@dataclass(frozen=True)
class Timing:
    """All in cycles: `hbm_byte` is the time for one byte. The defaults are the round figures that a fit starts from."""

    launch: float = 3000
    launch_vector_core: float = 10  # More, for each core that a launch wakes.
    launch_cube_core: float = 10
    cold_start: float = 500  # A kernel that works on GM first misses its arguments and the page tables.
    dispatch_block: float = 20  # Blocks are handed out one after another.
    change_block: float = 500  # From the end of one block to the start of the next on its core.
    tick: float = 0.5  # Of the scalar unit. A basic block is one; calls, loads and stores are several.
    vector_latency: float = 20

    # One core's copies to and from GM.
    copy: float = 20
    copy_line: float = 2  # It asks L2 for one line at a time.
    hit_byte: float = 1 / 128
    miss_byte: float = 1 / 64
    hit_latency: float = 200
    miss_latency: float = 400

    # What the cores share. A fit starts the first two from the chip's peak bandwidths.
    hbm_byte: float = 0.001
    l2_line: float = 0.1
    same_line: float = 0.2  # Cores that want one line at the same moment take turns.
    burst: float = 200  # A core that has paused may make up this much of its share.

    # Only for a chip with registers or SIMT.
    register_latency: float = 6  # Of a simple step of a vector function.
    long_division: float = 256  # Of 64-bit integers in registers, which software does.
    start_threads: float = 200
    warp_step: float = 8  # One basic block, on one of the schedulers.
    warp_latency: float = 100  # Of the way through the data cache, which a copy does not take.
    warp_request: float = 2  # One load or store of GM.
    warp_line: float = 1  # Each line that a load looks up in the data cache. A miss also costs `copy_line`.
    warp_store: float = 2  # Each line that a store sends through it to L2.
    warp_pass: float = 1  # One pass through UB's banks.
    barrier: float = 100
    gm_atomic: float = 200  # Those on one line take turns.
    posted_atomic: float = 100  # Likewise, where the old value is not wanted.


def fitted(arch: str) -> Timing:
    return Timing(**json.loads(FITTED.read_text())[arch])
