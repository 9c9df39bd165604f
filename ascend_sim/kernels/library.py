"""Compiles Ascend C, and makes its kernels callable."""

import operator
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ascend_sim import limits
from ascend_sim.device import client, defaults
from ascend_sim.findings import CompileError
from ascend_sim.kernels import structs
from ascend_sim.kernels.arguments import array_for, number_bytes
from ascend_sim.kernels.arrays import blocks_of
from ascend_sim.kernels.calls import KernelCall
from ascend_sim.machine.order import Order
from ascend_sim.numbers.types import TYPES, VOID, NumberType, of_numpy
from ascend_sim.runs import Run
from ascend_sim.toolchain.build import BuildOptions, DeviceBuild, Source, build_device
from ascend_sim.toolchain.images import Image

CHOSEN = "ascend_sim_chosen"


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


def _loaded(source: Source, options: BuildOptions) -> tuple[DeviceBuild, list[dict[str, Any]]]:
    client.prepare()
    build = build_device(source, options)
    with client.borrowed() as device:
        try:
            return build, device.load(build.image)[1]
        except client.DeviceError as error:
            raise CompileError(error.findings) from None


class Library:
    """The kernels of one source."""

    def __init__(self, source: Source, options: BuildOptions) -> None:
        self.source, self.options = source, options
        build, entries = _loaded(source, options)
        if source.text is None:  # Templates are instantiated later, from the source as it is now.
            folder = os.path.dirname(source.name) or "."  # noqa: PTH120
            self.source = Source(source.name, build.image.sources[source.name])
            self.options = replace(options, preprocessor=(*options.preprocessor, "-iquote", folder))
        self.kernels: dict[str, Kernel] = {}
        for definition in build.kernels:
            mine = [] if definition.is_template else [entry for entry in entries if entry["name"] == definition.name]
            self.kernels[definition.name] = Kernel(self, definition.name, build.image, mine, definition.is_template)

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
    image: Image
    overloads: list[dict[str, Any]]
    is_template: bool = False

    def of(self, *template_arguments: object) -> "Kernel":
        """An instance of a kernel template: `kernel.of(half, 128)`."""
        if not self.is_template:
            raise TypeError(f"`{self.name}` is not a template")
        return self._instance(f"{self.name}<{', '.join(map(_in_cpp, template_arguments))}>")

    def _instance(self, name: str) -> "Kernel":
        """Taking a kernel's address makes the compiler build it, and tells us which one it is."""
        source = replace(self.library.source, appendix=f"auto {CHOSEN} = &{name};")
        build, entries = _loaded(source, self.library.options)
        symbol = re.search(
            rf"^{CHOSEN}:\s+\.\w+\s+(?:_Z)?(\w+)", build.assembly.read_text(errors="replace"), re.MULTILINE
        )
        assert symbol
        chosen = [entry for entry in entries if re.match(rf"Z\d*{symbol[1]}E\d+ascend_sim_kernel", entry["key"])]
        return Kernel(self.library, name, build.image, chosen)

    def __getitem__(self, configuration: Any) -> "partial[Run]":
        items = configuration if isinstance(configuration, tuple) else (configuration,)
        return partial(self._call, [_size(item) for item in items])

    def __call__(self, *_: object, **__: object) -> None:
        raise TypeError(f"say how many blocks to launch: `{self.name}[8](...)`")

    def __repr__(self) -> str:
        names = [parameter["name"] for entry in self.overloads[:1] for parameter in entry["parameters"]]
        return f"kernel {self.name}{'<...>' if self.is_template else ''}({', '.join(names)}) for {self.image.arch}"

    def _call(
        self, configuration: list[list[int]], *values: Any, check: bool = True, seed: int | None = None,
        timeout: float | None = None, echo: bool = True, compute: bool = True,
    ) -> Run:  # fmt: skip
        """`check=False` returns a failed run instead of raising. `compute=False` only checks and times it."""
        if self.is_template:
            raise TypeError(
                f"`{self.name}` is a template: choose an instance, as in `{self.name}.of(np.float32)[8](...)`"
            )
        if not self.overloads:  # An inline or static kernel that nothing has launched.
            self.overloads.extend((built := self._instance(self.name)).overloads)
            object.__setattr__(self, "image", built.image)
        timeout = defaults.timeout if timeout is None else timeout
        if problem := limits.timeout_problem(timeout):
            raise ValueError(problem)
        call = self._prepare(configuration, values, timeout, compute=compute)
        run = call.run(defaults.order if seed is None else Order(seed), in_place=True)
        if echo:
            sys.stdout.write(run.output)
        return run.check() if check else run

    def _prepare(
        self, configuration: list[list[int]], values: Sequence[Any], timeout: float, *, compute: bool
    ) -> KernelCall:
        fitting = [entry for entry in self.overloads if len(entry["parameters"]) == len(values)]
        if len(fitting) != 1:
            problem = "has several overloads that take" if fitting else "does not take"
            raise TypeError(f"{self!r} {problem} {len(values)} arguments")
        parameters = fitting[0]["parameters"]
        packed = bytearray(max((each["offset"] + each["size"] for each in parameters), default=0))
        arrays = []
        for position, (parameter, value) in enumerate(zip(parameters, values, strict=True)):
            name, number_type = parameter["name"], TYPES[parameter["type"]]
            if isinstance(value, Mapping) and parameter["is_struct"] and number_type is VOID:
                value = np.frombuffer(bytearray(structs.pack(name, value, partial(self._probe, position))), np.uint8)
            if parameter["is_pointer"]:
                arrays += [] if value is None else [(position, name, array_for(parameter, value))]
                continue
            if number_type is not VOID:
                encoded = number_bytes(name, number_type, value)
            elif isinstance(value, np.ndarray | np.void) and value.nbytes == parameter["size"]:
                encoded = value.tobytes()
            else:
                raise TypeError(f"`{name}` is a struct of {parameter['size']} bytes: pass a dict of its fields")
            packed[parameter["offset"] : parameter["offset"] + len(encoded)] = encoded
        blocks = blocks_of(arrays)
        for block in blocks:
            block.capture()
        return KernelCall(self.image, fitting[0], configuration, bytes(packed), blocks, timeout, compute)

    def _probe(self, position: int, paths: list[str]) -> str:
        probes = vars(self.library).setdefault("_probes", {})
        appendix = structs.probe_source(self.name, position, paths)
        if appendix not in probes:
            try:
                library = Library(replace(self.library.source, appendix=appendix), self.library.options)
            except CompileError as error:
                raise TypeError(f"the dict does not fit the struct: {error.findings[0].message}") from None
            probes[appendix] = library.kernels[structs.PROBE][1](echo=False).output
        return str(probes[appendix])


def _size(item: Any) -> list[int]:
    try:
        sizes = [operator.index(size) for size in (item if isinstance(item, tuple | list) else [item])]
    except TypeError:
        raise TypeError(f"a launch takes whole numbers, not {item!r}") from None
    return [*sizes, 1, 1][:3]


def _in_cpp(argument: Any) -> str:
    if isinstance(argument, bool | np.bool_):
        return str(argument).lower()
    if isinstance(argument, int | np.integer | str | NumberType):
        return str(argument)
    return {float: "float", int: "int32_t"}.get(argument) or of_numpy(argument).name
