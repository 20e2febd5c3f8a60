"""Limits that hold across runs. Pass them to `guard(graph, gates=[...])`."""
