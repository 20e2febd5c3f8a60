"""The four nodes of the graph, and the pieces that they share."""
