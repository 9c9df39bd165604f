"""`ge::Session::RunGraph`. We drive, and the host's program calls its own operators when we ask."""

import json
from typing import Any

import numpy as np
from greenlet import getcurrent, greenlet

from ascend_sim import limits
from ascend_sim.device.acl.base import INVALID_PARAMETER, AclError, Calls
from ascend_sim.device.session import Session
from ascend_sim.graph_engine import Description, Graph, GraphError, Node, Value, compile_graph
from ascend_sim.graph_engine.custom import CustomOperators, words_for
from ascend_sim.graph_engine.graph import DATA_TYPES
from ascend_sim.instructions import Array
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation

KEPT_REPORTS = 16


class GraphEngineCalls(Calls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._runs: dict[int, Any] = {}

    def on_run_graph(self) -> int:
        self._runs[handle := next(self._handles)] = greenlet(self._run_graph)
        self.on_continue_graph(handle)
        return handle

    def on_continue_graph(self, handle: int) -> None:
        """The payload answers our last command, and the reply is the next."""
        try:
            self.text = self._runs[handle].switch(self.payload.decode(errors="replace"))
        except GraphError as error:
            raise AclError(INVALID_PARAMETER, str(error), error.fix) from None
        except MemoryError as error:
            raise AclError(INVALID_PARAMETER, str(error), limits.MEMORY_HELP, kind="limit") from None
        finally:
            if self._runs[handle].dead:
                del self._runs[handle]

    def on_refuse_operator(self, *words: str) -> None:
        name, problem = (bytes.fromhex(each).decode() for each in words)
        raise AclError(INVALID_PARAMETER, f"operator `{name}`: {problem}" if name else problem)

    def on_values_in_inference(self) -> None:
        message = "ascend-sim's GE cannot give an input's values to `InferShape` yet"
        raise AclError(INVALID_PARAMETER, message, "call this operator through aclnn", "not-implemented")

    def on_destroy_used_executor(self) -> None:
        why = "the vendor's guide does this, but its reference says that the second step has freed the executor"
        message = "`aclDestroyAclOpExecutor` is given an executor that has been used, and was never made repeatable"
        self._report("host-misuse", message, "leave the call out", "warning", why=why)

    def _run_graph(self, text: str) -> str:
        request, send, memory = json.loads(text), getcurrent().parent.switch, _Memory(self)
        if "error" in request:
            raise GraphError(request["error"])
        given = [Description.from_numbers(*numbers) for _, *numbers in request["given"]]
        compiled = compile_graph(_graph(request), given, CustomOperators(send))
        if len(self.session.graphs) < KEPT_REPORTS:
            self.session.graphs.append(compiled.report)
        try:
            send(f"results {words_for(compiled.run(memory, [address for address, *_ in request['given']]))}")
        finally:
            for allocation in memory.allocated:
                self.memory.free(allocation)
        return "done"


def _graph(request: dict[str, Any]) -> Graph:
    records = request["nodes"]
    nodes = [Node(bytes.fromhex(each["name"]).decode(errors="replace"), each["type"]) for each in records]
    for node, record in zip(nodes, records, strict=True):
        for name, source, output in record["inputs"]:
            if source >= 0:
                node.inputs.append(Value(nodes[source], output))
            elif node.type != "Data":
                raise GraphError(f"input `{name}` of {node} is not connected", f"call `set_input_{name}`")
            if output < 0:
                raise GraphError(f"input `{name}` of {node} names an output that {nodes[source]} lacks")
        if node.type == "Data":
            node.outputs = [Description(DATA_TYPES[code], (*shape,)) for code, *shape in record["declared"]]
        elif node.type == "Const":
            data, *numbers = record["attributes"].get("value", ["", 0])
            description = Description.from_numbers(*numbers)
            if len(data) != 2 * description.nbytes:
                raise GraphError(f"{node} is {description}, but holds {len(data) // 2} bytes", "call `set_attr_value`")
            node.attributes["value"] = np.frombuffer(bytes.fromhex(data), description.dtype).reshape(description.shape)
        else:
            node.attributes = record["attributes"]
    outputs = [Value(nodes[at], output) for at in request["outputs"] for output in range(records[at]["outputs"])]
    name = bytes.fromhex(request["name"]).decode(errors="replace")
    return Graph(name, nodes, [nodes[at] for at in request["inputs"]], outputs)


class _Memory:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.memory = calls, calls.memory
        self.allocated: list[Allocation] = []

    def allocate(self, size: int) -> int:
        self.allocated.append(self.memory.allocate(max(size, 1), site=self.calls.site))
        return self.allocated[-1].start + layout.BASE

    def read(self, address: int, description: Description) -> Array:
        allocation = self._at(address)
        self.calls.session.read_back(allocation, allocation.start, allocation.start + description.nbytes)
        return (
            self.memory.data[allocation.start :][: description.nbytes]
            .view(description.dtype)
            .reshape(description.shape)
        )

    def write(self, address: int, values: Array) -> None:
        allocation = self._at(address)
        self.memory.data[allocation.start :][: values.nbytes] = np.frombuffer(values.tobytes(), np.uint8)
        self.memory.note_written(allocation, allocation.start, allocation.start + values.nbytes)

    def forget(self, address: int) -> None:
        allocation = self._at(address)
        self.memory.data[allocation.start : allocation.end] = layout.POISON

    def _at(self, address: int) -> Allocation:
        allocation = self.memory.nearest(address - layout.BASE)
        assert allocation
        return allocation
