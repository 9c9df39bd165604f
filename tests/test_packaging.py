import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_carries_the_course_and_no_solutions(tmp_path):
    project = tmp_path / "project"
    course = ["notebooks/01_start/first.ipynb", "src/add/add.asc", "src/add/CMakeLists.txt"]
    private = ["grading/quiz/quiz.ipynb", "lessons/grading/quiz/quiz.md", "my-course/src/add/add.asc"]
    for name in [*course, *private, "src/add/build/add.o", "notebooks/.ipynb_checkpoints/first.ipynb", "README.md"]:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(name)
    shutil.copytree(ROOT / "ascend_sim", project / "ascend_sim", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)

    subprocess.run([sys.executable, "-m", "build", "--no-isolation", project], check=True)

    with tarfile.open(next(project.glob("dist/*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if name.endswith(tuple(private))]
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(tmp_path / "site")
    package = {path.relative_to(project).as_posix() for path in project.glob("ascend_sim/**/*") if path.is_file()}
    plugin = {name for name in shipped if "/share/jupyter/labextensions/" in name}
    assert {Path(name).name for name in plugin} == {"package.json", "plugin.js"}
    assert shipped - plugin == package | {f"ascend_sim/course/{name}" for name in course}

    copy = "from ascend_sim.teaching.course import copy_course; copy_course('../mine')"
    subprocess.run([sys.executable, "-c", copy], cwd=tmp_path / "site", check=True)
    assert [(tmp_path / "mine" / name).read_text() for name in course] == course
