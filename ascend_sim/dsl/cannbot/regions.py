"""`with vf():`. Its block becomes a `__simd_vf__` function, which is one task on pipe V."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ascend_sim.dsl.cannbot.locks import Slot, locked
from ascend_sim.dsl.code import Line, current
from ascend_sim.dsl.flow import Region
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.numbers.types import TYPES


@dataclass
class Open:
    function: "VectorFunction | None" = None


class VectorFunction(Region):
    def __init__(self) -> None:
        self.pointers: dict[str, str] = {}  # The parameter for each address.
        self.slots: list[Slot | None] = []
        self._block = ExitStack()

    def __enter__(self) -> None:
        outside("`vf`")
        code = current()
        code.state(Open).function = self
        self._earlier, self._place = set(code.types), code.place
        self._lines = self._block.enter_context(code.block())

    def pointer(self, tensor: str, element: str, slot: Slot | None, wish: str) -> str:
        """The parameter through which the function reaches this `LocalTensor`."""
        address = f"(__ubuf__ {element}*){tensor}.GetPhyAddr()"
        if address not in self.pointers:
            self.pointers[address] = current().fresh(f"__ubuf__ {element}*", wish)
            self.slots.append(slot)
        return self.pointers[address]

    def __exit__(self, failure: object, *_: object) -> None:
        code = current()
        self._block.close()
        code.state(Open).function = None
        if failure:
            return
        words = (word for line in self._lines for word in re.findall(r'"(?:[^"\\]|\\.)*"|\w+', line.text))
        passed = self.pointers | {word: word for word in words if word in self._earlier and code.types[word] in TYPES}
        name = code.fresh("void", "vector_function")
        parameters = ", ".join(f"{code.types[each]} {each}" for each in passed.values())
        code.place = place = self._place
        code.preamble += [Line("", place), Line(f"__simd_vf__ inline void {name}({parameters}) {{", place)]
        code.preamble += [*(Line(line.text, line.place, line.depth + 1) for line in self._lines), Line("}", place)]
        with locked("V", "AIV", self.slots):
            code.emit(f"asc_vf_call<{name}>({', '.join(passed)});", unit="AIV")


def vf(*, mode: str = "simd", thread: Any = None, unroll: int = 1, outputs: Any = None) -> VectorFunction:
    if mode == "simt":
        raise gap("SIMT in CANNBotDSL")
    if mode != "simd" or thread is not None or unroll != 1 or outputs is not None:
        raise MistakeError('`vf` takes only `mode="simd"`', "to unroll, give `unroll` to `cannbotdsl.range`")
    return VectorFunction()


def open_function() -> VectorFunction | None:
    return current().state(Open).function


def inside() -> VectorFunction:
    if not (function := open_function()):
        raise MistakeError("registers exist only in a vector function", "put this under `with vf():`")
    return function


def outside(what: str) -> None:
    if open_function():
        raise MistakeError(f"{what} cannot be used inside `with vf():`", "do it before or after that block")
