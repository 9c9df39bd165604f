"""What a chip can do. Ask with `chip.has(trait)`, or insist with `call.require(trait)`."""

from enum import Enum, auto


class Feature(Enum):
    """Hardware that a chip has or lacks."""

    # The vector core.
    REGISTERS = auto()  # It computes in registers, by vector functions; software builds the calls on UB from those.
    ORDERED_VECTORS = auto()  # A vector instruction needs no barrier after another.
    SIMT = auto()  # Kernels and vector functions of many threads.

    # Copies.
    COPY_LOOPS = auto()  # The loop mode, which repeats each copy between GM and UB.
    NDDMA = auto()  # Copies of many dimensions.
    GM_TO_L0 = auto()  # Loads from GM straight into L0A and L0B.
    L1_TO_GM = auto()
    DIRECT_PATHS = auto()  # Between the two kinds of core, without GM: L0C to UB, UB to L1 and L1 to UB.

    # The cube.
    NZ_IN_L0A = auto()  # `Mmad` expects A in the Nz layout, not in Zz.
    MX = auto()  # Products with a scale for every 32 values.
    SPARSE = auto()  # Products with a B in which two of every four values are zero.

    # Synchronisation.
    MUTEXES = auto()
    PIPE_WAITS = auto()  # A wait for another core holds one pipe, not all that the scalar unit issues.
    PAIR_FLAGS = auto()  # Flags between a cube core and just one of its vector cores.
    SCALAR_ATOMICS = auto()  # The scalar unit's own atomic operations on GM.


class Generation(Enum):
    """Whose column of the vendor's API pages a chip follows: each call's types, ranges, units and overloads.

    Those tables stand beside the calls' declarations. The value is the chip that the vendor wrote them for.
    """

    C220 = "dav-2201"
    C310 = "dav-3510"


Trait = Feature | Generation
TRAITS: dict[str, Trait] = {**Feature.__members__, **Generation.__members__}  # By the names that headers use.
