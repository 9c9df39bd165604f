"""Questions that host code asks about the chip. `ascend_sim::ask_host` in high_level/platform.h sends them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ascend_sim import limits
from ascend_sim.chips import CHIPS, Chip, Space, Unit
from ascend_sim.chips.catalogue import arch_of

Query = TypeVar("Query", bound=Callable[..., Sequence[int]])
QUERIES: dict[str, Callable[..., Sequence[int]]] = {}


class RefusedError(Exception):
    """The host's call fails, and the message says why."""


def answers(name: str) -> Callable[[Query], Query]:
    """Register a function of `(chip, **numbers)`, or of `(chip, text)`."""

    def register(query: Query) -> Query:
        QUERIES[name] = query
        return query

    return register


def answer(chip: Chip, name: str, fields: str, *numbers: int) -> str:
    """For a request as the host's runtime sends it, with its words in hexadecimal."""
    given = dict(zip(bytes.fromhex(fields).decode().split(","), numbers, strict=False))
    query, *text = bytes.fromhex(name).decode(errors="replace").split(" ", 1)
    return " ".join(map(str, QUERIES[query](chip, *text, **given)))


@answers("platform")
def platform(chip: Chip, soc: str) -> Sequence[int]:
    """In the order of `PlatformAscendC::Facts`. If `soc` names no chip, it is the program's own."""
    chip = CHIPS.get(arch_of(soc), chip)
    sizes = (chip.capacity[space] for space in (Space.L0A, Space.L0B, Space.L0C, Space.L1, Space.FIXBUF, Space.BIAS))
    cores = (chip.cores[Unit.AIC], chip.cores[Unit.AIV])
    large = (chip.l2_bytes // limits.MIB, limits.memory_bytes() // limits.MIB)
    return [chip.number, chip.soc_version, *cores, *sizes, chip.offered_ub, *large]
