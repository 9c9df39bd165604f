"""The `ascend-sim` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ascend_sim.cli import classroom
from ascend_sim.cli.doctor import doctor
from ascend_sim.cli.run import run
from ascend_sim.findings import SetupError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ascend-sim {version('ascend-sim')}")
        raise typer.Exit


@app.callback()
def about(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run real Ascend C on an ordinary computer: checked, timed and drawn."""


def lab(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where your copy is kept.")] = Path("ascend-course"),
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For JupyterLab.")] = None,
) -> None:
    """Copy the course to DIR, never over your own work, and open it."""
    from ascend_sim.teaching.course import CourseError, open_lab

    if str(folder).startswith("-"):  # `lab -- --port=9000` names no folder.
        folder, arguments = Path("ascend-course"), [*sys.argv[sys.argv.index("--") + 1 :]]
    try:
        open_lab(folder, arguments or ())
    except CourseError as error:
        raise SetupError(str(error)) from None


def env() -> None:
    """Print shell lines that put our bisheng and CMake package in reach.

    Use it as: eval "$(ascend-sim env)"
    """
    from ascend_sim.toolchain import home

    print(home.shell_lines(), end="")


def explain(kind: Annotated[str, typer.Argument(metavar="KIND", help="As in error[race].")]) -> None:
    """Say what a kind of finding means and how to mend it, with an example."""
    from ascend_sim import explanations

    try:
        print(explanations.explain(kind))
    except ValueError as error:
        raise SetupError(str(error)) from None


for command in (lab, run, explain, env, doctor):
    app.command()(command)
app.add_typer(classroom.app, name="class")


def main() -> None:
    try:
        app()
    except (SetupError, OSError) as error:
        print(f"ascend-sim: {error}", file=sys.stderr)
        sys.exit(2)
