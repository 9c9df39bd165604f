"""`@host`, `@kernel` and `@jit`, and who may call which. A host function is plain Python; the others are compiled."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from types import MethodType
from typing import Any

import numpy as np

from ascend_sim.dsl import launching, values
from ascend_sim.dsl.cannbot.registers import Casts
from ascend_sim.dsl.cannbot.rules import CANNBOTDSL
from ascend_sim.dsl.cannbot.specs import Constexpr, Dynamic
from ascend_sim.dsl.cannbot.system import Meetings
from ascend_sim.dsl.cannbot.tensors import MemLoc, Memory, Tensor, dense
from ascend_sim.dsl.code import Code, Line, current, is_compiling
from ascend_sim.dsl.expressions import Compilation
from ascend_sim.dsl.functions import Function
from ascend_sim.dsl.language import Inlined
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.statements import Frame, inline
from ascend_sim.dsl.values import DType, Scalar
from ascend_sim.runs import Run


@dataclass(frozen=True)
class ProfileSpec:
    """What a profiler is told about a kernel. The last three name its parameters."""

    name: str | None = None
    op_type: str | None = None
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    inouts: Sequence[str] = ()

    def __post_init__(self) -> None:
        for names in (self.inputs, self.outputs, self.inouts):
            if isinstance(names, str):
                raise TypeError(f"a `ProfileSpec` takes lists of names: write `[{names!r}]`")


@dataclass
class HostCall:
    host: "HostFunction"
    options: dict[str, Any] | None  # None: compile, and launch nothing.
    runs: list[Run] = field(default_factory=list)


_call: ContextVar[HostCall | None] = ContextVar("host call", default=None)


class _Decorated:
    def __init__(self, python: Callable[..., Any]) -> None:
        self.function = Function(python)
        functools.update_wrapper(self, python)

    def __get__(self, instance: object, _: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise NotImplementedError


class JitFunction(_Decorated, Inlined):
    """A helper, which runs wherever its caller does."""

    language = CANNBOTDSL

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if is_compiling():
            return inline(current().kept[Compilation], self.function, self.function.bind(arguments, keywords))
        if not _call.get():
            message = f"`{self.function.name}` is a `@jit` helper, which plain Python cannot call"
            raise MistakeError(
                message, "call it from a `@host` or a `@kernel`; if it launches a kernel, make it a `@host`"
            )
        return self.function.python(*arguments, **keywords)


class HostFunction(_Decorated):
    """What plain Python calls. It launches kernels."""

    def __init__(self, python: Callable[..., Any]) -> None:
        super().__init__(python)
        self.programs: list[launching.Program] = []
        self.records: list[dict[str, Any]] = []

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        options = launching.take_options(keywords, self.function)
        return self.run([*map(seen_by_host, arguments)], {k: seen_by_host(v) for k, v in keywords.items()}, options)

    def run(self, arguments: Sequence[Any], keywords: dict[str, Any], options: dict[str, Any] | None) -> Run | None:
        name = self.function.name
        if _call.get() or is_compiling():
            raise MistakeError(f"only plain Python can call the `@host` function `{name}`", "make it a `@jit` helper")
        self.programs, self.records = [], []
        signature = self.function.signature
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        for each, value in bound.arguments.items():
            if type(value) is int and signature.parameters[each].annotation is not Constexpr:
                bound.arguments[each] = Dynamic(value)
        token = _call.set(call := HostCall(self, options))
        try:
            if self.function.python(*bound.args, **bound.kwargs) is not None:
                raise MistakeError(f"the `@host` function `{name}` must return nothing", "pass its outputs in")
        finally:
            _call.reset(token)
        return _together(call.runs)


def _together(runs: list[Run]) -> Run | None:
    if len(runs) < 2:
        return runs[0] if runs else None
    findings, launches = ([item for run in runs for item in getattr(run, part)] for part in ("findings", "launches"))
    arrays = {name: array for run in runs for name, array in run.arrays.items()}
    replays = [run.replay for run in runs if run.replay]

    def replay(order: Any) -> Any:
        """Each launch starts from the inputs that it had."""
        return _together([again(order) for again in replays])

    return Run(runs[0].arch, findings, launches, "".join(run.output for run in runs), 0, arrays, replay)


def seen_by_host(value: Any) -> Any:
    if not launching.is_tensor(value):
        return value
    dtype, shape = values.dtype_of(value.dtype), tuple(value.shape)
    is_on_device = not isinstance(launching.on_host(value), np.ndarray)  # Otherwise it travels as a dense copy.
    stride = tuple(value.stride()) if is_on_device else dense(shape)
    return Tensor(Memory(MemLoc.GM, dtype, data=value), dtype, shape, stride)


class Receiver:
    """Turns a launch's arguments into the kernel's parameters."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.passed: dict[str, Any] = {}

    def __call__(self, name: str, value: Any, annotation: Any = None) -> Any:
        if annotation is Constexpr:
            return _compile_time(value, f"`{name}`")
        if isinstance(value, Tensor):
            return self._tensor(name, value)
        if launching.is_tensor(value):
            raise MistakeError(f"`{name}` did not come in through the `@host` function", "make it a parameter there")
        if isinstance(getattr(value, "dtypes", None), dict):
            fields = {each: self(f"{name}_{each}", getattr(value, each), kind) for each, kind in value.dtypes.items()}
            return replace(value, **fields)
        if isinstance(value, tuple | list):
            return type(value)(self(f"{name}_{index}", each) for index, each in enumerate(value))
        if not values.is_number(value):
            return value
        dtype = annotation if isinstance(annotation, DType) else values.type_of(value, values.INT64)
        self.passed[own := self.code.fresh(dtype.cpp, name)] = value
        return Scalar(own, dtype)

    def _tensor(self, name: str, view: Tensor) -> Tensor:
        code, element = self.code, view._memory.dtype
        self.passed[pointer := code.fresh(f"__gm__ {element.cpp}*", name)] = view._memory.data
        text = code.declare(f"GlobalTensor<{element.cpp}>", wish=f"{name}_gm")
        code.emit(f"{text}.SetGlobalBuffer({pointer});")

        def sizes(numbers: Sequence[Any], what: str) -> tuple[Any, ...]:
            return tuple(self(f"{name}_{what}", each) if isinstance(each, Dynamic) else each for each in numbers)

        layout = sizes(view.shape, "size"), sizes(view.stride, "stride"), *sizes([view._offset], "offset")
        return Tensor(Memory(MemLoc.GM, element, text), view.dtype, *layout)


