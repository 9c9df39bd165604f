"""Where things are in the device's address range, and in the header that a core shares with its program.

The native runtime gets these numbers from here when it is built.
"""

from ascend_sim import limits
from ascend_sim.chips import Space

BASE = 0x20_0000_0000  # Fixed, so that printed pointers repeat; low enough for 39-bit address spaces.
SPACE_BYTES = 1 << 20
CORE_BYTES = 16 * SPACE_BYTES
CORES = 128
UB_START = Space.UB * SPACE_BYTES  # In a core's range.
GM_START = CORES * CORE_BYTES
# Allocations have wide gaps, so that a wrong offset hits none.
GM_END = GM_START + 3 * limits.MOST_MEMORY_GIB * limits.GIB
PROGRESS = slice(GM_START, GM_START + 16)  # Before any allocation: blocks done, and blocks in all.
MARKS_DISTANCE = 1 << 36

# Words of the header.
TICKS = 0  # Scalar work done so far.
REPLY = 1
CAREFUL = 2  # Some effect is outstanding: ask before every scalar access.
BLOCK = 3
BLOCKS = 4
SUB_BLOCK = 5
SUB_BLOCKS = 6
IS_CUBE = 7
GM_SLOTS = 8
GM_SLOT_COUNT = 8
HEADER_WORDS = GM_SLOTS + GM_SLOT_COUNT

# Kinds of scalar access, as bits.
WRITE = 1
AUTOMATIC = 2
VOLATILE = 4

# Further kinds, of a place in a SIMT thread's code.
THREAD_ALIGNED = 1 << 6  # One load or store, not a copy of a struct.
THREAD_ATOMIC = 1 << 7
THREAD_USES_OLD = 1 << 8
THREAD_STEP = 1 << 9  # A basic block.
THREAD_CALL = 1 << 10  # A barrier, fence or warp function.
THREAD_STACK_BYTES = limits.THREAD_STACK_BYTES

# Marks of unwritten data; 0 is a written byte.
UNWRITTEN_ON_CHIP = 1
UNWRITTEN_IN_GM = 2
SERIOUS = 0x80  # The top bit of the marks that instructions pass on: see `unwritten.py`.
POISON = 0xFF  # Reads as NaN or -1, so that nothing works by counting on zeros.
