"""What sampled warps did, as requests: divergence, memory lines and bank conflicts, and the advice that follows.

A request is one pass of a warp through one place of the code, with whichever lanes are active.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_sim.checks.thread_places import THREAD_BITS, WARP, Names, Place
from ascend_sim.findings import Finding
from ascend_sim.instructions import Array

LINE_BYTES = 128
BANK_BYTES, BANKS = 8, 32  # Eight groups of four sub-banks.
FEWEST_ACCESSES_FOR_ADVICE = 16384
KEPT_REQUESTS = 512
KEPT_PER_WARP = 128


@dataclass(frozen=True, eq=False)
class Requests:
    """One row for each request, warp by warp."""

    warp: Array
    place: Array
    active: Array  # For each lane.
    detail: Array  # For each lane: an address, or the lane that a shuffle reads.

    @classmethod
    def of(cls, samples: Array) -> "Requests":
        """Samples are rows of thread, step, place and detail. Within a step, lanes pass a place in the same order."""
        who, step, place, detail = samples.T
        visit = (who // WARP << 40) | (step % (1 << 21) << 19) | (place << 5)
        order = np.argsort(visit | who % WARP, kind="stable")
        position = np.arange(len(order))
        is_first = np.diff((visit | who % WARP)[order], prepend=-1) != 0
        repeat = np.empty_like(order)
        repeat[order] = position - np.maximum.accumulate(position * is_first)
        visits = np.unique(visit, return_inverse=True)[1]
        _, first, request = np.unique(visits << 20 | repeat, return_index=True, return_inverse=True)
        active, details = np.zeros((len(first), WARP), bool), np.full((len(first), WARP), -1)
        active[request, who % WARP] = True
        details[request, who % WARP] = detail
        in_turn = _in_every_lanes_order(np.lexsort((first, who[first] // WARP)), request, who)
        return cls(who[first][in_turn] // WARP, place[first][in_turn], active[in_turn], details[in_turn])


def _in_every_lanes_order(as_first_seen: Array, request: Array, who: Array) -> Array:
    """Lanes run one by one, so the code after a branch is first seen before the branch's other side. Mend that."""
    by_lane = np.argsort(who, kind="stable")
    ranks, same_lane = np.argsort(as_first_seen)[request[by_lane]], np.diff(who[by_lane]) == 0
    earlier, later = ranks[:-1][same_lane], ranks[1:][same_lane]
    if (earlier < later).all():
        return as_first_seen
    count = len(as_first_seen)
    follows: list[list[int]] = [[] for _ in range(count)]
    for pair in np.unique(later * count + earlier)[::-1].tolist():
        follows[pair // count].append(pair % count)
    order, begun = [], set()
    for start in range(count):
        waiting = [] if start in begun else [start]
        while waiting:
            begun.add(waiting[-1])
            if not follows[waiting[-1]]:
                order.append(waiting.pop())
            elif (before := follows[waiting[-1]].pop()) not in begun:
                waiting.append(before)
    return as_first_seen[order]


@dataclass(frozen=True)
class Use:
    """The sampled requests of one place, added up."""

    requests: int
    lanes: int
    space: str = ""
    address: int = 0  # One of them.
    bytes_used: int = 0
    lines: int = 0  # In GM.
    passes: int = 0  # In UB: one for each request that has no bank conflict.
    fewest_passes: int = 0


def uses_of(requests: Requests, places: Mapping[int, Place], gm_start: int) -> dict[int, Use]:
    uses = {}
    for number in np.unique(requests.place).tolist():
        chosen, size = requests.place == number, places[number].size
        count, lanes = int(chosen.sum()), int(requests.active[chosen].sum())
        if not size:
            uses[number] = Use(count, lanes)
            continue
        addresses = requests.detail[chosen]
        used, address = _is_new(addresses)[1].sum(axis=1) * size, int(addresses[0].max())
        if address >= gm_start:
            lines = np.maximum(_is_new(addresses // LINE_BYTES)[1].sum(axis=1), -(-used // LINE_BYTES))
            uses[number] = Use(count, lanes, "GM", address, int(used.sum()), int(lines.sum()))
        else:
            passes, fewest = _bank_passes(addresses, size)
            uses[number] = Use(count, lanes, "UB", address, int(used.sum()), 0, passes, fewest)
    return uses


def _is_new(values: Array) -> tuple[Array, Array]:
    """Each row sorted, and where it has a value for the first time. Inactive lanes hold -1."""
    ordered = np.sort(values, axis=1)
    return ordered, np.diff(ordered, axis=1, prepend=-1) != 0


def _bank_passes(addresses: Array, size: int) -> tuple[int, int]:
    """Different words of one sub-bank take turns; lanes that read the same word share it."""
    parts = np.arange(min(-(-size // BANK_BYTES), BANKS))
    spread = np.where(addresses[..., None] < 0, -1, addresses[..., None] // BANK_BYTES + parts)
    words, is_new = _is_new(spread.reshape(len(addresses), -1))
    slots = np.arange(len(words))[:, None] * BANKS + words % BANKS
    load = np.bincount(slots[is_new], minlength=len(words) * BANKS).reshape(-1, BANKS)
    return int(load.max(axis=1).sum()), int((-(-load.sum(axis=1) // BANKS)).sum())


def divergence(requests: Requests, places: Mapping[int, Place]) -> float:
    """The steps that warps issue, for each step of their longest lanes."""
    steps = np.isin(requests.place, [number for number, place in places.items() if place.kind == "step"])
    warps, active = requests.warp[steps], requests.active[steps]
    longest = sum(int(active[warps == warp].sum(axis=0).max()) for warp in np.unique(warps))
    return len(warps) / longest if longest else 1.0


def advice(uses: Mapping[int, Use], places: Mapping[int, Place], names: Names) -> Iterator[Finding]:
    for number, use in uses.items():
        place = places[number]
        if place.count < FEWEST_ACCESSES_FOR_ADVICE or place.kind == "atomic" or not (home := names.home(use.address)):
            continue
        used, moved = use.bytes_used / use.requests, use.lines * LINE_BYTES / use.requests
        if moved >= 4 * max(used, LINE_BYTES):
            yield Finding(
                "uncoalesced",
                "advice",
                f"each warp {place.verb} {used:.0f} bytes of {home.title}, but moves {moved:.0f}",
                [place.mark(f"{moved / LINE_BYTES:.3g} lines of {LINE_BYTES} bytes for each request", home.name)],
                why="a warp's accesses to GM are served in whole lines, and these lanes are far apart",
                on_chip="the result is right, but the extra lines take time",
                help="let neighbouring threads touch neighbouring elements; to reorder data, go through UB",
            )
        if use.passes >= 2 * use.fewest_passes > 0:
            yield Finding(
                "bank-conflict",
                "advice",
                f"each warp {place.verb} {home.title} in {use.passes / use.requests:.3g} passes, "
                f"where {use.fewest_passes / use.requests:.3g} would do",
                [place.mark("lanes queue for the same bank", home.name)],
                why=f"different words that lie a multiple of {BANKS * BANK_BYTES} bytes apart share a sub-bank of UB",
                on_chip="the result is right, but each extra pass takes time",
                help=f"pad each row by {BANK_BYTES} bytes, or let neighbouring threads touch neighbouring elements",
            )


def described(
    requests: Requests, uses: Mapping[int, Use], places: Mapping[int, Place], names: Names
) -> dict[str, list[dict[str, Any]]]:
    """The `places` and `requests` of a launch's `threads`, as `docs/api/simt.md` describes them."""
    rows, starts = [], []
    for number, use in uses.items():
        place, home = places[number], names.home(use.address) if use.space else None
        starts.append(use.address - home.offset if home else 0)
        rows.append(
            {
                "file": place.site.origin.file,
                "line": place.site.line,
                "kind": place.kind,
                "api": place.site.origin.api,
                "space": use.space,
                "array": home.name if home else "",
                "size": place.size,
                "accesses": place.count,
                "requests": use.requests,
                "active_lanes": use.lanes / use.requests,
                "bytes_used": use.bytes_used / use.requests,
                "lines": use.lines / use.requests,
                "bytes_moved": use.lines * LINE_BYTES / use.requests,
                "passes": use.passes / use.requests,
            }
        )
    index = {number: row for row, number in enumerate(uses)}
    rank = np.arange(len(requests.warp)) - np.searchsorted(requests.warp, requests.warp)
    masks = requests.active @ (1 << np.arange(WARP))
    kept = []
    for at in np.flatnonzero(rank < KEPT_PER_WARP)[:KEPT_REQUESTS].tolist():
        row, (block, warp) = index[requests.place[at]], divmod(int(requests.warp[at]), (1 << THREAD_BITS) // WARP)
        request: dict[str, Any] = {
            "block": names.block_number(block),
            "warp": warp,
            "place": row,
            "active": int(masks[at]),
        }
        if rows[row]["kind"] != "step" and requests.detail[at].max() >= 0:
            values = [None if value < 0 else value - starts[row] for value in requests.detail[at].tolist()]
            request["offsets" if rows[row]["space"] else "sources"] = values
        kept.append(request)
    return {"places": rows, "requests": kept}
