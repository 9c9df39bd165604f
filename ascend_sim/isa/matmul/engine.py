"""Makes tiles of C on a cube core: GM to L1 to L0, `Mmad`, and out through the fixpipe, all double-buffered."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Pipe, Space
from ascend_sim.chips.layouts import FRACTAL_BYTES, SIDE, c0_of, count, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Finding
from ascend_sim.instructions import Operand, Site
from ascend_sim.isa.cube.fixpipe import Output
from ascend_sim.isa.cube.mmad import SELF_ORDERING_FRACTALS, MmadParams
from ascend_sim.isa.cube.quantise import mode_for
from ascend_sim.isa.cube.to_l1 import Cut
from ascend_sim.isa.matmul.callbacks import call_back
from ascend_sim.isa.matmul.matrices import Input, Span, Target, Term, Tile
from ascend_sim.isa.matmul.tiling import MX_K, RESULT_BYTES, Tiling, tile_bytes
from ascend_sim.isa.memory import ticket
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag
from ascend_sim.machine.trace import Operation
from ascend_sim.numbers.types import FLOAT, INT32, NumberType

ATOMIC_MODES = {1: "add", 2: "max", 3: "min"}
STEPS_PER_TURN = 1024


@dataclass(eq=False)
class _Slot:
    space: Space
    address: int
    size: int
    released: Flag | None = None  # Set once its last reader is done.
    holds: Hashable = None

    def operand(self, number_type: NumberType) -> Operand:
        return Operand(self.space, self.address, number_type, buffer=(0, 1 << 20))


class Engine:
    """One for each cube core, whatever the number of `Matmul` objects."""

    site: Site  # Of the call that is being served.
    _tiling: Tiling

    def __init__(self, core: Core) -> None:
        self.core = core
        self._arrangement: Hashable = None
        self._needs = frozenset({"L1 A", "L1 B"})  # The rings of L1. A tiling may fill it with these two.
        self._rings: dict[str, deque[_Slot]] = {}
        self._operations: dict[Hashable, int] = {}
        self._steps = 0

    @staticmethod
    def of(core: Core) -> "Engine":
        engine: Engine = core.scratch.get(Engine) or core.scratch.setdefault(Engine, Engine(core))
        return engine

    def call(self, name: str, *arguments: Any) -> None:
        self.core.call(self.site, name, *arguments)

    def operation(self, kind: str, pipe: Pipe, detail: str) -> int:
        key = (self.site, kind, pipe, detail)
        if key not in self._operations:
            self._operations[key] = self.core.launch.recorder.declare(Operation(kind, pipe, self.site, detail))
        return self._operations[key]

    def multiply(self, tiling: Tiling, tile: Tile, into: Operand | None = None) -> Callable[[Target, int], None]:
        """Work out a tile in L0C. Returns what writes it to a target, in an atomic mode."""
        self._tiling, first = tiling, tile.terms[0]
        self._needs |= {"L1 bias"} if tile.bias else set()
        self._needs |= {"L1 quantisation"} if isinstance(tile.quantisation, Operand) else set()
        self._needs |= {"L1 scales"} if any(term.a.scales for term in tile.terms) else set()
        self._needs |= {"L1 indices"} if first.b.indices else set()
        self._arrange(tiling, first.a.operand.type.bits)
        slot = None if into else self._acquire("C", Pipe.M)
        result = into or self._rings["C"][-1].operand(INT32 if first.a.operand.type.is_integer else FLOAT)
        bias = self._load_bias(tile, result.type)
        if tile.hf32[0]:
            self._set_hf32(*tile.hf32)
        for number, term in enumerate(tile.terms):
            self._accumulate(tiling, term, result, bias, fresh=not number)
        if tile.hf32[0]:
            self._set_hf32(on=False, ties_to_zero=False)
        if bias:
            self._release(self._rings["bias"][0], Pipe.M)

        def write(target: Target, atomic: int) -> None:
            assert slot
            self._hand_over(Pipe.M, Pipe.FIX)
            self._write(tile, result, target, atomic)
            self._release(slot, Pipe.FIX)

        return write

    def _set_hf32(self, on: bool, ties_to_zero: bool) -> None:
        self.call("cube.set_mode", on, "hf32")
        self.call("cube.set_mode", ties_to_zero, "hf32_ties_to_zero")

    def _accumulate(self, tiling: Tiling, term: Term, result: Operand, bias: Operand | None, *, fresh: bool) -> None:
        m, n = max(term.m.length, 2), term.n.length  # One row would be taken for a vector, which is laid out otherwise.
        steps = ((term.a, tiling.stepKa), (term.b, tiling.stepKb))
        chunks = [tiling.baseK * (1 if matrix.called_back else step) for matrix, step in steps]
        for k in term.k.cut(tiling.baseK):
            a = self._load("A", term.a, term.m, k, chunks[0], term.k)
            b = self._load("B", term.b, term.n, k, chunks[1], term.k)
            self._hand_over(Pipe.MTE1, Pipe.M)
            starts = fresh and k.start == term.k.start
            if not starts and (m // SIDE) * (n // SIDE) < SELF_ORDERING_FRACTALS:
                self.call("sync.barrier", "PIPE_M")
            params = MmadParams(m, n, k.length, cmatrixInitVal=starts)
            operands = (a.operand(term.a.operand.type), b.operand(term.b.operand.type), bias if starts else None)
            name = "cube.mmad_mx" if term.a.scales else "cube.mmad_sparse" if term.b.indices else "cube.mmad"
            self.call(name, result, *operands, params)
            self._release(a, Pipe.M)
            self._release(b, Pipe.M)
            self._steps += 1
            if not self._steps % STEPS_PER_TURN:
                self.call("core.pause")

    def _load(self, side: str, matrix: Input, outer: Span, k: Span, chunk: int, all_k: Span) -> _Slot:
        """One base block to L0, by way of a chunk in L1 that may be there already."""
        if matrix.indices:
            k, all_k = (Span(each.start // 2, each.length // 2) for each in (k, all_k))
            chunk //= 2
        held, staged = matrix, None
        rows, columns = matrix.stored(outer, k)
        if matrix.operand.space is not Space.L1:
            start = k.start - (k.start - all_k.start) % chunk
            staged, held = self._stage(side, matrix, outer, Span(start, min(chunk, sum(all_k) - start)))
            rows, columns = matrix.stored(Span(0, outer.length), Span(k.start - start, k.length))
        slot = self._acquire(side, Pipe.MTE1)
        target = slot.operand(matrix.operand.type)
        source, pitch = held.at(rows.start, columns.start), padded(held.rows, SIDE)
        self.call("matmul.load", target, source, outer.length, k.length, pitch, not matrix.k_along_rows)
        if staged:
            self._release(staged, Pipe.MTE1)
        if matrix.scales:
            self._load_scales(matrix, target, outer, k)
        if matrix.indices:
            self._load_indices(matrix, target, outer, k)
        return slot

    def _stage(self, side: str, matrix: Input, outer: Span, k: Span) -> tuple[_Slot, Input]:
        rows, columns = matrix.stored(outer, k)
        number_type, key = matrix.operand.type, (matrix, outer, k)
        slot = next((slot for slot in self._rings[f"L1 {side}"] if slot.holds == key), None)
        missing = slot is None
        slot = slot or self._acquire(f"L1 {side}", Pipe.MTE2)
        held = Input(slot.operand(number_type), matrix.k_along_rows, True, rows.length, columns.length, 0)
        if missing:
            slot.holds, source, size = key, matrix.at(rows.start, columns.start), number_type.size
            if matrix.called_back:
                self._call_back(side, slot, matrix, outer, k)
            elif matrix.fractal:
                strips, pitches = count(columns.length, c0_of(number_type.bits)), (held.strip_bytes, matrix.strip_bytes)
                self.call("matmul.copy", held.operand, source, strips, rows.length * BLOCK_BYTES // size, pitches)
            else:
                units, pitch = (
                    count(columns.length * number_type.bits, 8 * size),
                    matrix.columns * number_type.bits // 8,
                )
                self.call("cube.cut", held.operand, source, Cut(rows.length, units, (pitch, size), held.strip_bytes))
            self._hand_over(Pipe.MTE2, Pipe.MTE1)
        return slot, held

    def _call_back(self, side: str, slot: _Slot, matrix: Input, outer: Span, k: Span) -> None:
        tiling = self._tiling
        room = ticket(Buffer(Space.L1, slot.address, slot.address + slot.size, self.site, "tensor"))
        down, across = (
            ((outer, tiling.baseM), (k, tiling.baseK)) if side == "A" else ((k, tiling.baseK), (outer, tiling.baseN))
        )
        block = [span.start // base for span, base in (down, across)] + [down[0].length, across[0].length]
        call_back(self.core, "AB".index(side), room, matrix.operand.address, *block)

    def _load_indices(self, matrix: Input, target: Operand, outer: Span, k: Span) -> None:
        """Two bits for each value that is kept, in NZ strips 8 bytes wide."""
        assert matrix.indices
        strip, pitch = (padded(rows, SIDE) * 8 for rows in (outer.length, matrix.rows))
        strips, source = (
            k.length // BLOCK_BYTES,
            matrix.indices.shifted(k.start // BLOCK_BYTES * pitch + outer.start * 8),
        )
        slot = self._acquire("L1 indices", Pipe.MTE2)
        self.call("matmul.copy", slot.operand(source.type), source, strips, strip, (strip, pitch))
        self._hand_over(Pipe.MTE2, Pipe.MTE1)
        self.call("matmul.indices", target, slot.operand(source.type), strips * strip)
        self._release(slot, Pipe.MTE1)

    def _load_scales(self, matrix: Input, target: Operand, outer: Span, k: Span) -> None:
        assert matrix.scales
        strides, pairs = matrix.scales.strides, count(k.length, MX_K)
        source = matrix.scales.operand.shifted(outer.start // SIDE * strides[0] + k.start // MX_K * strides[1])
        if source.space is Space.L1:
            self.call("matmul.scales", target, source, outer.length, pairs, strides)
            return
        slot = self._acquire("L1 scales", Pipe.MTE2)
        staged = slot.operand(source.type)
        self.call("matmul.scales", staged, source, outer.length, pairs, strides)
        self._hand_over(Pipe.MTE2, Pipe.MTE1)
        self.call("matmul.scales", target, staged, outer.length, pairs, (pairs * BLOCK_BYTES, BLOCK_BYTES, 2))
        self._release(slot, Pipe.MTE1)

    def _load_bias(self, tile: Tile, result_type: NumberType) -> Operand | None:
        if tile.bias is None:
            return None
        staged = self._stage_row("L1 bias", tile.bias, tile.n, Pipe.MTE1)
        bias = self._acquire("bias", Pipe.MTE1).operand(result_type)
        self.call("matmul.bias", bias, staged.operand(tile.bias.type), tile.n)
        self._release(staged, Pipe.MTE1)
        return bias

    def _stage_row(self, ring: str, row: Operand, length: int, reader: Pipe) -> _Slot:
        slot = self._acquire(ring, Pipe.MTE2)
        self.call("cube.cut", slot.operand(row.type), row, Cut(1, length, (0, row.type.size), BLOCK_BYTES))
        self._hand_over(Pipe.MTE2, reader)
        return slot

    def _write(self, tile: Tile, result: Operand, target: Target, atomic: int) -> None:
        scalar, staged, per_column = 0, None, None
        quant = mode_for(result.type, target.operand.type, scales=tile.quantisation is not None)
        if isinstance(tile.quantisation, Operand):
            staged = self._stage_row("L1 quantisation", tile.quantisation, tile.n, Pipe.FIX)
            quant, per_column = f"V{quant}", staged.operand(tile.quantisation.type)
        elif tile.quantisation is not None:
            scalar = tile.quantisation
        output = Output(
            tile.m, tile.n, padded(tile.m, SIDE), target.stride, target.layout, quant, scalar, tile.relu,
            channel_split=target.strip_width < SIDE, sub_block=target.operand.partner or 0,
        )  # fmt: skip
        if atomic not in (0, *ATOMIC_MODES):
            message = f"{self.site.api} got {atomic} for `enAtomic`, which must be from 0 to {max(ATOMIC_MODES)}"
            raise FaultError(Finding("bad-argument", "error", message, [self.site.mark()]))
        if atomic:
            self.call("atomic.mode", ATOMIC_MODES[atomic], target.operand.type)
        self.call("sync.barrier", "PIPE_FIX")  # The learner may write each tile to the same place.
        self.call("cube.fixpipe", target.operand, result, per_column, output)
        if atomic:
            self.call("atomic.none")
        if staged:
            self._release(staged, Pipe.FIX)

    def _arrange(self, tiling: Tiling, bits: int) -> None:
        """Lay out the buffers. L1's go from the top down, clear of any that the learner has."""
        a, b = (tile_bytes(outer, tiling.baseK, bits) for outer in (tiling.baseM, tiling.baseN))
        n = padded(tiling.baseN, SIDE)
        depths = (tiling.depthA1, tiling.depthB1, tiling.stepKa, tiling.stepKb)
        arrangement = (a, b, n, tiling.baseM, depths, self._needs)
        if arrangement == self._arrangement:
            return
        if self._arrangement:
            self.call("sync.barrier", "PIPE_ALL")
        self._arrangement, capacity = arrangement, self.core.launch.chip.capacity
        c = padded(tiling.baseM, SIDE) * n * RESULT_BYTES
        for ring, space, size, copies in (
            ("A", Space.L0A, a, tiling.dbL0A),
            ("B", Space.L0B, b, tiling.dbL0B),
            ("C", Space.L0C, c, tiling.dbL0C),
            ("bias", Space.BIAS, n * RESULT_BYTES, 1),
        ):
            half = capacity[space] // 2
            self._rings[ring] = deque(_Slot(space, at, size) for at in (0, half)[: 1 + (copies > 1 and size <= half)])
        scales = padded(max(tiling.baseM, n), SIDE) * count(tiling.baseK, MX_K) * 2
        wanted = {
            "L1 A": [a * tiling.stepKa, max(tiling.depthA1 // tiling.stepKa, 1)],
            "L1 B": [b * tiling.stepKb, max(tiling.depthB1 // tiling.stepKb, 1)],
            "L1 bias": [n * RESULT_BYTES, 1],
            "L1 quantisation": [n * 8, 1],
            "L1 scales": [scales, 4],
            "L1 indices": [n * tiling.baseK // 8, 2],
        }
        wanted = {ring: room for ring, room in wanted.items() if ring in self._needs}
        top = capacity[Space.L1]
        while sum(padded(size, FRACTAL_BYTES) * copies for size, copies in wanted.values()) > top:
            deepest = max(wanted["L1 A"], wanted["L1 B"], key=lambda ring: ring[1])
            if deepest[1] == 1:
                break  # The access below the start of L1 is then reported.
            deepest[1] -= 1
        for ring, (size, copies) in wanted.items():
            self._rings[ring] = deque(
                _Slot(Space.L1, top := top - padded(size, FRACTAL_BYTES), size) for _ in range(copies)
            )

    def _acquire(self, ring: str, writer: Pipe) -> _Slot:
        self._rings[ring].rotate(-1)
        slot = self._rings[ring][-1]
        if slot.released:
            self.core.wait(writer, slot.released, self.operation("wait", writer, f"a free buffer for {ring}"))
        slot.released = slot.holds = None
        return slot

    def _release(self, slot: _Slot, reader: Pipe) -> None:
        slot.released = self._signal(reader)

    def _signal(self, pipe: Pipe) -> Flag:
        flag = Flag(f"pipe {pipe.name}")
        self.core.set(pipe, flag, self.operation("set", pipe, "inside Matmul"))
        return flag

    def _hand_over(self, source: Pipe, target: Pipe) -> None:
        self.core.wait(target, self._signal(source), self.operation("wait", target, f"pipe {source.name}"))
