"""The paths between memories, and the move that every copy comes down to.

An entry in `PATHS` is all that a path needs for the count and `DataCopyParams` forms of `DataCopy`.
`@copies` gives a path a form of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Pipe, Space, Unit
from ascend_sim.chips.parts import REPEAT_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.instructions.footprints import first_overlap
from ascend_sim.instructions.instruction import unchanged
from ascend_sim.isa.copy import atomics
from ascend_sim.machine.calls import Call, Declaration, Steps, declares
from ascend_sim.timing import costs, traffic

Route = tuple[Space, Space]  # From, to.


@dataclass(frozen=True)
class Path:
    pipe: Pipe
    needs: Feature | None = None  # None: every chip has it.
    bytes_per_cycle: float = REPEAT_BYTES  # Unless one end is GM.
    to_partner: bool = False  # It ends in the memory of the other kind of core.


PATHS: dict[Route, Path] = {
    (Space.GM, Space.UB): Path(Pipe.MTE2),
    (Space.UB, Space.GM): Path(Pipe.MTE3),
    (Space.UB, Space.UB): Path(Pipe.V),
}
FORMS: dict[tuple[str, Route | None], Callable[..., Steps]] = {}


def copies(form: str, *routes: Route) -> Callable[[Declaration], Declaration]:
    """Declare `issue("copy.<form>", dst, src, ...)` for these routes; with none, for every other entry of `PATHS`."""

    def register(declaration: Declaration) -> Declaration:
        for route in routes or (None,):
            FORMS[form, route] = declaration
        declares(f"copy.{form}")(_dispatch)
        return declaration

    return register


def _dispatch(call: Call, dst: Operand, src: Operand, *arguments: Any) -> Steps:
    dst, src = (call.place(side, *(space for space in Space if space is not Space.UNKNOWN)) for side in (dst, src))
    form, route = call.name.removeprefix("copy."), (src.space, dst.space)
    declaration = FORMS.get((form, route)) or (FORMS.get((form, None)) if route in PATHS else None)
    if declaration is None:
        message = f"this form of {call.site.api} cannot copy from {src.space.name} to {dst.space.name}"
        raise call.fault("bad-argument", message, help="the destination comes first; check where each tensor lives")
    if route == (Space.UB, Space.L1) and dst.is_tensor and call.unit is Unit.AIV:
        _check_way_to_l1(call, dst)
    return declaration(call, dst, src, *arguments)


def _check_way_to_l1(call: Call, dst: Operand) -> None:
    has_path = call.chip.has(Feature.DIRECT_PATHS)
    if call.get("has_matmul") or (has_path and call.launch.options.ssbuf):
        return
    call.report(
        "host-misuse",
        f"{call.site.api} from UB to L1 needs "
        + ("the build option `-DENABLE_CV_COMM_VIA_SSBUF=true`, or " if has_path else "")
        + "a registered `Matmul`",
        at=dst,
        label="in L1",
        why=("without that option" if has_path else f"{call.chip.arch} has no such path, so")
        + " the data goes through GM, by way of the workspace that `REGIST_MATMUL_OBJ` sets up",
        on_chip="the data does not arrive, and the kernel may hang or fault",
        help="add that option to the compiler's, or to the cell's `%%ascendc` line; or copy with `asc_copy_ub2l1`"
        if has_path
        else "copy to GM, pass a cross-core flag, and let the cube core copy from GM to L1",
    )


def move(
    call: Call,
    dst: Footprint,
    src: Footprint,
    compute: Callable[[Array], Array] = unchanged,
    spread: Callable[[Array], Array] | None = None,
) -> Instruction:
    """Copy one footprint to another. `compute` rearranges the values; `spread` is for one that adds junk."""
    route = (src.operand.space, dst.operand.space)
    if route not in PATHS:
        message = f"{call.site.api} would copy from {route[0].name} to {route[1].name}, and no pipe does that"
        raise call.fault("bad-argument", message, help="check where each tensor lives")
    path = PATHS[route]
    if path.needs:
        call.require(path.needs, f"a copy from {route[0].name} to {route[1].name}")
    to_partner = path.to_partner or dst.operand.queue_buffer in call.get("cube_s_buffers", ())
    if to_partner and dst.operand.partner is None:
        dst = replace(dst, operand=replace(dst.operand, partner=0))
    if route[0] is route[1]:
        _check_overlap(call, dst, src)
    in_gm = next((side for side in (dst, src) if side.operand.space is Space.GM), None)
    if in_gm:
        cost = traffic.alone(call.chip, in_gm)
    else:
        cost = costs.local_copy(call.chip, dst.byte_count, path.bytes_per_cycle)
    combine = atomics.combiner(call, dst.operand) if in_gm is dst else None
    return Instruction(
        path.pipe, [src], [dst], compute, *cost, spread or compute, makes_junk=spread is not None, combine=combine,
        arithmetic=0,
    )  # fmt: skip


def _check_overlap(call: Call, dst: Footprint, src: Footprint) -> None:
    distance = src.operand.address - dst.operand.address
    if not dst.byte_count or not src.byte_count or (not distance and dst.pattern == src.pattern):
        return
    if shared := first_overlap(dst.runs, src.runs, distance):
        low, high = np.add(shared, dst.operand.address)
        names = " and ".join(f"`{call.site.name_of(side.operand)}`" for side in (dst, src))
        call.report(
            "bad-argument",
            f"{names} partly overlap in {call.site.api}: both have {dst.operand.space.name} bytes {low} to {high}",
            at=dst.operand,
            on_chip="some of the source is overwritten before it is read",
            help="copy through a separate buffer",
        )
