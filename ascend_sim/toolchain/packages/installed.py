"""Finds operators among the installed packages, in the order of `native/host/packages.cpp`."""

import os
from collections.abc import Iterator
from pathlib import Path

from ascend_sim.toolchain.packages.products import DESCRIPTIONS


def package_with(operator: str) -> Path | None:
    """The folder of the first package that has it."""
    folders = _vendor_folders() if operator.isidentifier() else ()
    return next((each for each in folders if (each / DESCRIPTIONS / operator).is_file()), None)


def _vendor_folders() -> Iterator[Path]:
    yield from map(Path, filter(None, os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":")))
    if (root := os.environ.get("ASCEND_OPP_PATH")) and (config := Path(root, "vendors", "config.ini")).is_file():
        names = config.read_text().partition("load_priority=")[2].partition("\n")[0]
        yield from (config.parent / name for name in names.replace(",", " ").split())
