"""The four nodes, one to a file: research, rules, validator and finisher.

Each takes the state and returns the keys that it changed, with a `status` that says how it went. None chooses what
runs next: `brakes.graph.routing` does. `intake` starts a run, and `outcome` holds the goal predicate.
"""
