"""Refuses the calls that device code cannot make: those that qualifiers forbid, recursion, and the C++ library.

g++ has resolved the overloads and templates, so the calls are read from the device build's assembly.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from typing import NamedTuple

from ascend_sim.findings import CompileError, Finding, Location
from ascend_sim.toolchain.errors import MOST_ERRORS, rooted
from ascend_sim.toolchain.functions import (
    AICORE,
    CALLEE,
    HOST,
    KERNEL,
    SIMD_CALLEE,
    SIMD_VF,
    SIMT_CALLEE,
    SIMT_VF,
    Function,
    functions_by_line,
)
from ascend_sim.toolchain.restrictions import check_library_use, has_only_cores
from ascend_sim.toolchain.tokens import Tokens

# What each sort of function may call. The first is the qualifier to advise.
_FROM_CORE = (AICORE, CALLEE, SIMD_VF, SIMT_VF, SIMT_CALLEE)
MAY_CALL = {
    SIMD_VF: (SIMD_CALLEE, CALLEE),
    SIMT_VF: (SIMT_CALLEE, CALLEE),
    SIMD_CALLEE: (SIMD_CALLEE, CALLEE),
    SIMT_CALLEE: (SIMT_CALLEE, CALLEE),
    KERNEL: _FROM_CORE,
    AICORE: _FROM_CORE,
    CALLEE: (CALLEE,),
    HOST: (HOST, KERNEL),
}

_FILE = re.compile(r'\t\.file (\d+) "(.*)"')
_ALIAS = re.compile(r"\t\.set\t(\S+),(\S+)")
_SYMBOL = re.compile(r"\t\.type\t(?!_Z41__static_init|_GLOBAL_)(\S+), .function\n")
_LINE = re.compile(r"\t\.loc (\d+) (\d+)")
_LINE_OR_CALL = re.compile(r"\n\t(?:\.loc (\d+) (\d+)|(?:call\t\*?|bl\t|adrp\t\w+, :got:)(?![*_]_)([^\s@]+))")
_LOCAL = re.compile(r"_ZZ(?!(?!Z).*15ascend_sim_body)")  # A lambda or a local class's member, but not a kernel's body.


class _Call(NamedTuple):
    caller: Function
    callee: Function
    file: str
    line: int


def check_calls(tokens: Tokens, assembly: str, *, simt: bool) -> None:
    graph = _CallGraph(tokens, assembly, simt=simt)
    refused = list(graph.refused_calls())
    # A helper that lacks its qualifier is one mistake, whatever it calls in turn.
    unmarked = {call.callee for call in refused if not call.callee.qualifiers}
    causes = sorted((call for call in refused if call.caller not in unmarked), key=lambda call: call[2:], reverse=True)
    if firsts := {call.callee: call for call in causes}:
        calls = sorted(firsts.values(), key=lambda call: call[2:])
        raise CompileError([_finding(call) for call in calls[:MOST_ERRORS]])
    # The vendor's own SIMT kernels recurse.
    if not simt and has_only_cores(tokens) and (cycle := graph.recursion()):
        why = "the vendor lists recursion at run time among the things that device code does not support"
        fix = "write a loop, or make the depth a template parameter and end it with `if constexpr`"
        raise CompileError([Finding("compile", "error", "device code calls itself", cycle, why=why, help=fix)])
    check_library_use(tokens, graph.calls_by_line())


class _CallGraph:
    def __init__(self, tokens: Tokens, assembly: str, *, simt: bool) -> None:
        self._assembly, self._simt = assembly, simt
        self._functions = functions_by_line(tokens)
        theirs = {rooted(file) for file in tokens.files}
        files = {number: rooted(_unescaped(name)) for number, name in _FILE.findall(assembly)}
        self._files = {number: name for number, name in files.items() if name in theirs}
        self._aliases = dict(_ALIAS.findall(assembly))
        # The learner's symbols: where the code of each starts, and the function that it was made from.
        self._symbols: dict[str, tuple[int, Function | None]] = {}
        for symbol in _SYMBOL.finditer(assembly):
            first = _LINE.search(assembly, symbol.end())
            if first and first[1] in self._files and assembly.find("\t.size\t", symbol.end(), first.start()) < 0:
                function = None if _LOCAL.match(symbol[1]) else self._function_at(*first.groups())
                self._symbols[symbol[1]] = symbol.end(), function

    def refused_calls(self) -> Iterator[_Call]:
        """A function with no side of its own, such as a lambda or an implicit constructor, takes its caller's."""
        waiting = [
            (symbol, own, own.file, own.line) for symbol, (_, own) in self._symbols.items() if own and _sort(own)
        ]
        seen = set()
        while waiting:
            symbol, owner, file, line = waiting.pop()
            if (symbol, _sort(owner)) in seen:
                continue
            seen.add((symbol, _sort(owner)))
            caller, inlined = owner, [owner]
            for here, here_line, called in self._steps(symbol):
                if here and here.is_inlined and _sort(here) and here not in inlined:
                    # The lines do not say which of the functions so far made this call.
                    if not any(self._may_call(each, here) for each in inlined):
                        yield _Call(caller, here, file, line)
                    inlined.append(here)
                if here:
                    caller, file, line = here if here in inlined else owner, here.file, here_line
                if called in self._symbols:
                    callee = self._symbols[called][1]
                    if callee and not self._may_call(caller, callee):
                        yield _Call(caller, callee, file, line)
                    elif not (callee and _sort(callee)) and _sort(caller) != HOST:
                        waiting.append((called, caller, file, line))

    def recursion(self) -> list[Location]:
        """The calls of one cycle that device code reaches."""
        calls = {
            symbol: {
                called: Location(file, line, "this call leads back here") for file, line, called in steps if called
            }
            for symbol, steps in self._device_code.items()
        }
        try:
            TopologicalSorter(calls).prepare()
        except CycleError as error:
            return [calls[caller][called] for called, caller in pairwise(error.args[1])]
        return []

    def calls_by_line(self) -> dict[tuple[str, int], set[str]]:
        """Each line that device code reaches, with the symbols that it calls."""
        lines = defaultdict(set)
        for file, line, called in chain.from_iterable(self._device_code.values()):
            lines[file, line].add(called)
        return lines

    @cached_property
    def _device_code(self) -> dict[str, list[tuple[str, int, str]]]:
        """The steps of each symbol that it reaches, but not those of `constexpr` functions, which may never run."""
        reached: dict[str, list[tuple[str, int, str]]] = {}
        waiting = [symbol for symbol, (_, own) in self._symbols.items() if own and _sort(own) not in (HOST, None)]
        while waiting:
            if (symbol := waiting.pop()) not in reached:
                steps = self._steps(symbol)
                reached[symbol] = [(at.file, line, called) for at, line, called in steps if at and not at.is_constexpr]
                waiting += (called for _, _, called in reached[symbol] if called in self._symbols)
        return reached

    def _steps(self, symbol: str) -> Iterator[tuple[Function | None, int, str]]:
        """Each change of line, and each call."""
        start = self._symbols[symbol][0]
        place = here = None
        for file, line, called in _LINE_OR_CALL.findall(self._assembly, start, self._assembly.find("\t.size\t", start)):
            if not called and (file, line) != place:
                place, here = (file, line), self._function_at(file, line)
                yield here, int(line), ""
            elif place and called:
                yield here, int(place[1]), self._aliases.get(called, called)

    def _function_at(self, file_number: str, line: str) -> Function | None:
        return self._functions.get((self._files.get(file_number, ""), int(line)))

    def _may_call(self, caller: Function, callee: Function) -> bool:
        allowed = {each for sort in _sorts(caller) for each in MAY_CALL[sort]}
        if self._simt and SIMT_CALLEE in allowed:  # There, all device code is SIMT code.
            allowed.add(AICORE)
        offered = {KERNEL} if KERNEL in callee.qualifiers else callee.qualifiers or {HOST}
        return callee.is_constexpr or not allowed.isdisjoint(offered)


