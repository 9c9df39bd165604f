"""The learner's own operators, which C++ code holds. `native/host/graph_engine.cpp` reads these commands."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ascend_sim.graph_engine.graph import DATA_TYPES, TYPE_CODES, Description, GraphError, Node

Placed = tuple[int, Description]  # With its address.


def words_for(tensors: Sequence[Placed]) -> str:
    def numbers() -> Iterable[int]:
        yield len(tensors)
        for address, (dtype, shape) in tensors:
            yield from (address, TYPE_CODES[dtype], len(shape), *shape)

    return " ".join(map(str, numbers()))


@dataclass
class CustomOperators:
    send: Callable[[str], str]

    def prototype(self, node: Node) -> dict[str, Any]:
        """Its `inputs`, each with the types that it takes, and its `outputs`."""
        answer = self._ask("prototype", node)
        return {"inputs": dict(answer["inputs"]), "outputs": answer["outputs"]}

    def describe(self, node: Node) -> list[Description]:
        prototype = self.prototype(node)
        for (name, codes), value in zip(prototype["inputs"].items(), node.inputs, strict=True):
            if TYPE_CODES[value.description.dtype] not in codes:
                allowed = " or ".join(DATA_TYPES[code].name for code in codes if code in DATA_TYPES)
                raise GraphError(f"input `{name}` of {node} is {value.description}, but its `REG_OP` takes {allowed}")
        given = words_for([(0, value.description) for value in node.inputs])
        outputs = self._ask("infer", node, given, str(len(prototype["outputs"])))["outputs"]
        return [Description.from_numbers(*numbers) for numbers in outputs]

    def execute(self, node: Node, inputs: Sequence[Placed], outputs: Sequence[Placed]) -> None:
        self._ask("execute", node, words_for(inputs), words_for(outputs))

    def _ask(self, command: str, node: Node, *words: str) -> Any:
        answer = json.loads(self.send(" ".join((command, node.type, *words)))) if node.type.isidentifier() else {}
        if not answer:
            fix = "declare it with `REG_OP`, register its class with `REG_AUTO_MAPPING_OP`, and load that library"
            raise GraphError(f"{node}: no operator of type `{node.type}` is built in or registered", fix)
        if "error" in answer:
            given = " and ".join(str(value.description) for value in node.inputs if value.node.outputs)
            raise GraphError(f"{node}: {answer['error']}" + f"; it is given {given}" * bool(given))
        return answer
