"""Breaks our own sample kernels in one place at a time, and sees what the simulator makes of each mutant.

    python tests/findings/mutation.py [--sample N] [--verbose] [--log FILE] [NAME...]

It exits with 1 if a mutant is flagged only at other lines, or escapes: if it has no finding, and yet its result
depends on the order of execution. A run that was stopped goes on from its log, unless the simulator has changed.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from forked_device import device_with

import ascend_sim
from ascend_sim.chips import DEFAULT_ARCH
from ascend_sim.findings import CompileError, Finding, render
from ascend_sim.kernels import Library
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program
from ascend_sim.toolchain.build import BuildOptions, Source, build_device, build_program
from ascend_sim.toolchain.cache import digest

ROOT = Path(__file__).parents[2]
ORDERS = 8
TIMEOUT = 60
BATCH = 16
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
VERDICTS = FLAGGED, ELSEWHERE, WRONG, HARMLESS, ESCAPED = (
    *("flagged at a right line", "flagged elsewhere", "wrong result", "harmless", "escaped"),
)


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).standard_normal(shape).astype(dtype)


SCALE_TILING = np.array([7001, 1024, np.float32(2.5).view(np.uint32)], np.uint32)
# For sources that have no `main`: the launch, the inputs, the output's shape, and the arguments after it.
LAUNCHES = {
    "add": (4, (normal(32768), normal(32768)[::-1]), 32768, (32768,)),
    "gather": ((4, 256), (normal(1000), np.arange(1000, dtype=np.int32) * 7 % 1000), 1000, (1000,)),
    "matmul": (2, (normal(256, 256, dtype=np.float16),) * 2, (256, 256), (256,)),
    "multiply": (3, (normal(15001), normal(15001)[::-1]), 15001, (15001,)),
    "scale_by": (3, (normal(7001),), 7001, (np.zeros(32, np.uint8), SCALE_TILING)),
    "softmax": (2, (normal(60, 136),), (60, 136), (60, 136)),
    "transpose": (((2, 2), (32, 8)), (normal(64, 64),), (64, 64), (64,)),
}

SYNCHRONISES = (
    r"SetFlag|WaitFlag|PipeBarrier|EnQue|DeQue|FreeTensor|SyncAll|LocalMemBar|DataSyncBarrier|InitSocState|asc_sync\w*"
    r"|asc_mem_bar|asc_lock|asc_unlock|Mutex::\w+|asc_threadfence|aclrtSynchronize\w+|aclrtStreamWaitEvent"
)
LAST_ARGUMENT = r"(?<=, )([\w .*/+-]+(?:sizeof\(\w+\))?)(?=\);)"
# Declarations of what cannot be halved or doubled.
NO_NUMBER = r"(?:vector_\w+|MaskReg|RegTensor<\w+>|Tensor<\w+>|Params\w*(?:<[^>]*>)?) (\w+(?:, \w+)*)"
# A sort of mutation, the lines that it applies to, what it replaces there, and with what.
RULES = [
    ("synchronisation", rf"(?:{SYNCHRONISES}|<HardEvent)\b", r"^(\s*)(?!if|for|while|else)\S[^{}]*;", r"\1;"),
    ("synchronisation", rf"^\s*(?:if|for) .*(?:{SYNCHRONISES})\b", r"(?<=\) )[A-Za-z][\w:.]*[<(][^;]*;$", ";"),
    ("synchronisation", r"CrossCore\w+Flag|Mutex::|asc_(?:un)?lock", r"PIPE_(?!MTE2)\w+", "PIPE_MTE2"),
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
    arch: str

    def __str__(self):
        return f"{self.path.relative_to(ROOT)}:{self.line}: {self.before.strip()}  ->  {self.after.strip()}"

    @property
    def text(self):
        lines = self.path.read_text().split("\n")
        return "\n".join([*lines[: self.line - 1], self.after, *lines[self.line :]])

    @property
    def without_includes(self):
        return INCLUDE.sub("", self.text)


def sources():
    found = sorted([*ROOT.glob("src/*/*.asc"), *ROOT.glob("benchmarks/kernels/*.asc")])
    found += [ROOT / "src/common/multiply.h", ROOT / "src/packaged_scale/op/scale_by.cpp"]
    return [path for path in found if has_main(path) or path.stem in LAUNCHES]


def has_main(path):
    return "int main(" in path.read_text()


def mutants(path) -> Iterator[Mutant]:
    """Of device code, and of the host's waits."""
    depth = on_device = 0
    text, chips = path.read_text(), chips_of(path)
    not_numbers = ", ".join(re.findall(NO_NUMBER, text)).split(", ")
    arch = chips[0]
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("//")[0].rstrip()
        if line.startswith(("#if", "#el", "#endif")):  # A line may be there for one chip alone.
            other = [each for each in chips if each != arch] if line.startswith("#else") else []
            arch = next((each for each in chips if f"== {each[4:]}" in line), (other or chips)[0])
        on_device = on_device or bool(re.search(r"__(global|aicore|simd_vf|simt_vf)__", line))
        for sort, applies, pattern, replacement in RULES if (on_device and depth) or "aclrtS" in line else ():
            for found in re.finditer(pattern, line) if re.search(applies, line) else ():
                after = line[: found.start()] + found.expand(replacement) + line[found.end() :]
                if pattern is LAST_ARGUMENT and found[1] in not_numbers:
                    continue
                if after != line and (on_device or sort == "synchronisation"):
                    yield Mutant(path, sort, number, line, after, arch)
        depth += line.count("{") - line.count("}") if on_device else 0
        on_device = on_device and (depth > 0 or "}" not in line)


