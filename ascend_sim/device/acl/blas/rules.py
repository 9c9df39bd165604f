"""A GEMM call's arguments, and the library's rules for them."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Status(IntEnum):
    """The values of `aclblasStatus_t` that a call can fail with here."""

    NOT_INITIALIZED = 1
    INVALID_VALUE = 3
    NOT_SUPPORTED = 7
    ARCH_MISMATCH = 8
    HANDLE_IS_NULLPTR = 9


class RefusedError(Exception):
    """The library returns `status`, because of the argument `parameter`."""

    def __init__(self, status: Status, parameter: str, problem: str, fix: str = "", why: str = "") -> None:
        super().__init__(problem)
        self.status, self.parameter, self.fix, self.why = status, parameter, fix, why


class Type(NamedTuple):
    name: str
    in_kernel: str
    size: int


FLOAT, FLOAT16, BF16 = 0, 1, 27
TYPES = {
    FLOAT: Type("ACL_FLOAT", "float", 4),
    FLOAT16: Type("ACL_FLOAT16", "half", 2),
    BF16: Type("ACL_BF16", "bfloat16_t", 2),
}
WIDENING = (FLOAT16, FLOAT16, FLOAT)  # In the vendor's example, but not in its table of types.
COMPUTE_16F, COMPUTE_32F = 0, 2
OP_N, OP_T, OP_C = 111, 112, 113

GEMM_EX = (
    *("handle", "transA", "transB", "m", "n", "k", "alpha", "A", "Atype", "lda", "B", "Btype", "ldb"),
    *("beta", "C", "Ctype", "ldc", "computeType", "algo"),
)
SGEMM_EX = tuple(name for name in GEMM_EX if not name.lower().endswith("type"))


@dataclass(frozen=True)
class Matrix:
    """As it is stored: column after column, each `ld` elements after the last."""

    name: str
    pointer: int
    type: int
    sizes: str  # The names of `rows` and `columns`.
    rows: int
    columns: int
    ld: int

    @property
    def ld_name(self) -> str:
        return f"ld{self.name.lower()}"

    @property
    def element_bytes(self) -> int:
        return TYPES[self.type].size

    @property
    def bytes(self) -> int:
        """The last column needs no padding."""
        return ((self.columns - 1) * self.ld + self.rows) * self.element_bytes

    def __str__(self) -> str:
        return f"{self.name} is stored as {self.sizes[0]} x {self.sizes[1]} = {self.rows} x {self.columns}"


class Gemm:
    def __init__(self, given: Mapping[str, int], alpha_bits: int, beta_bits: int) -> None:
        self.given = given
        self.alpha, self.beta = struct.unpack("2f", struct.pack("2I", alpha_bits, beta_bits))
        self.m, self.n, self.k = given["m"], given["n"], given["k"]
        self.trans_a, self.trans_b = given["transA"] != OP_N, given["transB"] != OP_N
        self.a = self._matrix("A", "km" if self.trans_a else "mk")
        self.b = self._matrix("B", "nk" if self.trans_b else "kn")
        self.c = self._matrix("C", "mn")
        self.types = (self.a.type, self.b.type, self.c.type)

    def _matrix(self, name: str, sizes: str) -> Matrix:
        given = self.given
        extent = given[sizes[0]], given[sizes[1]], given[f"ld{name.lower()}"]
        return Matrix(name, given[name], given.get(f"{name}type", FLOAT), sizes, *extent)

    @property
    def multiplies(self) -> bool:
        return bool(self.k and self.alpha)

    def has_work(self) -> bool:
        """Apply the rules that come before `alpha` and `beta` are read, in the library's order."""
        given, empty = self.given, not (self.m and self.n)
        for size in "mnk":
            if given[size] < 0:
                raise _invalid(size, f"`{size}` is {given[size]}", "sizes are 0 or more")
        if empty and "computeType" not in given:
            return False
        for name in ("transA", "transB"):
            if given[name] not in (OP_N, OP_T, OP_C):
                raise _invalid(name, f"`{name}` is {given[name]}", "use `ACLBLAS_OP_N` or `ACLBLAS_OP_T`")
        for matrix in (self.a, self.b, self.c):
            _check_leading_dimension(matrix)
        for name in ("alpha", "beta"):
            if not given[name]:
                raise _invalid(name, f"`{name}` is null", "pass the address of a float on the host")
        if given["algo"]:
            raise RefusedError(Status.NOT_SUPPORTED, "algo", "it has only one algorithm", "use `ACLBLAS_GEMM_DEFAULT`")
        self._check_types()
        return not empty

    def changes_c(self) -> bool:
        """Apply the remaining rules."""
        for matrix in (self.a, self.b):
            if self.k and not matrix.pointer:
                raise _invalid(matrix.name, f"`{matrix.name}` is null, and `k` is not 0")
        if self.beta and not self.c.pointer:
            raise _invalid("C", "`C` is null, and `beta` is not 0")
        return bool(self.c.pointer) and (self.multiplies or self.beta != 1)

    def _check_types(self) -> None:
        if self.types != WIDENING and (len(set(self.types)) > 1 or self.a.type not in TYPES):
            a, b, c = (TYPES[each].name if each in TYPES else f"type {each}" for each in self.types)
            culprit = "Atype" if self.a.type not in TYPES else "Btype" if a != b else "Ctype"
            fix = "give all three one type: `ACL_FLOAT16`, `ACL_BF16` or `ACL_FLOAT`"
            raise RefusedError(Status.NOT_SUPPORTED, culprit, f"A is {a}, B is {b} and C is {c}", fix)
        compute = self.given.get("computeType", COMPUTE_32F)
        if compute != COMPUTE_32F and (compute, self.c.type) != (COMPUTE_16F, FLOAT16):
            problem = f"compute type {compute} does not go with {TYPES[self.c.type].name}"
            raise RefusedError(Status.NOT_SUPPORTED, "computeType", problem, "use `ACLBLAS_COMPUTE_32F`")


def _check_leading_dimension(matrix: Matrix) -> None:
    if matrix.ld < max(1, matrix.rows):
        raise _invalid(
            matrix.ld_name,
            f"`{matrix.ld_name}` is {matrix.ld}, but {matrix}, so it must be at least {max(1, matrix.rows)}",
            "count the rows of the matrix as it is stored, before any transposing; "
            "to BLAS, a row-major array is its own transpose",
            "matrices are column-major, and a leading dimension is the number of elements from one column to the next",
        )


def _invalid(parameter: str, problem: str, fix: str = "", why: str = "") -> RefusedError:
    return RefusedError(Status.INVALID_VALUE, parameter, problem, fix, why)
