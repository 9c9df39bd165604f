"""`printf`, `assert` and `DumpTensor`."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ascend_sim.chips import Pipe, Space
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import BLOCK, BLOCKS, SUB_BLOCK, SUB_BLOCKS

_CONVERSION = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(hh|h|ll|l|z|j|t)?([a-zA-Z%])")


def formatted(call: Call, template: str, values: Sequence[Any]) -> str:
    """C's formatting. A value of the wrong kind is a finding: the chip would print junk."""
    remaining = list(values)

    def convert(conversion: re.Match[str]) -> str:
        flags, length, letter = conversion.groups()
        if letter == "%":
            return "%"
        kinds = str if letter == "s" else (float, np.floating) if letter in "fFeEgG" else int
        if letter not in "diuxXopcsfFeEgG" or not remaining or not isinstance(remaining[0], kinds):
            given = f"is given {remaining.pop(0)!s}" if remaining else "has no value left"
            call.report(
                "bad-argument", f"`{conversion[0]}` in this format {given}", "warning", on_chip="it prints junk"
            )
            return "?"
        value = remaining.pop(0)
        if letter == "p":
            return hex(value)
        if letter in "uxXo" and value < 0:
            value %= 1 << (64 if length in ("l", "ll", "z") else 32)
        return str(f"%{flags}{letter}" % (value % 256 if letter == "c" else value))

    return _CONVERSION.sub(convert, template)


def say(core: Core, call: Call, text: str) -> None:
    core.launch.print(text.encode(errors="surrogateescape"), call.site)


@declares("debug.printf")
def printf(call: Call, template: str, *values: Any) -> Steps:
    text = formatted(call, template, values)

    def action(core: Core) -> None:
        header = core.header
        index, count = header[BLOCK] * header[SUB_BLOCKS] + header[SUB_BLOCK], header[BLOCKS] * header[SUB_BLOCKS]
        # The vendor shows whole lines only. That a line printed in pieces has one prefix is inferred.
        prefix = "" if core.scratch.get("line open") else f"[{core.unit} Block {index}/{count}] "
        core.scratch["line open"] = not text.endswith("\n")
        say(core, call, prefix + text)

    return action


@declares("debug.assert")
def failed_assertion(call: Call, condition: str, template: str, *values: Any) -> Steps:
    detail = formatted(call, template, values).strip()
    message = f"assertion `{condition}` failed{f': {detail}' if detail else ''}"
    raise call.fault("assert", message, on_chip="the kernel stops")


@declares("debug.trap")
def trap(call: Call) -> Steps:
    raise call.fault("assert", f"the kernel called {call.site.api}", on_chip="the core stops")


@declares("debug.dump")
def dump_tensor(call: Call, tensor: Operand, label: int, count: int, shape: tuple[int, ...] = ()) -> Steps:
    """That a dump waits for all of the core's pipes, before and after, is inferred."""
    tensor = call.place(tensor, Space.UB, Space.GM, Space.L1, Space.L0C, Space.BIAS, Space.FIXBUF)
    name = tensor.type.storage.name if tensor.type.storage != np.uint8 else tensor.type.name.removesuffix("_t")
    operation = call.operation("barrier", Pipe.S, "dump")
    dumping: list[Core] = []

    def drain(core: Core) -> None:
        core.drain(operation)
        dumping[:] = [core]

    def show(stored: Array) -> None:
        core = dumping[0]
        address = core.absolute(tensor).address
        heading = f"DumpTensor: desc={label}, addr={address:#x}, data_type={name}, position={tensor.space.name}"
        words = [f"{value:f}" if tensor.type.is_float else str(int(value)) for value in tensor.type.decode(stored)]
        say(core, call, "\n".join([f"{heading}, dump_size={count}", *_arranged(words, shape), ""]))

    return [drain, Instruction(Pipe.S, [Footprint.linear(tensor, count)], [], show, 0.0), drain]


def _arranged(words: list[str], shape: tuple[int, ...]) -> Iterator[str]:
    if not shape:
        yield f"[{', '.join(words)}]"
        return
    size = math.prod(shape)
    if size != len(words):
        problem = "data is not enough" if size > len(words) else "dumpSize is greater than shapeSize"
        yield f"shape is {list(shape)}, dumpSize is {len(words)}, {problem}."
    words = (words + ["-"] * (size - len(words)))[:size]
    for level, length in enumerate(reversed(shape)):
        separator = ",\n" if level else ","
        words = [f"[{separator.join(words[start : start + length])}]" for start in range(0, len(words), length or 1)]
    yield from words