def project_of(path):
    return "".join(each.read_text() for each in map(path.with_name, ("README.md", "CMakeLists.txt")) if each.exists())


def chips_of(path):
    named = re.search(r"^Chips: (.+)", project_of(path), re.MULTILINE)
    return named[1].split(", ") if named else [DEFAULT_ARCH]


def options_of(path, arch):
    packaged = ("-include", "ascend_sim/packaged_kernel.h") if path.suffix == ".cpp" else ()
    return BuildOptions(
        arch,
        simt="--enable-simt" in project_of(path),
        defines=("DTYPE_X=float",),
        preprocessor=("-iquote", str(path.parent), *packaged),
    )


@cache
def original_program(path, arch):
    return build_program(Source(path.name, path.read_text()), options_of(path, arch))


def runner(path, text, arch, shared=None):
    """A function from a seed to the findings and the result. `shared` is a device build and a namespace in it."""
    source, options = Source(path.name, text), options_of(path, arch)
    if has_main(path):
        image, namespace = shared or (build_device(source, options).image, "")
        image = replace(image, sources=image.sources | {path.name: text})
        command = original_program(path, arch) if shared else build_program(source, options)
    else:
        kernel = Library(source, options).kernels[path.stem]

    def run(seed):
        if has_main(path):
            with device_with(image, namespace):
                done = Program([str(command)], arch, TIMEOUT).run(Order(seed))
            return done.findings, (done.returncode, sorted(done.output.splitlines()))
        launch, inputs, shape, numbers = LAUNCHES[path.stem]
        arrays = [*(each.copy() for each in inputs), ascend_sim.empty(shape)]
        done = kernel[launch](*arrays, *numbers, check=False, seed=seed, timeout=TIMEOUT)
        return done.findings, arrays[-1].tobytes()

    return run


def build_together(batch, arch):
    """One device build, with a namespace for each mutant that compiles. Most of a build's cost is fixed."""
    path, copies = batch[0].path, {f"mutant{number}_": each for number, each in enumerate(batch)}
    includes = "".join(f"{line}\n" for line in INCLUDE.findall(path.read_text()))

    def build(file_of):
        parts = (
            f'namespace {name} {{\n#line 1 "{file_of(name)}"\n{each.without_includes}\n}}\n'
            for name, each in copies.items()
        )
        return build_device(Source(path.name, includes + "".join(parts)), options_of(path, arch)).image

    while copies:
        try:
            image = build(lambda _: path.name)
            return {each: (image, name) for name, each in copies.items()}
        except CompileError:
            broken = set()
            try:
                build(str)  # With a file name each, errors tell who is at fault.
            except CompileError as error:
                broken = {place.file for each in error.findings for place in each.locations} & copies.keys()
            copies = {name: each for name, each in copies.items() if broken and name not in broken}
    return {}


