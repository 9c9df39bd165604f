"""Runs a group of steps at once, on (steps, lanes) arrays.

Every result has a slot of its own in a file of registers. Two more files of the same shape hold each
byte's mark of unwritten data, and whether anything needs it.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.isa.registers.operations import Lanes, Operation, Transfer
from ascend_sim.isa.registers.schedule import UNSET_SLOTS, Group
from ascend_sim.machine import layout

Rows = slice | Array
REACH = layout.SPACE_BYTES // 2  # Past UB's end, since a load's surplus lanes may be there.


class Memory(NamedTuple):
    """What a function works on."""

    data: Array
    marks: Array
    counter: Array  # AR.
    scalars: Array  # One for each step.


def _rows(slots: Array) -> Rows:
    """A slice if there is one, since that gives a view."""
    listed = slots.tolist()
    first, stride = listed[0], listed[1] - listed[0] if len(listed) > 1 else 1
    end = first + stride * len(listed)
    return slice(first, end, stride) if stride > 0 and listed == list(range(first, end, stride)) else slots


def _reader(view: Array, rows: Rows) -> Callable[[], Array]:
    """`take` is three times as fast as indexing, but would first copy all of a view that has gaps."""
    if isinstance(rows, slice) or not view.flags.c_contiguous:
        return partial(view.__getitem__, rows)
    return partial(view.take, rows, 0)


def _wide(lanes: Lanes, file: Array) -> Array:
    return lanes.view(file, np.dtype(f"u{lanes.type.size}"))


def _lane_marks(wide: Array) -> Array:
    return np.maximum(wide.astype(np.uint8), (wide >> 8 * (wide.itemsize - 1)).astype(np.uint8))


def _byte_marks(marks: Any, size: int) -> Array:
    kind = np.dtype(f"u{size}")
    return np.asarray(np.asarray(marks).astype(kind) * kind.type(np.iinfo(kind).max // 0xFF))


def _picked(places: Array, wanted: Array) -> Array:
    """The lanes that the wanted ones take their values from."""
    picked = np.zeros(wanted.shape, bool)
    picked[np.nonzero(wanted)[0], places[wanted].astype(np.intp) % wanted.shape[1]] = True
    return picked


class Batch:
    def __init__(self, operation: Operation, group: Group, steps: Array, file: Array, known: Array) -> None:
        self.operation, self.form, self.steps, self.file = operation, group.form, group.steps, file
        count, width = len(group.steps), operation.registers
        self.numbers = steps["number"][group.steps, None].astype(np.int64)
        self.inputs = [(lanes, _rows(group.source_slots[:, at])) for at, lanes in enumerate(operation.inputs)]
        end = group.first_slot + count * width
        starts = [group.first_slot, group.first_slot + (operation.outputs[0].registers if width else 0)]
        self.outputs = [
            (lanes, slice(start, end, width)) for lanes, start in zip(operation.outputs, starts, strict=False)
        ]
        self._step_rows = _rows(group.steps)
        self.slots = slice(group.first_slot, end)
        self.mask_rows = _rows(group.source_slots[:, -1]) if operation.mask else None
        self.mask_known = operation.mask is None or bool(known[group.source_slots[:, -1]].all())
        self.mask_unset = operation.mask is not None and group.source_slots[:, -1].min() < UNSET_SLOTS
        self.constant = (
            not (operation.scalar or operation.counter or isinstance(operation, Transfer) or not width)
            and bool(known[group.source_slots].all())
        )  # fmt: skip
        self._mask = self._read_mask() if self.mask_known else None
        if self._mask is not None and self._mask.all():
            self._mask = None
        self._sources = [(lanes.view(file), rows) for lanes, rows in self.inputs]
        self._readers = [_reader(view, rows) for view, rows in self._sources]
        self._targets = [lanes.view(file)[rows] for lanes, rows in self.outputs]

    def _read_mask(self) -> Array | None:
        return self.operation.mask.view(self.file)[self.mask_rows] if self.operation.mask else None

    @property
    def mask(self) -> Array | None:
        """None if every lane is on."""
        return self._mask if self.mask_known else self._read_mask()

    def runner(self) -> Callable[[Memory], None]:
        """`run`, or a shortcut to it for plain arithmetic on whole registers."""
        operation, compute = self.operation, self.operation.compute
        plain = not (operation.numbered or operation.counter or operation.masking == "select")
        if not (plain and compute and len(self._targets) == 1 and self.mask_known and self._mask is None):
            return self.run
        sources = self._sources[: -1 if operation.masking == "merge" else None]
        if not all(isinstance(rows, slice) for _, rows in sources):
            return self.run
        views, (target,) = [view[rows] for view, rows in sources], self._targets
        no_mask = [None] * (operation.masking == "given")
        if operation.scalar:
            return lambda memory: target.__setitem__(..., compute(*views, self._scalars(memory), *no_mask))
        if isinstance(compute, np.ufunc):
            return lambda _: compute(*views, out=target)
        arguments = (*views, *no_mask)
        return lambda _: target.__setitem__(..., compute(*arguments))

    def _scalars(self, memory: Memory) -> Array:
        """A column. Each lies at the start of its step's word."""
        assert self.operation.scalar
        shape, dtype = memory.scalars.shape, self.operation.scalar.storage
        return np.ndarray((*shape, 1), dtype, memory.scalars, 0, (8, 0))[self._step_rows]

    def run(self, memory: Memory) -> None:
        operation, mask = self.operation, self.mask
        if operation.compute is None:
            return
        values = [read() for read in self._readers]
        otherwise = values.pop() if operation.masking in ("merge", "select") else 0
        if operation.scalar:
            values.append(self._scalars(memory))
        if operation.numbered:
            values.append(self.numbers)
        if operation.counter:
            values.insert(0, memory.counter)
        if operation.masking == "given":
            results, mask = operation.compute(*values, mask), None
        else:
            results = operation.compute(*values)
        for target, result in zip(self._targets, results if isinstance(results, tuple) else (results,), strict=True):
            if mask is None:
                target[...] = result
            else:
                target[...] = otherwise
                np.copyto(target, result, "unsafe", mask)

    def assume_all_on(self) -> None:
        """Before the function has run: a mask that this batch will make is at most its own mask."""
        for lanes, rows in self.outputs:
            bounded = lanes.type.name == "bool" and self.operation.masking == "zero" and self.mask is not None
            _wide(lanes, self.file)[rows] = self.mask if bounded else _byte_marks(1, lanes.type.size)

    def _mask_marks(self, marks: Array) -> Any:
        return _wide(self.operation.mask, marks)[self.mask_rows] if self.operation.mask and not self.mask_known else 0

    def spread(self, marks: Array, memory: Memory) -> None:
        """After `run`, follow unwritten data into the results."""
        operation, mask = self.operation, self.mask
        if not self.outputs or operation.compute is None:
            return
        found = [_lane_marks(_wide(lanes, marks)[rows]) for lanes, rows in self.inputs]
        otherwise = found.pop() if operation.masking in ("merge", "select") else 0
        if found and mask is not None and operation.masking == "given":
            found[0] = found[0] * mask
        result: Any = self._spread(found) if found else 0
        if mask is not None and operation.masking != "given":
            result = np.where(mask, result, otherwise)
        doubt = self._mask_marks(marks)
        if operation.masking == "given" and np.any(doubt):
            doubt = doubt.max(axis=1, keepdims=True)
        for at, (lanes, rows) in enumerate(self.outputs):
            own = np.maximum(result[at] if isinstance(result, tuple) else result, doubt if np.any(doubt) else 0)
            _wide(lanes, marks)[rows] = _byte_marks(own, lanes.type.size)

    def _spread(self, found: list[Array]) -> Any:
        compute, count = self.operation.compute, len(self.steps)
        assert compute
        match self.operation.depends:
            case "lane":
                return reduce(np.maximum, found)
            case "first":
                return found[0][:, :1]
            case "span":
                return found[0].reshape(count, self.outputs[0][0].count, -1).max(axis=2)
            case "move":
                return compute(*found)
            case "picked" if self.operation.mask:
                return compute(found[0], self.mask)
            case "picked":
                view, rows = self._sources[1]
                return np.maximum(compute(found[0], view[rows]), found[1])
            case "bits" if self.operation.bytes_read:
                return np.take_along_axis(found[0], self.operation.bytes_read(self.numbers), axis=1)
        return reduce(np.maximum, [each.max(axis=1, keepdims=True) for each in found])

    def _want(self, needs: Array, lanes: Lanes, rows: Rows, wanted: Any) -> None:
        view, flags = _wide(lanes, needs), _byte_marks(wanted, lanes.type.size)
        if isinstance(rows, slice):
            view[rows] |= flags
        else:
            order = np.argsort(rows, kind="stable")
            slots, firsts = np.unique(rows[order], return_index=True)
            every = np.broadcast_to(flags, (len(rows), lanes.count))
            view[slots] |= np.bitwise_or.reduceat(every[order], firsts)

    def trace_needs(self, needs: Array, *, exact: bool) -> None:
        """From the lanes of the results that are needed, work out those of the sources."""
        operation, mask = self.operation, self.mask
        if operation.role == "dump":
            self._want(needs, *self.inputs[0], np.arange(self.inputs[0][0].count) < self.numbers)
        if not self.outputs:
            return
        wanted = [_wide(lanes, needs)[rows] != 0 for lanes, rows in self.outputs]
        anything = np.any([each.any(axis=1, keepdims=True) for each in wanted], axis=0) | operation.counter
        own = reduce(np.logical_or, wanted) if operation.depends in ("lane", "first") else anything
        if operation.mask and not self.mask_known:
            self._want(needs, operation.mask, self.mask_rows, own)  # type: ignore[arg-type]
        inputs = list(self.inputs)
        if operation.masking in ("merge", "select"):
            certain = self.mask_known or exact
            self._want(needs, *inputs.pop(), own if not certain else False if mask is None else own & ~mask)
        if mask is not None and operation.masking != "given":
            own = own & mask
        each: list[Any] = [own] * len(inputs)
        if operation.depends == "first":
            each = [own.any(axis=1, keepdims=True) & (np.arange(own.shape[1]) == 0)]
        elif operation.depends == "span":
            each = [wanted[0].repeat(inputs[0][0].count // wanted[0].shape[1], axis=1)]
        elif operation.depends == "move":
            assert operation.compute
            places = np.arange(2 * wanted[0].shape[1]).reshape(2, 1, -1)
            each = np.hsplit(np.hstack(wanted)[:, np.hstack(operation.compute(*places))[0].argsort()], 2)
        elif operation.depends == "picked" and not operation.mask and exact:
            view, rows = self._sources[1]
            each = [_picked(view[rows], wanted[0]), wanted[0]]
        elif operation.bytes_read:
            each = [_picked(operation.bytes_read(self.numbers), wanted[0])]
        if mask is not None and operation.masking == "given":
            each[0] = each[0] & mask
        for (lanes, rows), needed in zip(inputs, each, strict=True):
            self._want(needs, lanes, rows, needed)


class TransferBatch(Batch):
    operation: Transfer

    def __init__(self, operation: Transfer, group: Group, steps: Array, file: Array, known: Array) -> None:
        super().__init__(operation, group, steps, file, known)
        self.addresses = steps["address"][group.steps].astype(np.int64)
        self.dtype = operation.lanes.type.storage
        self.fixed = self.mask_known and not operation.controls  # Which bytes it touches is known beforehand.
        inside = self.addresses.min() >= 0 and self.addresses.max() < REACH
        self._starts = _rows(self.addresses) if inside and not operation.places else None
        self._active = self._find_active() if self.fixed else None
        direct = self._active is None and self._starts is not None
        self._spots = self._find_spots() if self.fixed and not direct else None

    def _controls(self) -> list[Array]:
        return [view[rows] for view, rows in self._sources[len(self._sources) - len(self.operation.controls) :]]

    def places(self) -> Array:
        """Each lane's address in UB."""
        operation = self.operation
        if operation.places:
            return np.asarray(self.addresses[:, None] + operation.places(self.numbers, *self._controls()))
        return np.asarray(self.addresses[:, None] + np.arange(operation.lanes.count) * operation.pitch)

    def _find_active(self) -> Array | None:
        operation, mask = self.operation, self.mask
        if operation.active and (mask is not None or not operation.mask):
            return operation.active(mask, *self._controls())
        return mask

    @property
    def active(self) -> Array | None:
        return self._active if self.fixed else self._find_active()

    def _find_spots(self) -> Array:
        """Where the lanes that move are in `Memory`. One outside UB is reported by the checks."""
        places, active = self.places(), self.active
        return np.asarray((places if active is None else places[active]).clip(0, REACH - 1))

    def _move(self, ub: Array, registers: Array) -> None:
        operation, active = self.operation, self.active
        if active is None and self._starts is not None:
            shape = (REACH, operation.lanes.count)
            rows, spots = np.ndarray(shape, self.dtype, ub, 0, (1, operation.pitch)), self._starts
        else:
            rows = np.ndarray((REACH,), self.dtype, ub, 0, (1,))
            spots = self._find_spots() if self._spots is None else self._spots
        if operation.writes:
            rows[spots] = registers if active is None else registers[active]
        elif active is None:
            registers[...] = rows[spots]
        else:
            registers[...] = 0
            registers[active] = rows[spots]

    def runner(self) -> Callable[[Memory], None]:
        return self.run

    def run(self, memory: Memory) -> None:
        if self.operation.scalar:
            self._move(memory.data, self._scalars(memory))
        elif self._targets:
            self._move(memory.data, self._targets[0])
        else:
            view, rows = self._sources[0]
            self._move(memory.data, view[rows])

    def spread(self, marks: Array, memory: Memory) -> None:
        operation = self.operation
        lanes, rows = (self.outputs or self.inputs)[0]
        own = _wide(lanes, marks)[rows]
        doubt = self._mask_marks(marks) if not operation.active else 0
        for control, control_rows in self.inputs[len(self.inputs) - len(operation.controls) :]:
            found = _lane_marks(_wide(control, marks)[control_rows])
            found = found if control.count == lanes.count else found.max(axis=1, keepdims=True)
            doubt = np.maximum(doubt, found if self.active is None else found * self.active)
        if operation.writes:
            self._move(memory.marks, np.maximum(own, _byte_marks(doubt, lanes.type.size)))
        else:
            self._move(memory.marks, own)
            np.maximum(own, _byte_marks(doubt, lanes.type.size), out=own)

    def trace_needs(self, needs: Array, *, exact: bool) -> None:
        operation, active = self.operation, self.active
        self.live = np.ones((len(self.steps), operation.lanes.count), bool)
        if operation.kind == "VEC_LOAD":
            self.live = _wide(operation.lanes, needs)[self.outputs[0][1]] != 0
        anything = self.live.any(axis=1, keepdims=True)
        if operation.mask and not self.mask_known:
            self._want(needs, operation.mask, self.mask_rows, anything if operation.active else self.live)  # type: ignore[arg-type]
        if active is not None:
            self.live = self.live & active
        for lanes, rows in self.inputs:
            self._want(needs, lanes, rows, self.live if lanes.count == self.live.shape[1] else anything)

    def runs(self) -> tuple[Array, Array, Array]:
        """After `trace_needs`: the step, start and end of each stretch of bytes that matters."""
        operation, size = self.operation, self.dtype.itemsize
        if not operation.places and operation.pitch in (0, size) and self.live.all():
            return self.steps, self.addresses, self.addresses + (operation.lanes.count - 1) * operation.pitch + size
        rows = np.nonzero(self.live)[0]
        starts = self.places()[self.live]
        if not len(starts):
            return rows, starts, starts
        advance = np.diff(starts)
        breaks = np.flatnonzero((np.diff(rows) != 0) | ((advance != size) & (advance != 0)))
        firsts = np.append(0, breaks + 1)
        return self.steps[rows[firsts]], starts[firsts], starts[np.append(breaks, -1)] + size
