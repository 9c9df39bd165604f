"""Grades a whole class: answers in parallel, then each submission through nbgrader, the gradebook's one writer."""

import contextlib
import multiprocessing
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor

from ascend_sim.teaching.classroom import ClassError, cells
from ascend_sim.teaching.classroom.collection import STAMP
from ascend_sim.teaching.classroom.folders import Course
from ascend_sim.teaching.classroom.marking import end_with_parent, mark, write_whole
from ascend_sim.teaching.classroom.plugins import require_sandbox
from ascend_sim.teaching.classroom.steps import convert
from ascend_sim.toolchain.cache import digest

NOT_GRADED = "NOT GRADED"


def grade_class(
    course: Course, assignment: str, students: list[str], executor: Executor, *, again: bool = False
) -> Iterator[tuple[str, str]]:
    """Yields each student when they are done, with whatever the instructor should know about them."""
    require_sandbox()
    released, folders, sandbox = course.notebooks(assignment), course.submissions(assignment), course.sandbox
    plans = []
    for student in students:
        if again:
            shutil.rmtree(course.marks(assignment, student), ignore_errors=True)
        read = {name: cells.read_submission(folders[student] / name) for name in released}
        notebooks = [cells.rebuilt(released[name], submitted) for name, submitted in read.items()]
        tasks = [course.task(student, answer) for notebook in notebooks for answer in cells.answers_in(notebook)]
        stamp = folders[student] / STAMP
        state = digest(notebooks, [task.key for task in tasks], stamp.is_file() and stamp.read_bytes())
        files = {course.mark_file(assignment, task): task for task in tasks}
        pending = {path: executor.submit(mark, task, sandbox) for path, task in files.items() if not path.exists()}
        plans.append((student, state, pending, [each.metadata.get("problem", "") for each in read.values()]))
    for student, state, pending, problems in plans:
        for path, future in pending.items():
            future.result().save(path)
        recorded = course.marks(assignment, student) / "recorded"
        is_recorded = recorded.exists() and recorded.read_text() == state
        if not (is_recorded and (course.folder("autograded") / student / assignment).exists()):
            recorded.unlink(missing_ok=True)
            try:
                convert(course, "Autograde", assignment, student)
                write_whole(recorded, state)
            except ClassError as error:
                problems.append(f"{NOT_GRADED}: {error}")
        yield student, "; ".join(filter(None, problems))


@contextlib.contextmanager
def executor_for(jobs: int | None, cluster: str | None) -> Iterator[Executor]:
    if cluster:
        try:
            from distributed import Client
        except ImportError:
            raise ClassError("--cluster needs Dask: pip install distributed") from None
        with Client(cluster) as client:
            client.run(require_sandbox)
            yield client.get_executor(pure=False)
        return
    count = jobs or len(os.sched_getaffinity(0))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), end_with_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
