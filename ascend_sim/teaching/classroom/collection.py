"""Takes in work that came by another way than the exchange, such as a learning platform's download."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ascend_sim.teaching.classroom import ClassError, sheets
from ascend_sim.teaching.classroom.folders import Course
from ascend_sim.teaching.classroom.moments import moment
from ascend_sim.toolchain.cache import digest

STAMP = "timestamp.txt"
_TIME_HEADINGS = (
    *("submittedat", "submitted", "submissiontime", "submissiondate", "datesubmitted", "lastmodifiedsubmission"),
    *("提交时间", "提交時間", "提交日期", "timestamp", "time", "date", "时间"),
)

Clock = Callable[[str, Path], datetime | None]  # When this student handed in this file, in UTC.


def read_times(path: Path, encoding: str | None = None) -> dict[str, datetime]:
    """Each student's latest. Rows without a time are of those who have not handed in."""
    times: dict[str, datetime] = {}
    for number, student, fields in sheets.records(path, encoding, {"time": _TIME_HEADINGS}):
        if "time" not in fields:
            raise ClassError(f"{path} has no column of times: head one `submitted at` or `提交时间`")
        if fields["time"].strip("-"):
            try:
                time = moment(fields["time"], whole_days=False)
            except ClassError as error:
                raise ClassError(f"{path}, row {number}: {error}") from None
            times[student] = max(time, times.get(student, time))
    return times


def file_time(_: str, path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)


def collect_files(
    course: Course, assignment: str, folder: Path, clock: Clock | None = None, *, on_time: bool = False
) -> Iterator[str]:
    """Takes each notebook whose path holds one student's id. Yields a line for each that it leaves.

    Without a clock, new work is dated now, which is sound only until its deadline; `on_time` backdates it to then.
    """
    names = list(course.notebooks(assignment))
    if not folder.is_dir():
        raise ClassError(f"{folder} is not a folder; unpack an archive first")
    with course.gradebook() as book:
        students, due = [each.id for each in book.students], book.find_assignment(assignment).duedate
    found: dict[tuple[str, str], list[Path]] = {}
    yield from _match(folder, students, names, found)
    yield from (
        f"left {' and '.join(each.name for each in paths)}: keep only one for each student"
        for paths in found.values()
        if len(paths) > 1
    )
    work = {key: paths[0] for key, paths in found.items() if len(paths) == 1}
    targets = {key: course.folder("submitted") / key[0] / assignment / key[1] for key in work}
    new = {key for key, kept in targets.items() if not kept.exists() or kept.read_bytes() != work[key].read_bytes()}
    now = datetime.now(UTC).replace(tzinfo=None)
    if new and due and now > due and not (clock or on_time):
        raise ClassError(
            f"`{assignment}` was due at {due} UTC, so say when this work came in: --times FILE with your platform's "
            "list, --file-times if its download keeps them, or --on-time. Nothing has been collected."
        )
    stamps: dict[Path, datetime] = {}
    for key, path in work.items():
        stamp, time = targets[key].with_name(STAMP), clock(key[0], path) if clock else None
        if clock and not time:
            yield f"left {path.relative_to(folder)}: the list has no time for {key[0]}"
            continue
        if not clock and key in new and (due or stamp.exists()):
            time = min(now, due or now)
        if key in new:
            course.outdate(assignment, key[0])
            _take(path, targets[key])
        if time:
            stamps[stamp] = max(time, stamps.get(stamp, time))
    for stamp, latest in stamps.items():
        if (text := f"{latest:%Y-%m-%d %H:%M:%S.%f} UTC") != (stamp.exists() and stamp.read_text()):
            course.outdate(assignment, stamp.parts[-3])
            stamp.write_text(text)


def _match(
    folder: Path, students: Sequence[str], names: Sequence[str], found: dict[tuple[str, str], list[Path]]
) -> Iterator[str]:
    """Fills `found`, by student and notebook."""
    ids: Mapping[str, re.Pattern[str]] = {
        student: re.compile(rf"(?<![a-z0-9]){re.escape(student)}(?![a-z0-9])", re.IGNORECASE) for student in students
    }
    for path in sorted(folder.rglob("*.[iI][pP][yY][nN][bB]")):
        within = path.relative_to(folder)
        if any(part.startswith((".", "__MACOSX")) for part in within.parts):
            continue
        owners = [student for student, pattern in ids.items() if pattern.search(str(within))]
        notebooks = [name for name in names if len(names) == 1 or Path(name).stem in path.stem]
        if path.is_symlink() or not path.is_file():
            yield f"left {within}: it is not an ordinary file"
        elif len(owners) != 1 or len(notebooks) != 1:
            yield f"left {within}: its name must hold one id from the roster" + ", and a notebook's" * (len(names) > 1)
        else:
            found.setdefault((owners[0], notebooks[0]), []).append(path)


def _take(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        target.rename(target.with_suffix(f".earlier-{digest(target.read_bytes())[:8]}"))
    shutil.copyfile(path, target)
