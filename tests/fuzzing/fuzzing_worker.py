"""A device worker that also tries each new kind of call with bad arguments.

Each try runs in a fork, from that call to the end of its launch, so it costs no build and the launch itself goes on
unharmed. Any finding is a fair answer. An exception, a signal, a hang or a great deal of memory is a fault of ours.
"""

import ctypes
import inspect
import json
import mmap
import os
import random
import re
import resource
import signal
import struct
import sys
import traceback
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from ascend_sim.chips.parts import SPACES
from ascend_sim.device import launches, records, worker
from ascend_sim.findings import render
from ascend_sim.isa.registers.operations import Form
from ascend_sim.isa.registers.schedule import STEP
from ascend_sim.machine import layout
from ascend_sim.machine.calls import DECLARATIONS
from ascend_sim.machine.core import Core
from ascend_sim.numbers.types import TYPES

RUN_ON_SECONDS = 0.03  # After which the launch is told that its time is up.
HANG_SECONDS = 4
MOST_BYTES = 1 << 30
INTEGERS = "?bBhHiIqQ"
AWKWARD = (0, 1, 3, 17, 255, 4095, 65535, 1 << 20, 1 << 28, -1, -32)
FLOAT_BITS = (0, -1, 0x7C00, 0x7F800000, 0x7F7FFFFF, 0x80008000)

# No learner can choose these: our own C++ makes the calls, or fills in the parameters.
OUR_CALLS = re.compile(r"fault\.|core\.|scalar\.(accesses|next_access|unwritten)|registers\.(preview|scalar_step)")
OUR_CHOICES = re.compile(
    r""".*:\ (number|pool|program|inside)\ =
      | high_level.*:\ arguments\[-1]\ = | matmul.call:\ arguments\[-2]\ =
      | vector.transpose_addressed:\ bits | vector.gather:\ given.blocks | vector.deq_scale:\ .*->
      | high_level.Reduce\w+:\ arguments\[-3]\ = | high_level.Sort:\ arguments\[-2]\ =
      | threads.function:\ (function|argument)
      | registers.step:\ arguments\S*\ =\ -?\d
      | .*TopK:\ (bool|int32_t)\ -> | .*WelfordFinalize:\ (float|int32_t)\ -> | .*([Ss]ort(32)?|bilinear):\ uint32_t\ ->
    """,
    re.VERBOSE,
)

FOLDER, TRIES, SEED, ONLY = json.loads(os.environ["ASCEND_SIM_FUZZING"])
TYPE_NAMES = {name: ctypes.create_string_buffer(name.encode()) for name in TYPES if name != "void"}
trying = None  # In a fork: what it is trying.


def integers(tag, now):
    if tag == "?":
        return [int(not now)]
    bits = 8 * struct.calcsize(tag)
    lowest = -(1 << bits - 1) if tag.islower() else 0
    values = (*AWKWARD, now + 1, now - 1, 2 * now, 16 * now, lowest, lowest - 1)
    return sorted({(value - lowest) % (1 << bits) + lowest for value in values} - {now})


