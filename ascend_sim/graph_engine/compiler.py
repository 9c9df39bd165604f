"""From a graph and its inputs' shapes to tasks that can run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ascend_sim.graph_engine import built_in
from ascend_sim.graph_engine.custom import CustomOperators, Placed
from ascend_sim.graph_engine.graph import Description, Graph, GraphError, Node, Value
from ascend_sim.graph_engine.passes import PASSES
from ascend_sim.graph_engine.planning import Slot, assign_streams, plan_memory, size_of
from ascend_sim.instructions import Array


class Memory(Protocol):
    """The device's GM."""

    def allocate(self, size: int) -> int: ...

    def read(self, address: int, description: Description) -> Array: ...

    def write(self, address: int, values: Array) -> None: ...

    def forget(self, address: int) -> None:
        """Its bytes count as unwritten again."""


@dataclass
class Compiled:
    graph: Graph
    custom: CustomOperators
    streams: dict[Node, int]
    slots: list[Slot]
    report: dict[str, Any]  # For `views.graph`.

    def run(self, memory: Memory, inputs: Sequence[int], done: Callable[[Node], None] = lambda _: None) -> list[Placed]:
        addresses = {Value(node): address for node, address in zip(self.graph.inputs, inputs, strict=True)}
        for slot in self.slots:
            addresses |= dict.fromkeys(slot.tenants, memory.allocate(slot.size))

        def placed(values: Sequence[Value]) -> list[Placed]:
            return [(addresses[value], value.description) for value in values]

        for node in self.graph.nodes:
            if node.type == "Const":
                addresses[Value(node)] = memory.allocate(node.outputs[0].nbytes)
                memory.write(addresses[Value(node)], node.attributes["value"])
            elif built_in.is_built_in(node):
                known = {value: memory.read(addresses[value], value.description) for value in node.operands}
                for step in node.steps:
                    known[Value(step)] = built_in.compute(step, [known[value] for value in step.inputs])
                memory.write(addresses[Value(node)], known[Value(node)])
            elif node.is_task:
                for value in node.values:
                    memory.forget(addresses[value])
                self.custom.execute(node, placed(node.inputs), placed(node.values))
            if node.is_task:
                done(node)
        return placed(self.graph.outputs)


def compile_graph(graph: Graph, inputs: Sequence[Description], custom: CustomOperators) -> Compiled:
    """Changes `graph`."""
    graph.sort()
    _infer(graph, inputs, custom)
    stages = [_stage(graph, "as written")]
    stages += [_stage(graph, name, rewrite(graph)) for name, rewrite in PASSES.items()]
    streams = assign_streams(graph)
    slots = plan_memory(graph, streams)
    stages.append(_stage(graph, "streams", streams=streams))
    order = {node: at for at, node in enumerate(streams)}
    last_use = {value: order[node] for node in streams for value in (*node.values, *node.operands)}
    last_use |= dict.fromkeys(graph.outputs, len(order) - 1)
    memory = [
        {"bytes": slot.size, "tenants": [(each.node.name, order[each.node], last_use[each]) for each in slot.tenants]}
        for slot in slots
    ]
    report: dict[str, Any] = {
        "name": graph.name,
        "stages": stages,
        "tasks": [node.name for node in streams],
        "memory": memory,
    }
    report["unshared_bytes"] = sum(size_of(value) for slot in slots for value in slot.tenants)
    return Compiled(graph, custom, streams, slots, report)


def _infer(graph: Graph, inputs: Sequence[Description], custom: CustomOperators) -> None:
    if len(inputs) != len(graph.inputs):
        raise GraphError(f"graph `{graph.name}` has {len(graph.inputs)} inputs, and is given {len(inputs)}")
    given = dict(zip(graph.inputs, inputs, strict=True))
    for node in graph.nodes:
        if node in given:
            for dtype, shape in node.outputs:  # As declared, where -1 is any size.
                got = given[node]
                sizes = zip(shape, got.shape, strict=False)
                if (dtype, len(shape)) != (got.dtype, len(got.shape)) or any(a not in (-1, b) for a, b in sizes):
                    raise GraphError(f"{node} is declared as {node.outputs[0]}, and is given {got}")
            node.outputs = [given[node]]
        elif node.type == "Data":
            raise GraphError(f"{node} is not among the graph's inputs", "add it to `SetInputs`")
        elif node.type == "Const":
            node.outputs = [Description(node.attributes["value"].dtype, node.attributes["value"].shape)]
        else:
            node.outputs = [built_in.describe(node)] if built_in.is_built_in(node) else custom.describe(node)


def _stage(graph: Graph, name: str, changed: Sequence[Node] = (), streams: dict[Node, int] | None = None) -> Any:
    position = {node: at for at, node in enumerate(graph.nodes)}
    nodes = [
        {
            "name": node.name,
            "type": "+".join(step.type for step in node.steps),
            "role": "built in" if built_in.is_built_in(node) else "custom" if node.is_task else node.type,
            "inputs": [position[value.node] for value in node.operands],
            "shape": ", ".join(map(str, node.outputs)),
            "stream": (streams or {}).get(node),
            "is_output": any(value.node is node for value in graph.outputs),
        }
        for node in graph.nodes
    ]
    traffic = sum(
        each.description.nbytes for node in graph.nodes if node.is_task for each in node.operands + node.values
    )
    return {"pass": name, "changed": [node.name for node in changed], "nodes": nodes, "traffic": traffic}
