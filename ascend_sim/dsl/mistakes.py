"""What goes wrong while a Python kernel is compiled."""

import difflib
from collections.abc import Iterable

from ascend_sim.findings import CompileError, Finding, Location


class MistakeError(RuntimeError):
    """Raised where the mistake is noticed. The compiler adds the learner's line."""

    def __init__(self, message: str, help: str = "", kind: str = "compile") -> None:
        super().__init__(f"{message}: {help}" if help else message)
        self.message, self.help, self.kind = message, help, kind

    def at(self, locations: list[Location]) -> "KernelError":
        return KernelError([Finding(self.kind, "error", self.message, locations, help=self.help)])


class KernelError(CompileError, RuntimeError):
    """A Python kernel could not be compiled."""


class UnknownNameError(MistakeError, AttributeError):
    """An `AttributeError` too, so that `hasattr` and the import system understand it."""


def gap(what: str) -> MistakeError:
    return MistakeError(f"ascend-sim does not have {what} yet", kind="not-implemented")


def unknown(owner: str, name: str, known: Iterable[str], missing: Iterable[str] = ()) -> UnknownNameError:
    """`missing` are the names that the vendor documents and we lack."""
    if name in missing:
        return UnknownNameError(f"ascend-sim does not have `{name}` yet", kind="not-implemented")
    plain = {each.replace("_", "").lower(): each for each in known if not each.startswith("_")}
    close = difflib.get_close_matches(name.replace("_", "").lower(), plain, 1)
    return UnknownNameError(f"{owner} has no `{name}`", f"did you mean `{plain[close[0]]}`?" if close else "")
