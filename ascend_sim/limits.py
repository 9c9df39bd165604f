"""Every limit that protects the learner's computer. `docs/limits.md` states them."""

import os

MIB, GIB = 1 << 20, 1 << 30

TIMEOUT_SECONDS = 60.0
LONGEST_TIMEOUT_SECONDS = 86400.0
GRACE_SECONDS = 3.0  # For a program that has been told to stop, to say which line it was on.
MEMORY_VARIABLE = "ASCEND_SIM_MEMORY"
MEMORY_GIB = 4
MOST_MEMORY_GIB = 16  # The device's address range has room for this much, whatever the limit in force.
MEMORY_HELP = f"if your computer has more, raise the limit with `--memory GIB` or {MEMORY_VARIABLE}"
STACK_BYTES = 1 * MIB
THREAD_STACK_BYTES = 128 * 1024
OUTPUT_BYTES = 1 * MIB
TERMINAL_OUTPUT_BYTES = 16 * MIB
SOURCE_BYTES = 4 * MIB
PYTHON_KERNEL_STEPS = 20_000  # Statements, once calls are inlined and compile-time loops unrolled.
PYTHON_KERNEL_CALLS = 32  # Inside each other.
COMPILE_SECONDS = 120.0
PRECOMPILE_SECONDS = 600.0  # Once, for headers such as torch's.
COMPILER_BYTES = 4096 * MIB
CACHE_BYTES = 2048 * MIB
TRACE_ROWS = 1 << 19
KEPT_TRACE_BYTES = 64 * MIB
QUEUED_TASKS = 2048
FINDINGS = 50
SANDBOX_BYTES = 2048 * MIB
SANDBOX_FILE_BYTES = 512 * MIB
SANDBOX_REPLY_BYTES = 256 * MIB
SANDBOX_PROCESSES = 64
NOTEBOOK_BYTES = 100 * MIB


def memory_problem() -> str:
    """What is wrong with the limit on memory that the user has set, if anything."""
    text = os.environ.get(MEMORY_VARIABLE)
    if not text or text in map(str, range(1, MOST_MEMORY_GIB + 1)):
        return ""
    return f"{MEMORY_VARIABLE} is a whole number of GiB from 1 to {MOST_MEMORY_GIB}, not {text!r}"


def memory_bytes() -> int:
    """The limit on GM, and again on a program's own memory. It is in the environment so that every process has it."""
    if problem := memory_problem():
        raise ValueError(problem)
    return int(os.environ.get(MEMORY_VARIABLE) or MEMORY_GIB) * GIB


def timeout_problem(seconds: float) -> str:
    """What is wrong with this timeout, if anything."""
    if 0 < seconds <= LONGEST_TIMEOUT_SECONDS:
        return ""
    return f"a timeout is above 0 and at most {LONGEST_TIMEOUT_SECONDS:g} seconds, not {seconds:g}"
