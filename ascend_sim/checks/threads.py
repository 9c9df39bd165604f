"""Turns what the native checks of SIMT threads have seen into findings. `shadow.cpp` holds the rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ascend_sim.checks.bounds import overrun_by
from ascend_sim.checks.thread_places import THREAD_BITS, WARP, Home, Names, Place
from ascend_sim.findings import Finding
from ascend_sim.instructions.derivation import loop_around


class Event(NamedTuple):
    """The first time that one thing went wrong at one place, or at one pair of places."""

    kind: str
    place: Place
    who: int
    detail: int  # For an access, its address.
    other_place: Place | None
    other: int  # For a race, the earlier thread.
    times: int


def findings_of(events: Sequence[Event], names: Names) -> Iterator[Finding]:
    # A read that comes too early is a race first: that it finds nothing written follows from that.
    racing = {place for event in events if event.kind in _CONFLICTS for place in (event.place, event.other_place)}
    errors = {_lines(event) for event in events if event.kind == "race"}
    for event in events:
        if event.kind == "unwritten" and event.place in racing:
            continue
        if event.kind in _CONFLICTS and event.kind != "race" and _lines(event) in errors:
            continue
        finding = _DESCRIPTIONS[event.kind](event, names)
        finding.core, finding.count = names.in_full(event.who), event.times
        yield finding


def _lines(event: Event) -> frozenset[tuple[str, int]]:
    return frozenset((place.site.origin.file, place.site.line) for place in (event.place, event.other_place) if place)


def _home(event: Event, names: Names) -> Home:
    return (names.home(event.detail) or Home("", "UB", event.detail, 0)).reached_from(event.place)


_CONFLICTS = {
    "race": "",
    "same value": "both store the same value, so the order does not show in the result",
    "plain flag": "one side uses the word atomically or polls it, and the other makes a plain access",
    "unfenced": "the data is announced through a flag, but without a fence the flag can arrive before the data",
    "handed over": "the data is announced through a word that is not atomic or `volatile` on both sides",
    "volatile race": "`volatile` makes each access go to memory, but neither orders them nor makes an update atomic",
}


def _race(event: Event, names: Names) -> Finding:
    later, earlier, home = event.place, event.other_place, _home(event, names)
    assert earlier
    same_block = event.who >> THREAD_BITS == event.other >> THREAD_BITS
    name = names.of_thread if same_block else lambda who: f"{names.of_thread(who)} of {names.of_block(who)}"
    first, second = name(event.other), name(event.who)
    both_write = "load" not in (earlier.kind, later.kind)
    action = "both write" if both_write else "read and write" if earlier.kind == "load" else "write and read"
    upper, lower = sorted((earlier.site.line, later.site.line))
    load, other = (earlier, later) if earlier.kind == "load" else (later, earlier)
    misses_a_flag = event.kind == "race" and not both_write and other.volatile and not load.volatile
    outcome = "either write may be the one that stays" if both_write else "the read sees the old value or the new"
    if misses_a_flag:
        outcome += "; a plain read can come from a register or the data cache, so a loop may never see the new one"
        fix = f"if the word is a flag, read it on line {load.site.line} through a `volatile` pointer too"
    elif event.kind == "unfenced":
        fix = f"call `asc_threadfence()` after line {earlier.site.line}, before the flag is written"
    elif both_write or (upper == lower and not same_block):
        fix = "give each thread its own element, or update a shared one with an atomic such as `asc_atomic_add`"
    elif upper == lower:
        fix = "to use another thread's result, put `asc_syncthreads()` after each step; to share a total, use an atomic"
    elif same_block:
        fix = f"put `asc_syncthreads()` between lines {upper} and {lower}; a loop over both needs one at its end too"
    else:
        fix = "split the work into two kernels, or hand the data over with `asc_threadfence()` and an atomic flag"
    why = "threads run in no fixed order" if same_block else "blocks run in no fixed order and share no barrier"
    return Finding(
        "race",
        "error" if event.kind == "race" else "warning",
        f"{first} and {second} {action} {home.element(later.size)}",
        [
            later.mark(f"{second} {later.verb} it", home.on_the_line),
            earlier.mark(f"{first} {earlier.verb} it", home.reached_from(earlier).alias or home.name),
            *(later.derivation() if both_write else ()),
        ],
        why=_CONFLICTS[event.kind] or f"{why}, and nothing orders these two accesses",
        on_chip=f"no error, and {outcome}",
        help="use an atomic or a `volatile` pointer for every access to a flag, and a barrier after setting it up"
        if event.kind in ("plain flag", "handed over")
        else fix,
        late=list(earlier.site.stack),
        subjects=[f"threads share {home.subject}"],
    )


def _out_of_bounds(event: Event, names: Names) -> Finding:
    place, home, thread = event.place, names.home(event.detail), names.of_thread(event.who)
    if home is None and (meant := names.home(event.detail - (place.size << 32))) and meant.offset < 0:
        return _wrapped_index(place, meant.reached_from(place), thread)
    if home is None:
        return Finding(
            "out-of-bounds",
            "error",
            f"{thread} {place.verb} an address that lies in no GM allocation and no `__ubuf__` array",
            [place.mark(""), *place.derivation()],
            why="nothing checks an index against the size of its array",
            on_chip="the core faults, or other data is hit",
            help="check the index, and that the memory has not been freed",
        )
    home = home.reached_from(place)
    harmless = event.kind == "in padding"
    room = f"{home.size // place.size} elements" if home.name and not home.offset % place.size else f"{home.size} bytes"
    side = "before the start" if home.offset < 0 else "past the end"
    locations = [place.mark(side, home.on_the_line)]
    if home.site:
        locations.append(home.site.seen_from(place.site).mark(f"{home.size} bytes set aside here"))
    locations += place.derivation()[:2]
    guarded = re.search(r"\bif\s*\(", place.site.code) or loop_around(place.site)
    harm = "whatever lies next to it is " + ("read" if place.kind == "load" else "overwritten") + ", or the core faults"
    return Finding(
        "out-of-bounds",
        "warning" if harmless else "error",
        f"{thread} {place.verb} {home.element(place.size)}, which has {room}",
        locations,
        why="nothing checks an index against the size of its array",
        on_chip="it lands in the padding that `aclrtMalloc` adds" if harmless else harm,
        help="an `extern` array gets its size, in bytes, from the launch: check that, and the index"
        if home.site and "extern" in home.site.code
        else f"check the index, and the bound that limits it: the last element is {home.size // place.size - 1}"
        if guarded or home.space != "GM"
        else "a grid often has more threads than elements: guard the access with `if (i < n)`, and check the index",
        subjects=[
            f"the end of {home.subject}",
            overrun_by(place.site),
            f"element {home.offset // place.size} of {home.space}",
        ],
    )


def _wrapped_index(place: Place, meant: Home, thread: str) -> Finding:
    below = meant.offset // place.size
    return Finding(
        "out-of-bounds",
        "error",
        f"{thread} {place.verb} element {below + (1 << 32)} of {meant.title}",
        [place.mark("far past the end", meant.on_the_line), *place.derivation()[:2]],
        why=f"the index is unsigned, as `threadIdx.x` is, so {below} wraps round",
        on_chip="the core faults, or other data is hit",
        help="test before you subtract, as in `if (i > 0)`: for an unsigned `i`, `i - 1 >= 0` is always true",
    )


def _misaligned(event: Event, names: Names) -> Finding:
    place, home = event.place, _home(event, names)
    return Finding(
        "misaligned",
        "error",
        f"{names.of_thread(event.who)} {place.verb} {place.size} bytes at byte {home.offset} of {home.title}",
        [place.mark(f"{event.detail % place.size} past a multiple of {place.size}", home.on_the_line)],
        why="a thread's load or store must start at a multiple of its size",
        on_chip="the core faults, or the wrong bytes are used",
        help="cast to a wider type only at a multiple of its size",
    )


def _unwritten(event: Event, names: Names) -> Finding:
    place, home, on_chip = event.place, _home(event, names), event.other == 1 or event.other >= 0x80
    problem = "stems from unwritten UB" if on_chip and home.space == "GM" else "nothing has written"
    return Finding(
        "uninitialized",
        "error" if on_chip else "warning",
        f"{names.of_thread(event.who)} {place.verb} {home.element(place.size)}, which {problem}",
        [place.mark("", home.on_the_line)],
        why="neither UB nor fresh GM is cleared for a kernel",
        on_chip="it gets whatever an earlier block or kernel left there",
        help="write it first; fresh memory is not zero",
        subjects=[f"unwritten {home.subject}"],
    )


def _wide_atomic(event: Event, _: Names) -> Finding:
    message = f"{event.place.site.api} is given a 64-bit word in UB, and supports those only in GM"
    return Finding("bad-argument", "error", message, [event.place.mark("")], help="use 32 bits, or keep the word in GM")


def _no_saturation(event: Event, _: Names) -> Finding:
    return Finding(
        "bad-argument",
        "warning",
        f"{event.place.site.api} does not saturate here",
        [event.place.mark("")],
        why="the `_sat` forms take effect only after CTRL[60] has been cleared, which a SIMT kernel cannot do",
        on_chip="a value out of range becomes infinity",
        help="clamp the value first, with `fminf` and `fmaxf`",
    )


def _inactive_lane(event: Event, _: Names) -> Finding:
    return Finding(
        "uninitialized",
        "warning",
        f"{event.place.site.api} makes lane {event.who % WARP} read from lane {event.detail}, which is not active",
        [event.place.mark("")],
        why="a lane is not active if it has returned, has taken another branch, or lies past the end of the block",
        on_chip="the result is whatever that lane's register holds",
        help="let all 32 lanes make the call, with a neutral value for those that have no data",
    )


def _waits_for_its_warp(event: Event, names: Names) -> Finding:
    return Finding(
        "deadlock",
        "warning",
        f"{names.of_thread(event.who)} waits for {names.of_thread(event.other)}, which is in the same warp",
        [event.place.mark("polls here")],
        why="the lanes of a warp are not scheduled independently: one may loop for ever while the other is held",
        on_chip="the kernel may hang",
        help="wait only for other warps, or do the guarded work inside the loop that tries for the lock",
    )


def _divergence(event: Event, names: Names) -> Finding:
    thread, other, place = names.of_thread(event.who), names.of_thread(event.other), event.place
    locations = [place.mark(f"{event.detail} of the threads wait here, among them {thread}")]
    if event.other_place:
        locations.append(event.other_place.mark(f"{other} waits here, in another call"))
    fate = "waits at another one" if event.other_place else "has ended without reaching it"
    return Finding(
        "barrier-divergence",
        "error",
        f"{thread} waits at {place.site.api}, but {other} {fate}",
        locations,
        why="a barrier opens only when every thread has reached the same call",
        on_chip="the kernel may hang",
        help="move the barrier out of any branch or loop that differs by thread; guard the work, do not return",
    )


_DESCRIPTIONS: dict[str, Callable[[Event, Names], Finding]] = {
    **dict.fromkeys(_CONFLICTS, _race),
    "out of bounds": _out_of_bounds,
    "in padding": _out_of_bounds,
    "misaligned": _misaligned,
    "unwritten": _unwritten,
    "wide atomic": _wide_atomic,
    "no saturation": _no_saturation,
    "inactive lane": _inactive_lane,
    "waits for its warp": _waits_for_its_warp,
    "ended before barrier": _divergence,
    "different barriers": _divergence,
}
