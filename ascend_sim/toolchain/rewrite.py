"""Rewrites what Ascend C adds to C++ into plain C++. `include/ascend_sim/kernel.h` has the other half."""

import json
from dataclasses import dataclass

from ascend_sim.chips import Space
from ascend_sim.toolchain.cache import digest
from ascend_sim.toolchain.errors import is_template_library
from ascend_sim.toolchain.local_variables import watch_local_variables
from ascend_sim.toolchain.rewrite_simt import launch_bound, rewrite_simt, variable_as_function
from ascend_sim.toolchain.struct_copies import expose_copies
from ascend_sim.toolchain.tokens import Tokens
from ascend_sim.toolchain.vector_functions import rewrite_vector_functions

ADDRESS_SPACES = {
    "__ubuf__": Space.UB,
    "__cbuf__": Space.L1,
    "__ca__": Space.L0A,
    "__cb__": Space.L0B,
    "__cc__": Space.L0C,
    "__biasbuf__": Space.BIAS,
    "__fbuf__": Space.FIXBUF,
    "__ssbuf__": Space.SSBUF,
}
QUALIFIERS = (
    *("__global__", "__aicore__", "__vector__", "__cube__", "__host__", "__callee__", "__kfc_workspace__"),
    *("__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__", "__gm__", *ADDRESS_SPACES),
)
QUALIFIERS_WITH_ARGUMENTS = ("__mix__", "__schedmode__", "__launch_bounds__", "__maxnreg__", "KERNEL_TASK_TYPE_DEFAULT")
ATTRIBUTES = (*QUALIFIERS_WITH_ARGUMENTS, "__attribute__", "alignas", "decltype", "sizeof", "noexcept")
TYPE_WORDS = {"char", "short", "int", "long", "unsigned", "signed", "float", "double", "bool", "void"}
MODIFIERS = {"const", "volatile", "struct", "typename", "__restrict", "__restrict__"}

# Cube and vector cores of one block, and whether they can signal each other.
TASK_TYPES = {
    "KERNEL_TYPE_AIV_ONLY": ("vector", 0, 1),
    "KERNEL_TYPE_AIC_ONLY": ("cube", 1, 0),
    "KERNEL_TYPE_MIX_AIV_1_0": ("mix", 0, 1),
    "KERNEL_TYPE_MIX_AIC_1_0": ("mix", 1, 0),
    "KERNEL_TYPE_MIX_AIC_1_1": ("mix", 1, 1),
    "KERNEL_TYPE_MIX_AIC_1_2": ("mix", 1, 2),
}
CUBE_WORDS = {"Mmad", "Matmul", "LoadData", "Fixpipe", "asc_mmad", "__cbuf__", "ascend_sim_is_cube"}


@dataclass(frozen=True)
class Definition:
    """A kernel that the source defines."""

    name: str
    is_template: bool
    scope: str = ""


@dataclass(frozen=True)
class Rewritten:
    kernels: list[Definition]
    copies_as_calls: bool  # The device build needs that: see `struct_copies`.


def rewrite(tokens: Tokens, *, device: bool, simt: bool) -> Rewritten:
    """Rewrite in place."""
    for index in tokens.find(*QUALIFIERS):
        tokens[index] = ""
    for index in tokens.find(*QUALIFIERS_WITH_ARGUMENTS):
        if tokens.at(index + 1) != "(":
            raise tokens.error(index, f"`{tokens.at(index)}` needs arguments in parentheses")
        tokens.erase(range(index, tokens.closer(index + 1) + 1))
    for index in tokens.find("printf"):
        tokens[index] = "ascend_sim_printf"
    _matmul_namespace(tokens)
    rewrite_vector_functions(tokens)
    for index in tokens.find(*ADDRESS_SPACES):
        _on_chip_variables(tokens, index)
    if device:
        watch_local_variables(tokens)
    for index in tokens.find("<<<"):
        _launch(tokens, index)
    kernels = (_kernel(tokens, index, device=device, simt=simt) for index in tokens.find("__global__"))
    definitions = [kernel for kernel in kernels if kernel]
    copies_as_calls = expose_copies(tokens)
    rewrite_simt(tokens, simt=simt)
    for index in () if device else tokens.find("__aicore__"):
        _drop_device_body(tokens, index)
    return Rewritten(definitions, copies_as_calls)


def _drop_device_body(tokens: Tokens, marker: int) -> None:
    """Without `__NPU_ARCH__` a device function may not compile, and the host has no use for it."""
    for index in tokens.outermost(marker):
        if tokens.at(index) == ";":
            return
        if tokens.at(index) == "{" and tokens.at(index - 1) in (")", "}", "const", "noexcept"):
            head = tokens.original[tokens.statement_start(marker) : index]
            needed = {"__host__", "__global__", "constexpr", "auto"}.intersection(head)
            if not needed and tokens[index] == "{":
                tokens.erase(range(index + 1, tokens.closer(index)))
                tokens[index] = '{ ::ascend_sim::issue("device function"); __builtin_trap();'
            return


