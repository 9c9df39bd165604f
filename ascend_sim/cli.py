"""The `ascend-sim` command."""

import json
import sys
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from ascend_sim import limits
from ascend_sim.chips import DEFAULT_ARCH, chip_named
from ascend_sim.findings import CompileError, SetupError
from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, Sink, executable
from ascend_sim.runs import Run
from ascend_sim.toolchain import home
from ascend_sim.toolchain.build import BuildOptions, Source

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def about() -> None:
    """Run real Ascend C on an ordinary computer: checked, timed and drawn."""


@app.command()
def run(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An .asc program.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="For the program, after --.")] = None,
    arch: Annotated[str, typer.Option(help="dav-3510 or dav-2201.")] = DEFAULT_ARCH,
    report: Annotated[Path | None, typer.Option(help="Write findings and times to this JSON file.")] = None,
    timeout: Annotated[float, typer.Option(min=0.001, help="Seconds.")] = limits.TIMEOUT_SECONDS,
    seed: Annotated[int | None, typer.Option(help="Run in another order that the chip allows.")] = None,
) -> None:
    """Compile and run a program. Exit status: 0 if all went well, 1 if not, 2 if it could not start."""
    try:
        chip_named(arch)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    try:
        command = [executable(Source(str(file)), BuildOptions(arch)), *(arguments or ())]
        sinks = _sink(sys.stdout.buffer), _sink(sys.stderr.buffer)
        result = Program(command, arch, timeout, *sinks, stdin=None).run(Order(seed))
        status = 0 if result.ok else 1
    except CompileError as error:
        result, status = Run(arch, error.findings, []), 2
    print(result, file=sys.stderr)
    if report:
        report.write_text(json.dumps(result.report(), indent=1))
    raise typer.Exit(status)


@app.command()
def env() -> None:
    """Print shell lines that put our bisheng and CMake package in reach. Use: eval "$(ascend-sim env)"."""
    print(home.shell_lines(), end="")


def _sink(stream: BinaryIO) -> Sink:
    return lambda data: (stream.write(data), stream.flush())


def main() -> None:
    try:
        app()
    except SetupError as error:
        print(f"ascend-sim: {error}", file=sys.stderr)
        sys.exit(2)
