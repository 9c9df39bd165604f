import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ascend_sim.teaching import contents, notebook, progress
from ascend_sim.teaching.course import copy_course, course_files
from ascend_sim.teaching.exercises import catalogue
from ascend_sim.teaching.lessons.includes import expand_includes

ROOT = Path(__file__).parents[2]
BOTH = "# 1.1 Is `a | b` cheap?\n\n**Chips:** dav-3510 and\ndav-2201. **Time:** 20 minutes.\n\nMore."
LESSONS = {
    "00_start": ("# Start", []),
    "01_first_steps/01.01_or": (BOTH, ['check("one")', 'quiz("two")', '# check("commented")']),
    "01_first_steps/01.01_or.zh": ("# 或", ['check("one")']),
    "01_first_steps/01.02 next": ("# 1.2 Next\n\n**Chips:** dav-3510.\n**Time:** 1.5 hours.", ['check("three")']),
    "extras/01_bare": ("No heading.", []),
}


@pytest.fixture
def course(tmp_path):
    for name, (prose, code) in LESSONS.items():
        path = tmp_path / "course/notebooks" / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=[new_markdown_cell(prose), *map(new_code_cell, code)]), path)
    return tmp_path / "course"


def test_the_map_lists_the_english_lessons_by_chapter(course):
    lines = expand_includes("@@contents\n", course).splitlines()
    assert [line for line in lines if line.startswith(("#", "| ["))] == [
        "### 1 First steps",
        r"| [1.1 Is `a \| b` cheap?](01_first_steps/01.01_or.ipynb) | both | 20 min |",
        "| [1.2 Next](01_first_steps/01.02%20next.ipynb) | dav-3510 | 1.5 hours |",
        "### Extras",
        "| [01_bare](extras/01_bare.ipynb) |  |  |",
    ]


@pytest.mark.parametrize(
    ("scores", "passed", "upcoming"),
    [
        ({"one": 1.0, "two": 0.9, "gone": 1.0}, "1 of 3", "01.01_or.ipynb"),
        ({"one": 1.0, "two": 1.0}, "2 of 3", "next.ipynb"),
        ({"one": 1.0, "two": 1.0, "three": 1.0}, "3 of 3", "complete"),
    ],
)
def test_progress_counts_full_marks_and_names_the_next_lesson(course, scores, passed, upcoming):
    (row,) = contents.progress_report(contents.read_entries(course), scores).splitlines()[2:]
    assert passed in row
    assert upcoming in row


def test_the_start_page_shows_the_scores_of_a_learners_copy(course, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(notebook, "display", lambda markdown: shown.append(markdown.data))
    monkeypatch.setattr(notebook, "find_course", lambda: course)
    monkeypatch.chdir(copy_course(tmp_path / "mine", course).destination / "notebooks")
    notebook.show_progress()
    progress.record("three", 1.0)
    notebook.show_progress()
    assert "No scores yet" in shown[0]
    assert "1 of 3" in shown[1]


def test_the_start_page_comes_first_and_its_links_lead_somewhere():
    assert next(course_files(ROOT)) == "notebooks/00_start.ipynb"
    prose = "".join(cell.source for cell in nbformat.read(ROOT / "notebooks/00_start.ipynb", 4).cells)
    links = re.findall(r"\]\(([^)]+)\)", prose)
    assert links
    assert [link for link in links if not (ROOT / "notebooks" / unquote(link)).is_file()] == []


def test_every_practice_task_counts_towards_progress():
    assert {name for entry in contents.read_entries(ROOT) for name in entry.tasks} == set(catalogue.files())
