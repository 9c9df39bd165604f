"""How much temporary UB each API uses here. The vendor publishes no figures, so these are ours, and kept low."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ascend_sim.chips import Chip, Feature
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.isa.copy.bursts import whole_blocks
from ascend_sim.isa.host import RefusedError, answers
from ascend_sim.isa.vector.sorting import RECORD_BYTES

_FLOAT_BYTES = 4
_MOST_BYTES = (1 << 31) - BLOCK_BYTES

_NAMES = {
    "piece": "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Digamma Erf Erfc Exp Fmod Lgamma Power Sign Sin Sinh Tan Tanh "
    "Xor Gelu FasterGelu FasterGeluV2 Sigmoid Normalize WelfordUpdate WelfordFinalize DropOut AscendQuant "
    "ReduceXorSum BatchNorm",
    "piece if narrow": "Ceil Floor Frac Round Trunc Log2 Axpy GeGLU ReGlu SwiGLU",
    "row": "SoftMax SimpleSoftMax LogSoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 SoftmaxGrad SoftmaxGradFront "
    "LayerNorm LayerNormGrad LayerNormGradBeta RmsNorm DeepNorm GroupNorm",
    "partial results": "Sum Mean ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceAny ReduceAll",
    "records": "Sort TopK",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


class Need(NamedTuple):
    """With `most` bytes the work is done in one round. With `least`, it takes many."""

    most: int
    least: int


def need_of(chip: Chip, name: str, rows: int, columns: int, size: int, reuses_source: bool = False) -> Need:
    """For `rows` of `columns` elements of `size` bytes."""
    kind = _KINDS.get(name)
    in_registers = chip.has(Feature.REGISTERS)
    if kind == "records":
        return Need(*[whole_blocks(columns * RECORD_BYTES)] * 2)
    if kind == "row":
        row = BLOCK_BYTES if in_registers else whole_blocks(columns * _FLOAT_BYTES)
        return Need(rows * row, row if rows else 0)
    if kind == "partial results" and not (in_registers or reuses_source) and columns * size > REPEAT_BYTES:
        return Need(rows * BLOCK_BYTES, BLOCK_BYTES)
    if not in_registers and (kind == "piece" or (kind == "piece if narrow" and size < _FLOAT_BYTES)):
        whole = whole_blocks(rows * columns * _FLOAT_BYTES)
        return Need(whole, min(whole, REPEAT_BYTES))
    return Need(0, 0)


def _answer(name: str, chip: Chip, rows: int, columns: int, size: int, reuse: int) -> Sequence[int]:
    if min(rows, columns) < 0 or size <= 0:
        raise RefusedError(f"`{name}` cannot work on {rows} rows of {columns} elements of {size} bytes")
    return [min(each, _MOST_BYTES) for each in need_of(chip, name, rows, columns, size, bool(reuse))]


for _name in (*_KINDS, "Nothing"):
    answers(f"temporary.{_name}")(partial(_answer, _name))
