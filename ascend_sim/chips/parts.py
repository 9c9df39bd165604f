"""The parts that every chip is made of."""

from enum import Enum, IntEnum, StrEnum, auto

KB = 1024
BLOCK_BYTES = 32
REPEAT_BYTES = 256


class Space(IntEnum):
    """A memory. An on-chip one's value is its place in a core's address range."""

    UB = 0
    L1 = 1
    L0A = 2
    L0B = 3
    L0C = 4
    BIAS = 5
    FIXBUF = 6
    SSBUF = 7
    SPR = 8  # Registers that instructions leave results in, kept as memory so that every check applies.
    L0A_MX = 9  # The scales of an MX product.
    L0B_MX = 10
    L0B_INDEX = 11  # Where the values of a sparse B belong.
    GM = 16
    UNKNOWN = 17  # A bare offset cast to a pointer: the call that receives it knows the memory.


class Pipe(IntEnum):
    """One of a core's instruction queues, which run side by side."""

    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    FIX = 6


class Unit(StrEnum):
    """A kind of core."""

    AIC = "AIC"
    AIV = "AIV"


class Work(Enum):
    """What the vector unit does at one rate."""

    SIMPLE = auto()  # One repeat a cycle.
    TRANSCENDENTAL = auto()  # And division.
    CAST = auto()
    CAST_FLOAT_INTEGER = auto()
    REDUCE_BLOCKS = auto()
    REDUCE_REPEATS = auto()
    GATHER = auto()
    SORT = auto()


PIPES = {
    Unit.AIV: (Pipe.S, Pipe.MTE2, Pipe.V, Pipe.MTE3),
    Unit.AIC: (Pipe.S, Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.MTE3),
}
SPACES = {
    Unit.AIV: (Space.UB, Space.SPR),
    Unit.AIC: (
        *(Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BIAS, Space.FIXBUF),
        *(Space.L0A_MX, Space.L0B_MX, Space.L0B_INDEX),
    ),
}
ALIGNMENT = {
    Space.UB: 32,
    Space.L1: 32,
    Space.L0A: 512,
    Space.L0B: 512,
    Space.L0C: 64,
    Space.BIAS: 64,
    Space.FIXBUF: 64,
    Space.SSBUF: 32,
    Space.SPR: 1,
    Space.L0A_MX: 32,
    Space.L0B_MX: 32,
    Space.L0B_INDEX: 128,
}
SPACE_OF_POSITION = {
    "VECIN": Space.UB,
    "VECOUT": Space.UB,
    "VECCALC": Space.UB,
    "A1": Space.L1,
    "B1": Space.L1,
    "C1": Space.L1,
    "TSCM": Space.L1,
    "A2": Space.L0A,
    "B2": Space.L0B,
    "C2": Space.BIAS,
    "CO1": Space.L0C,
    "C2PIPE2GM": Space.FIXBUF,
}
