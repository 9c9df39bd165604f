"""Breaks our own sample kernels in one place at a time, and sees what the simulator makes of each mutant.

    python tests/findings/mutation.py [--sample N] [--verbose] [NAME...]

It exits with 1 if a mutant escapes: if it has no finding, and yet its result depends on the order of execution.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ascend_sim
from ascend_sim.chips import DEFAULT_ARCH
from ascend_sim.findings import CompileError, render
from ascend_sim.kernels import Library
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

ROOT = Path(__file__).parents[2]
ORDERS = 8
TIMEOUT = 10
VERDICTS = FLAGGED, ELSEWHERE, WRONG, HARMLESS, ESCAPED = (
    *("flagged at a right line", "flagged elsewhere", "wrong result", "harmless", "escaped"),
)


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).standard_normal(shape).astype(dtype)


# For sources that have no `main`: the launch, the inputs, the output's shape, and the numbers after it.
LAUNCHES = {
    "add": (4, (normal(32768), normal(32768)[::-1]), 32768, (32768,)),
    "gather": ((4, 256), (normal(1000), np.arange(1000, dtype=np.int32) * 7 % 1000), 1000, (1000,)),
    "matmul": (2, (normal(256, 256, dtype=np.float16),) * 2, (256, 256), (256,)),
    "softmax": (2, (normal(60, 136),), (60, 136), (60, 136)),
    "transpose": (((2, 2), (32, 8)), (normal(64, 64),), (64, 64), (64,)),
}

SYNCHRONISES = (
    r"SetFlag|WaitFlag|PipeBarrier|EnQue|DeQue|FreeTensor|SyncAll|LocalMemBar|DataSyncBarrier|InitSocState|asc_sync\w*"
    r"|asc_mem_bar|asc_lock|asc_unlock|Mutex::\w+|asc_threadfence|aclrtSynchronize\w+|aclrtStreamWaitEvent"
)
LAST_ARGUMENT = r"(?<=, )([\w .*/+-]+(?:sizeof\(\w+\))?)(?=\);)"
# A sort of mutation, the lines that it applies to, what it replaces there, and with what.
RULES = [
    ("synchronisation", rf"(?:{SYNCHRONISES})\b", r"^(\s*)(?!if|for|while|else)\S[^{}]*;", r"\1;"),
    ("synchronisation", r"SetFlag|WaitFlag", r"HardEvent::(\w+)_(\w+)", r"HardEvent::\2_\1"),
    ("synchronisation", r"SetFlag|WaitFlag", r">\((\w+)\)", r">(\1 ^ 1)"),
    ("synchronisation", r"PipeBarrier", r"PIPE_ALL", "PIPE_MTE2"),
    ("size", r"", r" \* sizeof\(\w+\)", ""),
    ("size", r"^\s*(?:[\w.]*[A-Z]\w*|asc_\w+)(?:<.*>)?\(", LAST_ARGUMENT, r"(\1) / 2"),
    ("size", r"^\s*(?:[\w.]*[A-Z]\w*|asc_\w+)(?:<.*>)?\(", LAST_ARGUMENT, r"(\1) * 2"),
    ("size", r"^\s*__\w+__ \w+ \w+\[", r"(?<=\[)([^\[\]]+)(?=\])", r"(\1) / 2"),
    ("size", r"\.Alloc<", r"([\w *]+)(?=>\(\);|\);)", r"(\1) / 2"),
    ("size", r"^\s*(?:for|if) ", r" < ", " <= "),
    ("offset", r"^(?!\s*(?:__\w+__|LocalTensor<\w+>) [\w ]+\[)", r"(?<=[\w\]]\[)([^\[\]]+)(?=\])", r"\1 + 1"),
    ("offset", r"", r"(?<=Gm\[)([^\[\]]+)(?=\])", "0"),
    ("offset", r"", r"GetBlockIdx\(\)|\bblock_idx\b|blockIdx\.[xyz]", "0"),
    ("offset", r"SetGlobalBuffer|asc_copy|Align\(", r" \+ ([\w *()]+?)(?=,|\);)", r" + \1 + 8"),
]


class Mutant(NamedTuple):
    path: Path
    sort: str
    line: int
    before: str
    after: str

    def __str__(self):
        return f"{self.path.relative_to(ROOT)}:{self.line}: {self.before.strip()}  ->  {self.after.strip()}"

    @property
    def text(self):
        lines = self.path.read_text().split("\n")
        return "\n".join([*lines[: self.line - 1], self.after, *lines[self.line :]])


def sources():
    found = sorted([*ROOT.glob("src/*/*.asc"), *ROOT.glob("benchmarks/kernels/*.asc")])
    return [path for path in found if has_main(path) or (path.stem in LAUNCHES and path.parent.name == "kernels")]


def has_main(path):
    return "int main(" in path.read_text()


def mutants(path) -> Iterator[Mutant]:
    """Of device code, and of the host's waits."""
    depth = on_device = 0
    for number, whole in enumerate(path.read_text().split("\n"), 1):
        line = whole.partition("//")[0].rstrip()
        on_device = on_device or bool(re.search(r"__(global|aicore|simd_vf|simt_vf)__", line))
        for sort, applies, pattern, replacement in RULES if (on_device and depth) or "aclrtS" in line else ():
            for found in re.finditer(pattern, line) if re.search(applies, line) else ():
                after = line[: found.start()] + found.expand(replacement) + line[found.end() :]
                if after != line and (on_device or sort == "synchronisation"):
                    yield Mutant(path, sort, number, line, after)
        depth += line.count("{") - line.count("}") if on_device else 0
        on_device = on_device and (depth > 0 or "}" not in line)