class Record:
    """Finds the words of a record that a learner's arguments decide, and what else they could hold."""

    def __init__(self, record, count):
        self.words = memoryview(record).cast("q").tolist()
        self.name, self.at = records._text(self.words[0]), 2 + self.words[1]
        self.form, self.edits, self.typed = "", [], []
        parameters = list(inspect.signature(DECLARATIONS[self.name]).parameters.values())[1:]
        for position in range(count):
            named = position < len(parameters) and parameters[position].kind != inspect.Parameter.VAR_POSITIONAL
            self._argument(parameters[position].name if named else f"arguments[{position - count}]")
        for now in dict.fromkeys(self.words[at] for at in self.typed):
            places = [at for at in self.typed if records._text(self.words[at]) == records._text(now)]
            for name, text in TYPE_NAMES.items():
                if self.name == "registers.step" and TYPES[name].bits != TYPES[records._text(now)].bits:
                    continue  # Its number of lanes would have to change too.
                self.edits.append((f"{records._text(now)} -> {name}", dict.fromkeys(places, ctypes.addressof(text))))

    def _take(self, count):
        self.at += count
        return self.words[self.at - count : self.at]

    def _offer(self, label, at, values):
        self.edits += [(f"{label} = {value}", {at: value}) for value in values]

    def _argument(self, label):
        tag, start = chr(*self._take(1)), self.at
        self.form += tag
        if tag in INTEGERS:
            self._offer(label, start, integers(tag, *self._take(1)))
        elif tag == "e":
            names = records._enumerators(records._text(self._take(2)[0]))
            self.edits += [(f"{label} = {name}", {start + 1: value}) for value, name in names.items()]
        elif tag == "s":
            length = self._take(1)[0]
            text = struct.pack(f"{-(-length // 8)}q", *self._take(-(-length // 8)))[:length].decode(errors="replace")
            self.form += text * text.isidentifier()
        elif tag == "l":
            for index in range(*self._take(1)):
                self._argument(f"{label}[{index}]")
        elif tag == "f":
            names, count = self._take(2)
            for field in records._text(names).replace(" ", "").split(",")[:count]:
                self._argument(f"{label}.{field}")
        elif tag == "0":
            self._take(1)
        else:
            self._typed(label, tag, start)

    def _typed(self, label, tag, start):
        _, first, *_ = self._take({"G": 3, "t": 6}.get(tag, 2))
        self.typed.append(start)
        if tag == "n":
            self._offer(f"{label}'s bits", start + 1, FLOAT_BITS)
        elif tag in "pot" and first >= 0:
            moves = (1, 2, 4, 32, -32, 65536, layout.SPACE_BYTES // 2)
            self._offer(f"{label}'s address", start + 1, [first + move for move in moves if first + move >= 0])
        if tag == "t":
            self.edits.append((f"{label} is unset", {start + 1: -1, start + 2: 0, start + 3: -1, start + 4: -1}))
            for space in range(4):
                move = (space - first // layout.SPACE_BYTES) * layout.SPACE_BYTES
                moved = {at: self.words[at] + move for at in (start + 1, start + 3, start + 4)}
                self.edits.append((f"{label} is in memory {space}", moved))
            self._offer(f"{label}'s size", start + 2, (0, 2, 1 << 24))

    def edited(self, changes):
        words = (changes.get(at, word) % (1 << 64) for at, word in enumerate(self.words))
        return records.decode(struct.pack(f"{len(self.words)}Q", *words))[2]


def scribble(core, arguments, byte):
    """Indices, offsets and lengths that an instruction reads from memory are arguments too."""
    for space in SPACES[core.unit]:
        memory = core.launch.memory.data[core.address + space * layout.SPACE_BYTES :][: 1 << 17]
        memory[:] = np.random.default_rng(0).integers(256, size=len(memory)) if byte is None else byte
    return arguments


def step_changes(core, arguments):
    """The steps of a vector function carry their addresses and numbers beside the record."""
    program, count, name = arguments
    steps = np.frombuffer((ctypes.c_char * (count * STEP.itemsize)).from_address(core.header[layout.GM_SLOTS]), STEP)

    def change(form, field, value):
        steps[field][steps["form"] == form] = value
        return [-1 - program, count, name]

    for form in np.unique(steps["form"]).tolist():
        step, what = steps[steps["form"] == form][0], core.launch.shared[Form][form].name
        addresses = [step["address"] + 1, step["address"] + 4, 0, layout.SPACE_BYTES - 32] * bool(step["address"])
        numbers = integers("i", int(step["number"])) * bool(step["number"])
        for field, values in (("address", addresses), ("number", numbers)):
            yield from ((f"{what}'s {field} = {value}", partial(change, form, field, value)) for value in values)


def is_new(key):
    """Workers come and go, so what has been tried is kept in a file."""
    with Path(FOLDER, "tried").open("a+") as file:
        file.seek(0)
        return f"{key}\n" not in file and file.write(f"{key}\n")


def fork_for(key, place, changes):
    """Try some of `changes`, which are pairs of a label and a function. In each fork, return that function's result."""
    global trying
    for label, change in random.Random(f"{SEED} {key}").sample(changes, min(TRIES, len(changes))):
        what = {"call": key.split()[0], "change": label, "place": place}
        if child := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            note(what | ({"fault": f"the worker ended with status {status}"} if status else {}))
            continue
        trying = what
        isolate()
        return change()
    return None


def isolate():
    gm = (ctypes.c_void_p(layout.BASE + layout.GM_START), ctypes.c_size_t(layout.GM_END - layout.GM_START))
    fixed, no_reserve = 0x10, 0x4000
    flags = mmap.MAP_PRIVATE | fixed | no_reserve
    ctypes.CDLL(None).mmap(*gm, mmap.PROT_READ | mmap.PROT_WRITE, flags, int(sys.argv[1]), ctypes.c_size_t(0))
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + MOST_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (3 * HANG_SECONDS,) * 2)
    signal.signal(signal.SIGVTALRM, lambda _, frame: give_up("Hang", traceback.extract_stack(frame)))
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, RUN_ON_SECONDS)


def give_up(fault, frames):
    ours = [
        f"{each.filename.rpartition('ascend_sim/')[2]}:{each.lineno}" for each in frames if "ascend_sim/" in each[0]
    ]
    note(trying | {"fault": fault[:200], "stack": ours[:-6:-1]})
    os._exit(0)


def note(entry):
    with Path(FOLDER, "faults" if "fault" in entry else "tries").open("a") as file:
        print(json.dumps(entry), file=file)


def plan(core, key, site, name, arguments, original=Core.plan):
    if not trying and isinstance(key, bytes) and name in DECLARATIONS and not OUR_CALLS.match(name):
        if name == "registers.function":
            form, changes = arguments[2], list(step_changes(core, arguments))
        else:
            record = Record(key, len(arguments))
            form = record.form
            changes = [(label, partial(record.edited, edit)) for label, edit in record.edits]
            changes = [each for each in changes if not OUR_CHOICES.match(f"{name}: {each[0]}")]
        changes += [(f"memory holds {byte}", partial(scribble, core, arguments, byte)) for byte in (255, 127, None)]
        kind = f"{name} {site.origin.api} {core.launch.chip.arch} {form}"
        if re.search(ONLY, kind) and is_new(kind):
            arguments = fork_for(kind, f"{core.launch.chip.arch}: {site.mark().text.strip()}", changes) or arguments
    return original(core, key, site, name, arguments)


def launch_changes(entry, packed):
    """A kernel's own numbers reach what records do not, such as the indices of SIMT threads."""

    def changed(tag, offset, value):
        struct.pack_into(tag, copy := bytearray(packed), offset, value)
        return bytes(copy)

    for parameter in entry.parameters:
        number_type = TYPES.get(parameter["type"])
        if number_type and number_type.is_integer and not parameter["is_pointer"]:
            tag, offset = number_type.storage.char, parameter["offset"]
            for value in integers(tag, *struct.unpack_from(tag, packed, offset)):
                yield f"{parameter['name']} = {value}", partial(changed, tag, offset, value)


def run(runtime, entry, grid, packed, settings, original=launches.run):
    kind = f"launch {entry.name} {entry.module.image.name}"
    if re.search(ONLY, kind) and is_new(kind):
        place = f"{entry.module.chip.arch}: {entry.name}"
        packed = fork_for(kind, place, list(launch_changes(entry, packed))) or packed
    try:
        outcome = original(
            runtime, entry, grid, packed, launches.Settings(timeout=RUN_ON_SECONDS) if trying else settings
        )
        if trying:
            json.dumps([outcome.summary, render(outcome.findings), [each.to_json() for each in outcome.findings]])
    except Exception as error:
        if trying:
            give_up(f"{type(error).__name__}: {error}", traceback.extract_tb(error.__traceback__))
        raise
    return os._exit(0) if trying else outcome


if __name__ == "__main__":
    Core.plan, launches.run = plan, run
    worker.main()
