"""Rewrites that keep a graph's results. Each takes a sorted graph, and returns the nodes that it has done away with."""

from collections import Counter
from collections.abc import Callable

from ascend_sim.graph_engine import built_in
from ascend_sim.graph_engine.graph import Graph, Node, Value


def remove_dead_nodes(graph: Graph) -> list[Node]:
    live = {*graph.inputs, *(value.node for value in graph.outputs)}
    for node in reversed(graph.nodes):
        if node in live:
            live.update(value.node for value in node.operands)
    return _remove(graph, [node for node in graph.nodes if node not in live])


def fold_constants(graph: Graph) -> list[Node]:
    folded = []
    for node in graph.nodes:
        if built_in.is_built_in(node) and all(value.node.type == "Const" for value in node.inputs):
            result = built_in.compute(node, [value.node.attributes["value"] for value in node.inputs])
            node.type, node.inputs, node.attributes = "Const", [], {"value": result}
            folded.append(node)
    remove_dead_nodes(graph)
    return folded


def merge_common_subexpressions(graph: Graph) -> list[Node]:
    """A custom operator may do more than compute its outputs, so it is never merged."""
    first: dict[object, Node] = {}
    twins: dict[Node, Node] = {}

    def renamed(values: list[Value]) -> list[Value]:
        return [Value(twins.get(node, node), output) for node, output in values]

    for node in graph.nodes:
        node.inputs = renamed(node.inputs)
        if node.type == "Const" or built_in.is_built_in(node):
            settings = node.attributes["value"].tobytes() if node.type == "Const" else repr(node.attributes)
            if (twin := first.setdefault((node.type, settings, *node.inputs, *node.outputs), node)) is not node:
                twins[node] = twin
    graph.outputs = renamed(graph.outputs)
    return _remove(graph, list(twins))


def fuse_elementwise(graph: Graph) -> list[Node]:
    """A result that only one elementwise node reads can stay in UB, and never reach GM."""
    readers = Counter([*graph.outputs, *(value for node in graph.nodes for value in node.operands)])
    absorbed = []
    for node in graph.nodes:
        for value in node.operands if node.type in built_in.ELEMENTWISE else ():
            if value.node.type in built_in.ELEMENTWISE and readers[value] == 1 and value.description == node.outputs[0]:
                node.fused += value.node.steps
                absorbed.append(value.node)
    return _remove(graph, absorbed)


def _remove(graph: Graph, nodes: list[Node]) -> list[Node]:
    gone = set(nodes)
    graph.nodes = [node for node in graph.nodes if node not in gone]
    return nodes


PASSES: dict[str, Callable[[Graph], list[Node]]] = {
    "dead nodes": remove_dead_nodes,
    "constant folding": fold_constants,
    "common subexpressions": merge_common_subexpressions,
    "fusion": fuse_elementwise,
}
