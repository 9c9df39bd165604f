"""Compiles Ascend C, and makes its kernels callable."""

import operator
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascend_sim import limits
from ascend_sim.device import client, defaults
from ascend_sim.findings import CompileError, plural
from ascend_sim.kernels import structs
from ascend_sim.kernels.binding import Entry, bind, overload_for
from ascend_sim.kernels.calls import KernelCall
from ascend_sim.machine.order import Order
from ascend_sim.numbers.types import NumberType, of_numpy
from ascend_sim.runs import Run
from ascend_sim.toolchain.build import BuildOptions, Source, build_device, build_instances, is_key_of
from ascend_sim.toolchain.images import Image

# For each framework's tensor type, what launches a kernel that is given one. Such a launch returns nothing.
tensor_launchers: dict[type, Callable[["Kernel", list[list[int]], Sequence[Any]], None]] = {}


def compile(
    source: str | os.PathLike[str],
    *,
    arch: str | None = None,
    name: str = "kernel.asc",
    defines: Mapping[str, object] | None = None,
    simt: bool | None = None,
    auto_sync: bool = True,
) -> "Library":
    """Compile Ascend C, given as text or as a `Path`. The result has each kernel as an attribute."""
    given = Source(name, source) if isinstance(source, str) else Source(os.fspath(source))
    if isinstance(source, str) and re.fullmatch(r"[^\n;{}]+\.(asc|cpp)", source):
        given = Source(source)
    macros = tuple(f"{macro}={value}" for macro, value in (defines or {}).items())
    simt = defaults.simt if simt is None else simt
    return Library(given, BuildOptions(arch or defaults.arch, simt, auto_sync, defines=macros))


def entries_of(image: Image) -> list[Entry]:
    with client.borrowed() as device:
        try:
            return device.load(image)[1]
        except client.DeviceError as error:
            raise CompileError(error.findings) from None


class Library:
    """The kernels of one source."""

    def __init__(self, source: Source, options: BuildOptions) -> None:
        self.source, self.options = source, options
        client.prepare()
        build = build_device(source, options)
        if source.text is None:  # Templates are instantiated later, from the source as it is now.
            self.source = Source(source.name, next(iter(build.image.sources.values())))
            folder = Path(source.name).absolute().parent
            self.options = replace(options, preprocessor=(*options.preprocessor, "-iquote", str(folder)))
        self._entries = entries_of(build.image)
        self._image = build.image
        self._instances: dict[str, tuple[Image, list[Entry]]] = {}
        self._layouts: dict[str, str] = {}
        self.kernels = {each.name: Kernel(self, each.scope + each.name, each.is_template) for each in build.kernels}

    def overloads(self, name: str) -> tuple[Image, list[Entry]]:
        """The kernels of this C++ name. One that nothing has launched, if inline or a template's, is built now."""
        if plain := [entry for entry in self._entries if entry["name"] == name.rpartition("::")[2]]:
            return self._image, plain
        if name not in self._instances:
            build, symbols = build_instances(self.source, self.options, [name])
            chosen = [entry for entry in entries_of(build.image) if is_key_of(entry["key"], symbols[name])]
            self._instances[name] = build.image, chosen
        return self._instances[name]

    def struct_layout(self, kernel: str, position: int, paths: list[str]) -> str:
        """Where these fields lie in the struct that is the kernel's parameter, as `structs.pack` wants it."""
        appendix = structs.probe_source(kernel, position, paths)
        if appendix not in self._layouts:
            try:
                probe = Library(replace(self.source, appendix=appendix), self.options).kernels[structs.PROBE]
            except CompileError as error:
                raise TypeError(f"the dict does not fit the struct: {error.findings[0].message}") from None
            self._layouts[appendix] = probe.prepare([[1, 1, 1]], (), limits.TIMEOUT_SECONDS).run(Order()).output
        return self._layouts[appendix]

    def __getattr__(self, name: str) -> "Kernel":
        if name not in vars(self).get("kernels", ()):
            raise AttributeError(
                f"there is no kernel `{name}`; there is {', '.join(vars(self).get('kernels', ())) or 'none'}"
            )
        return self.kernels[name]

    def __iter__(self) -> Iterator["Kernel"]:
        return iter(self.kernels.values())

    def __repr__(self) -> str:
        return f"compiled for {self.options.arch}: {', '.join(self.kernels) or 'no kernels'}"


