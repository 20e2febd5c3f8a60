"""Tell a run that is going round in circles from one that repeats itself for good reason.

`detector` judges the words of each step, by the measures in `novelty` and the rules in `strikes`. `watcher` gives it a
graph's steps, and stops the graph only if its `data`, `counters` and `items` stand still too.
"""
