"""In a mix kernel, the vector cores run the learner's code and their cube core serves their requests."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from ascend_sim.chips import Feature, Pipe, Space, Unit
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Operand, Site
from ascend_sim.isa.cross_core import meetings
from ascend_sim.isa.matmul.engine import Engine
from ascend_sim.isa.matmul.matrices import Target, Tile
from ascend_sim.isa.matmul.tiling import Tiling
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag
from ascend_sim.machine.trace import Operation

REQUESTS = "Matmul requests"


def serve(cube: Core, site: Site) -> None:
    """Until every vector core of the block has ended."""
    requests: deque[Callable[[], None]] = cube.scratch.setdefault(REQUESTS, deque())
    idle = cube.launch.recorder.declare(Operation("barrier", Pipe.S, site, "a request from a vector core"))
    while True:
        cube.block_until(lambda: requests or all(partner.finished for partner in cube.partners), idle)
        if not requests:
            return
        requests.popleft()()


class Link:
    """The way from the core that makes a `Matmul` call to the cube core that does the work, which may be itself."""

    site: Site

    def __init__(self, core: Core, tiling: Tiling) -> None:
        self.core = core
        self.tiling = tiling
        self.remote = core.unit is Unit.AIV
        self.cube = core.partners[0] if self.remote else core
        self._workspaces: dict[str, Operand] = {}

    def workspace(self, purpose: str, like: Operand, size: int) -> Operand:
        """GM of our own, where the vendor's library takes a part of the system workspace."""
        known = self._workspaces.get(purpose)
        if known is None or (known.size or 0) < size:
            start = self.core.launch.temporary(size, "Matmul's workspace").start
            known = self._workspaces[purpose] = Operand(Space.GM, start, like.type, size)
        return known.viewed_as(like.type)

    def reachable(self, purpose: str, operand: Operand) -> Operand:
        """An input as the cube core can read it: a tensor in UB goes by way of GM."""
        if operand.space is Space.L1 and self.remote:
            self._hand_over(Pipe.MTE1, Pipe.MTE3)  # `DeQue` has ordered MTE1, and a request follows MTE3.
        if operand.space is not Space.UB:
            return replace(operand, position=None, queue_buffer=0)
        size = operand.size or 0
        staged = self.workspace(purpose, operand, size)
        self._hand_over(Pipe.V, Pipe.MTE3)
        self.core.call(self.site, "matmul.copy", staged, operand, 1, size // operand.type.size, (0, 0))
        self._hand_over(Pipe.MTE3, Pipe.S)
        return staged

    def make(self, work: list[tuple[Tile, Target]], atomic: int = 0) -> Flag | None:
        """Ask for tiles, with targets that the cube core can reach. Returns what to `wait` for."""
        site, engine = self.site, Engine.of(self.cube)
        if not self.remote:
            engine.site = site
            for tile, target in work:
                engine.multiply(self.tiling, tile)(target, atomic)
            return None

        # That a request follows the vector core's earlier copies, and so may read what they wrote, is inferred.
        asked = self._signal(self.core, Pipe.MTE3, Flag("a Matmul request"), site)
        readers = (Pipe.MTE2, Pipe.V) if any(target.operand.space is Space.UB for _, target in work) else (Pipe.MTE2,)
        vacated = [self._signal(self.core, pipe, Flag("room for C"), site) for pipe in readers]
        answered = Flag("the cube core's part of a Matmul")

        def request() -> None:
            engine.site = site
            self.cube.wait(Pipe.S, asked, engine.operation("wait", Pipe.S, asked.name))
            for flag in vacated:
                self.cube.wait(Pipe.FIX, flag, engine.operation("wait", Pipe.FIX, flag.name))
            for tile, target in work:
                engine.multiply(self.tiling, tile)(target, atomic)
            self._signal(self.cube, Pipe.FIX, answered, site)

        self.cube.scratch.setdefault(REQUESTS, deque()).append(request)
        return answered

    def wait(self, answered: Flag | None) -> None:
        if answered:
            self.core.wait(Pipe.S, answered, self._operation("wait", Pipe.S, answered.name))

    def deliver(self, work: list[tuple[Tile, Target]], atomic: int = 0) -> None:
        """Make tiles and wait for them. Where the fixpipe cannot write to UB, they go by way of GM."""
        if work[0][1].operand.space is not Space.UB:
            self.wait(self.make(work, atomic))
        elif self.core.launch.chip.has(Feature.DIRECT_PATHS) and all(_in_whole_blocks(*each) for each in work):
            partner = self.cube.partners.index(self.core) if self.remote else 0
            self.wait(self.make([(tile, _in_partner(target, partner)) for tile, target in work]))
        else:
            first = min(target.operand.address for _, target in work)
            room = self.workspace("C", work[0][1].operand, self.core.launch.chip.capacity[Space.UB] * 2)
            staged = [replace(target, operand=room.shifted(target.operand.address - first)) for _, target in work]
            self.wait(self.make([(tile, place) for (tile, _), place in zip(work, staged, strict=True)]))
            for (tile, target), place in zip(work, staged, strict=True):
                self.fetch(tile, target, place)

    def fetch(self, tile: Tile, target: Target, place: Target) -> None:
        """Copy a finished tile from GM to UB."""
        pitches = tuple(side.stride * side.operand.type.size for side in (target, place))
        self.core.call(self.site, "matmul.copy", target.operand, place.operand, *target.lines(tile.m, tile.n), pitches)
        self._hand_over(Pipe.MTE2, Pipe.V)

    @staticmethod
    def _signal(core: Core, pipe: Pipe, flag: Flag, site: Site) -> Flag:
        """Set a flag that the other core waits for."""
        operation = core.launch.recorder.declare(Operation("set", pipe, site, flag.name))
        meetings.report(core, pipe, site, operation, lambda report: flag.send(report[:3]))
        return flag

    def _hand_over(self, source: Pipe, target: Pipe) -> None:
        flag = Flag(f"pipe {source.name}")
        self.core.set(source, flag, self._operation("set", source, "inside Matmul"))
        self.core.wait(target, flag, self._operation("wait", target, flag.name))

    def _operation(self, kind: str, pipe: Pipe, detail: str) -> int:
        return self.core.launch.recorder.declare(Operation(kind, pipe, self.site, detail))


def _in_whole_blocks(tile: Tile, target: Target) -> bool:
    sizes = (target.stride, target.lines(tile.m, tile.n)[1])
    return not any(size * target.operand.type.size % BLOCK_BYTES for size in sizes)


def _in_partner(target: Target, partner: int) -> Target:
    return replace(target, operand=replace(target.operand, partner=partner, queue_buffer=0))
