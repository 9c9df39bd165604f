"""A `Matmul` object, as C++ and Python front ends both use it."""

from collections import deque
from dataclasses import fields, replace
from itertools import count as counter
from typing import Any

from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Feature, Space, Unit
from ascend_sim.chips.layouts import SIDE, c0_of, count, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Finding, plural
from ascend_sim.instructions import Fields, Operand, Site
from ascend_sim.isa.cross_core.flags import claim
from ascend_sim.isa.matmul import batches, service
from ascend_sim.isa.matmul.engine import Engine
from ascend_sim.isa.matmul.matrices import Input, Scales, Span, Target, Term, Tile
from ascend_sim.isa.matmul.tiling import MX_K, SPARSE_K, Tiling, misfit
from ascend_sim.machine.calls import Call, Steps, declares, our_gap
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import SUB_BLOCK, SUB_BLOCKS
from ascend_sim.machine.pipes import Flag

Place = tuple[Span, Span, Span]  # Along M, N and K.
MOST_TILES = MOST_STEPS = 1 << 16
_versions = counter()


class Matmul:
    """`kinds` has the `MatmulType` of A, B, C and the bias. Set `site` before each call."""

    def __init__(
        self, core: Core, kinds: tuple[Any, ...], config: Any, tiling: Tiling, layouts: Any, policy: str = ""
    ) -> None:
        self.kinds = dict(zip("ABC", kinds, strict=False))
        self.config, self.tiling, self.layouts = config, tiling, layouts
        self.policy = policy
        self.link = service.Link(core, tiling)
        self.shape = [tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK]
        self.set_org_shape(tiling.M, tiling.N, tiling.Ka, tiling.Kb, 0)
        self.inputs: dict[str, tuple[Operand, bool, int]] = {}
        self.scales: dict[str, tuple[Operand, bool]] = {}
        self.called_back = {"A": False, "B": False}
        self.indices: Operand | None = None
        self.bias: Operand | None = None
        self.quantisation: int | Operand | None = None
        self.hf32 = (False, False)
        self.workspace: Operand | None = None
        self.remaining: deque[Place] | None = None  # Of a round of `Iterate`.
        self.current: Tile | None = None
        self.ahead: deque[tuple[Tile, Target, Flag | None]] = deque()  # Asked for, and not yet taken.
        self.outstanding: list[Flag | None] = []
        self.batches_ahead: deque[tuple[list[tuple[Tile, Target]], Flag | None]] = deque()

    def fault(self, message: str, fix: str = "") -> FaultError:
        site = self.link.site
        return FaultError(Finding("bad-argument", "error", f"{site.api} {message}", [site.mark()], help=fix))

    # What to multiply

    def set_tensor(self, operand: Operand, transposed: bool, side: str) -> None:
        if transposed and not self.kinds[side].isTrans:
            fault = self.fault(f"is told that {side} is transposed, but its `MatmulType` has ISTRANS false")
            if operand.type.bits != 16:
                raise fault
            why = "the documentation says that the result is then wrong, though vendor code does it with 16-bit types"
            warning = replace(fault.finding, severity="warning", why=why, help="set ISTRANS to true")
            self.link.core.report((self.link.site, "ISTRANS"), lambda: warning)
        self.inputs[side] = self.link.reachable(side, operand), bool(transposed), next(_versions)
        self.remaining = None

    def set_scales(self, operand: Operand, transposed: bool, side: str) -> None:
        self.scales[side] = self.link.reachable(f"scales of {side}", operand), bool(transposed)

    def set_sparse_index(self, operand: Operand) -> None:
        self.indices = self.link.reachable("indices", operand)

    def set_bias(self, operand: Operand | None) -> None:
        if operand and not self.tiling.isBias:
            raise self.fault("is called, but the tiling has no bias", "call `EnableBias(true)` on the host")
        self.bias = operand and self.link.reachable("bias", operand)

    def set_quantisation(self, parameters: int | Operand) -> None:
        self.quantisation = parameters if isinstance(parameters, int) else self.link.reachable("scale", parameters)

    def set_tail(self, *sizes: int) -> None:
        self.shape = [old if new < 0 else new for old, new in zip(self.shape, sizes, strict=True)]
        self.remaining = None

    def set_org_shape(self, m: int, n: int, ka: int, kb: int, c_columns: int) -> None:
        self.whole = {"A": (m, ka), "B": (n, kb), "C": (m, c_columns or n)}

    def set_hf32(self, enable: bool, ties_to_zero: int) -> None:
        self.hf32 = bool(enable), bool(ties_to_zero)

    def set_workspace(self, operand: Operand) -> None:
        self.workspace = replace(operand, position=None)

    # Multiplying

    def iterate(self, partial_sum: bool, in_l0c: Operand | None, sync: bool) -> bool:
        """The work is done when the tile is asked for, or ahead of that if `sync` is false."""
        if not sync and self.link.remote:
            self._work_ahead()
            return True
        if self.remaining is None:
            self.remaining = deque(self._places())
        if not self.remaining:
            self.remaining = None
            return False
        tile = self.tile(*self.remaining.popleft())
        self.current = (
            replace(self.current, terms=self.current.terms + tile.terms) if partial_sum and self.current else tile
        )
        if in_l0c:
            engine = Engine.of(self.link.core)
            engine.site = self.link.site
            engine.multiply(self.tiling, self.current, replace(in_l0c, position=None))
        return True

    def _work_ahead(self) -> None:
        kind, tiles = self.kinds["C"], [self.tile(*place) for place in self._places()]
        size = padded(self.tiling.baseM, SIDE) * padded(self.tiling.baseN, BLOCK_BYTES) * kind.type.size
        room = self.link.workspace("tiles ahead", Operand(Space.GM, 0, kind.type), len(tiles) * size)
        for number, tile in enumerate(tiles):
            place = self.target(room.shifted(number * size), tile.m, tile.n)
            self.ahead.append((tile, place, self.link.make([(tile, place)])))

    def get_tensor_c(self, operand: Operand, atomic: int, sequential: bool) -> None:
        tile, place, answered = self.ahead.popleft() if self.ahead else (self.current, None, None)
        if tile is None:
            raise self.fault("has no result to fetch", "call `Iterate` first")
        target = self.target(operand, tile.m, tile.n) if sequential else self._placed(self.whole_target(operand), tile)
        if place and operand.space is Space.UB:
            self.link.wait(answered)
            self.link.fetch(tile, target, place)
        else:
            self.link.deliver([(tile, target)], atomic)

    def take_tile_ahead(self) -> int:
        """Where the next tile lies in GM."""
        if not self.ahead:
            raise self.fault("has no result to fetch", "call `Iterate<false>` first")
        _, place, answered = self.ahead.popleft()
        self.link.wait(answered)
        return place.operand.address

    def iterate_all(self, operand: Operand, atomic: int, sync: bool) -> None:
        self.run(self.all_tiles(self.whole_target(operand)), atomic, sync=sync)

    def iterate_batch(
        self, operand: Operand, counts: tuple[int, int], strides: tuple[int, ...], atomic: int, sync: bool
    ) -> None:
        self.run(batches.work(self, operand, 0, counts, strides), atomic, sync=sync)

    def iterate_batches(self, rounds: int, counts: tuple[int, int], strides: tuple[int, ...], sync: bool) -> None:
        if self.workspace is None:
            raise self.fault("has nowhere to write", "call `SetWorkspace` first")
        self.require_feasible(rounds * max(counts))
        result = self.workspace.viewed_as(self.kinds["C"].type)
        for number in range(rounds):
            work = batches.work(self, result, number, counts, strides)
            self.batches_ahead.append((work, self.link.make(work)))
        if sync:
            self.wait()

    def take_batch(self, operand: Operand | None) -> int:
        if not self.batches_ahead:
            raise self.fault("has no result to fetch", "call `IterateNBatch<false>` first")
        work, answered = self.batches_ahead.popleft()
        self.link.wait(answered)
        first = work[0][1].operand.address
        for tile, place in work if operand else ():
            assert operand
            self.link.fetch(tile, replace(place, operand=operand.shifted(place.operand.address - first)), place)
        return first

    def run(self, work: list[tuple[Tile, Target]], atomic: int, *, sync: bool) -> None:
        if work and (sync or work[0][1].operand.space is Space.UB):
            self.link.deliver(work, atomic)
        elif work:
            self.outstanding.append(self.link.make(work, atomic))

    def wait(self) -> None:
        for answered in (*self.outstanding, *(answered for _, answered in self.batches_ahead)):
            self.link.wait(answered)
        self.outstanding.clear()
        self.batches_ahead.clear()

    def end(self) -> None:
        self.remaining = self.current = None
        self.inputs = {side: (*given[:2], next(_versions)) for side, given in self.inputs.items()}

    # Tiles and their places

    def require_feasible(self, products: int = 1) -> None:
        """A request's tiles, and each tile's steps, are listed whole. The work itself is bounded by the timeout."""
        bases = (self.tiling.baseM, self.tiling.baseN, self.tiling.baseK)
        down, across, steps = (max(count(size, base), 1) for size, base in zip(self.shape, bases, strict=True))
        tiles = products * down * across * (steps if self.config.isPartialOutput else 1)
        if tiles > MOST_TILES or steps > MOST_STEPS:
            site, shape = self.link.site, " x ".join(map(str, self.shape))
            message = f"{site.api} asks one core for {plural(products, 'product')} of {shape}, too much to simulate"
            why = f"the limit for one call is {MOST_TILES} tiles of C, and {MOST_STEPS} base blocks along K"
            raise FaultError(Finding("limit", "error", message, [site.mark()], why, help="check the sizes"))

    def _places(self) -> list[Place]:
        """The tiles that this core makes, in order."""
        self.require_feasible()
        tiling, (m, n, k) = self.tiling, (Span(0, size) for size in self.shape)
        rows, columns = m.cut(tiling.baseM), n.cut(tiling.baseN)
        pairs = (
            [(m, n) for m in rows for n in columns] if tiling.iterateOrder else [(m, n) for n in columns for m in rows]
        )
        which, sharers = self.link.core.header[SUB_BLOCK], self.link.core.header[SUB_BLOCKS]
        match self.policy:
            case "upper":
                pairs = [(m, n) for m, n in pairs if m.start // tiling.baseM <= n.start // tiling.baseN]
            case "lower":
                pairs = [(m, n) for m, n in pairs if m.start // tiling.baseM >= n.start // tiling.baseN]
            case "split M":
                pairs = [(part, n) for m, n in pairs for part in m.cut(count(m.length, sharers))[which:][:1]]
            case "split N":
                pairs = [(m, part) for m, n in pairs for part in n.cut(count(n.length, sharers))[which:][:1]]
            case _ if self.kinds["A"].ibShare and self.kinds["B"].ibShare:
                pairs = pairs[which::sharers]  # Both vector cores ask for the same product.
        steps = k.cut(tiling.baseK) if self.config.isPartialOutput else [k]
        return [(m, n, step) for m, n in pairs for step in steps]

    def all_tiles(
        self, target: Target, inputs: tuple[Input, Input] | None = None, bias_shift: int = 0
    ) -> list[tuple[Tile, Target]]:
        inputs = inputs or (self.input("A"), self.input("B"))
        tiles = (self.tile(*place, inputs, bias_shift) for place in self._places())
        return [(tile, self._placed(target, tile)) for tile in tiles]

    @staticmethod
    def _placed(target: Target, tile: Tile) -> Target:
        return target.at(tile.terms[0].m.start, tile.terms[0].n.start)

    def tile(self, m: Span, n: Span, k: Span, inputs: tuple[Input, Input] | None = None, bias_shift: int = 0) -> Tile:
        a, b = inputs or (self.input("A"), self.input("B"))
        if self.shape[2] < 1:
            raise self.fault(f"is to multiply with K = {self.shape[2]}")
        bias = self.bias.shifted((bias_shift + n.start) * self.bias.type.size) if self.bias and not k.start else None
        scale = self.quantisation
        scale = scale.shifted(n.start * scale.type.size) if isinstance(scale, Operand) else scale
        return Tile((Term(a, b, m, n, k),), bias, scale, bool(self.config.enableRelu), self.hf32)

    def input(self, side: str) -> Input:
        if side not in self.inputs:
            raise self.fault(f"has no matrix {side}", f"call `SetTensor{side}` first")
        (operand, transposed, version), kind = self.inputs[side], self.kinds[side]
        outer, k = self.whole[side] if kind.pos == "GM" else (self.shape["AB".index(side)], self.shape[2])
        k_along_rows = (side == "A") ^ transposed ^ (kind.format == "COLUMN_MAJOR")
        rows, columns = (outer, k) if k_along_rows else (k, outer)
        if kind.pos != "GM":
            columns = padded(columns, c0_of(operand.type.bits))  # On the chip, each row takes whole blocks.
        scales, fractal = self._scales(side, outer, k), kind.format == "NZ"
        matrix = Input(operand, k_along_rows, fractal, rows, columns, version, scales, None, self.called_back[side])
        return self._sparse(matrix) if kind.isSparse else matrix

    def _sparse(self, matrix: Input) -> Input:
        if self.indices is None:
            raise self.fault("has no indices for its sparse B", "call `SetSparseIndex` first")
        if not matrix.k_along_rows:
            raise self.fault("needs a sparse B to be transposed")
        if self.shape[2] % SPARSE_K or self.tiling.baseK % SPARSE_K:
            what = f"a sparse `Matmul` whose K or base K is not a multiple of {SPARSE_K}"
            raise FaultError(our_gap(what, self.link.site))
        return replace(matrix, columns=matrix.columns // 2, indices=self.indices)

    def _scales(self, side: str, outer: int, k: int) -> Scales | None:
        if not self.kinds[side].scaleFormat:
            return None
        if side not in self.scales:
            raise self.fault(f"has no scales for {side}", f"call `SetTensorScale{side}` first")
        (operand, transposed), pairs = self.scales[side], count(k, MX_K)
        if self.kinds[side].scaleFormat == "NZ":
            return Scales(operand, (pairs * BLOCK_BYTES, BLOCK_BYTES, 2))
        row, pair = (2 * pairs, 2) if (side == "A") ^ transposed else (2, 2 * outer)
        return Scales(operand, (SIDE * row, pair, row))

    def whole_target(self, operand: Operand) -> Target:
        return self.target(operand, *(self.whole["C"] if operand.space is Space.GM else self.shape[:2]))

    def target(self, operand: Operand, rows: int, columns: int) -> Target:
        """A matrix of this shape at `operand`, in C's format."""
        operand, size = replace(operand, position=None), operand.type.size
        match self.kinds["C"].format:
            case "NZ":
                width = BLOCK_BYTES // size if size == 1 or self.config.isEnableChannelSplit else SIDE
                return Target(operand, "NZ", padded(rows, SIDE) * width, width)
            case "COLUMN_MAJOR":
                return Target(operand, "COLUMN_MAJOR", rows)
            case "ND_ALIGN":
                return Target(operand, "ROW_MAJOR", padded(columns, BLOCK_BYTES // size))
        return Target(operand, "ROW_MAJOR", columns)


def tiling_from(given: Any, fixed: Any) -> Tiling:
    """Values fixed at compile time win over those given at run time."""
    values = {}
    for field in fields(Tiling):
        constant, value = getattr(fixed, field.name), getattr(given, field.name)
        if constant > 0 and field.name.startswith("singleCore") and value:
            constant = min(constant, value)  # A constant shape is then only an upper bound.
        values[field.name] = constant if constant > 0 else value
    shape = {"M": "singleCoreM", "N": "singleCoreN", "Ka": "singleCoreK", "Kb": "singleCoreK"}
    values |= {name: values[name] or values[single] for name, single in shape.items()}
    at_least_one = ("stepKa", "stepKb", "depthA1", "depthB1")
    return Tiling(**values | {name: max(values[name], 1) for name in at_least_one})


@declares("matmul.init")
def initialise(
    call: Call, given: Fields, fixed: Fields, config: Fields, unsupported: str, policy: str,
    called_back: tuple[bool, ...], *kinds: Fields,
) -> Steps:  # fmt: skip
    if kinds[1].isSparse:
        call.require(Feature.SPARSE, "a sparse `Matmul`")
    if any(called_back) and call.unit is Unit.AIV:
        unsupported = "callbacks in a mix kernel"
    if unsupported:
        raise call.not_implemented(f"`Matmul` with {unsupported}")
    tiling = tiling_from(given, fixed)
    if problem := misfit(call.chip, tiling, kinds[0].type.bits):
        raise call.fault("capacity", f"the Matmul's tiling cannot work: {problem}", help="did `GetTiling` succeed?")
    if call.unit is Unit.AIV:
        call.set(has_matmul=True)
        if not call.launch.grid.cube:
            raise call.fault(
                "unsupported-on-arch", "`Matmul` needs a cube core", help="mark the kernel `__mix__(1, 2)`"
            )
        if not config.enableMixDualMaster:
            claim(call, "`Matmul`", range(2))

    def action(core: Core) -> None:
        objects = core.scratch.setdefault(Matmul, [])
        objects.append(Matmul(core, kinds, config, tiling, given, policy))
        objects[-1].called_back = dict(zip("AB", called_back, strict=False))
        core.reply(len(objects))

    return action


@declares("matmul.call")
def call_method(call: Call, *arguments: Any) -> Steps:
    """The object's number and the method's name come last."""
    *given, number, method = arguments
    if not number:
        raise call.fault("bad-argument", f"{call.site.api} is called before `REGIST_MATMUL_OBJ` or `Init`")
    site: Site = call.site

    def action(core: Core) -> None:
        matmul: Matmul = core.scratch[Matmul][number - 1]
        matmul.link.site = site
        result = getattr(matmul, method)(
            *(core.absolute(each) if isinstance(each, Operand) else each for each in given)
        )
        core.reply(result or 0)

    return action


@declares("matmul.serve")
def serve(call: Call) -> Steps:
    """Replies whether there were vector cores to serve."""
    if not call.launch.grid.vector:
        return call.reply(False)
    return [lambda core: service.serve(core, call.site), call.reply(True)]
