"""`ascend-sim run`."""

import json
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer
from typer import Argument, Option

from ascend_sim import limits
from ascend_sim.chips import CHIPS, DEFAULT_ARCH
from ascend_sim.findings import CompileError, Finding

if TYPE_CHECKING:
    from ascend_sim.programs import Program, Script
    from ascend_sim.runs import Run
    from ascend_sim.toolchain.build import BuildOptions


def run(
    file: Annotated[
        Path, Argument(metavar="FILE", help="An .asc program, a .py script, or a program that our bisheng has built.")
    ],
    arguments: Annotated[list[str] | None, Argument(metavar="[-- ARGS]", help="For the program.")] = None,
    arch: Annotated[str, Option(metavar="CHIP", help=f"{' or '.join(CHIPS)}.")] = DEFAULT_ARCH,
    report: Annotated[Path | None, Option(dir_okay=False, help="Write findings and times to this JSON file.")] = None,
    html: Annotated[Path | None, Option(dir_okay=False, help="Write the run's views to this web page.")] = None,
    trace: Annotated[Path | None, Option(dir_okay=False, help="Write the timeline to this file, for Perfetto.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="Stop it after this long.")] = limits.TIMEOUT_SECONDS,
    memory: Annotated[
        int,
        Option(
            metavar="GIB",
            min=1,
            max=limits.MOST_MEMORY_GIB,
            envvar=limits.MEMORY_VARIABLE,
            help="Allow this much GM, and as much again on the host.",
        ),
    ] = limits.MEMORY_GIB,
    seed: Annotated[int | None, Option(help="Run in another order that the chip allows.")] = None,
    let_race_bite: Annotated[bool, Option("--let-race-bite", help="Show the wrong results of a race.")] = False,
    simt: Annotated[bool, Option("--enable-simt", help="A bare __global__ function is a SIMT kernel.")] = False,
) -> None:
    """Compile and run a program, with every check on.

    The exit status is 0 if it returned 0 with no error finding, 2 if it could not be compiled or started, else 1.
    """
    if arch not in CHIPS:
        raise typer.BadParameter(f"choose {' or '.join(CHIPS)}", param_hint="--arch")
    if problem := limits.timeout_problem(timeout):
        raise typer.BadParameter(problem, param_hint="--timeout")
    _check_output(report, file, "--report")
    _check_output(html, file, "--html")
    _check_output(trace, file, "--trace")
    os.environ[limits.MEMORY_VARIABLE] = str(memory)

    from ascend_sim.machine.order import Order
    from ascend_sim.runs import Run
    from ascend_sim.toolchain.build import BuildOptions

    if sys.stderr.isatty():
        from ascend_sim.device import progress
        from ascend_sim.views import bars

        progress.show = bars.in_terminal
    try:
        program = _program(file, arguments or [], BuildOptions(arch, simt), timeout)
        result = _run_twice(program, seed) if let_race_bite else program.run(Order(seed))
        status = 0 if result.ok else 2 if any(finding.kind == "compile" for finding in result.errors) else 1
    except CompileError as error:
        result, status = Run(arch, error.findings, []), 2
        print(error, file=sys.stderr)
    else:
        print(result, file=sys.stderr)
    if report:
        report.write_text(json.dumps(result.report(), indent=1) + "\n")
    if trace:
        result.save_trace(trace)
    if html:
        from ascend_sim import views

        views.save_page(html, result)
    raise typer.Exit(status)


def _check_output(output: Path | None, file: Path, option: str) -> None:
    """Before the run, which may be long."""
    if output and output.resolve() == file.resolve():
        raise typer.BadParameter("this would overwrite the program", param_hint=option)
    if output and not output.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {output.parent}", param_hint=option)


def _program(file: Path, arguments: list[str], options: "BuildOptions", timeout: float) -> "Program | Script":
    from ascend_sim.programs import Program, Script, executable
    from ascend_sim.toolchain.build import Source

    if not file.is_file():
        raise CompileError([Finding("compile", "error", f"there is no file {file}")])
    streams = partial(_write, sys.stdout.buffer), partial(_write, sys.stderr.buffer), None
    settings = (options.arch, timeout, *streams, limits.TERMINAL_OUTPUT_BYTES)
    if file.suffix.lower() == ".py":
        return Script([str(file), *arguments], *settings, simt=options.simt)
    with file.open("rb") as opened:
        built_already = opened.read(4) == b"\x7fELF"
    if built_already and not os.access(file, os.X_OK):
        raise CompileError([Finding("compile", "error", f"{file} is not a program that can be started")])
    path = str(file.absolute()) if built_already else executable(Source(str(file)), options)
    return Program([path, *arguments], *settings)


def _run_twice(program: "Program | Script", seed: int | None) -> "Run":
    """Once to find the races, and once to let them bite. Only the last run's output is shown."""
    from ascend_sim.machine.order import Order

    output, errors = bytearray(), bytearray()
    first = replace(program, stdout=output.extend, stderr=errors.extend).run(Order(seed))
    if any(finding.late for finding in first.findings):
        return replace(first, replay=program.run).let_race_bite()
    _write(sys.stdout.buffer, bytes(output))
    _write(sys.stderr.buffer, bytes(errors) + b"ascend-sim: this run has no race to let bite\n")
    return first


def _write(stream: BinaryIO, data: bytes) -> None:
    stream.write(data)
    stream.flush()
