"""`cannbotdsl.compile`: a host function, compiled ahead of time for descriptions of its arguments."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ascend_sim.dsl import launching, values
from ascend_sim.dsl.cannbot.entries import HostFunction, seen_by_host
from ascend_sim.dsl.cannbot.specs import Dim, TensorSpec, size_of
from ascend_sim.dsl.cannbot.tensors import MemLoc, Memory, Tensor, dense
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.values import DType


class ProviderCallable:
    """It takes only arguments that fit the descriptions."""

    made: "list[ProviderCallable] | None" = None  # While OpKit is watching.

    def __init__(self, host: Any, specs: Sequence[Any]) -> None:
        self._before = [host.__self__] if inspect.ismethod(host) else []
        self.host = host.__func__ if self._before else host
        if not isinstance(self.host, HostFunction):
            raise MistakeError("`compile` takes a `@host` function")
        self.specs, self.is_closed = specs, False
        dims = {size for spec in specs if isinstance(spec, TensorSpec) for size in (*spec.shape, *spec.stride)}
        known = {dim.name: dim.example for dim in dims if isinstance(dim, Dim)}
        if len(known) < sum(isinstance(dim, Dim) for dim in dims):
            raise ValueError("two `Dim`s have one name, but different limits")
        self.host.run([*self._before, *(_example(spec, known) for spec in specs)], {}, None)
        if ProviderCallable.made is not None:
            ProviderCallable.made.append(self)

    @property
    def programs(self) -> list[launching.Program]:
        return self.host.programs  # type: ignore[no-any-return]

    def close(self) -> None:
        self.is_closed = True

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self.is_closed:
            raise MistakeError("this program has been closed", "compile it again")
        if len(arguments) != len(self.specs):
            raise TypeError(f"this program takes {len(self.specs)} arguments, not {len(arguments)}")
        seen, known = [*map(seen_by_host, arguments)], dict[str, int]()
        described = [(at, spec) for at, spec in enumerate(self.specs) if isinstance(spec, TensorSpec)]
        for at, spec in described:
            if not isinstance(seen[at], Tensor):
                raise TypeError(f"argument {at + 1} must be a tensor, not {values.described(seen[at])}")
            for wanted, size in zip((*spec.shape, *spec.stride), (*seen[at].shape, *seen[at].stride), strict=False):
                if isinstance(wanted, Dim) and not wanted.allows(known.setdefault(wanted.name, size)):
                    raise ValueError(f"argument {at + 1} has a size of {size}, which {wanted} does not allow")
        for at, spec in described:
            wanted = _example(spec, known)
            if (wanted.dtype, wanted.shape) != (seen[at].dtype, seen[at].shape):
                raise ValueError(f"argument {at + 1} is {seen[at].noun}, but it was compiled for {wanted.noun}")
            if wanted.stride != seen[at].stride and not (wanted._is_dense and seen[at]._is_dense):
                raise ValueError(f"argument {at + 1} has strides {seen[at].stride}, not {wanted.stride}")
            seen[at] = replace(wanted, _memory=seen[at]._memory)
        return self.host.run([*self._before, *seen], {}, options)


def _example(spec: Any, known: dict[str, int]) -> Any:
    if isinstance(spec, DType):
        return spec.number.storage.type(1)
    if not isinstance(spec, TensorSpec):
        return seen_by_host(spec)
    shape, stride = (tuple(size_of(size, known) for size in sizes) for sizes in (spec.shape, spec.stride))
    return Tensor(Memory(MemLoc.GM, spec.dtype), spec.dtype, shape, stride or dense(shape))


def compile(host: Any, *specs: Any) -> ProviderCallable:
    return ProviderCallable(host, specs)
