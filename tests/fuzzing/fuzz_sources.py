"""Damages our own sources at random, and lists those that the rewriter neither rewrites nor refuses.

python tests/fuzzing/fuzz_sources.py [--tries N] [--seed S]
"""

import argparse
import random
import re
import sys
import traceback
from functools import cache
from pathlib import Path

from ascend_sim.findings import CompileError
from ascend_sim.toolchain import restrictions, rewrite, rewrite_simt, vector_functions
from ascend_sim.toolchain.tokens import Tokens

ROOT = Path(__file__).parents[2]
MARKER = '# 1 "a.asc"\n'
WORDS = [
    *(*rewrite.QUALIFIERS, *rewrite.ATTRIBUTES, *sorted(rewrite.MODIFIERS), *rewrite.TASK_TYPES),
    *(*rewrite_simt.BUILT_INS, *rewrite_simt.STORING_MATHS, *vector_functions.INSIDE, "asc_update_addr_reg_b32"),
    *"(){}[]<>;,=*&:?.\n\"'\\#",
    *("<<<", ">>>", "::", "...", "->", '"C"', 'R"(', "1", "中", "\udcff", "void", "int", "k", "for", "template"),
    *("namespace", "extern", "static", "operator", "matmul", "using", "return", "__func__"),
]
START = "template|__|namespace|int main|extern"


@cache
def samples():
    """The definitions that hold something of Ascend C's, each as words."""
    paths = [path for folder in ("src", "tests") for path in sorted((ROOT / folder).rglob("*.asc"))]
    paths += sorted((ROOT / "tests/isa").rglob("test_*.py"))
    texts = (re.sub(r"(?m)//.*|^\s*#.*", "", path.read_text()) for path in paths)
    parts = (part for text in texts for part in re.split(f"(?m)^(?={START})", text))
    chosen = (part.partition('"""')[0] for part in parts if re.match(START, part))
    return [re.findall(r"\n|<<<|::|[\w.]+|\S", part) for part in chosen if "__" in part or "<<<" in part]


def damaged(dice):
    words = [word for sample in dice.choices(samples(), k=dice.randint(1, 2)) for word in sample]
    for _ in range(dice.randint(1, 4)):
        special = [at for at, word in enumerate(words) if word.startswith(("__", "<<<", "for"))]
        at = max(dice.choice(special) + dice.randint(-2, 8), 0) if special else 0
        at = dice.choice([at, at, dice.randint(0, len(words))])
        match dice.randrange(8):
            case 0:
                del words[at:]
            case 1:
                del words[:at]
            case 2:
                words[at:at] = dice.choice(samples())[: dice.randint(1, 20)]
            case _:
                words[at : at + dice.randint(0, 3)] = dice.choices(WORDS, k=dice.randint(0, 3))
    return " ".join(words)


def rewritten(text, *, device=True, simt=False):
    tokens = Tokens((MARKER + text).encode(errors="surrogateescape"))
    restrictions.check_declarations(tokens, simt=simt)
    rewrite.rewrite(tokens, device=device, simt=simt)
    return bytes(tokens).decode(errors="surrogateescape").removeprefix(MARKER)


def faults(tries, seed):
    """The shortest source for each way of failing."""
    dice, found = random.Random(seed), {}
    for _ in range(tries):
        text = damaged(dice)
        try:
            result = rewritten(text, device=dice.random() < 0.5, simt=dice.random() < 0.3)
            assert result.count("\n") == text.count("\n"), "lines have moved"
        except CompileError as error:
            assert str(error)
        except Exception as error:
            cause = f"{error!r} in {traceback.extract_tb(error.__traceback__)[-1]}"
            found[cause] = min(text, found.get(cause, text), key=len)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tries", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = faults(options.tries, options.seed)
    for cause, text in found.items():
        print(f"{cause}\n    {text!a}")
    print(f"{options.tries} damaged sources: {len(found)} faults")
    sys.exit(bool(found))
