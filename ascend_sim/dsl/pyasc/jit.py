"""`@asc.jit`, and the run-time configuration of `asc.runtime.config`."""

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from ascend_sim.dsl import launching, values
from ascend_sim.dsl.code import Code, Line, is_compiling
from ascend_sim.dsl.functions import Function
from ascend_sim.dsl.language import Inlined
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.pyasc.forms import Needs
from ascend_sim.dsl.pyasc.matmul import TilingArgument
from ascend_sim.dsl.pyasc.rules import PYASC, ConstExpr, is_constant_parameter
from ascend_sim.dsl.pyasc.tensors import GlobalAddress
from ascend_sim.dsl.pyasc.tiling import TCubeTiling
from ascend_sim.dsl.statements import Frame


class Backend(Enum):
    Model = "Model"
    NPU = "NPU"


class KernelType(Enum):
    AIV_ONLY = "__vector__"
    AIC_ONLY = "__cube__"
    MIX_AIV_1_0 = "__mix__(0, 1)"
    MIX_AIC_1_0 = "__mix__(1, 0)"
    MIX_AIC_1_1 = "__mix__(1, 1)"
    MIX_AIC_1_2 = "__mix__(1, 2)"


_SOCS = ("B1", "B2", "B2C", "B3", "B4", "B4-1", "_9362", "_9372", "_9381", "_9382", "_9391", "_9392")
Platform = Enum("Platform", {f"Ascend910{soc}".replace("-", "_"): f"Ascend910{soc}" for soc in _SOCS})  # type: ignore[misc]


def set_platform(backend: Any, soc_version: Any = None, device_id: int | None = None, check: bool = True) -> None:
    """Both backends are the simulator, and every platform is its dav-2201. So this only checks its arguments."""
    Backend(backend)
    if soc_version is not None:
        Platform(soc_version)
    if device_id:
        raise ValueError(f"there is no device {device_id}: the simulated computer has device 0 only")


def current_stream() -> None:
    """A launch always goes to the current stream."""


class JitFunction(Inlined):
    """Launch it with `kernel[cores](arguments)`, or call it from another."""

    language = PYASC

    def __init__(
        self,
        python: Callable[..., Any],
        *,
        kernel_type: KernelType | None = None,
        matmul_cube_only: bool = False,
        auto_sync: bool = True,
        # These three change nothing here: the build is never optimised, never stale, and logs nothing.
        opt_level: int = 3,
        always_compile: bool = False,
        auto_sync_log: str = "",
    ) -> None:
        self.function = Function(python)
        functools.update_wrapper(self, python)
        self._kind = KernelType(kernel_type).value if kernel_type else ""
        self._cube_only, self._auto_sync = matmul_cube_only, auto_sync
        self.programs: list[launching.Program] = []

    def __set_name__(self, owner: type, name: str) -> None:
        raise TypeError(f"pyasc does not allow an `@asc.jit` function in a class: move `{name}` out of it")

    def __call__(self, *_: object, **__: object) -> None:
        raise TypeError(f"say how many cores to launch: `{self.function.name}[8](...)`")

    def __getitem__(self, configuration: Any) -> Callable[..., Any]:
        if is_compiling():
            raise MistakeError("a kernel cannot launch another", f"call `{self.function.name}(...)` without `[]`")
        cores, *stream = configuration if isinstance(configuration, tuple) else (configuration,)
        if len(stream) > 1:
            raise TypeError(f"a launch takes the number of cores and a stream: `{self.function.name}[8, stream](...)`")
        return functools.partial(self._launch, cores)

    def _launch(self, cores: int, /, *arguments: Any, **keywords: Any) -> Any:
        function = self.function
        options = launching.take_options(keywords, function)
        passed: dict[str, Any] = {}
        with launching.compiling(PYASC, function, function.name) as compilation:
            code, head = compilation.code, compilation.code.place
            given = function.bind(arguments, keywords).items()
            Frame(
                compilation, function, {name: self._receive(code, name, value, passed) for name, value in given}
            ).run()
            needs = code.state(Needs)
            if self._cube_only:
                code.preamble.insert(0, Line("#define ASCENDC_CUBE_ONLY", code.place))
            is_mix = "matmul" in needs or needs >= {"AIC", "AIV"}
            kind = "AIC_ONLY" if self._cube_only else "MIX_AIC_1_2" if is_mix else f"{min(needs, default='AIV')}_ONLY"
            made = launching.program(compilation, head, list(passed), self._kind or KernelType[kind].value)
        self.programs = [made := replace(made, auto_sync=self._auto_sync)]
        launching.dump(made, function.name, os.environ.get("PYASC_DUMP_PATH"))
        return launching.launch(made, cores, list(passed.values()), options)

    def _receive(self, code: Code, name: str, value: Any, passed: dict[str, Any]) -> Any:
        """What the kernel sees of an argument. If it travels at run time, it goes into `passed`."""
        if isinstance(value, ConstExpr):
            return value.value
        if is_constant_parameter(self.function, name):
            return value
        seen: values.Value
        if launching.is_tensor(value):
            seen = GlobalAddress.wrapping("", values.dtype_of(value.dtype))
        elif isinstance(value, np.generic):
            seen = values.Scalar("", values.dtype_of(value.dtype))
        elif isinstance(value, bool | int | float):
            seen = values.Scalar("", values.INT32 if type(value) is int else values.type_of(value))
        elif isinstance(value, TCubeTiling):
            passed[own := code.fresh("TCubeTiling", name)] = value._packed()
            return TilingArgument(own)
        else:
            raise TypeError(
                f"`{name}` is given {values.described(value)}, but a kernel takes only tensors, arrays, numbers and"
                " tilings; anything else needs a parameter marked `asc.ConstExpr`"
            )
        passed[own := code.fresh(seen._type, name)] = value
        return seen._renamed(own)


def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    return JitFunction(function, **options) if function else functools.partial(JitFunction, **options)
