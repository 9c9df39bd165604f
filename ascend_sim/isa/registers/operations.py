"""What a step of a vector function can be, and the registry of the functions that describe steps."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Site
from ascend_sim.machine.calls import Call
from ascend_sim.numbers.types import BOOL, TYPES, UINT8, NumberType

REGISTER_BYTES = 256


class Lanes(NamedTuple):
    """How a step sees a register: `count` elements that start `pitch` bytes apart.

    A mask register is kept as 256 booleans. Lanes may run on into a second register.
    """

    type: NumberType
    count: int  # type: ignore[assignment]
    pitch: int
    offset: int = 0

    @classmethod
    def of(cls, number_type: NumberType, count: int = 0) -> "Lanes":
        return cls(number_type, count or REGISTER_BYTES // number_type.size, number_type.size)

    @classmethod
    def mask(cls, count: int, offset: int = 0) -> "Lanes":
        return cls(BOOL, count, REGISTER_BYTES // count, offset)

    @property
    def registers(self) -> int:
        return -(-(self.offset + (self.count - 1) * self.pitch + self.type.size) // REGISTER_BYTES)

    def view(self, file: Array, dtype: np.dtype[Any] | None = None) -> Array:
        """These lanes of every register in `file`."""
        shape = (len(file) - 1, self.count)
        return np.ndarray(shape, dtype or self.type.storage, file, self.offset, (REGISTER_BYTES, self.pitch))


Shape = tuple[NumberType, int]  # A register's element type and its number of lanes.


def unsigned(size: int) -> NumberType:
    return TYPES[f"uint{8 * size}_t"] if size > 1 else UINT8


@dataclass(frozen=True, eq=False)
class Operation:
    """A step that stays in the registers. `compute` gets (steps, lanes) arrays, one for each input.

    `depends` says which lanes of the inputs a lane of the result comes from:
    "lane" its own, "first" lane 0, "span" a run of neighbours, "move" those that `compute` moves there,
    "picked" those that a mask or an index picks, "bits" the byte that holds its bit, and "all" any of them.
    """

    unit: str  # Its class in the time model.
    inputs: tuple[Lanes, ...] = ()
    outputs: tuple[Lanes, ...] = ()
    compute: Callable[..., Any] | None = None
    mask: Lanes | None = None
    masking: str = "zero"  # "merge" and "select": the last input shows through. "given": `compute` gets the mask.
    scalar: NumberType | None = None  # Then `compute` gets a column of scalars after the inputs.
    numbered: bool = False  # Then it gets a column of the steps' numbers.
    depends: str = "lane"
    bytes_read: Callable[[Array], Array] | None = None  # For "bits": from the steps' numbers, each lane's byte.
    counter: bool = False  # Then it gets AR first, and such steps keep their order.
    role: str = ""  # What else the planner and the checks know it by, such as "flush" or "barrier".
    orders: tuple[tuple[str, str], ...] = ()  # The kinds of access that a barrier orders.

    @cached_property
    def registers(self) -> int:
        return sum(lanes.registers for lanes in self.outputs)


@dataclass(frozen=True, eq=False)
class Transfer(Operation):
    """A load into its output, or a store of its first input.

    `places` gets the steps' numbers and any further inputs, and gives each lane's offset from the pointer.
    Without it, lanes are `pitch` bytes apart.
    """

    kind: str = "VEC_LOAD"
    align: int = BLOCK_BYTES
    pitch: int = 0
    places: Callable[..., Array] | None = None
    active: Callable[..., Array] | None = None  # From the mask and any further inputs, the lanes that move.
    position: int | None = 1  # Of the pointer among the call's arguments.

    @cached_property
    def writes(self) -> bool:
        return self.kind.endswith("STORE")

    @cached_property
    def lanes(self) -> Lanes:
        return self.outputs[0] if self.outputs else self.inputs[0]

    @cached_property
    def controls(self) -> tuple[Lanes, ...]:
        """The inputs that decide where it goes."""
        return self.inputs[1:] if self.kind == "VEC_STORE" else self.inputs


@dataclass(frozen=True)
class Form:
    """The steps that one call stack records."""

    site: Site
    name: str
    options: tuple[Any, ...]


Describer = TypeVar("Describer", bound=Callable[..., Operation])
DESCRIBERS: dict[str, Callable[..., Operation]] = {}


def describes(name: str) -> Callable[[Describer], Describer]:
    """Register a function of `(call, *options)` for `step(operands, name, options...)` in the headers."""

    def register(describer: Describer) -> Describer:
        DESCRIBERS[name] = describer
        return describer

    return register


def types(names: str) -> frozenset[NumberType]:
    return frozenset(TYPES[name if name in TYPES else f"{name}_t"] for name in names.split())


def require_type(call: Call, number_type: NumberType, allowed: Collection[NumberType]) -> None:
    if number_type not in allowed:
        names = ", ".join(name for name, each in TYPES.items() if each in allowed)
        message = f"{call.site.api} has no form for `{number_type}` registers on {call.chip.arch}"
        raise call.fault("unsupported-on-arch", message, help=f"it takes {names}; convert with a cast first")
