"""Runs tests on a device that also tries their calls with bad arguments, and lists the faults of ours that this shows.

python tests/fuzzing/fuzz_arguments.py [--tries N] [--seed S] [--only REGEX] [TEST...]
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

import ascend_sim.isa  # noqa: F401  (registers the declarations)
from ascend_sim.device.client import Device
from ascend_sim.machine.calls import DECLARATIONS
from ascend_sim.toolchain import compiler

HERE = Path(__file__).parent
TESTS = [str(HERE.parent / each) for each in ("isa", "machine", "findings/test_mistakes.py")]


def fuzz(folder, tests, tries, seed, only):
    os.environ["ASCEND_SIM_FUZZING"] = json.dumps([str(folder), tries, seed, only])
    compiler.host_runtime()  # It is built with the usual worker's command.
    worker = f"import runpy; runpy.run_path({str(HERE / 'fuzzing_worker.py')!r}, run_name='__main__')"
    command = compiler.python_command(f"os.environ['OPENBLAS_NUM_THREADS'] = '1'; {worker}")
    start, ask = Device.__init__, Device.ask

    def start_fuzzing(device):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(compiler, "WORKER_COMMAND", command)
            start(device)

    def ask_patiently(device, *arguments, **named):
        device._channel.settimeout(None)
        return ask(device, *arguments, **named)

    Device.__init__, Device.ask = start_fuzzing, ask_patiently
    return pytest.main(["-q", "-p", "no:cacheprovider", *tests])


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tests", nargs="*", default=TESTS)
    parser.add_argument("--tries", type=int, default=12, help="for each overload of each API, on each chip")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="of declarations' and APIs' names")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fuzzing") as folder:
        status = fuzz(folder, options.tests, options.tries, options.seed, options.only)
        tries, faults = entries(Path(folder, "tries")), entries(Path(folder, "faults"))
    by_cause = defaultdict(list)
    for fault in faults:
        by_cause[fault["fault"].partition(":")[0], *fault.get("stack", [fault["call"]])[:2]].append(fault)
    for same in by_cause.values():
        print(f"\n{same[0]['fault']}\n  at {' <- '.join(same[0].get('stack', []))}\n  in {same[0]['place']}")
        print(" ", "; ".join(dict.fromkeys(f"{each['call']}: {each['change']}" for each in same[:6])))
    reached = {DECLARATIONS.get(each["call"]) for each in tries}
    if options.tests == TESTS and not options.only:
        print("\nNot tried:", *(name for name, declaration in DECLARATIONS.items() if declaration not in reached))
    print(f"\n{len(tries)} tries of {len(reached - {None})} declarations: {len(faults)} faults")
    return bool(status or faults or not tries)


if __name__ == "__main__":
    sys.exit(main())
