"""Progress bars, for `device.progress.show`. Neither leaves anything behind."""

import html
from collections.abc import Iterator

from ascend_sim.device.progress import Progress


def in_notebook(reports: Iterator[Progress]) -> None:
    """The output starts and ends empty, so a saved notebook does not depend on how long the run took."""
    from IPython.display import display

    handle = display({}, raw=True, display_id=True)
    for report in reports:
        known = f' value="{report.done}" max="{report.blocks}"' if report.done else ""
        bar = f'<progress{known} style="width:220px;vertical-align:middle"></progress>'
        handle.update({"text/html": f"<label>{bar} {html.escape(str(report))}</label>"}, raw=True)
    handle.update({}, raw=True)


def in_terminal(reports: Iterator[Progress]) -> None:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TextColumn("{task.description}")
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("")
        for report in reports:
            bar.update(task, description=str(report), completed=report.done, total=report.blocks or 1)
