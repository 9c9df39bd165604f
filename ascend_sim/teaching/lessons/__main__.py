"""python -m ascend_sim.teaching.lessons [--check] [SOURCE...]"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ascend_sim.teaching.lessons import LessonError, pipeline
from ascend_sim.teaching.lessons.source import Lesson


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m ascend_sim.teaching.lessons",
        description="Build notebooks from the sources in lessons/. Run it at the top of the project.",
    )
    parser.add_argument("--check", action="store_true", help="compare notebooks with their sources; execute nothing")
    parser.add_argument("sources", nargs="*", type=Path, metavar="SOURCE", help="files or folders (default: all)")
    options = parser.parse_args(arguments)

    root = Path.cwd()
    lessons = pipeline.all_lessons(root)
    faults = []
    if options.sources:
        chosen: list[Lesson] = []
        for path in options.sources:
            named = [lesson for lesson in lessons if lesson.source.is_relative_to(path.resolve())]
            if not named:
                parser.error(f"{path} is not a lesson: expected lessons/CHAPTER/NAME.md, or a folder of them")
            chosen += [edition for lesson in named for edition in (lesson, *lesson.translations)]
        lessons = list(dict.fromkeys(chosen))
    elif not lessons:
        parser.error(f"there are no lessons in {root / 'lessons'}")
    else:
        faults += [f"{name}: no source in lessons/ builds this notebook" for name in pipeline.orphans(root)]

    # The start page lists the other notebooks, and translations reuse the English run.
    for lesson in sorted(lessons, key=lambda lesson: (lesson.is_start_page, lesson != lesson.english)):
        try:
            found = pipeline.check(lesson) if options.check else pipeline.build(lesson)
        except LessonError as error:
            faults.append(str(error))
        else:
            faults += found
            print("checked" if options.check else "built", lesson.notebook.relative_to(root), flush=True)
    for fault in dict.fromkeys(faults):
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