@cache
def original(path, arch):
    findings, result = runner(path, path.read_text(), arch)(None)
    assert not [each for each in findings if each.severity != "advice"], f"{path}:\n{render(findings)}"
    return result


def judge(mutant, shared=None):
    """Its verdict, and its findings. The verdict is None if it does not compile."""
    try:
        run = runner(mutant.path, mutant.text, mutant.arch, shared)
    except CompileError:
        return None, []
    right = original(mutant.path, mutant.arch)
    findings, result = run(None)
    findings = [each for each in findings if each.severity != "advice"]
    if any(each.kind == "internal" for each in findings):
        return ESCAPED, findings
    if findings:
        return FLAGGED if any(points_to(mutant, each) for each in findings) else ELSEWHERE, findings
    if result != right:
        return WRONG, []
    return HARMLESS if all(run(seed)[1] == right for seed in range(ORDERS)) else ESCAPED, []


def judged(all_mutants, log):
    """Each with its verdict and findings, from the log if they are there."""
    log.parent.mkdir(exist_ok=True)
    with log.open("a+") as file:
        file.seek(0)
        known = {name: rest for name, *rest in map(json.loads, file)}
        for (path, arch), group in groupby(all_mutants, key=lambda each: (each.path, each.arch)):
            same_source = list(group)
            for batch in (same_source[at : at + BATCH] for at in range(0, len(same_source), BATCH)):
                new = [each for each in batch if str(each) not in known]
                on_device = [each for each in new if has_main(path) and "aclrt" not in each.before]
                builds = build_together(on_device, arch) if on_device else {}
                for mutant in new:
                    verdict, findings = judge(mutant, builds.get(mutant))
                    known[str(mutant)] = [verdict, [each.to_json() for each in findings]]
                    print(json.dumps([str(mutant), *known[str(mutant)]]), file=file, flush=True)
                for mutant in batch:
                    verdict, records = known[str(mutant)]
                    yield mutant, verdict, list(map(Finding.from_json, records))


def default_log():
    code = [path for path in sorted(ROOT.glob("ascend_sim/**/*")) if path.suffix in (".py", ".h", ".cpp")]
    return ROOT / "build" / f"mutation-{digest(*map(Path.read_bytes, [Path(__file__), *code, *sources()]))}.jsonl"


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
    parser.add_argument("--log", type=Path, default=default_log(), help="where verdicts are kept")
    arguments = parser.parse_args()
    counts, all_mutants = Counter(), chosen(arguments.names, arguments.sample)
    for mutant, verdict, findings in judged(all_mutants, arguments.log):
        counts[mutant.sort, verdict] += 1
        if verdict == FLAGGED:
            shown = {(place.file, place.line) for each in findings for place in each.locations}
            counts.update(single=len(findings) == 1, exact=(mutant.path.name, mutant.line) in shown)
        if verdict and (verdict != FLAGGED or arguments.verbose):
            print(
                f"{verdict}: {mutant}", *(f"    {each.kind}: {each.message}" for each in findings), sep="\n", flush=True
            )
    print(f"\n| Mutation | {' | '.join(verdict.capitalize() for verdict in VERDICTS)} |\n{'|---' * 6}|")
    sorts = dict.fromkeys(rule[0] for rule in RULES)
    for sort in sorts:
        print(f"| {sort.capitalize()} | {' | '.join(str(counts[sort, verdict]) for verdict in VERDICTS)} |")
    flagged = sum(counts[sort, FLAGGED] for sort in sorts)
    print(
        f"\nOf the {flagged} flagged, {counts['single']} have one finding, and {counts['exact']} show the changed line."
    )
    files, broken = len({each.path for each in all_mutants}), sum(counts[sort, None] for sort in sorts)
    print(f"{files} sources; {broken} more mutants did not compile.")
    return any(counts[sort, ESCAPED] + counts[sort, ELSEWHERE] for sort in sorts)


if __name__ == "__main__":
    sys.exit(main())
