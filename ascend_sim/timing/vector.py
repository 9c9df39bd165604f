"""What a vector instruction on UB costs."""

from collections.abc import Sequence

from ascend_sim.chips import Chip, Feature, Work
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Footprint
from ascend_sim.timing import banks
from ascend_sim.timing.costs import Cost


def on_ub(
    chip: Chip, work: Work, repeats: int, lanes: int, reads: Sequence[Footprint], writes: Sequence[Footprint]
) -> tuple[Cost, float]:
    """`repeats` of `lanes` elements, masked off or not. Also returns the cycles that are lost to bank conflicts."""
    rate = chip.rates.vector_elements.get(work)
    each = max(lanes / rate, 1) if rate else chip.rates.cycles_per_repeat.get(work, 1)
    if chip.has(Feature.REGISTERS):  # It goes through registers, by two loads or a load and a store a cycle.
        whole = {(side.operand.address, side.strides) for side in reads if side.byte_count > repeats * BLOCK_BYTES}
        each = max(each, (len(whole) + len(writes)) / 2)
    lost = repeats * max(banks.passes(chip, reads, writes) - each, 0)
    return Cost(repeats * each + lost, chip.timing.vector_latency), lost
