"""Ascend C's number types, under their C++ names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ascend_sim.numbers import formats
from ascend_sim.numbers.float16 import narrow, widen
from ascend_sim.numbers.formats import Array, Grid, sticky_float32

Codec = Callable[[Array], Array]


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class NumberType:
    """One type. There is one object for each, so compare with `is`."""

    name: str
    storage: np.dtype[Any]
    size: int  # bytes in one unit of storage
    bits: int  # in one value: 4 where a byte packs two
    is_float: bool
    is_integer: bool
    is_signed: bool
    grid: Grid | None  # floats only
    part: "NumberType | None"  # complex types only: the type of the real and the imaginary part
    _decode: Codec
    _encode: Codec

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Callable[[str], "NumberType"], tuple[str]]:
        """Keep identity through pickling and copying."""
        return _named, (self.name,)

    @property
    def lowest(self) -> float:
        """The lowest finite value of a real type."""
        if self is FP8_E8M0:
            return 2.0**-127
        return -self.largest - self.is_integer if self.is_signed else 0

    @property
    def largest(self) -> float:
        """The largest finite value of a real type: an exact `int` for an integer type."""
        if self.grid:
            return self.grid.largest
        return 1 if self is BOOL else (1 << self.bits - self.is_signed) - 1

    def decode(self, stored: Array) -> Array:
        """Values to compute with: float32 for the narrower floats, complex64 for complex32, int8 for 4-bit integers.

        Other types give `stored` itself, not a copy. A packed type doubles the last axis, low four bits first.
        """
        return self._decode(stored if stored.dtype == self.storage else self._reinterpret(stored))

    def encode(self, values: ArrayLike) -> Array:
        """Numbers as storage (`values` itself if it already is), rounded once, to nearest even, and not saturated.

        Integers wrap. hifloat8 rounds ties away from zero and fp8_e8m0 truncates, as on the chip.
        """
        return self._encode(np.asarray(values))

    def _reinterpret(self, stored: Array) -> Array:
        if stored.dtype.kind != "u" or stored.itemsize != self.size:
            raise TypeError(f"{self} is stored as {self.storage}, not {stored.dtype}")
        return stored.view(self.storage)


TYPES: dict[str, NumberType] = {}


def _named(name: str) -> NumberType:
    return TYPES[name]


def _unchanged(stored: Array) -> Array:
    return stored


def _define(
    name: str,
    storage: DTypeLike,
    *,
    decode: Codec = _unchanged,
    encode: Codec | None = None,
    bits: int = 0,
    integer: bool = False,
    signed: bool = True,
    grid: Grid | None = None,
    part: NumberType | None = None,
) -> NumberType:
    dtype = np.dtype(storage)

    def quietly(values: Array) -> Array:
        if decode is _unchanged and values.dtype == dtype:
            return values
        with np.errstate(all="ignore"):
            return np.asarray(encode(values)) if encode else values.astype(dtype)

    size, is_float = dtype.itemsize, grid is not None
    TYPES[name] = NumberType(
        name, dtype, size, bits or 8 * size, is_float, integer, signed, grid, part, decode, quietly
    )
    return TYPES[name]


def _wrapped(values: Array, bits: int, signed: bool) -> Array:
    """Integers with the right low bits. NaN becomes 0, and an infinity the extreme on its side."""
    if values.dtype.kind in "iub":
        return values
    whole = np.rint(values.astype(np.float64))
    if (np.abs(whole) < 2.0**63).all():
        return np.asarray(whole.astype(np.int64))
    size = np.fmod(np.where(np.isfinite(whole), np.abs(whole), 0), 2.0**64).astype(np.uint64)
    largest = np.uint64((1 << bits - signed) - 1)
    cases = [whole == np.inf, whole == -np.inf, whole < 0]
    return np.select(cases, [largest, ~largest, -size], size)


def _integer(name: str, storage: DTypeLike) -> NumberType:
    bits, signed = 8 * np.dtype(storage).itemsize, np.dtype(storage).kind == "i"
    return _define(
        name, storage, encode=lambda values: _wrapped(values, bits, signed).astype(storage), integer=True, signed=signed
    )


def _int4(name: str) -> NumberType:
    return _define(
        name,
        np.uint8,
        decode=lambda stored: formats.unpack_nibbles(stored, formats.INT4_VALUES),
        encode=lambda values: formats.pack_nibbles(_wrapped(values, 4, True)),
        bits=4,
        integer=True,
    )


def _fp4(name: str, table: Array, mantissa_bits: int) -> NumberType:
    return _define(
        name,
        np.uint8,
        decode=lambda stored: formats.unpack_nibbles(stored, table),
        encode=lambda values: formats.encode_fp4(sticky_float32(values), table),
        bits=4,
        grid=Grid(mantissa_bits, 0, float(table.max())),
    )


def _grid(storage: DTypeLike) -> Grid:
    info = ml_dtypes.finfo(np.dtype(storage))  # type: ignore[no-untyped-call, unused-ignore]
    return Grid(info.nmant, info.minexp, float(info.max))


def _looked_up(table: Array) -> Codec:
    return lambda stored: np.asarray(table.take(stored.view(np.uint8), mode="wrap"))


def _fp8(name: str, storage: DTypeLike, encode: Codec | None = None, *, signed: bool = True) -> NumberType:
    return _define(
        name,
        storage,
        decode=_looked_up(np.arange(256, dtype=np.uint8).view(storage).astype(np.float32)),
        encode=encode or (lambda values: sticky_float32(values).astype(storage)),
        signed=signed,
        grid=_grid(storage),
    )


VOID = _define("void", np.uint8, signed=False)
BOOL = _define("bool", np.bool_, signed=False)
INT4 = _int4("int4b_t")
INT4X2 = _int4("int4x2_t")
INT8 = _integer("int8_t", np.int8)
UINT8 = _integer("uint8_t", np.uint8)
INT16 = _integer("int16_t", np.int16)
UINT16 = _integer("uint16_t", np.uint16)
INT32 = _integer("int32_t", np.int32)
UINT32 = _integer("uint32_t", np.uint32)
INT64 = _integer("int64_t", np.int64)
UINT64 = _integer("uint64_t", np.uint64)
FP4X2_E2M1 = _fp4("fp4x2_e2m1_t", formats.E2M1_VALUES, 1)
FP4X2_E1M2 = _fp4("fp4x2_e1m2_t", formats.E1M2_VALUES, 2)
FP8_E4M3FN = _fp8("fp8_e4m3fn_t", ml_dtypes.float8_e4m3fn)
FP8_E5M2 = _fp8("fp8_e5m2_t", ml_dtypes.float8_e5m2)
FP8_E8M0 = _fp8(
    "fp8_e8m0_t",
    ml_dtypes.float8_e8m0fnu,
    lambda values: formats.encode_e8m0(sticky_float32(values)).view(ml_dtypes.float8_e8m0fnu),
    signed=False,
)
HIFLOAT8 = _define(
    "hifloat8_t",
    np.uint8,
    decode=_looked_up(formats.HIFLOAT8_VALUES),
    encode=lambda values: formats.encode_hifloat8(sticky_float32(values)),
    grid=formats.TaperedGrid(3, -22, 2.0**15),
)
HALF = _define("half", np.float16, decode=widen, encode=narrow, grid=_grid(np.float16))
BFLOAT16 = _define(
    "bfloat16_t",
    ml_dtypes.bfloat16,
    decode=lambda stored: stored.astype(np.float32),
    encode=lambda values: sticky_float32(values).astype(ml_dtypes.bfloat16),
    grid=_grid(ml_dtypes.bfloat16),
)
FLOAT = _define("float", np.float32, grid=_grid(np.float32))
DOUBLE = _define("double", np.float64, grid=_grid(np.float64))
COMPLEX32 = _define("complex32", np.uint32, decode=formats.decode_complex32, encode=formats.encode_complex32, part=HALF)
COMPLEX64 = _define("complex64", np.complex64, part=FLOAT)

_BY_DTYPE = {kind.storage: kind for kind in TYPES.values()} | {UINT8.storage: UINT8, UINT32.storage: UINT32}


def of_numpy(dtype: DTypeLike) -> NumberType:
    """The type whose values an array of `dtype` holds."""
    try:
        return _BY_DTYPE[np.dtype(dtype)]
    except KeyError:
        known = ", ".join(map(str, _BY_DTYPE))
        raise TypeError(f"Ascend C has no type for NumPy's {np.dtype(dtype)}; use one of {known}") from None
