"""What the vector unit computes, element by element, whether in UB or in registers.

A formula is a pure function of decoded values (`NumberType.decode`), all of one type.
Integers wrap. `on_stored` turns a formula into a function of stored arrays.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.numbers.types import NumberType

Formula = Callable[..., Array]

add: Formula = np.add
sub: Formula = np.subtract
mul: Formula = np.multiply
neg: Formula = np.negative
absolute: Formula = np.absolute
exp: Formula = np.exp
ln: Formula = np.log
sqrt: Formula = np.sqrt
bit_and: Formula = np.bitwise_and
bit_or: Formula = np.bitwise_or
bit_xor: Formula = np.bitwise_xor

COMPARISONS: dict[str, Formula] = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "NE": np.not_equal,
}


def _bits(values: Array) -> Array:
    return np.asarray(values).view(f"u{values.itemsize}")


def div(a: Array, b: Array) -> Array:
    """Integers round towards zero. An integer divided by zero gives all ones (inferred)."""
    if a.dtype.kind not in "iu":
        quotient: Array = a / b
        return quotient
    return np.where(b == 0, ~np.zeros((), a.dtype), (a - np.fmod(a, b)) // b)


def reciprocal(x: Array) -> Array:
    return div(np.ones((), x.dtype), x)


def rsqrt(x: Array) -> Array:
    return reciprocal(np.sqrt(x))


def _has_zero(values: Array) -> bool:
    """NumPy counts booleans faster than floats, which on a long array is worth a second call."""
    return bool(np.count_nonzero(values if values.size < 2048 else values != 0) < values.size)


def maximum(a: Array, b: Array) -> Array:
    """NaN wins, and 0 is above -0."""
    larger: Array = np.maximum(a, b)
    if larger.dtype.kind != "f" or not _has_zero(larger):
        return larger
    return np.where(a == b, (_bits(a) & _bits(b)).view(larger.dtype), larger)


def minimum(a: Array, b: Array) -> Array:
    """NaN wins, and -0 is below 0."""
    smaller: Array = np.minimum(a, b)
    if smaller.dtype.kind != "f" or not _has_zero(smaller):
        return smaller
    return np.where(a == b, (_bits(a) | _bits(b)).view(smaller.dtype), smaller)


def relu(x: Array) -> Array:
    """NaN stays, and -0 becomes 0."""
    result: Array = np.maximum(x, 0) + 0
    return result


def leaky_relu(x: Array, slope: Array) -> Array:
    return np.where(x >= 0, x, x * slope)


def bit_not(x: Array) -> Array:
    return (~_bits(x)).view(x.dtype)


def shift_left(x: Array, distance: Array) -> Array:
    """A distance of the type's width or more gives 0."""
    shifted: Array = x << distance.astype(x.dtype)
    return shifted


def shift_right(x: Array, distance: Array) -> Array:
    """A signed type copies its sign bit in, however far it is shifted."""
    shifted: Array = x >> distance.astype(x.dtype)
    return shifted


def shift_right_rounding(x: Array, distance: Array) -> Array:
    """Adds the last bit that was shifted out."""
    return add(shift_right(x, distance), np.where(distance > 0, shift_right(x, distance - 1) & 1, 0))


def multiply_add(a: Array, b: Array, c: Array) -> Array:
    return add(a * b, c)


def multiply_long(a: Array, b: Array) -> tuple[Array, Array]:
    """The low and the high half of the product of 32-bit integers."""
    product = a.astype(f"{a.dtype.kind}8") * b
    return product.astype(a.dtype), (product >> 32).astype(a.dtype)


def add_relu(a: Array, b: Array) -> Array:
    return relu(a + b)


def sub_relu(a: Array, b: Array) -> Array:
    return relu(a - b)


def abs_sub(a: Array, b: Array) -> Array:
    return absolute(a - b)


def exp_sub(a: Array, b: Array) -> Array:
    return exp(a - b)


def saturated(values: Array, target: NumberType) -> Array:
    """Clamped to the finite values of `target`, with 0 for NaN."""
    clamped: Array = np.clip(values, target.lowest, target.largest)
    return clamped if target.is_integer else np.where(np.isnan(values), 0, clamped)


def flushed(values: Array, target: NumberType) -> Array:
    """With zero in place of what would be subnormal in `target`."""
    assert target.grid
    sizes, least = np.abs(values), 2.0**target.grid.least_exponent
    if sizes.size and sizes.item(sizes.argmin()) >= least:  # Quicker than `min`; a NaN fails the test.
        return values
    return np.where(sizes < least, values * 0, values)


def _is_native(number_type: NumberType) -> bool:
    sample = np.zeros(2, number_type.storage)
    return number_type.decode(sample) is sample


def on_stored(
    formula: Formula, sources: Sequence[NumberType], target: NumberType, *, saturate: bool = False
) -> Formula:
    """`formula` as a function from stored arrays (or NumPy scalars) of `sources` to a stored array of `target`.

    The result is rounded once, to nearest even. `saturate` affects floats and integers
    of up to 16 and 32 bits. Where NumPy computes in the type itself, this is `formula`.
    """
    if saturate and target.is_integer and target.size <= 4:
        return lambda *stored: target.encode(saturated(formula(*(each.astype(np.int64) for each in stored)), target))
    saturate = saturate and target.is_float and target.size <= 2
    if not saturate and all(map(_is_native, (*sources, target))):
        return formula
    decoders, encode = [source.decode for source in sources], target.encode

    def compute(*stored: Array) -> Array:
        values = formula(*[decode(each) for decode, each in zip(decoders, stored, strict=True)])
        return encode(saturated(values, target) if saturate else values)

    return compute
