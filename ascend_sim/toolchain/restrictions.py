"""Refuses the parts of C++ that g++ accepts, and that the vendor's documentation rules out for device code."""

import re
from collections.abc import Mapping

from ascend_sim.toolchain.functions import AICORE, EXECUTION_SPACES, HOST, KERNEL, SIMD_VF, SIMT_CALLEE, SIMT_VF
from ascend_sim.toolchain.rewrite import ATTRIBUTES
from ascend_sim.toolchain.rewrite_simt import BUILT_INS, KINDS_OF_CORE
from ascend_sim.toolchain.tokens import Tokens

# Any other type might be an alias, or a template's parameter, that brings an address space with it.
_PLAIN_POINTER = re.compile(
    r"(?:(?:u?int\d+_t|size_t|char|short|int|long|(?:un)?signed|float|double|bool|void|half|bfloat16_t"
    r"|const|volatile) )+(?:[*&]|\w+ \[)"
)
_REFERENCE = re.compile(r"&(?: \w+)?$")
_OF_THE_CORE = {"GetBlockIdx": "blockIdx.x", "GetBlockNum": "gridDim.x"}
_LIBRARY_SYMBOL = re.compile(r"_Z(?:NK?)?St(\d+)(\w+)")
_ONLY_ABOUT_TYPES = {"move", "forward", "addressof", "numeric_limits", "initializer_list", "integral_constant"}
_INSTEAD = {"throw": "return a status, or use `assert`", "typeid": "compare types with `std::is_same_v`"}
_ALSO_IN_ASCEND_C = {"min", "max", "tuple", "make_tuple", "get"}


def check_declarations(tokens: Tokens, *, simt: bool) -> None:
    _refuse_virtual(tokens)
    for marker in tokens.find(SIMT_VF, SIMD_VF):
        _check_vector_function(tokens, marker)
    if not simt:
        _check_built_ins(tokens)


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


def has_only_cores(tokens: Tokens) -> bool:
    """Are there kernels, and is none a SIMT kernel? Otherwise an `__aicore__` function may run in a thread."""
    kernels = [set(map(tokens.at, _head(tokens, marker))) for marker in tokens.find(KERNEL)]
    return bool(kernels) and all(head & KINDS_OF_CORE for head in kernels)


def _library_name(symbol: str) -> str:
    """Of a function in `std`, or of a member's class. The functions that come from C have plain names."""
    mangled = _LIBRARY_SYMBOL.match(symbol)
    return mangled[2][: int(mangled[1])] if mangled else symbol


def _check_vector_function(tokens: Tokens, marker: int) -> None:
    sort, head = tokens.at(marker), _head(tokens, marker)
    openers = (index for index in tokens.outermost(marker, head.stop) if tokens.at(index) == "(")
    opener = next((index for index in openers if tokens.at(index - 1) not in ATTRIBUTES), None)
    if opener is None:
        return
    if {"void", "auto"}.isdisjoint(map(tokens.at, range(head.start, opener))):
        raise tokens.error(marker, f"a `{sort}` function must return `void`", fix="write results to UB")
    for parameter in tokens.split(opener + 1, tokens.closer(opener)):
        words = " ".join(map(tokens.at, parameter)).partition(" = ")[0]
        if _PLAIN_POINTER.match(words) or (sort == SIMD_VF and _REFERENCE.search(words)):
            spaces = "`__ubuf__`" if sort == SIMD_VF else "`__gm__` or `__ubuf__`"
            message = f"a `{sort}` function cannot reach its caller's variables by pointer or reference"
            raise tokens.error(parameter.start, message, fix=f"pass it by value, or as a pointer marked {spaces}")


def _check_built_ins(tokens: Tokens) -> None:
    """A core knows its block, and a thread knows its place in the grid. Neither can ask the other's question."""
    only_cores = has_only_cores(tokens)
    own_names = {tokens.at(index + 1) for index in tokens.find("dim3")}
    for use in tokens.find(*set(BUILT_INS) - own_names, *_OF_THE_CORE):
        name, before, after = tokens.at(use), tokens.at(use - 1), tokens.at(use + 1)
        if before in (".", "->"):
            continue
        marks = {tokens.at(index) for brace in tokens.enclosing_braces(use) for index in _head(tokens, brace)}
        in_thread = bool(marks & {SIMT_VF, SIMT_CALLEE})
        if name in _OF_THE_CORE and after == "(" and in_thread:
            raise tokens.error(use, f"a thread cannot call `{name}`", fix=f"use `{_OF_THE_CORE[name]}`")
        on_core = marks & {*KINDS_OF_CORE - {AICORE}, SIMD_VF} or (only_cores and AICORE in marks)
        if name in BUILT_INS and after == "." and on_core and not in_thread:
            fix = f"use `GetBlockIdx()`; threads run in a `{SIMT_VF}` function, or a kernel marked only `{KERNEL}`"
            raise tokens.error(use, f"`{name}` exists only in SIMT code, and this code runs once on each core", fix=fix)


def _head(tokens: Tokens, within: int) -> range:
    return range(tokens.statement_start(within), tokens.end_of_head(within))


def _refuse_virtual(tokens: Tokens) -> None:
    for index in tokens.find("virtual"):
        head = list(map(tokens.at, _head(tokens, index)))
        is_function = "(" in head
        members = () if is_function else map(tokens.at, tokens.body_of(index))
        if EXECUTION_SPACES.intersection([*head, *members]) - {HOST}:
            what = "virtual functions" if is_function else "virtual inheritance"
            raise tokens.error(index, f"device code has no {what}", fix="choose the type with a template parameter")
