"""Run-time values. Each is a C++ expression with a type; whatever else a kernel handles is a plain Python object.

An expression has no effect, and reads only variables that keep their value while it is in reach. So it can be
repeated or dropped freely.
"""

import copy
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import numpy as np

from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.numbers import types
from ascend_sim.numbers.types import NumberType


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    name: str
    number: NumberType

    def __repr__(self) -> str:
        return self.name

    @property
    def cpp(self) -> str:
        return self.number.name

    def sizeof(self) -> int:
        return self.number.size

    def __call__(self, number: "Number") -> "Scalar":
        return cast(number, self)

    def is_float(self) -> bool:
        return self.number.is_float

    def is_unsigned(self) -> bool:
        return self.number.is_integer and not self.number.is_signed


_NUMBERS = {
    "bool": types.BOOL,
    **{f"{sign}int{bits}": types.TYPES[f"{sign}int{bits}_t"] for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float16": types.HALF,
    "bfloat16": types.BFLOAT16,
    "float32": types.FLOAT,
    "float64": types.DOUBLE,
    "float8_e4m3fn": types.FP8_E4M3FN,
    "float8_e5m2": types.FP8_E5M2,
}
DTYPES = {name: DType(name, number) for name, number in _NUMBERS.items()}
BOOL, INT32, INT64, UINT64, FLOAT32 = (DTYPES[name] for name in ("bool", "int32", "int64", "uint64", "float32"))


def dtype_of(foreign: object) -> DType:
    """From a dtype of NumPy's or torch's."""
    name = str(foreign).removeprefix("torch.")
    if name not in DTYPES:
        raise TypeError(f"a kernel cannot take {name}; it takes {', '.join(DTYPES)}")
    return DTYPES[name]


class Value:
    """Something that exists only when the kernel runs."""

    noun = "a run-time value"
    is_assignable = False  # Whether one variable can hold now this and now another.

    def __init__(self, text: str) -> None:
        self._text = text

    @property
    def _type(self) -> str:
        return current().types[self._text]

    def _renamed(self, text: str) -> Self:
        other = copy.copy(self)
        other._text = text
        return other

    def __repr__(self) -> str:
        return f"<{self.noun}>"


def _operator(symbol: str, *, reflected: bool = False) -> Callable[["Scalar", Any], Any]:
    def apply(self: "Scalar", other: Any) -> Any:
        if not is_number(other):
            return NotImplemented
        return _binary(symbol, other, self) if reflected else _binary(symbol, self, other)

    return apply


class Scalar(Value):
    """A number in one of the scalar unit's registers. Its arithmetic is that of C."""

    is_assignable = True
    _most: int | None = None  # A bound on it, if one is known.
    __array_ufunc__ = None  # So that NumPy's numbers leave the arithmetic to us.

    def __init__(self, text: str, dtype: DType) -> None:
        super().__init__(text)
        self.dtype = dtype
        self.noun = f"a run-time {dtype}"

    @property
    def _type(self) -> str:
        return self.dtype.cpp

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __and__, __rand__ = _operator("&"), _operator("&", reflected=True)
    __or__, __ror__ = _operator("|"), _operator("|", reflected=True)
    __xor__, __rxor__ = _operator("^"), _operator("^", reflected=True)
    __lshift__, __rlshift__ = _operator("<<"), _operator("<<", reflected=True)
    __rshift__, __rrshift__ = _operator(">>"), _operator(">>", reflected=True)
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _operator("=="), _operator("!=")
    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> "Scalar":
        dtype = _promoted(self.dtype)
        return Scalar(f"(-{_converted(self, dtype)})", dtype)

    def __pos__(self) -> "Scalar":
        return cast(self, _promoted(self.dtype))

    def __invert__(self) -> "Scalar":
        if self.dtype.is_float():
            raise MistakeError(f"`~` needs an integer, not {self.noun}")
        return Scalar(f"(~{self._text})", _promoted(self.dtype))

    def __pow__(self, _: object) -> NoReturn:
        raise MistakeError("`**` does not work on run-time values", "multiply instead")

    __rpow__ = __pow__

    def ceildiv(self, divisor: "Number") -> "Number":
        return ceil_div(self, divisor)

    def __bool__(self) -> NoReturn:
        raise MistakeError(f"Python needs the value of {self.noun} here, but it is known only when the kernel runs")

    __index__ = __float__ = __bool__


Number = Any  # A `Scalar`, or a number of Python's or NumPy's.


def is_number(value: object) -> bool:
    return isinstance(value, Scalar | numbers.Real | np.bool_)


def has_run_time_part(value: Any) -> bool:
    return any(map(has_run_time_part, value)) if type(value) in (list, tuple) else isinstance(value, Value)


def is_integer(value: object) -> bool:
    return is_number(value) and not type_of(value).is_float()


def described(value: object) -> str:
    if isinstance(value, Value) or hasattr(type(value), "noun"):
        return str(value.noun)  # type: ignore[attr-defined]
    if value is None or is_number(value) or isinstance(value, DType):
        return f"`{value}`"
    return f"{'the class `' + value.__name__ if isinstance(value, type) else 'a `' + type(value).__name__}`"


def type_of(number: Number, integer: DType = INT32) -> DType:
    """A Python integer is an `integer` if it fits, and a Python float is a float32."""
    if isinstance(number, Scalar):
        return number.dtype
    if isinstance(number, bool):
        return BOOL
    if isinstance(number, float):
        return FLOAT32
    if isinstance(number, np.generic):
        return dtype_of(number.dtype)
    for dtype in (integer, INT64, UINT64):
        if dtype.number.lowest <= number <= dtype.number.largest:
            return dtype
    raise MistakeError(f"{number} does not fit 64 bits")


def _literal(number: Number) -> str:
    dtype = type_of(number)
    if dtype is BOOL:
        return "true" if number else "false"
    if dtype.is_float():
        with np.errstate(over="ignore"):
            single = np.float32(number)
        size = "NAN" if math.isnan(single) else "INFINITY" if math.isinf(single) else f"{abs(single)!s}f"
        return f"(-{size})" if np.signbit(single) else size
    suffix = {"int64": "L", "uint32": "U", "uint64": "UL"}.get(dtype.name, "")
    if number == dtype.number.lowest < 0:  # C++ has no negative literals, and this one's size does not fit.
        return f"({number + 1}{suffix} - 1)"
    return f"({number}{suffix})" if number < 0 else f"{number}{suffix}"


def operand(value: "Value | Number") -> str:
    """In C++, with the brackets that it needs beside an operator."""
    return value._text if isinstance(value, Value) else _literal(value)


def cpp(value: "Value | Number") -> str:
    text = operand(value)
    return text[1:-1] if text.startswith("(") else text


def cast(number: Number, dtype: DType) -> Scalar:
    if type_of(number) is dtype and (isinstance(number, Scalar) or dtype is _promoted(dtype) or dtype is BOOL):
        return number if isinstance(number, Scalar) else Scalar(operand(number), dtype)
    return Scalar(f"{dtype.cpp}({cpp(number)})", dtype)


def _promoted(dtype: DType) -> DType:
    return dtype if dtype.sizeof() >= 4 else FLOAT32 if dtype.is_float() else INT32


def common(*dtypes: DType) -> DType:
    """C's usual arithmetic conversions."""
    return max(map(_promoted, dtypes), key=lambda dtype: (dtype.is_float(), dtype.sizeof(), dtype.is_unsigned()))


def _converted(number: Number, dtype: DType) -> str:
    """C++ converts by itself, except from the narrow floats."""
    own = type_of(number)
    return cast(number, dtype if own.is_float() and own.sizeof() < 4 else own)._text


_NEUTRAL = {"+": 0, "-": 0, "*": 1, "//": 1}


def _binary(symbol: str, left: Number, right: Number) -> Scalar:
    dtype = common(type_of(left), type_of(right))
    if symbol in ("<", "<=", ">", ">=", "==", "!="):
        return Scalar(f"({_converted(left, dtype)} {symbol} {_converted(right, dtype)})", BOOL)
    if dtype.is_float() and symbol not in ("+", "-", "*", "/"):
        raise MistakeError(f"at run time `{symbol}` needs integers, and this has {dtype}")
    if not dtype.is_float() and not isinstance(right, Scalar):
        if right == 0 and symbol in ("/", "//", "%"):
            raise MistakeError("division by zero")
        if symbol in ("<<", ">>") and not 0 <= right < 8 * _promoted(type_of(left)).sizeof():
            raise MistakeError(f"{described(left)} cannot be shifted by {right} bits")
    for kept, other, symbols in ((left, right, _NEUTRAL), (right, left, ("+", "*"))):
        is_neutral = symbol in symbols and type(other) is int and other == _NEUTRAL[symbol]
        if is_neutral and type_of(kept) is dtype and not dtype.is_float():  # Offsets are full of these.
            return cast(kept, dtype)
    if symbol in ("<<", ">>"):
        dtype = _promoted(type_of(left))
    text = f"({_converted(left, dtype)} {symbol.replace('//', '/')} {_converted(right, dtype)})"
    both_bool = symbol in "&|^" and type_of(left) is type_of(right) is BOOL
    return Scalar(text, BOOL if both_bool else dtype)


def truth(value: object) -> "bool | Scalar":
    if isinstance(value, Scalar):
        return value if value.dtype is BOOL else _binary("!=", value, 0)
    if isinstance(value, Value):
        raise MistakeError(f"{value.noun} is neither true nor false")
    return bool(value)


def named(value: Any, wish: str = "") -> Any:
    """Computes a scalar here and now, rather than wherever it is used."""
    if isinstance(value, Scalar) and not value._text.isidentifier():
        return Scalar(current().declare(value._type, cpp(value), wish=wish), value.dtype)
    return value


def choose(condition: "bool | Scalar", first: Number, second: Number) -> Number:
    if not isinstance(condition, Scalar):
        return first if condition else second
    dtype = common(type_of(first), type_of(second))
    return Scalar(f"({condition._text} ? {_converted(first, dtype)} : {_converted(second, dtype)})", dtype)


def smaller(first: Number, second: Number) -> Number:
    first, second = named(first, "tmp"), named(second, "tmp")
    return choose(second < first, second, first)


def larger(first: Number, second: Number) -> Number:
    first, second = named(first, "tmp"), named(second, "tmp")
    return choose(second > first, second, first)


def ceil_div(dividend: Number, divisor: Number) -> Number:
    return (dividend + (divisor - 1)) // divisor


def integer(value: object, what: str) -> Number:
    if not is_integer(value):
        raise MistakeError(f"{what} must be an integer, not {described(value)}")
    return value if isinstance(value, Scalar) else int(value)  # type: ignore[call-overload]


def constant(value: object, what: str, help: str = "") -> int:
    if isinstance(integer(value, what), Scalar):
        raise MistakeError(f"{what} must be known when the kernel is compiled, and this is {described(value)}", help)
    return int(value)  # type: ignore[call-overload, no-any-return]
