"""The long form of each kind of finding: one Markdown page a kind, with an example that a test runs."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

_PAGES = {page.stem: page for page in sorted(Path(__file__).parent.glob("*.md"))}
KINDS = tuple(_PAGES)


@dataclass(frozen=True, repr=False)
class Explanation:
    """It shows itself in a notebook, and prints as text."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text

    @property
    def example(self) -> str:
        """Ascend C with the mistake; empty if the page has none."""
        return self._side("+")

    @property
    def mended(self) -> str:
        return self._side("-")

    @property
    def call(self) -> str:
        """Python that launches the example, unless that has a `main`."""
        return self._block("python")

    def _block(self, language: str) -> str:
        found = re.search(rf"^```{language}\n(.*?)^```", self.text, re.DOTALL | re.MULTILINE)
        return found[1] if found else ""

    def _side(self, without: str) -> str:
        return "".join(f"{line[1:]}\n" for line in self._block("diff").splitlines() if not line.startswith(without))


def explain(kind: str) -> Explanation:
    """What a kind of finding means, why the chip behaves so, and how to mend it: `explain("race")`."""
    name = re.sub(r"[\s_]+", "-", str(getattr(kind, "kind", kind)).strip().lower())
    if name not in _PAGES:
        guess = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, KINDS, 1))
        raise ValueError(f"no finding is of kind {kind!r}.{guess} The kinds are {', '.join(KINDS)}")
    return Explanation(_PAGES[name].read_text(encoding="utf-8").strip())
