"""The rewriter's passes for SIMT. `include/ascend_sim/simt/threads.h` has the other half."""

from ascend_sim.toolchain.tokens import Tokens

BUILT_INS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
KINDS_OF_CORE = {"__aicore__", "__vector__", "__cube__", "__mix__"}
DEFAULT_BOUND = 1024
# The C library's versions would store their results where no hook sees it.
STORING_MATHS = ("sincosf", "modff", "frexpf", "remquof")
_BEFORE_VALUES = {"return", "else", "do", "sizeof"}


def rewrite_simt(tokens: Tokens, *, simt: bool) -> None:
    """Runs after the other passes."""
    if not len(tokens) or not (simt or _uses_threads(tokens)):
        return
    for marker in tokens.find("__simt_vf__"):
        end = tokens.end_of_head(marker)
        if tokens.at(end) == "{":
            bound = launch_bound(tokens, range(tokens.statement_start(marker), end))
            tokens[end] += f" ascend_sim_enter_function({bound});"
    for index in tokens.find(*STORING_MATHS):
        if tokens[index] and tokens.at(index - 1) not in ("::", ".", "->"):  # The host's build erases kernels' bodies.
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


def variable_as_function(tokens: Tokens, qualifier: int, name: int, end: int, memory: str) -> None:
    """Outside a function, an on-chip variable has no core to belong to. Each use asks for that of the running one."""
    word, hidden_until = tokens.at(name), 0
    tokens[qualifier], tokens[name], tokens[end] = "inline", f"(&{word}())", f" {{ return {memory}; }}"
    for use in tokens.find(word):
        before = tokens.at(use - 1)
        if use <= max(name, hidden_until) or before in (".", "->"):
            continue
        is_pointer = before in "*&" and tokens.at(name + 1) == "[" and tokens.at(use + 1) in "=,)"
        is_pointer = is_pointer and tokens.at(use - 2).isidentifier() and tokens.at(use - 2) not in _BEFORE_VALUES
        if is_pointer or (before.isidentifier() and before not in _BEFORE_VALUES):
            hidden_until = _end_of_scope(tokens, use)
        else:
            tokens[use] += "()"


def _end_of_scope(tokens: Tokens, declared: int) -> int:
    """A name that is declared between parentheses lasts through the body that follows them."""
    closer = next((index for index in tokens.outermost(declared) if tokens.at(index) in ")}"), len(tokens))
    end = tokens.end_of_head(closer) if tokens.at(closer) == ")" else closer
    return tokens.closer(end) if tokens.at(end) == "{" else end


def _uses_threads(tokens: Tokens) -> bool:
    heads = (range(tokens.statement_start(index), tokens.end_of_head(index)) for index in tokens.find("__global__"))
    return (
        tokens.has("__simt_vf__", "__simt_callee__")
        or any(tokens.at(index + 1) == "." and tokens.at(index + 2) in "xyz" for index in tokens.find(*BUILT_INS))
        or any("simt_api" in file.parts for file in tokens.system_files)
        or any(KINDS_OF_CORE.isdisjoint(map(tokens.at, head)) for head in heads)
    )
