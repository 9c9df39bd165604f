"""Every limit that protects the learner's computer. `docs/limits.md` states them."""

MIB = 1 << 20

TIMEOUT_SECONDS = 60.0
GM_BYTES = 4096 * MIB
HOST_BYTES = 4096 * MIB
STACK_BYTES = 1 * MIB
OUTPUT_BYTES = 1 * MIB
SOURCE_BYTES = 4 * MIB
COMPILE_SECONDS = 120.0
COMPILER_BYTES = 4096 * MIB
CACHE_BYTES = 2048 * MIB
TRACE_ROWS = 1 << 19
FINDINGS = 50