def runner(path, text):
    """A function from a seed to the findings and the result."""
    readme = path.with_name("README.md")
    chips = re.search(r"^Chips: ([\w-]+)", readme.read_text(), re.MULTILINE) if readme.exists() else None
    options = BuildOptions(chips[1] if chips else DEFAULT_ARCH, preprocessor=("-iquote", str(path.parent)))
    if has_main(path):
        program = Program([executable(Source(path.name, text), options)], options.arch, TIMEOUT)
    else:
        kernel = Library(Source(path.name, text), options).kernels[path.stem]

    def run(seed):
        if has_main(path):
            done = program.run(Order(seed))
            return done.findings, (done.returncode, sorted(done.output.splitlines()))
        launch, inputs, shape, numbers = LAUNCHES[path.stem]
        arrays = [*(each.copy() for each in inputs), ascend_sim.empty(shape)]
        done = kernel[launch](*arrays, *numbers, check=False, seed=seed, timeout=TIMEOUT)
        return done.findings, arrays[-1].tobytes()

    return run


@cache
def original(path):
    findings, result = runner(path, path.read_text())(None)
    assert not [each for each in findings if each.severity == "error"], f"{path}:\n{render(findings)}"
    return {(each.kind, each.message) for each in findings}, result


def judge(mutant):
    """Its verdict, and its findings. The verdict is None if it does not compile."""
    known, right = original(mutant.path)
    try:
        run = runner(mutant.path, mutant.text)
    except CompileError:
        return None, []
    findings, result = run(None)
    findings = [each for each in findings if each.severity != "advice" and (each.kind, each.message) not in known]
    if any(each.kind == "internal" for each in findings):
        return ESCAPED, findings
    if findings:
        return FLAGGED if any(points_to(mutant, each) for each in findings) else ELSEWHERE, findings
    if result != right:
        return WRONG, []
    return HARMLESS if all(run(seed)[1] == right for seed in range(ORDERS)) else ESCAPED, []


def points_to(mutant, finding):
    """Does it show the changed line, or one that uses a variable of it? For a wait: both sides, or the call by name?"""
    shown = [place for place in finding.locations if place.file == mutant.path.name]
    variables = set(re.findall(r"(?<![\w.:<])[a-z]\w*\b(?!\s*[(<])", mutant.before)) - {
        "float",
        "half",
        "auto",
        "const",
    }
    variables -= {"int", "for", "if", "uint32_t", "uint16_t", "int32_t"}
    if any(place.line == mutant.line or variables & set(re.findall(r"\w+", place.text)) for place in shown):
        return True
    if mutant.sort != "synchronisation":
        return False
    named = re.search(r"(?<=HardEvent::)\w+|PIPE_ALL", mutant.before) or re.search(SYNCHRONISES, mutant.before)
    lines = [place.line for place in shown]
    return named[0] in str(finding) or bool(lines and min(lines) < mutant.line < max(lines))


def chosen(names=(), sample=None):
    everything = [each for path in sources() if not names or path.stem in names for each in mutants(path)]
    return random.Random(0).sample(everything, min(sample, len(everything))) if sample else everything


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the sources of these names")
    parser.add_argument("--sample", type=int, help="only so many, chosen with a fixed seed")
    parser.add_argument("--verbose", action="store_true", help="list the flagged mutants too")
    arguments = parser.parse_args()
    counts, all_mutants = Counter(), chosen(arguments.names, arguments.sample)
    for mutant in all_mutants:
        verdict, findings = judge(mutant)
        counts[mutant.sort, verdict] += 1
        counts["single"] += len(findings) == 1
        if verdict and (verdict != FLAGGED or arguments.verbose):
            print(
                f"{verdict}: {mutant}", *(f"    {each.kind}: {each.message}" for each in findings), sep="\n", flush=True
            )
    print(f"\n| Mutation | {' | '.join(verdict.capitalize() for verdict in VERDICTS)} |\n{'|---' * 6}|")
    sorts = dict.fromkeys(rule[0] for rule in RULES)
    for sort in sorts:
        print(f"| {sort.capitalize()} | {' | '.join(str(counts[sort, verdict]) for verdict in VERDICTS)} |")
    files, broken = len({each.path for each in all_mutants}), sum(counts[sort, None] for sort in sorts)
    print(f"\n{files} sources; {broken} more did not compile; {counts['single']} mutants had exactly one finding.")
    return any(counts[sort, ESCAPED] for sort in sorts)


if __name__ == "__main__":
    sys.exit(main())
