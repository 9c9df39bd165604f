"""Give a learner their own copy of the course, and open it in JupyterLab."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from filelock import FileLock

COURSE_FOLDERS = ("notebooks", "src")
STATE_FOLDER = ".ascend-sim"
PACKAGE = Path(__file__).resolve().parents[1]


class CourseError(Exception):
    """The course cannot be copied. The message is written for the learner."""


@dataclass
class CourseCopy:
    """What a copy did. Files are named relative to `destination`."""

    destination: Path
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)  # those of `kept` that the course has changed too

    def __str__(self) -> str:
        counts = {"added": self.added, "updated": self.updated, "removed": self.removed}
        changes = ", ".join(f"{len(names)} {verb}" for verb, names in counts.items() if names)
        lines = [f"Your copy of the course is in {self.destination} (files: {changes or 'nothing new'})."]
        for name in self.kept:
            note = " (the course has a newer one: rename yours to get it)" if name in self.superseded else ""
            lines.append(f"  kept your version of {name}{note}")
        return "\n".join(lines)


def find_course() -> Path:
    """The folder that holds `notebooks/` and `src/`: inside an installed package, or beside it in a checkout."""
    for folder in (PACKAGE / "course", PACKAGE.parent):
        if (folder / "notebooks").is_dir():
            return folder
    raise CourseError(f"the course is missing from {PACKAGE}: reinstall ascend-sim")


def course_files(root: Path, folders: Sequence[str] = COURSE_FOLDERS) -> Iterator[str]:
    """The files of the course under `root`, in lesson order, without checkpoints, caches and build products."""
    for top in folders:
        for folder, children, names in os.walk(root / top):
            children[:] = sorted(c for c in children if not c.startswith(".") and c not in ("__pycache__", "build"))
            yield from (Path(folder, name).relative_to(root).as_posix() for name in sorted(names))


def copy_course(destination: Path | str, source: Path | None = None) -> CourseCopy:
    """Copy the course to `destination`, or bring an earlier copy up to date, leaving the learner's changes alone."""
    source = (source or find_course()).resolve()
    destination = Path(destination).expanduser().resolve()
    if destination == source or any(destination.is_relative_to(source / folder) for folder in COURSE_FOLDERS):
        raise CourseError(f"{destination} holds the originals of the course: name another folder for your copy")
    try:
        (destination / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(destination / STATE_FOLDER / "lock"):
            return _synchronise(source, destination)
    except OSError as error:
        raise CourseError(f"cannot copy the course to {destination}: {error}") from error


def open_lab(destination: Path | str, extra_args: Sequence[str] = (), source: Path | None = None) -> NoReturn:
    """Copy the course, then replace this process with JupyterLab, showing the start page."""
    source = source or find_course()
    copy = copy_course(destination, source)
    print(copy, flush=True)
    start_page = next((name for name in course_files(source) if name.endswith(".ipynb")), "")
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{quote(start_page)}"]
    if not any(argument.startswith(("--notebook-dir", "--ServerApp.root_dir")) for argument in extra_args):
        command.append(f"--ServerApp.root_dir={copy.destination}")
    if os.geteuid() == 0:  # the only user of many containers and WSL installations
        command.append("--allow-root")
    environment = os.environ | kernel_environment() | _register_kernel(copy.destination / STATE_FOLDER)
    os.execve(sys.executable, [*command, *extra_args], environment)


def kernel_environment() -> dict[str, str]:
    """Variables that let a cell run `!ascend-sim` although nobody activated the virtual environment."""
    return _put_first("PATH", Path(sys.executable).parent)


def _register_kernel(state: Path) -> dict[str, str]:
    """Variables that make `python3` mean this Python, whatever kernels the learner has installed under that name."""
    spec = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Python 3",
        "language": "python",
    }
    _write(state / "kernels" / "python3" / "kernel.json", json.dumps(spec).encode())
    return _put_first("JUPYTER_PATH", state)


def _put_first(variable: str, folder: Path) -> dict[str, str]:
    return {variable: os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))}


def _synchronise(source: Path, destination: Path) -> CourseCopy:
    copy = CourseCopy(destination)
    manifest_file = destination / STATE_FOLDER / "manifest.json"
    given = _read_manifest(manifest_file)
    shipped = {name: _digest(source / name) for name in course_files(source)}
    try:
        for name, latest in shipped.items():
            target = destination / name
            current = _digest(target)
            if current == latest:
                given[name] = latest
            elif current is None or current == given.get(name):
                _write(target, (source / name).read_bytes(), executable=os.access(source / name, os.X_OK))
                (copy.updated if current else copy.added).append(name)
                given[name] = latest
            else:
                copy.kept.append(name)
                if given.get(name, latest) != latest:
                    copy.superseded.append(name)
        for name in course_files(destination):
            if name in given and name not in shipped:
                if _digest(destination / name) == given[name]:
                    (destination / name).unlink()
                    copy.removed.append(name)
                else:
                    copy.kept.append(name)
                del given[name]
    finally:
        _write(manifest_file, json.dumps(given, indent=1, sort_keys=True).encode())
    return copy


def _read_manifest(path: Path) -> dict[str, str | None]:
    """The hash of each file as we last gave it. Without one, every file that differs counts as the learner's."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _digest(path: Path) -> str | None:
    """The hash of a file, or None if there is nothing in its place."""
    if not os.path.lexists(path):
        return None
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "not a file"


def _write(path: Path, content: bytes, executable: bool = False) -> None:
    """Write all or nothing: half a file would pass for the learner's own work ever after."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.touch(0o777 if executable else 0o666)
    partial.write_bytes(content)
    partial.replace(path)
