"""API calls, and the registry of their declarations.

A declaration is a pure function of its arguments, the chip and the core's `State`. It runs
once for each distinct call, and the machine repeats the steps that it returned. So it can
afford to check everything and to say clearly what is wrong.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Chip, Pipe, Space, Trait, Unit, chips_with
from ascend_sim.chips.catalogue import THE_CHIPS
from ascend_sim.findings import Finding, Severity
from ascend_sim.instructions import Deferred, Instruction, Operand, Site
from ascend_sim.machine.trace import Operation

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core
    from ascend_sim.machine.launch import Launch

Action = Callable[["Core"], None]  # Runs on the scalar unit, every time that the call is made.
Step = Instruction | Deferred | Action
Steps = Step | Iterable[Step] | None
Declaration = TypeVar("Declaration", bound=Callable[..., Steps])

DECLARATIONS: dict[str, Callable[..., Steps]] = {}

# For the many rules of which the vendor says no more than that they hold.
_UNDEFINED = {
    "why": "the call's documentation does not allow it",
    "on_chip": "undefined: the build may fail, the core may fault, or the result may be wrong",
}
_USUAL_NOTES = {
    "bad-argument": _UNDEFINED,
    "misaligned": _UNDEFINED,
    "uninitialized": {
        "why": "memory and registers are not cleared for a kernel",
        "on_chip": "no error, and the result depends on what an earlier kernel left there",
    },
    "out-of-bounds": {
        "why": "nothing checks an index or a count against the size of its buffer",
        "on_chip": "whatever lies next to it is hit, or the core faults",
    },
    "capacity": {"why": "on-chip memory has a fixed size, and nothing spills to GM", "on_chip": _UNDEFINED["on_chip"]},
    "queue-misuse": {
        "why": "a tensor or a queue has memory only once a `TPipe` or an allocator has given it some",
        "on_chip": "it works on a junk address, or hangs",
    },
    "host-misuse": _UNDEFINED,
    "flag-misuse": _UNDEFINED | {"on_chip": "undefined: the synchronisation may not work, or the kernel may hang"},
    "unsupported-on-arch": {
        "why": f"{THE_CHIPS}, and their two kinds of core, have different instructions for different types",
        "on_chip": "the kernel does not build, or does not work",
    },
}


def declares(*names: str) -> Callable[[Declaration], Declaration]:
    """Register a function of `(call, *arguments)` for `issue(name, arguments...)` in the headers."""

    def register(declaration: Declaration) -> Declaration:
        for name in names:
            if DECLARATIONS.setdefault(name, declaration) is not declaration:
                raise ValueError(f"{name} is declared twice")
        return declaration

    return register


@dataclass(frozen=True)
class State:
    """All that earlier calls have set up for later ones. Instructions capture it at issue."""

    registers: frozenset[tuple[str, Any]] = frozenset()
    buffers: tuple[Buffer, ...] = ()


class Call:
    """What a declaration can see and do."""

    def __init__(self, launch: "Launch", unit: Unit, state: State, site: Site, name: str) -> None:
        self.launch = launch
        self.chip: Chip = launch.chip
        self.unit = unit
        self.state = state
        self.site = site
        self.name = name
        self.findings: list[Finding] = []

    def get(self, register: str, default: Any = None) -> Any:
        return dict(self.state.registers).get(register, default)

    def set(self, **registers: Any) -> None:
        """Set registers to hashable values. None puts one back to its default."""
        merged = dict(self.state.registers) | registers
        self.state = replace(self.state, registers=frozenset(item for item in merged.items() if item[1] is not None))

    def reply(self, value: int) -> Action:
        """The step that makes `issue` return `value`."""
        return lambda core: core.reply(value)

    def operation(self, kind: str, pipe: Pipe, detail: str = "") -> int:
        """A number for the trace rows of a set, wait or barrier."""
        return self.launch.recorder.declare(Operation(kind, pipe, self.site, detail))

    def finding(
        self, kind: str, message: str, severity: Severity = "error", label: str = "", at: Operand | None = None,
        **notes: Any,
    ) -> Finding:  # fmt: skip
        """A finding on this call's line. `notes` are `why`, `on_chip` and `help`."""
        notes = _USUAL_NOTES.get(kind, {}) | notes
        if kind == "bad-argument":  # One wrong value may be given to several calls.
            notes.setdefault("subjects", [message])
        return Finding(kind, severity, message, [self.site.mark(label, at)], **notes)

    def report(self, kind: str, message: str, severity: Severity = "error", **details: Any) -> None:
        """Report something each time that this call is made, and go on."""
        self.findings.append(self.finding(kind, message, severity, **details))

    def fault(self, kind: str, message: str, **details: Any) -> FaultError:
        """The error to raise when the launch cannot go on."""
        return FaultError(self.finding(kind, message, **details))

    def not_implemented(self, what: str) -> FaultError:
        return FaultError(our_gap(what, self.site))

    def require_range(self, what: str, value: int, lowest: int, highest: int) -> None:
        if not lowest <= value <= highest:
            raise self.fault(
                "bad-argument",
                f"{self.site.api} got {value} for `{what}`, which must be from {lowest} to {highest}",
                why="that is the documented range, and nothing on the chip checks it",
                on_chip="the value is cut to the width of its field, or the result is undefined",
                help="check the value and its unit"
                + (", or split the work over several calls" * (value > highest > 64)),
            )

    def require(self, trait: Trait, what: str = "") -> None:
        """Insist that the chip has `trait`, and otherwise name those that do."""
        if not self.chip.has(trait):
            message = f"{what or self.site.api} is not available on {self.chip.arch}"
            raise self.fault(
                "unsupported-on-arch",
                message,
                why=f"{THE_CHIPS} have different instructions",
                on_chip="the kernel does not build",
                help=f"it needs {chips_with(trait)}",
            )

    def place(self, operand: Operand, *spaces: Space) -> Operand:
        """Insist that `operand` is in one of `spaces`. A bare offset is taken to be in the first."""
        if operand.space is Space.UNKNOWN and operand.is_tensor:
            name = self.site.name_of(operand)
            fix = "get the tensor from `AllocTensor`, `DeQue`, `Get` or an allocator first"
            fix += "; if it is one of an array of tensors, check the index" * ("[" in name)
            message = f"{self.site.api} is given `{name}`, which has no memory behind it"
            raise self.fault("queue-misuse", message, at=operand, help=fix)
        if operand.space is Space.UNKNOWN and spaces[0] is not Space.GM:
            return replace(operand, space=spaces[0])
        if operand.space not in spaces:
            wanted = " or ".join(space.name for space in spaces)
            found = "is a null pointer" if operand.space is Space.UNKNOWN else f"is in {operand.space.name}"
            found = "is not on the chip" if operand.space is Space.GM else found
            message = f"{self.site.api} needs `{self.site.name_of(operand)}` in {wanted}, but it {found}"
            fix = "check the order of the arguments, and where each tensor or array was declared"
            raise self.fault("bad-argument", message, at=operand, help=fix)
        return operand


def our_gap(what: str, site: Site) -> Finding:
    return Finding(
        "not-implemented",
        "error",
        f"ascend-sim cannot run {what} yet",
        [site.mark()],
        why="this is a gap in the simulator, not a mistake in your code",
    )
