"""The build cache. Any number of processes can share it, and it can be emptied at any time."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from ascend_sim import limits
from ascend_sim.findings import SetupError

CACHE_VARIABLE = "ASCEND_SIM_CACHE"
PRUNE_EVERY = 32  # Builds, on average.


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("ascend-sim")).absolute()


def lasting_folder() -> Path:
    """For the few small files that built programs go on needing. Nothing here is pruned."""
    if os.environ.get(CACHE_VARIABLE):
        return cache_folder() / "lasting"
    return platformdirs.user_data_path("ascend-sim")


def spare_folder() -> Path:
    """Takes new files when the cache is read-only, as one that an instructor has warmed may be."""
    return Path(tempfile.gettempdir(), f"ascend-sim-{os.getuid()}")


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return hashed.hexdigest()[:24]


def built(name: str, make: Callable[[Path], object], *, lasting: bool = False) -> Path:
    """The file of this name, which `make` writes if it is not there yet. Put a digest of its inputs in the name."""
    path = (lasting_folder() if lasting else cache_folder() / "builds") / name
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises if the folder is closed to us)
        path = _writable(path.parent) / name
        with FileLock(f"{path}.lock"):
            if not path.exists():
                unfinished = path.with_name(f"{path.name}.unfinished")
                shutil.rmtree(unfinished, ignore_errors=True)  # A folder, left by an interrupted build.
                make(unfinished)
                unfinished.replace(path)
                if not lasting and (path.stat().st_size > 16 * limits.MIB or int(digest(name), 16) % PRUNE_EVERY == 0):
                    prune(path.parent)
    with contextlib.suppress(OSError):
        os.utime(path)
    return path


def stored(content: bytes, suffix: str) -> Path:
    return built(digest(content) + suffix, lambda path: path.write_bytes(content))


def _writable(folder: Path) -> Path:
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    spare = spare_folder()
    spare.mkdir(0o700, exist_ok=True)
    if spare.lstat().st_uid != os.getuid():  # We run what we find there.
        raise SetupError(f"cannot write to {folder} or use {spare}: set {CACHE_VARIABLE} to a folder of your own")
    (spare / folder.name).mkdir(exist_ok=True)
    return spare / folder.name


def prune(folder: Path) -> None:
    """Keep the most recently used files that fit the limit."""
    files = []
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            files.append((path.stat(), path))
    room = limits.CACHE_BYTES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        room -= status.st_blocks * 512
        if room < 0 and path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif room < 0:
            path.unlink(missing_ok=True)
