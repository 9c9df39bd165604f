"""torchair's part: converters turn the operators that torch has traced into GE's nodes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from ascend_sim.frameworks.pytorch import bindings, storage
from ascend_sim.frameworks.pytorch.device import aten
from ascend_sim.frameworks.pytorch.wire import operator_named
from ascend_sim.graph_engine import Compiled, Description, Graph, GraphError, Node, Value, compile_graph
from ascend_sim.graph_engine.custom import CustomOperators

Converter = Callable[..., Any]
CONVERTERS: dict[Any, Converter] = {}
CUSTOM = CustomOperators(bindings.obey)
_nodes: list[Node] = []


def register_fx_node_ge_converter(operator: Any) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS[getattr(operator, "default", operator)] = converter
        return converter

    return register


def custom_op(
    op_type: str, *, inputs: Mapping[str, Value], outputs: Sequence[str], attrs: Mapping[str, Any] | None = None
) -> Value | list[Value]:
    if attrs:
        raise GraphError(f"ascend-sim cannot give attributes to a custom node yet, and `{op_type}` has {list(attrs)}")
    for name, given_value in inputs.items():
        if not isinstance(given_value, Value):
            raise GraphError(
                f"the converter of `{op_type}` gives {given_value!r} for `{name}`, which takes a GE tensor"
            )
    node = _add(op_type).node
    prototype = CUSTOM.prototype(node)
    for given, declared in ((list(inputs), list(prototype["inputs"])), (list(outputs), prototype["outputs"])):
        if given != declared:
            raise GraphError(f"the converter of `{op_type}` names {given}, where its `REG_OP` has {declared}")
    node.inputs = list(inputs.values())
    return Value(node) if len(outputs) == 1 else [Value(node, number) for number in range(len(outputs))]


def description_of(tensor: torch.Tensor) -> Description:
    return Description(storage.numpy_type(tensor.dtype), tuple(tensor.shape))


def compiled_from(module: torch.fx.GraphModule, arguments: Sequence[Any]) -> tuple[Compiled, Sequence[Any]]:
    """Also what the module returns: values of the graph, and perhaps numbers."""
    _nodes.clear()
    given = [_add("Data") if isinstance(each, torch.Tensor) else each for each in arguments]
    inputs, converting = list(_nodes), _Converting(module)
    returned = converting.run(*given)
    graph = Graph("from torch", list(_nodes), inputs, [each for each in returned if isinstance(each, Value)])
    program = compile_graph(
        graph, [description_of(each) for each in arguments if isinstance(each, torch.Tensor)], CUSTOM
    )
    for operator, value, dtype in converting.promises:
        if value.description.dtype != dtype:
            message = f"`{operator}` gives {dtype.name} in torch, but {value.node} gives {value.description}"
            raise GraphError(message, "convert its inputs to that type outside the graph")
    return program, returned


class _Converting(torch.fx.Interpreter):
    def __init__(self, module: torch.fx.GraphModule) -> None:
        super().__init__(module)
        self.promises: list[tuple[Any, Value, np.dtype[Any]]] = []  # The type that torch has traced for each result.

    def run_node(self, node: torch.fx.Node) -> Any:
        self.extra_traceback, self.node = False, node
        return super().run_node(node)

    def get_attr(self, target: Any, arguments: Any, options: Any) -> Any:
        tensor = super().get_attr(target, arguments, options).cpu()
        return _constant(tensor.tolist(), tensor)

    def call_function(self, target: Any, arguments: Any, options: Any) -> Any:
        if not isinstance(target, torch._ops.OpOverload):
            return target(*arguments, **options)  # Arithmetic on sizes, or picking one of several results.
        if target not in CONVERTERS:
            fix = "write one with `@torchair.register_fx_node_ge_converter`"
            raise GraphError(f"operator `{target}` has no converter to GE", fix)
        traced = self.node.meta.get("val")
        result = CONVERTERS[target](*arguments, **options, meta_outputs=traced)
        if isinstance(traced, torch.Tensor):
            if not isinstance(result, Value):
                raise GraphError(f"the converter of `{target}` returns {result!r}", "return the node's output")
            self.promises.append((target, result, storage.numpy_type(traced.dtype)))
        return result


def _add(kind: str, *inputs: Value, **attributes: Any) -> Value:
    _nodes.append(Node(f"{kind.lower()}{sum(node.type == kind for node in _nodes)}", kind, list(inputs), attributes))
    return Value(_nodes[-1])


def _constant(value: Any, like: torch.Tensor) -> Value:
    return value if isinstance(value, Value) else _add("Const", value=np.array(value, storage.numpy_type(like.dtype)))


def _direct(kind: str) -> Converter:
    def convert(*operands: Any, meta_outputs: torch.Tensor, alpha: float = 1) -> Value:
        *first, last = (_constant(each, meta_outputs) for each in operands)
        return _add(kind, *first, last if alpha == 1 else _add("Mul", last, _constant(alpha, meta_outputs)))

    return convert


def _linear(bias: Value, a: Value, b: Value, *, meta_outputs: torch.Tensor, alpha: float = 1, beta: float = 1) -> Value:
    product = _add("MatMul", a, b)
    product = product if alpha == 1 else _add("Mul", product, _constant(alpha, meta_outputs))
    return CONVERTERS[aten.add.Tensor](product, bias, alpha=beta, meta_outputs=meta_outputs)  # type: ignore[no-any-return]


def _filled(shape: Sequence[int], value: float, *, meta_outputs: torch.Tensor, **_: Any) -> Value:
    return _constant(np.full(shape, value), meta_outputs)


_SAME = {
    "add.Tensor": "Add", "sub.Tensor": "Sub", "mul.Tensor": "Mul", "div.Tensor": "RealDiv", "maximum": "Maximum",
    "neg": "Neg", "abs": "Abs", "exp": "Exp", "sqrt": "Sqrt", "tanh": "Tanh", "relu": "Relu", "sigmoid": "Sigmoid",
    "mm": "MatMul",
}  # fmt: skip
_OWN: dict[str, Converter] = {
    **{name: _direct(kind) for name, kind in _SAME.items()},
    **dict.fromkeys(("clone", "detach", "alias", "lift_fresh_copy"), lambda x, **_: x),
    **dict.fromkeys(("view", "_unsafe_view"), lambda x, shape, **_: _add("Reshape", x, shape=tuple(shape))),
    "t": lambda x, **_: _add("TransposeD", x, perm=None),
    "permute": lambda x, axes, **_: _add("TransposeD", x, perm=tuple(axes)),
    "addmm": _linear,
    "full": _filled,
    "ones": lambda shape, **options: _filled(shape, 1, **options),
    "zeros": lambda shape, **options: _filled(shape, 0, **options),
}
CONVERTERS |= {operator_named(f"aten::{name}"): converter for name, converter in _OWN.items()}
