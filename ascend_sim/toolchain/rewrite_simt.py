"""The rewriter's passes for SIMT. `include/ascend_sim/simt/threads.h` has the other half."""

from ascend_sim.toolchain.tokens import Tokens

BUILT_INS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
KINDS_OF_CORE = {"__aicore__", "__vector__", "__cube__", "__mix__"}
DEFAULT_BOUND = 1024
# The C library's versions would store their results where no hook sees it.
STORING_MATHS = ("sincosf", "modff", "frexpf", "remquof")


def rewrite_simt(tokens: Tokens, *, simt: bool) -> None:
    """Runs after the other passes."""
    if not len(tokens) or not (simt or _uses_threads(tokens)):
        return
    for marker in tokens.find("__simt_vf__"):
        end = _end_of_head(tokens, marker)
        if tokens.at(end) == "{":
            bound = launch_bound(tokens, range(tokens.statement_start(marker), end))
            tokens[end] += f" ascend_sim_enter_function({bound});"
    for index in tokens.find(*STORING_MATHS):
        if tokens.at(index - 1) not in ("::", ".", "->"):
            tokens[index] = f"ascend_sim_{tokens.at(index)}"
    tokens[0] = f"using namespace ::ascend_sim::threads::simt; {tokens[0]}"


def launch_bound(tokens: Tokens, head: range) -> str:
    """An expression for the most threads that a function with this head can start."""
    given = [index for index in head if tokens.at(index) in ("__launch_bounds__", "__maxnreg__")]
    if not given:
        return str(DEFAULT_BOUND)
    if len(given) > 1:
        raise tokens.error(given[1], "a function takes either `__launch_bounds__` or `__maxnreg__`, once")
    words = map(tokens.at, range(given[0] + 1, tokens.closer(given[0] + 1) + 1))
    argument = "".join(f"{word} " if word[-1].isalnum() else word for word in words)
    return f"::ascend_sim::threads::bound_of_registers{argument}" if tokens.at(given[0]) == "__maxnreg__" else argument


def _uses_threads(tokens: Tokens) -> bool:
    heads = (range(tokens.statement_start(index), _end_of_head(tokens, index)) for index in tokens.find("__global__"))
    return (
        any(True for _ in tokens.find("__simt_vf__", "__simt_callee__"))
        or any(tokens.at(index + 1) == "." and tokens.at(index + 2) in "xyz" for index in tokens.find(*BUILT_INS))
        or any("simt_api" in file.parts for file in tokens.system_files)
        or any(KINDS_OF_CORE.isdisjoint(map(tokens.at, head)) for head in heads)
    )


def _end_of_head(tokens: Tokens, start: int) -> int:
    return next((index for index in tokens.outermost(start) if tokens.at(index) in ";{"), len(tokens))