def _matmul_namespace(tokens: Tokens) -> None:
    """`matmul` is another name of `AscendC`. Declaring that would take the name from the learner's own kernel."""
    uses = [
        index for index in tokens.find("matmul") if tokens.at(index + 1) == "::" or tokens.at(index - 1) == "namespace"
    ]
    if all(tokens.at(index + 1) != "{" for index in uses):
        for index in uses:
            tokens[index] = "AscendC"


def _launch(tokens: Tokens, start: int) -> None:
    """`k<<<c>>>(a)` becomes `k(a), launch(c)`, so that we never have to find where `k` starts."""
    if tokens.at(start - 1) == "operator":
        return
    for end in tokens.outermost(start):
        if [tokens.at(end + step) for step in range(4)] == [">", ">", ">", "("]:
            configuration = tokens.text(range(start + 1, end))
            tokens.erase(range(start, end + 3))
            tokens[tokens.closer(end + 3)] += f", ::ascend_sim_claim(), ::ascend_sim::launch({configuration})"
            _keep_branch_whole(tokens, start, tokens.closer(end + 3))
            return
        if tokens.at(end) == ";":
            break
    raise tokens.error(start, "a launch is written `kernel<<<blocks, nullptr, stream>>>(arguments)`")


def _keep_branch_whole(tokens: Tokens, start: int, last: int) -> None:
    """In `c ? j<<<1>>>() : k<<<1>>>()`, our commas would end the second branch early."""
    colon = start
    while colon > 0 and tokens.at(colon) not in (":", ";", "{", "}", ")"):
        colon -= 1
    if tokens.at(colon) == ":" and "::ascend_sim::launch(" in tokens[colon - 1]:
        tokens[colon] += "("
        tokens[last] += ")"


def _on_chip_variables(tokens: Tokens, qualifier: int) -> None:
    """An address space on an array or a plain variable allocates it there."""
    start = tokens.statement_start(qualifier)
    before = [
        tokens.at(index) for index in tokens.outermost(start, qualifier) if tokens.at(index - 1) not in ATTRIBUTES
    ]
    if any(word in ("typedef", "using", "return") or not (word.isidentifier() or word in "::") for word in before):
        return
    end = next((index for index in tokens.outermost(qualifier) if tokens.at(index) in ";{)"), len(tokens))
    for declarator in tokens.split(qualifier + 1, end):
        name, stop = _declared_name(tokens, declarator)
        if name is None or {"*", "&"} & {tokens.at(index) for index in tokens.outermost(declarator.start, name)}:
            return
        if tokens.at(stop) == "(":
            return
        if tokens.at(end) != ";" or any(tokens.at(index) == "=" for index in tokens.outermost(stop, declarator.stop)):
            raise tokens.error(name, f"a `{tokens.at(qualifier)}` variable cannot have an initial value")
        for index in range(start, name):
            if tokens.at(index) in ("static", "extern"):
                tokens[index] = ""
        identity = int(digest(*tokens.place(name), tokens.at(name))[:12], 16)
        memory = (
            f'::ascend_sim::OnChip{{"{ADDRESS_SPACES[tokens.at(qualifier)].name}", "{tokens.at(name)}", {identity}}}'
        )
        if _at_namespace_scope(tokens, start):
            if declarator.stop != end:
                message = f"ascend-sim cannot run a list of `{tokens.at(qualifier)}` variables outside a function yet"
                raise tokens.error(name, message, "not-implemented", "declare them one by one")
            variable_as_function(tokens, qualifier, name, end, memory)
        else:
            tokens[name] = f"(&{tokens.at(name)})"
            tokens[declarator.stop - 1] += f" = {memory}"


def _heading(tokens: Tokens, brace: int) -> list[str]:
    return [word for word in tokens.original[tokens.statement_start(brace) : brace] if word != "inline"]


def _at_namespace_scope(tokens: Tokens, position: int) -> bool:
    headings = (_heading(tokens, brace) for brace in tokens.enclosing_braces(position))
    return all(words[:1] == ["namespace"] or words == ["extern", '"C"'] for words in headings)


def _scope(tokens: Tokens, position: int) -> str:
    """`a::b::` inside those namespaces."""
    headings = (_heading(tokens, brace) for brace in tokens.enclosing_braces(position))
    return "".join(f"{''.join(words[1:])}::" for words in headings if words[:1] == ["namespace"] and words[1:])


def _declared_name(tokens: Tokens, declaration: range) -> tuple[int | None, int]:
    """The last word before any `[`, `=` or `(`, and the index that the search stopped at."""
    name, angles = None, 0
    for index in tokens.outermost(declaration.start, declaration.stop):
        word = tokens.at(index)
        angles = max(0, angles + tokens.angle(index))
        if angles <= 0 and word in "[=(" and tokens.at(index - 1) not in ATTRIBUTES:
            return name, index
        if angles <= 0 and word.isidentifier() and word not in (*ATTRIBUTES, *QUALIFIERS, *MODIFIERS):
            name = index
    return name, declaration.stop


