"""Descriptions of a host function's arguments, for compiling it ahead of time."""

import dataclasses
import inspect
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ascend_sim.dsl.values import DType


def _closed(name: str) -> Callable[..., Any]:
    def apply(self: int, other: Any) -> Any:
        result = getattr(int, name)(self, other)
        return Dynamic(result) if isinstance(result, int) else result

    return apply


class Dynamic(int):
    """A number from a `Dim` or a host's parameter. The host knows it, but to a kernel it is a run-time value."""


for _name in ("add", "sub", "mul", "floordiv", "mod"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(Dynamic, _method, _closed(_method))


def _deferred(combine: Callable[[int, int], int], *, reflected: bool = False) -> Callable[..., "Formula"]:
    return lambda self, other: Formula(combine, other, self) if reflected else Formula(combine, self, other)


class _Size:
    __add__, __radd__ = _deferred(operator.add), _deferred(operator.add, reflected=True)
    __sub__, __rsub__ = _deferred(operator.sub), _deferred(operator.sub, reflected=True)
    __mul__, __rmul__ = _deferred(operator.mul), _deferred(operator.mul, reflected=True)
    __floordiv__ = _deferred(operator.floordiv)


@dataclass(frozen=True)
class Dim(_Size):
    name: str
    min: int = 1
    max: int | None = None
    multiple_of: int = 1

    def allows(self, size: int) -> bool:
        return self.min <= size <= (self.max or size) and size % self.multiple_of == 0

    @property
    def example(self) -> int:
        return self.min + -self.min % self.multiple_of


@dataclass(frozen=True)
class Formula(_Size):
    combine: Callable[[int, int], int]
    left: Any
    right: Any


def size_of(size: Any, known: dict[str, int]) -> int:
    if isinstance(size, Dim):
        if size.name not in known:
            raise ValueError(f"`{size.name}` must stand on its own in at least one shape")
        return Dynamic(known[size.name])
    if isinstance(size, Formula):
        return size.combine(size_of(size.left, known), size_of(size.right, known))
    return operator.index(size)


class TensorSpec:
    def __init__(self, shape: Iterable[Any], dtype: DType, *, stride: Any = None, storage_format: str = "nd") -> None:
        if not isinstance(dtype, DType):
            raise TypeError(f"a `TensorSpec` takes a type such as `dtypes.float32`, not {dtype!r}")
        if storage_format != "nd":
            raise NotImplementedError("ascend-sim does not have Nz tensors in GM yet")
        self.shape, self.dtype, self.stride = tuple(shape), dtype, tuple(stride or ())


class Constexpr:
    """As an annotation: the kernel is compiled for this argument's value."""

    def __class_getitem__(cls, _: object) -> type:
        return cls


def datastruct(cls: type) -> type:
    """Numbers that travel together."""
    fields = inspect.get_annotations(cls, eval_str=True)
    extras = [name for name in vars(cls) if not name.startswith("__")]
    if extras or cls.__bases__ != (object,) or not all(isinstance(kind, DType) for kind in fields.values()):
        raise TypeError("a `@datastruct` holds only fields such as `rows: dtypes.int32`: no defaults, bases or methods")
    made: type = dataclasses.dataclass(frozen=True)(cls)
    made.dtypes = fields  # type: ignore[attr-defined]
    return made
