"""Which stream runs each task, and where each result is kept."""

from collections import defaultdict
from dataclasses import dataclass, field

from ascend_sim.graph_engine.graph import Graph, Node, Value

MOST_STREAMS = 4
ALIGNMENT = 512


@dataclass(eq=False)
class Slot:
    """A piece of GM that several results use in turn."""

    size: int
    tenants: list[Value] = field(default_factory=list)


def size_of(value: Value) -> int:
    return max(1, -(-value.description.nbytes // ALIGNMENT)) * ALIGNMENT


def assign_streams(graph: Graph) -> dict[Node, int]:
    """A task follows a producer that is still the last of its stream. Any other starts a branch."""
    streams: dict[Node, int] = {}
    last: dict[int, Node] = {}
    branches = 0
    for node in graph.nodes:
        if node.is_task:
            followed = [stream for stream, other in last.items() if any(each.node is other for each in node.operands)]
            streams[node] = min(followed, default=branches % MOST_STREAMS)
            branches += not followed
            last[streams[node]] = node
    return streams


def plan_memory(graph: Graph, streams: dict[Node, int]) -> list[Slot]:
    """A slot is free for a task once all that use its tenant are sure to have ended, whichever streams they are on."""
    users: defaultdict[Value, set[Node]] = defaultdict(set)
    for node in streams:
        for value in (*node.operands, *node.values):
            users[value].add(node)
    ended: dict[Node, set[Node]] = {}
    last: dict[int, Node] = {}
    slots: list[Slot] = []
    for node, stream in streams.items():
        waited_for = [each for each in (last.get(stream), *(value.node for value in node.operands)) if each in streams]
        ended[node], last[stream] = {other for each in waited_for for other in (each, *ended[each])}, node
        for value in node.values:
            size = size_of(value)
            free = [
                slot
                for slot in slots
                if slot.size >= size
                and slot.tenants[-1] not in graph.outputs
                and users[slot.tenants[-1]] <= ended[node]
            ]
            if not free:
                slots += (free := [Slot(size)])
            min(free, key=lambda slot: slot.size).tenants.append(value)
    return slots
