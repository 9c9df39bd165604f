"""A core's own settings and counters."""

from dataclasses import replace

from ascend_sim.chips import Generation
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.numbers.casts import DEFAULT_SATURATION
from ascend_sim.numbers.types import BFLOAT16, FLOAT, HALF, INT8, INT16, INT32

FLOATS_OVERFLOW, COUNTER_MODE, CASTS_WRAP, GLOBAL_SATURATION = 48, 56, 59, 60
ATOMIC_TYPE_BITS, ATOMIC_OPERATION_BITS = range(6, 9), range(9, 11)
ATOMIC_TYPES = (None, FLOAT, HALF, INT16, INT32, INT8, BFLOAT16)
ATOMIC_OPERATIONS = ("add", "max", "min")
WRITABLE_BITS = {
    Generation.C310: (
        *ATOMIC_TYPE_BITS,
        *ATOMIC_OPERATION_BITS,
        45,
        FLOATS_OVERFLOW,
        50,
        53,
        CASTS_WRAP,
        GLOBAL_SATURATION,
    ),
    Generation.C220: (FLOATS_OVERFLOW,),
}
UNSIMULATED_BITS = {45: "hifloat8 matrices", 49: "cached UB reads"}


def _mask(bits: range) -> int:
    return (1 << bits.stop) - (1 << bits.start)


def _default_control(call: Call) -> int:
    return 1 << GLOBAL_SATURATION if call.chip.has(Generation.C310) else 0


def _initial_control(call: Call) -> int:
    return _default_control(call) | (not DEFAULT_SATURATION.floats) << FLOATS_OVERFLOW


def _control(call: Call) -> int:
    """The CTRL register. Its atomic and mask modes are kept apart, in the registers that their users read."""
    value: int = call.get("ctrl", _initial_control(call)) | bool(call.get("mask_is_count")) << COUNTER_MODE
    if operation := call.get("atomic"):
        value |= ATOMIC_TYPES.index(call.get("atomic_type")) << ATOMIC_TYPE_BITS.start
    return value | ATOMIC_OPERATIONS.index(operation or call.get("next_atomic", "add")) << ATOMIC_OPERATION_BITS.start


def _write_control(call: Call, bits: range, field: int) -> None:
    value = _control(call) & ~_mask(bits) | field << bits.start & _mask(bits)
    for bit, meaning in UNSIMULATED_BITS.items():
        if value >> bit & 1:
            raise call.not_implemented(f"CTRL[{bit}] ({meaning})")
    kind, operation = ((value & _mask(each)) >> each.start for each in (ATOMIC_TYPE_BITS, ATOMIC_OPERATION_BITS))
    call.require_range("CTRL[8:6]", kind, 0, len(ATOMIC_TYPES) - 1)
    call.require_range("CTRL[10:9]", operation, 0, len(ATOMIC_OPERATIONS) - 1)
    call.set(mask_is_count=bool(value >> COUNTER_MODE & 1) or None)
    value &= ~_mask(ATOMIC_TYPE_BITS) & ~_mask(ATOMIC_OPERATION_BITS) & ~(1 << COUNTER_MODE)
    call.set(
        ctrl=None if value == _initial_control(call) else value,
        atomic=ATOMIC_OPERATIONS[operation] if kind else None,
        atomic_type=ATOMIC_TYPES[kind],
        next_atomic=ATOMIC_OPERATIONS[operation] if operation and not kind else None,
    )


def _bits(call: Call, first: int, last: int) -> range:
    call.require_range("endBit", last, 0, 63)
    call.require_range("startBit", first, 0, last)
    return range(first, last + 1)


def signed(word: int) -> int:
    """A 64-bit word as a reply carries it."""
    return (word + (1 << 63)) % (1 << 64) - (1 << 63)


@declares("system.init")
def initialise(call: Call) -> Steps:
    """Put masks, atomic modes and the other registers back to their defaults. Saturation of floats is left."""
    control = _control(call)
    call.state = replace(call.state, registers=frozenset())
    _write_control(call, range(FLOATS_OVERFLOW, FLOATS_OVERFLOW + 1), control >> FLOATS_OVERFLOW)
    return lambda core: setattr(core, "is_initialised", True)


@declares("system.get_control")
def get_control(call: Call, first: int, last: int) -> Steps:
    return call.reply(signed((_control(call) & _mask(_bits(call, first, last))) >> first))


@declares("system.set_control")
def set_control(call: Call, value: int | None, first: int, last: int) -> Steps:
    """Without a value, reset the bits."""
    bits, writable = _bits(call, first, last), WRITABLE_BITS[call.chip.generation]
    if value is None:
        call.require(Generation.C310)
        value = (_default_control(call) & _mask(bits)) >> first
    if not set(bits) <= set(writable):
        elsewhere = any(set(bits) <= set(each) for each in WRITABLE_BITS.values())
        kind = "unsupported-on-arch" if elsewhere else "bad-argument"
        listed = ", ".join(map(str, writable))
        raise call.fault(kind, f"on {call.chip.arch}, {call.site.api} can change only these bits of CTRL: {listed}")
    call.require_range("value", value, 0, (1 << len(bits)) - 1)
    _write_control(call, bits, value)
    return None


@declares("system.set_all_control")
def set_all_control(call: Call, value: int) -> Steps:
    _write_control(call, range(64), value)
    return None


@declares("system.saturation")
def saturation(call: Call, enabled: bool | None, mode: str) -> Steps:
    """Replies with the flag as it was, and sets it if `enabled` is given."""
    call.require(Generation.C220)
    bit = FLOATS_OVERFLOW if mode == "FLOAT" else CASTS_WRAP
    reply = call.reply(not _control(call) >> bit & 1)
    if enabled is not None:
        _write_control(call, range(bit, bit + 1), not enabled)
    return reply


@declares("system.ticks")
def system_ticks(call: Call) -> Steps:
    ticks_per_cycle = call.chip.system_ticks_per_ns / call.chip.ghz
    return lambda core: core.reply(int(core.now * ticks_per_cycle))


@declares("system.cycles")
def cycles(call: Call) -> Steps:
    return lambda core: core.reply(int(core.now))


@declares("system.idle")
def idle(call: Call, count: int) -> Steps:
    call.require(Generation.C310)

    def action(core: Core) -> None:
        core.stall += max(count, 0)

    return action


@declares("system.usable_ub")
def usable_ub(call: Call) -> Steps:
    call.require(Generation.C310)
    return call.reply(call.chip.usable_ub)


@declares("system.workspace")
def workspace(call: Call, address: int | None) -> Steps:
    """Replies with the system workspace, after setting it if an address is given."""

    def action(core: Core) -> None:
        if address is not None:
            core.scratch["workspace"] = (address ^ 1 << 63) - (1 << 63)  # A reply is signed.
        core.reply(core.scratch.get("workspace", 0))

    return action
