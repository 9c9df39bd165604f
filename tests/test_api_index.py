import runpy
from pathlib import Path


def test_the_index_of_apis_is_current():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "api_index.py"))
    assert script["PAGE"].read_text() == script["page"](), "run `python scripts/api_index.py`"
