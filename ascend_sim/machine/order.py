"""The scheduler: it chooses among the orders that the chip allows.

Clocks, checks and times never depend on it. It only decides when an instruction's effect
reaches memory: at once, or as late as just before something that is ordered after it.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

from ascend_sim.checks.clocks import Clock, History
from ascend_sim.instructions import Site

MOST_HELD = 256


@dataclass(frozen=True)
class Order:
    """By default, blocks run from the first to the last, and every instruction completes at once."""

    seed: int | None = None  # Shuffle the blocks, and hold back effects at random.
    late: tuple[tuple[int, ...], ...] = ()  # Hold back the effects of these call stacks as long as is legal.
    patient: bool = False  # What is ordered after a held effect waits with it, rather than forcing it.


@dataclass(eq=False)
class Effect:
    core: History
    clock: Clock
    stamp: Clock
    automatic: bool
    apply: Callable[[], None]


class Scheduler:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.reorders = order != Order()
        self.held: list[Effect] = []
        self._random = random.Random(order.seed)

    def blocks(self, count: int) -> list[int]:
        return list(range(count)) if self.order.seed is None else self._random.sample(range(count), count)

    def holds(self, site: Site) -> bool:
        return site.stack in self.order.late or (self.order.seed is not None and self._random.random() < 0.5)

    def keeps_waiting(self, effect: Effect) -> bool:
        return self.order.patient and any(effect.core.sees(effect.clock, held.core, held.stamp) for held in self.held)

    def retire(self, effect: Effect, *, hold: bool) -> None:
        self.held.append(effect)
        if not hold:
            self._apply(effect)
        if len(self.held) > MOST_HELD:
            self._apply(self.held[0])
        elif self.held and self.order.seed is not None and self._random.random() < 0.25:
            self._apply(self._random.choice(self.held))

    def release(self, wanted: Callable[[Effect], bool]) -> None:
        """Apply these effects, the newest first wherever that is legal."""
        for effect in reversed(list(filter(wanted, self.held))):
            if effect in self.held:
                self._apply(effect)

    def release_before(self, core: History, clock: Clock) -> None:
        self.release(lambda effect: core.sees(clock, effect.core, effect.stamp))

    def _apply(self, effect: Effect) -> None:
        self.held.remove(effect)
        self.release_before(effect.core, effect.clock)
        effect.apply()