def _sorts(function: Function) -> list[str]:
    """Beside another qualifier, `__aicore__` only says that the function is for the device."""
    sorts = [sort for sort in MAY_CALL if sort in function.qualifiers]
    return [sort for sort in sorts if sort != AICORE] or sorts or [HOST]


def _sort(function: Function) -> str | None:
    """None if it serves both the host and the device."""
    on_device = bool(function.qualifiers - {HOST})
    on_both = (on_device and HOST in function.qualifiers) or (function.is_constexpr and not on_device)
    return None if on_both else _sorts(function)[0]


def _unescaped(name: str) -> str:
    return name.encode().decode("unicode_escape").encode("latin-1").decode(errors="surrogateescape")


def _finding(call: _Call) -> Finding:
    caller, callee = call.caller, call.callee
    sort, name = _sorts(caller)[0], f"`{callee.name}`"
    needed, has = MAY_CALL[sort][0], next(iter(each for each in MAY_CALL if each in callee.qualifiers), HOST)
    if has == KERNEL:
        what, why = "a kernel", "only host code can start a kernel"
        fix = f"move the work of {name} into a function marked `{needed}`, and call that"
    elif sort == HOST:
        what, why = "a device function", "a function without a qualifier is host code, and cannot call device code"
        fix = f"if `{caller.name}` is meant for the device, mark it `{AICORE}`"
        fix += f"; if {name} is meant for both sides, mark it `{HOST} {AICORE}`" * (has == AICORE)
    elif has == HOST:
        what, why = "a host function", f"a function with no qualifier, or only `{HOST}`, is compiled for the host alone"
        fix = f"write `{needed}` before the definition of {name}"
        fix += f", or `{HOST} {AICORE}` if host code calls it too" * (needed == AICORE)
    elif needed == AICORE:
        what, why = f"marked `{has}`", f"only a `{SIMD_VF}` function, or another `{has}` function, can call it"
        fix = f"call it from a `{SIMD_VF}` function or, if it uses no registers, mark it `{AICORE}` instead"
    else:
        what = f"marked `{has}`"
        why = f"a `{sort}` function can call only functions marked `{'` or `'.join(MAY_CALL[sort])}`"
        fix = f"mark {name} `{needed}` instead, or give `{caller.name}` a copy that is marked so"
    locations = [Location(call.file, call.line, "called here"), Location(callee.file, callee.line, "defined here")]
    who = {HOST: "host code", KERNEL: "device code", AICORE: "device code"}.get(sort, f"a `{sort}` function")
    message = f"{who} calls {name}, which is {what}"
    return Finding("compile", "error", message, locations, why=why, help=fix)
