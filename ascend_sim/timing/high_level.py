"""What a high-level API costs: the vector instructions that it stands for, one after another."""

from collections.abc import Sequence

from ascend_sim.chips import Chip, Feature, Work
from ascend_sim.timing.costs import Cost
from ascend_sim.timing.vector import on_ub

Pass = tuple[Work, int]  # One instruction, and its repeats.
LANES = 64

# Slow and simple instructions in each function that is not one simple instruction. Inferred from the usual
# range reductions and polynomials.
_INSTRUCTIONS = {
    name: counts
    for names, counts in {
        "exp log sqrt divide reciprocal": (1, 0),
        "log2 log10": (1, 1),
        "sign isfinite isinf": (0, 3),
        "sinh cosh tanh arctanh": (2, 5),
        "arcsinh arccosh hypot": (2, 8),
        "fmod": (1, 8),
        "power": (2, 16),
        "sin cos": (0, 24),
        "tan erf erfc arcsin arccos": (1, 24),
        "arctan": (3, 40),
        "lgamma digamma": (6, 60),
        "philox_round": (0, 2),
    }.items()
    for name in names.split()
}


def passes_of(function: str, repeats: int) -> list[Pass]:
    slow, simple = _INSTRUCTIONS.get(function, (0, 1))
    return [(Work.TRANSCENDENTAL, repeats)] * slow + [(Work.SIMPLE, repeats)] * simple


def sequence(chip: Chip, passes: Sequence[Pass], rounds: int) -> Cost:
    """`rounds` is the number of pieces into which a small temporary buffer cuts the work.

    Each instruction waits for the one before, unless the chip keeps them in order by itself.
    """
    costs = [on_ub(chip, work, repeats, LANES, (), ())[0] for work, repeats in passes]
    latency = max(cost.latency for cost in costs)
    waits = rounds * (1 if chip.has(Feature.ORDERED_VECTORS) else len(costs)) - 1
    return Cost(sum(cost.cycles for cost in costs) + waits * latency, latency)
