"""The times that the vendor does not publish. `make calibrate` fits them to times measured on silicon."""

import json
from dataclasses import dataclass
from pathlib import Path

FITTED = Path(__file__).with_name("timings.json")


@dataclass(frozen=True)
class Timing:
    """All in cycles. A name such as `hbm_byte` is the time for one of them."""

    launch: float
    launch_core: float  # More, for each core that a launch wakes.
    dispatch_block: float  # Blocks are handed out one after another.
    change_block: float  # From the end of one block to the start of the next on its core.
    tick: float  # Of the scalar unit. A basic block is one; calls, loads and stores are several.
    vector_latency: float

    # One core's copies to and from GM.
    copy: float
    copy_line: float  # It asks L2 for one line at a time.
    hit_byte: float
    miss_byte: float
    hit_latency: float
    miss_latency: float

    # What the cores share.
    hbm_byte: float
    l2_line: float
    same_line: float  # Cores that want one line at the same moment take turns.
    burst: float  # A core that has paused may make up this much of its share.


def fitted(arch: str) -> Timing:
    return Timing(**json.loads(FITTED.read_text())[arch])
