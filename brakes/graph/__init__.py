"""The application: `graph` reviews one case against a policy."""

from brakes.graph.wiring import build_graph

graph = build_graph()

__all__ = ["build_graph", "graph"]
