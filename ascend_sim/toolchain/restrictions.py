"""Refuses the parts of C++ that g++ accepts, and that the vendor's documentation rules out for device code."""

import re
from collections.abc import Mapping

from ascend_sim.toolchain.functions import EXECUTION_SPACES, HOST, SIMD_VF, SIMT_VF
from ascend_sim.toolchain.tokens import Tokens

# Any other type might be an alias, or a template's parameter, that brings an address space with it.
_PLAIN_POINTER = re.compile(
    r"(?:(?:u?int\d+_t|size_t|char|short|int|long|(?:un)?signed|float|double|bool|void|half|bfloat16_t"
    r"|const|volatile) )+(?:[*&]|\w+ \[)"
)
_TENSOR_REFERENCE = re.compile(r"(?:const )?(?:\w* ?:: )*LocalTensor <.*> (?:const )?&")
_LIBRARY_SYMBOL = re.compile(r"_Z(?:NK?)?St(\d+)(\w+)")
_ONLY_ABOUT_TYPES = {"move", "forward", "addressof", "numeric_limits", "initializer_list", "integral_constant"}
_INSTEAD = {"throw": "return a status, or use `assert`", "typeid": "compare types with `std::is_same_v`"}
_ALSO_IN_ASCEND_C = {"min", "max", "tuple", "make_tuple", "get"}


def check_declarations(tokens: Tokens) -> None:
    _refuse_virtual(tokens)
    for marker in tokens.find(SIMT_VF, SIMD_VF):
        for parameter in _parameters(tokens, marker):
            words = " ".join(map(tokens.at, parameter))
            if tokens.at(marker) == SIMT_VF and _PLAIN_POINTER.match(words):
                message = f"a `{SIMT_VF}` function cannot reach its caller's variables by pointer or reference"
                fix = "pass a number by value; for a pointer into GM or UB, write `__gm__` or `__ubuf__` first"
                raise tokens.error(parameter.start, message, fix=fix)
            if tokens.at(marker) == SIMD_VF and _TENSOR_REFERENCE.match(words):
                message = f"a `{SIMD_VF}` function cannot take a `LocalTensor` by reference"
                raise tokens.error(parameter.start, message, fix="pass it by value, or pass a `__ubuf__` pointer")


def check_library_use(tokens: Tokens, calls: Mapping[tuple[str, int], set[str]]) -> None:
    """`calls` are the symbols that each line of device code calls, so what the compiler works out is not among them.

    Only a name that is spelt with `std::` counts: without, the vendor's compiler may find a built-in of its own.
    """
    for index in tokens.find("std", "throw", "typeid"):
        symbols, name = calls.get(tokens.place(index)), tokens.at(index + 2)
        if symbols and tokens.at(index) != "std":  # Inferred for `throw`, which needs both a heap and `typeid`.
            raise tokens.error(index, f"device code has no `{tokens.at(index)}`", fix=_INSTEAD[tokens.at(index)])
        if symbols and name not in _ONLY_ABOUT_TYPES and name in map(_library_name, symbols):
            fix = "write it yourself; tensors and arrays hold data, and vector or SIMT calls do the maths"
            fix = f"use `AscendC::Std::{name}`" if name in _ALSO_IN_ASCEND_C else fix
            raise tokens.error(index, f"device code cannot use `std::{name}`, as the C++ library is host code", fix=fix)


def _library_name(symbol: str) -> str:
    """Of a function in `std`, or of a member's class. The functions that come from C have plain names."""
    mangled = _LIBRARY_SYMBOL.match(symbol)
    return mangled[2][: int(mangled[1])] if mangled else symbol


def _parameters(tokens: Tokens, marker: int) -> list[range]:
    openers = (index for index in tokens.outermost(marker, tokens.end_of_head(marker)) if tokens.at(index) == "(")
    opener = next((index for index in openers if not tokens.at(index - 1).startswith("__")), None)
    return [] if opener is None else tokens.split(opener + 1, tokens.closer(opener))


def _refuse_virtual(tokens: Tokens) -> None:
    for index in tokens.find("virtual"):
        head = tokens.original[tokens.statement_start(index) : tokens.end_of_head(index)]
        is_function = "(" in head
        members = () if is_function else map(tokens.at, tokens.body_of(index))
        if EXECUTION_SPACES.intersection([*head, *members]) - {HOST}:
            what = "virtual functions" if is_function else "virtual inheritance"
            raise tokens.error(index, f"device code has no {what}", fix="choose the type with a template parameter")
