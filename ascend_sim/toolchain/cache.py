"""The build cache. Any number of processes can share it."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from ascend_sim import limits

CACHE_VARIABLE = "ASCEND_SIM_CACHE"
PRUNE_EVERY = 32  # Builds, on average.


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("ascend-sim")).absolute()


def lasting_folder() -> Path:
    """For the few small files that built programs go on needing. Nothing here is pruned."""
    if CACHE_VARIABLE in os.environ:
        return cache_folder() / "lasting"
    return platformdirs.user_data_path("ascend-sim")


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return hashed.hexdigest()[:24]


def built(name: str, make: Callable[[Path], object], *, lasting: bool = False) -> Path:
    """The file of this name, which `make` writes if it is not there yet. Put a digest of its inputs in the name."""
    path = (lasting_folder() if lasting else cache_folder() / "builds") / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                unfinished = path.with_name(f"{path.name}.unfinished")
                make(unfinished)
                unfinished.replace(path)
                if path.stat().st_size > 16 * limits.MIB or int(digest(name), 16) % PRUNE_EVERY == 0:
                    _prune()
    with contextlib.suppress(OSError):  # A warmed cache may be read-only.
        path.touch()
    return path


def _prune() -> None:
    """Keep the most recently used files that fit the limit."""
    files = []
    for path in (cache_folder() / "builds").glob("*"):
        with contextlib.suppress(FileNotFoundError):
            files.append((path.stat(), path))
    room = limits.CACHE_BYTES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        room -= status.st_blocks * 512
        if room < 0:
            path.unlink(missing_ok=True)
