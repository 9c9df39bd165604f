"""A teaching model of GE, the graph engine. Its passes are real ones, but they are ours: GE has many more."""

from ascend_sim.graph_engine.compiler import Compiled, compile_graph
from ascend_sim.graph_engine.graph import Description, Graph, GraphError, Node, Value

__all__ = ["Compiled", "Description", "Graph", "GraphError", "Node", "Value", "compile_graph"]
