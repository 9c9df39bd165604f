"""Lays a language's names out as the vendor's package has them."""

import sys
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any

from ascend_sim.dsl.mistakes import unknown


def by_name(*things: Any) -> dict[str, Any]:
    return {each.__name__: each for each in things}


def publish(layout: Mapping[str, Mapping[str, Any]], missing: Collection[str]) -> None:
    """`layout` has each module's names, parents first. `missing` are the documented names that we lack."""
    for path, names in layout.items():
        module = sys.modules.setdefault(path, ModuleType(path))

        def refuse(name: str, module: ModuleType = module) -> Any:
            raise unknown(f"`{module.__name__}`", name, vars(module), missing)

        vars(module).update(names, __all__=list(names), __getattr__=refuse, __path__=[])
        parent, _, name = path.rpartition(".")
        if parent:
            vars(sys.modules[parent]).setdefault(name, module)
