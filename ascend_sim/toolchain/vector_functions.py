"""Rewrites `__simd_vf__` functions. `include/ascend_sim/registers/steps.h` has the other half."""

import re

from ascend_sim.toolchain.tokens import Tokens

INSIDE = {"printf": "ascend_sim_vf_printf", "asc_dump": "asc_dump_reg", "asc_dump_ubuf": "asc_dump_reg"}
_COUNTS_WITH_LOOPS = re.compile(r"asc_(update_addr|create_iter)_reg_b\d+")
DEEPEST_LOOP = 4


def rewrite_vector_functions(tokens: Tokens) -> None:
    for marker in tokens.find("__simd_vf__", "__simd_callee__"):
        head = []
        for index in tokens.outermost(marker):
            head.append(index)
            if tokens.at(index) in ";{":
                break
        if tokens.at(head[-1]) != "{":
            continue
        if tokens.at(marker) == "__simd_vf__":
            guard = f'ascend_sim_function("{_name(tokens, head)}", __builtin_frame_address(0))'
            tokens[head[-1]] += f" ::ascend_sim::registers::VectorFunction {guard};"
        _rewrite_body(tokens, head[-1])


def _name(tokens: Tokens, head: list[int]) -> str:
    """The word before the parameters, or before a specialisation's template arguments."""
    words = (tokens.at(index - 1) for index in head if tokens.at(index) in "(<")
    return next((word for word in words if word.isidentifier() and not word.startswith("__")), "asc_vf_call")


def _rewrite_body(tokens: Tokens, opener: int) -> None:
    loops: list[tuple[int, int]] = []  # The opening parenthesis and the last token of each loop around here.
    for index in range(opener, tokens.closer(opener)):
        word = tokens.at(index)
        loops = [loop for loop in loops if loop[1] >= index]
        if word in INSIDE:
            tokens[index] = INSIDE[word]
        elif word == "for" and tokens.at(index + 1) == "(":
            loops.append((index + 1, _statement_end(tokens, index)))
        elif _COUNTS_WITH_LOOPS.fullmatch(word) and tokens.at(index + 1) == "(":
            counters = [f"int64_t({_counter(tokens, start)})" for start, _ in reversed(loops[-DEEPEST_LOOP:])]
            tokens[index + 1] += f"::ascend_sim::registers::Loops{{{{{', '.join(counters)}}}}}, "


def _statement_end(tokens: Tokens, start: int) -> int:
    end = next((index for index in tokens.outermost(start) if tokens.at(index) in ";{"), start)
    return tokens.closer(end) if tokens.at(end) == "{" else end


def _counter(tokens: Tokens, opener: int) -> str:
    end = next(index for index in tokens.outermost(opener + 1) if tokens.at(index) in "=;{)")
    if tokens.at(end) not in "={":
        fix = "write it as `for (uint16_t i = 0; i < n; ++i)`"
        raise tokens.error(opener, "an address register follows the counters of its loops, and this has none", fix=fix)
    return tokens.at(end - 1)
