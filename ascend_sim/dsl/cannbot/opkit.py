"""OpKit: caching compiled programs, listing those to publish, and marking an aclnn entry. It builds no package here."""

import functools
import inspect
import math
import re
from collections.abc import Callable
from typing import Any

from ascend_sim.dsl import launching, values
from ascend_sim.dsl.cannbot.compiled import ProviderCallable
from ascend_sim.dsl.values import DType

_exports: dict[str, Callable[[], None]] = {}
_requests: list[list[dict[str, Any]]] = []  # One list for each export that is being run.


def _setting(name: str, value: Any) -> Any:
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return values.dtype_of(value)
    is_number = (isinstance(value, int) and -(2**63) <= value < 2**63) or (
        type(value) is float and math.isfinite(value)
    )
    if not is_number and not isinstance(value, DType | str):
        raise TypeError(f"`{name}` is {value!r}: a setting is a dtype, bool, 64-bit int, finite float or string")
    return value


def compile_cache(factory: Callable[..., Any]) -> Any:
    signature, programs = inspect.signature(factory), dict[Any, ProviderCallable]()
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in signature.parameters.values()):
        raise TypeError(f"`{factory.__name__}` must list its parameters, without `*` or `**`")

    @functools.wraps(factory)
    def cached(*arguments: Any, **keywords: Any) -> ProviderCallable:
        if ProviderCallable.made is not None:
            raise RuntimeError("one `@compile_cache` function cannot call another")
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        bound.arguments.update({name: _setting(name, value) for name, value in bound.arguments.items()})
        key = tuple((type(value), value) for value in bound.arguments.values())
        if key not in programs or programs[key].is_closed:
            made = ProviderCallable.made = []
            try:
                program = factory(*bound.args, **bound.kwargs)
            finally:
                ProviderCallable.made = None
            if made != [program] or program.is_closed:
                raise RuntimeError(f"`{factory.__name__}` must call `compile` exactly once, and return that program")
            programs[key] = program
        for listed in _requests:
            listed.append({"function": factory.__name__, **bound.arguments})
        return programs[key]

    def cache_clear() -> None:
        while programs:
            programs.popitem()[1].close()

    cached.cache_clear = cache_clear  # type: ignore[attr-defined]
    return cached


def export(name: str) -> Callable[[Any], Any]:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
        raise ValueError(
            f"{name!r} cannot be published: use letters and digits, and after the first also `_`, `.`, `-`"
        )

    def register(entry: Any) -> Any:
        if inspect.signature(entry).parameters or inspect.iscoroutinefunction(entry):
            raise TypeError(f"`{entry.__name__}` must be a plain function without parameters")
        _exports[name] = entry
        return entry

    return register


def exported(name: str) -> list[dict[str, Any]]:
    """Compiles what the `@export` of this name lists, as a package's build would. Gives each program's settings."""
    if name not in _exports:
        raise KeyError(f"nothing is exported as {name!r}; there is {', '.join(_exports) or 'nothing'}")
    listed: list[dict[str, Any]] = []
    _requests.append(listed)
    try:
        _exports[name]()
    finally:
        _requests.pop()
    return listed


def aclnn(name: str) -> Callable[[Any], Any]:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"{name!r} cannot be part of a C function's name")

    def mark(entry: Any) -> Any:
        for parameter in inspect.signature(entry).parameters.values():
            if parameter.annotation is parameter.empty:
                raise TypeError(f"`{parameter.name}` of `{entry.__name__}` needs a type annotation")

        @functools.wraps(entry)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            result = entry(*arguments, **keywords)
            outputs = result if isinstance(result, tuple) else (result,)
            distinct = {*map(id, outputs)} - {*map(id, (*arguments, *keywords.values()))}
            if not outputs or not all(map(launching.is_tensor, outputs)) or len(distinct) < len(outputs):
                raise TypeError(f"`{entry.__name__}` must return its output tensors, each once, and none of its inputs")
            return result

        return checked

    return mark
