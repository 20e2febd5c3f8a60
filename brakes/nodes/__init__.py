"""The four nodes, one to a file: research, rules, validator and finisher. What they call is in `support`.

Each takes the state and returns the keys that it changed. All but the finisher add a `status` that says how it went.
None chooses what runs next: `brakes.graph.routing` does.
"""
