"""Every limit that protects the learner's computer. `docs/limits.md` states them."""

MIB = 1 << 20

TIMEOUT_SECONDS = 60.0
LONGEST_TIMEOUT_SECONDS = 86400.0
GRACE_SECONDS = 3.0  # For a program that has been told to stop, to say which line it was on.
GM_BYTES = 4096 * MIB
HOST_BYTES = 4096 * MIB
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


def timeout_problem(seconds: float) -> str:
    """What is wrong with this timeout, if anything."""
    if 0 < seconds <= LONGEST_TIMEOUT_SECONDS:
        return ""
    return f"a timeout is above 0 and at most {LONGEST_TIMEOUT_SECONDS:g} seconds, not {seconds:g}"
