"""Loads libraries that bind kernels through `TORCH_LIBRARY` or pybind11.

They run in a process of their own, with stand-ins here. Loading a namespace twice would abort this process, and a
crash in host code would end it.
"""

import importlib.abc
import importlib.machinery
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from ascend_sim.frameworks.pytorch import gradients, tasks
from ascend_sim.frameworks.pytorch.binding_process import BindingProcess
from ascend_sim.frameworks.pytorch.device import tensors_in, untraced
from ascend_sim.frameworks.pytorch.wire import is_traced, operator_named
from ascend_sim.toolchain.cache import stored
from ascend_sim.toolchain.packages.installed import package_with
from ascend_sim.toolchain.packages.products import LIBRARY

OUR_MARK = b"ascend_sim_register"  # Every library that our bisheng builds calls it.
# Torch would trace into such a function, and that cannot be done across processes.
_IN_PARTS = {"CompositeImplicitAutograd": ["CompositeExplicitAutograd", "Autograd"]}


@dataclass
class _Loaded:
    path: Path  # Of our own copy: the learner's file may be rebuilt.
    module: str
    marks: list[bytes]  # Of the GE operators in it.
    libraries: dict[str, torch.library.Library] = field(default_factory=dict)
    operators: list[str] = field(default_factory=list)


_loaded: dict[str, _Loaded] = {}
_process: BindingProcess | None = None
_in_process: list[str] = []


def prepare(*, empty: bool = False) -> BindingProcess:
    """The process, started afresh if it has ended. A new library needs an `empty` one, as it may reuse a namespace."""
    global _process
    if _process is None or _process.closed or (empty and _in_process):
        if _process:
            _process.close()
        _process = BindingProcess()
        _in_process.clear()
    return _process


def load(path: Path, name: str, module: str = "") -> ModuleType:
    """Load a library in place of any earlier one of that `name`. `module` is what pybind11 calls it, if it does."""
    process = prepare(empty=True)
    _forget(name)
    loaded = _Loaded(stored(code := path.read_bytes(), ".so"), module, re.findall(rb"\0GE operator (\w+)", code))
    operators, functions = process.request("load", str(loaded.path), module)
    _loaded[name] = loaded
    _in_process.append(name)
    for operator, (schema, keys) in operators.items():
        for earlier in [other for other, each in _loaded.items() if operator in each.operators]:
            _forget(earlier)
        namespace = operator.partition("::")[0]
        library = loaded.libraries.setdefault(namespace, torch.library.Library(namespace, "FRAGMENT"))
        library.define(schema.partition("::")[2])
        loaded.operators.append(operator)
        for key in {part for whole in keys for part in _IN_PARTS.get(whole, [whole])}:
            stand_in_for = _with_gradients if key.startswith("Autograd") else _stand_in
            library.impl(operator.partition("::")[2], untraced(stand_in_for(name, "", operator)), key)
    stand_in = ModuleType(module or name)
    for function, description in functions.items():
        call = untraced(_with_gradients(name, module, function))
        call.__name__, call.__doc__ = function, description
        setattr(stand_in, function, call)
    return stand_in


def _forget(name: str) -> None:
    for library in _loaded.pop(name).libraries.values() if name in _loaded else ():
        library._destroy()


def _stand_in(name: str, module: str, function: str) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        return _holding(name, function).request("call", module, function, arguments, options)

    return call


def _with_gradients(name: str, module: str, function: str) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        traced = not module and any(map(is_traced, tensors_in((arguments, options))))
        if gradients.are_wanted((arguments, options)):
            if traced:
                message = f"ascend-sim cannot trace the C++ backward pass of `{function}` yet"
                fix = "implement it for PrivateUse1 and Meta, and use `torch.library.register_autograd` from Python"
                raise tasks.mistake(message, fix, "not-implemented")
            return gradients.recorded_call(_holding(name, function), module, function, arguments, options)
        if traced:
            with torch._C._AutoDispatchBelowAutograd():
                return operator_named(function)(*arguments, **options)
        return _stand_in(name, module, function)(*arguments, **options)

    return call


def _holding(name: str, function: str = "") -> BindingProcess:
    if name not in _loaded:
        raise tasks.mistake(f"`{function}` belongs to a binding that has since failed to load")
    process = prepare()
    if name not in _in_process:
        process.request("load", str(_loaded[name].path), _loaded[name].module)
        _in_process.append(name)
    return process


def obey(command: str) -> str:
    """Pass a command of GE's to the library that has its operator."""
    operator = command.split()[1]
    holders = (name for name, loaded in reversed(_loaded.items()) if operator.encode() in loaded.marks)
    name = next(holders, None) or _installed(operator)
    return str(_holding(name).request("obey", str(_loaded[name].path), command)) if name else "{}"


def _installed(operator: str) -> str | None:
    """GE needs nobody to load an installed package. Returns the name of its library."""
    folder = package_with(operator)
    if folder is None:
        return None
    if (name := str(folder / LIBRARY)) not in _loaded:
        load(folder / LIBRARY, name)
    return name


def is_ours(path: str | Path) -> bool:
    return Path(path).is_file() and OUR_MARK in Path(path).read_bytes()


class _Finder(importlib.machinery.PathFinder):
    """`import my_ops`, for a pybind11 module."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> Any:
        spec = super().find_spec(name, path, target)
        if spec is None or not isinstance(spec.loader, importlib.machinery.ExtensionFileLoader):
            return None
        if "site-packages" in spec.loader.path and Path(spec.loader.path).stat().st_size > 1 << 23:
            return None  # Not worth reading.
        return (
            importlib.machinery.ModuleSpec(name, _Loader(), origin=spec.origin) if is_ours(spec.loader.path) else None
        )


class _Loader(importlib.abc.Loader):
    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        path = Path(module.__spec__.origin)
        functions = vars(load(path, str(path.resolve()), module.__name__.rpartition(".")[2]))
        vars(module).update({name: value for name, value in functions.items() if callable(value)})


def intercept_loading() -> None:
    def load_library(plain: Any, path: str) -> None:
        if is_ours(path):
            load(Path(path), str(Path(path).resolve()))
        else:
            plain(path)

    torch.ops.load_library = partial(load_library, torch.ops.load_library)  # type: ignore[method-assign]
    sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), _Finder)
