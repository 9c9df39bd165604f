"""How unwritten data spreads through an instruction.

A spread takes one array of marks for each footprint read, with 0 for a written element,
and returns marks that broadcast to the footprint written (a tuple, if there are several).
A pure move can use its own compute function.
"""

from functools import reduce

import numpy as np

from ascend_sim.instructions.footprints import Array


def elementwise(*marks: Array) -> Array:
    """Each result depends on the elements at its own place."""
    return reduce(np.maximum, marks)


def along_last_axis(*marks: Array) -> Array:
    """Each result depends on one row."""
    result: Array = elementwise(*marks).max(axis=-1)
    return result


def everywhere(*marks: Array) -> Array:
    """Each result depends on every element read."""
    return np.array(max(mark.max(initial=0) for mark in marks), np.uint8)