@dataclass(frozen=True, eq=False, repr=False)
class Kernel:
    """Launch it with `kernel[blocks](arguments)`."""

    library: Library
    name: str  # As C++ would write it, with any template arguments.
    is_template: bool = False

    def of(self, *template_arguments: object) -> "Kernel":
        """An instance of a kernel template: `kernel.of(half, 128)`."""
        if not self.is_template:
            raise TypeError(f"`{self.name}` is not a template")
        instance = Kernel(self.library, f"{self.name}<{', '.join(map(_in_cpp, template_arguments))}>")
        self.library.overloads(instance.name)  # So that a compile error comes now.
        return instance

    @property
    def image(self) -> Image:
        return self.library.overloads(self.name)[0]

    def __getitem__(self, configuration: Any) -> "partial[Run]":
        items = configuration if isinstance(configuration, tuple) else (configuration,)
        return partial(self._launch, [_size(item) for item in items])

    def _launch(self, configuration: list[list[int]], *values: Any, **options: Any) -> Any:
        for tensor_type, launch in tensor_launchers.items():
            if not self.is_template and any(isinstance(value, tensor_type) for value in values):
                return launch(self, configuration, values, **options)
        return self._call(configuration, *values, **options)

    def __call__(self, *_: object, **__: object) -> None:
        raise TypeError(f"say how many blocks to launch: `{self.name}[8](...)`")

    def __repr__(self) -> str:
        entries = [] if self.is_template else self.library.overloads(self.name)[1]
        names = ", ".join(parameter["name"] for entry in entries[:1] for parameter in entry["parameters"])
        return f"kernel {self.name}{'<...>' if self.is_template else f'({names})'} for {self.library.options.arch}"

    def _call(
        self, configuration: list[list[int]], *values: Any, check: bool = True, seed: int | None = None,
        timeout: float | None = None, echo: bool = True, compute: bool = True,
    ) -> Run:  # fmt: skip
        """`check=False` returns a failed run instead of raising. `compute=False` only checks and times it."""
        if self.is_template:
            raise TypeError(
                f"`{self.name}` is a template: choose an instance, as in `{self.name}.of(np.float32)[8](...)`"
            )
        timeout = defaults.timeout if timeout is None else timeout
        if problem := limits.timeout_problem(timeout):
            raise ValueError(problem)
        call = self.prepare(configuration, values, timeout, compute=compute)
        run = call.run(defaults.order if seed is None else Order(seed), in_place=True)
        if echo:
            sys.stdout.write(run.output)
        return run.check() if check else run

    def prepare(
        self, configuration: list[list[int]], values: Sequence[Any], timeout: float, *, compute: bool = True
    ) -> KernelCall:
        image, entries = self.library.overloads(self.name)
        fitting = [entry for entry in entries if len(entry["parameters"]) == len(values)]
        if not fitting:
            raise TypeError(f"{self!r} does not take {plural(len(values), 'argument')}")
        entry = fitting[0] if len(fitting) == 1 else overload_for(self.name, fitting, values)
        packed, blocks = bind(entry["parameters"], values, partial(self.library.struct_layout, self.name))
        call = KernelCall(image, entry, configuration, packed, blocks, timeout, compute)
        translation = self.library.source.translation
        return replace(call, reword=translation.reword) if translation else call


def _size(item: Any) -> list[int]:
    try:
        sizes = [operator.index(size) for size in (item if isinstance(item, tuple | list) else [item])]
    except TypeError:
        raise TypeError(f"a launch takes whole numbers, not {item!r}") from None
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"a size has one to three dimensions, not {item!r}")
    return [*sizes, 1, 1][:3]


def _in_cpp(argument: Any) -> str:
    if isinstance(argument, bool | np.bool_):
        return str(argument).lower()
    if isinstance(argument, int | np.integer | str | NumberType):
        return str(argument)
    return {float: "float", int: "int32_t"}.get(argument) or of_numpy(argument).name