def _kernel(tokens: Tokens, marker: int, *, device: bool, simt: bool) -> Definition | None:
    """The body moves into a local struct. The kernel itself is left to hand on its arguments."""
    end = next((index for index in tokens.outermost(marker) if tokens.at(index) in ";{"), len(tokens))
    name, opener = _declared_name(tokens, range(marker, end))
    if tokens.at(end) != "{" or name is None or tokens.at(opener) != "(":
        return None
    start = tokens.statement_start(marker)
    head = {tokens.at(index): index for index in range(start, end)}
    if "void" not in tokens.original[start:name] + tokens.original[tokens.closer(opener) : end]:
        raise tokens.error(name, f"kernel `{tokens.at(name)}` must return `void`", fix="write results to GM")
    closer, last = tokens.closer(opener), tokens.closer(end)
    declarations = [] if tokens.text(range(opener + 1, closer)).strip() == "void" else tokens.split(opener + 1, closer)
    names = [_parameter_name(tokens, declaration) for declaration in declarations]
    kind, cube, vector = _cores(tokens, head, range(end, last), simt=simt)
    file, line = tokens.place(name)
    about = {"name": tokens.at(name), "kind": kind, "parameters": names, "file": file, "line": line}
    bound = launch_bound(tokens, range(start, end))

    for index in range(end, last):
        if tokens.at(index) in ("__func__", "__FUNCTION__"):
            tokens[index] = f'"{tokens.at(name)}"'
    if not device:
        tokens.erase(range(end + 1, last))
    tokens[end] = (
        f"{{ struct ascend_sim_kernel {{ enum : long {{ ascend_sim_cube = ({cube}), ascend_sim_vector = ({vector}),"
        f" ascend_sim_bound = ({bound}) }};"
        f" static const char* ascend_sim_about() {{ return {json.dumps(json.dumps(about))}; }}"
        f" static void ascend_sim_body({tokens.text(range(opener + 1, closer))}) {{"
    )
    for declaration, parameter in zip(declarations, names, strict=True):
        if "__kfc_workspace__" in map(tokens.at, declaration):
            tokens[end] += f" ::AscendC::SetSysWorkspace((uint8_t*){parameter});"
    tokens[last] = f"}} }}; ::ascend_sim::Entry<ascend_sim_kernel>::call({', '.join(names)}); }}"
    if is_template_library(file):
        return None
    return Definition(tokens.at(name), tokens.at(start) == "template", _scope(tokens, start))


def _parameter_name(tokens: Tokens, declaration: range) -> str:
    """Gives the parameter a name if it has none."""
    name, stop = _declared_name(tokens, declaration)
    words = [tokens.at(index) for index in range(declaration.start, name or 0)]
    has_type = any(word not in (*QUALIFIERS, *MODIFIERS) for word in words) and words[-1] != "::"
    if name is not None and has_type and tokens.at(name) not in TYPE_WORDS:
        return tokens.at(name) + "..." * (words[-1] == "...")
    tokens[stop - 1] += f" unnamed{declaration.start}"
    return f"unnamed{declaration.start}"


def _arguments_of(tokens: Tokens, qualifier: int) -> list[str]:
    pieces = tokens.split(qualifier + 2, tokens.closer(qualifier + 1))
    spelt = ["".join(f"{word} " if word[-1].isalnum() else word for word in map(tokens.at, piece)) for piece in pieces]
    return [argument.strip() for argument in spelt] or [""]


def _cores(tokens: Tokens, head: dict[str, int], body: range, *, simt: bool) -> tuple[str, int | str, int | str]:
    if "__mix__" in head:
        ratio = _arguments_of(tokens, head["__mix__"])
        if len(ratio) != 2:
            raise tokens.error(head["__mix__"], "`__mix__` takes two numbers: cube cores and vector cores per block")
        return "mix", ratio[0], ratio[1]
    if "__vector__" in head:
        return TASK_TYPES["KERNEL_TYPE_AIV_ONLY"]
    if "__cube__" in head:
        return TASK_TYPES["KERNEL_TYPE_AIC_ONLY"]
    for index in body:
        if tokens.at(index) == "KERNEL_TASK_TYPE_DEFAULT":
            task_type = _arguments_of(tokens, index)[0]
            if task_type not in TASK_TYPES:
                raise tokens.error(index, f"unknown task type `{task_type}`: choose one of {', '.join(TASK_TYPES)}")
            return TASK_TYPES[task_type]
    if simt or "__aicore__" not in head:
        return "simt", 0, 1
    # The vendor's compiler infers the kind from the calls made. We look at the whole file.
    return TASK_TYPES["KERNEL_TYPE_MIX_AIC_1_2" if tokens.has(*CUBE_WORDS) else "KERNEL_TYPE_AIV_ONLY"]
