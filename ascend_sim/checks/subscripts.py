"""Words the finding for an index outside an array whose length is part of its type, such as `float sums[4]`."""

import re
from dataclasses import replace

from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.instructions.derivation import derivation

SUBSCRIPT = "a subscript"  # The subject that marks these findings.
_SUBSCRIPTED = re.compile(r"\b(\w+)\s*(?=((?:\[(?:[^\[\]]|\[[^\]]*\])*\])+))")
_AFTER_A_TYPE = r"(?:\b(?!return\b|else\b)\w+|\w>|\],|\w \w+,)"
_DECLARED = re.compile(rf"{_AFTER_A_TYPE}\*? (\w+)(?=(?:\[[^\]\n]*\])+\s*[;,={{])")


def outside_array(site: Site, array_type: str, index: int) -> Finding | None:
    """`array_type` is as g++ spells it. A length of 0 or 1 often stands for any length, at the end of a struct."""
    length = re.search(r"\[(\d*)", array_type)
    count = int(length[1]) if length and length[1] else None
    if count in (0, 1):
        return None
    array, locations = "an array", [site.mark()]
    if use := _only_array(site):
        array = ("a dimension of " if "][" in use[2] else "") + f"`{use[1]}`"
        locations = [
            replace(site.mark(), column=use.start(), width=use.end(2) - use.start()),
            *derivation(site, use[2]),
        ]
    side = "before the start" if index < 0 else "past the end"
    return Finding(
        "out-of-bounds",
        "error",
        f"index {index} is {side} of {array}" + (f", which has {count} elements" if count else ""),
        [*locations, *([site.caller.context("called from here")] if site.caller else [])],
        why="C++ leaves an index outside its array undefined, and nothing on the chip checks it",
        on_chip="whatever lies next to the array is read or overwritten, or the core faults",
        help="check the index, and the bound that limits it" + (f": the last element is {count - 1}" if count else ""),
        subjects=[f"{SUBSCRIPT} {site.key}"],
    )


def _only_array(site: Site) -> re.Match[str] | None:
    """Of the subscripts on the line, the one whose name is declared with brackets, if there is just one."""
    declared = set(_DECLARED.findall("\n".join(site.origin.source)))
    uses = [use for use in _SUBSCRIPTED.finditer(site.code) if use[1] in declared]
    return uses[0] if len({use[1] + use[2] for use in uses}) == 1 and not site.origin.in_our_code else None