def _compile_time(value: Any, what: str) -> Any:
    if isinstance(value, Dynamic | Tensor):
        source = "comes from a `Dim` or a host's parameter" if isinstance(value, Dynamic) else "is a tensor"
        fix = "pass it in the launch, or mark that parameter `Constexpr[int]`"
        raise MistakeError(f"{what} must be known at compile time, but {source}", fix)
    return value


@dataclass(frozen=True)
class Kernel:
    """Launch it from a host function: `kernel[blocks](arguments)`."""

    name: str
    function: Function
    profile: ProfileSpec | None
    cls: type | None = None
    constructor: Function | None = None
    settings: tuple[tuple[Any, ...], dict[str, Any]] = ((), {})
    blocks: Any = 1

    def __post_init__(self) -> None:
        spec = self.profile or ProfileSpec()
        for name in {*spec.inputs, *spec.outputs, *spec.inouts} - set(self.function.signature.parameters):
            raise ValueError(f"the `ProfileSpec` names `{name}`, which is not a parameter of `{self.name}`")

    def __getitem__(self, blocks: Any) -> "Kernel":
        if isinstance(blocks, tuple):
            raise gap("launches with more than a number of blocks")
        return replace(self, blocks=blocks)

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        call, caller = _call.get(), inspect.currentframe()
        assert caller and caller.f_back
        if not call or is_compiling() or caller.f_back.f_code is not call.host.function.python.__code__:
            message = f"the kernel `{self.name}` can be launched only in the body of a `@host` function"
            raise MistakeError(message, "code that kernels share goes into a `@jit` helper" * is_compiling())
        given = self.function.bind((None, *arguments) if self.cls else arguments, keywords)
        made, passed = self._compile(given)
        call.host.programs.append(made)
        if call.options is None:
            made.kernel()
            return
        run = launching.launch(made, self.blocks, passed, call.options)
        call.runs += [run] if run else []
        if self.profile:
            call.host.records.append(self._record(self.profile, given, run))

    def _compile(self, given: dict[str, Any]) -> tuple[launching.Program, list[Any]]:
        with launching.compiling(CANNBOTDSL, self.function, self.name) as compilation:
            code, parameters = compilation.code, self.function.signature.parameters
            head, receive = code.place, Receiver(code)
            code.emit("InitSocState();")
            variables = {name: receive(name, value, parameters[name].annotation) for name, value in given.items()}
            if self.cls:
                instance: object = object.__new__(self.cls)
                variables[next(iter(variables))] = instance
                if self.constructor:
                    settings = self.constructor.bind((instance, *self.settings[0]), self.settings[1])
                    Frame(compilation, self.constructor, settings).run()
            Frame(compilation, self.function, variables).run()
            code.place = head
            if code.state(Casts).narrow:
                code.top.insert(1, Line("SetCtrlSpr<60, 60>(0);", head, unit="AIV"))
                code.emit("ResetCtrlSpr<60, 60>();", unit="AIV")
            code.emit("PipeBarrier<PIPE_ALL>();")
            kind = ""
            for line in code.state(Meetings).lines:
                kind = {"AIC": "__mix__(1, 0)", "AIC AIV": ""}.get(" ".join(sorted(code.units)), "__mix__(0, 1)")
                line.text = "SyncAll<false>();" if "AIC" in code.units else line.text
            made = launching.program(compilation, head, list(receive.passed), kind)
        if os.environ.get("CANNBOTDSL_DUMP_ASCENDC") == "1":
            launching.dump(made, self.name, ".")
        return made, list(receive.passed.values())

    def _record(self, spec: ProfileSpec, given: dict[str, Any], run: Run | None) -> dict[str, Any]:
        def about(names: Sequence[str]) -> dict[str, Any]:
            views = {name: given[name] for name in names if isinstance(given[name], Tensor)}
            return {
                name: {"shape": each.shape, "dtype": each.dtype.name, "format": "ND"} for name, each in views.items()
            }

        heading = {"name": spec.name or self.name, "op_type": spec.op_type or self.name, "blocks": self.blocks}
        tensors = {"inputs": about([*spec.inputs, *spec.inouts]), "outputs": about([*spec.outputs, *spec.inouts])}
        return heading | tensors | {"estimated_us": run and run.estimated_us}


def kernel(target: Any = None, /, *, profile: ProfileSpec | None = None) -> Any:
    if target is None:
        return functools.partial(kernel, profile=profile)
    if not isinstance(target, type):
        return Kernel(target.__name__, Function(target), profile)
    constructor, entry = (inspect.getattr_static(target, name, None) for name in ("__init__", "__call__"))
    if not inspect.isfunction(inspect.unwrap(entry or print)):
        raise TypeError(f"the `@kernel` class `{target.__name__}` needs a `__call__` method")
    made = Kernel(target.__name__, Function(inspect.unwrap(entry)), profile, target)
    if constructor is not object.__init__:
        made = replace(made, constructor=Function(inspect.unwrap(constructor)))

    def configured(*arguments: Any, **keywords: Any) -> Kernel:
        """`__init__` runs later, as part of the kernel."""
        for value in (*arguments, *keywords.values()):
            _compile_time(value, f"what `{target.__name__}(...)` is given")
        return replace(made, settings=(arguments, keywords))

    return functools.update_wrapper(configured, target, updated=())


def profiled(host: Any) -> list[dict[str, Any]]:
    """What the latest call of a host function would tell a profiler: a record for each kernel with a `ProfileSpec`."""
    return list(getattr(host, "host", host).records)
