"""CPU time to decide one household under the bundled school-meals policy, beside the same rule in zen-engine.

python benchmarks/households.py [--zen PYTHON]    an interpreter that has the dependency group `rules-peer`
"""

import json
import random
import subprocess
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import click

from brakes import Case, load_policy
from brakes.guard import Usage
from brakes.nodes.support.briefs import Briefing
from brakes.nodes.support.goal import assess
from brakes.nodes.support.outcome import decide
from brakes.nodes.support.starting import start
from brakes.rules.evaluation import evaluate
from brakes.schemas.case import read_facts
from brakes.schemas.context import Context

POLICY = load_policy(Path(__file__).parent.parent / "brakes/samples/household/policy.yaml")
AS_OF = date(2025, 9, 1)
HOUSEHOLDS = {2: 2_000, 200: 100}  # how many of each size
REPEATS = 3

ZEN = """
import json, sys, time, zen

rule = {
    "income": "sum(map(members, #.income))",
    "guideline": "15650 + 5500 * (len(members) - 1)",
    "limit": "ceil($.guideline * 1.85)",
    "free_meals": "snap or $.income <= ceil($.guideline * 1.30)",
    "pupils": "count(members, #.at_school)",
    "eligible": "some(members, #.at_school) and (snap or $.income <= $.limit)",
    "outcome": "homeless ? 'escalated' : $.eligible ? 'eligible' : 'ineligible'",
}
content = {"expressions": [{"id": key, "key": key, "value": value} for key, value in rule.items()]}
nodes = [("in", "inputNode", {}), ("rule", "expressionNode", {"content": content}), ("out", "outputNode", {})]
graph = {
    "nodes": [{"id": name, "name": name, "type": kind, **more} for name, kind, more in nodes],
    "edges": [{"id": a, "sourceId": a, "targetId": b} for a, b in (("in", "rule"), ("rule", "out"))],
}
decision, cases, times = zen.ZenEngine().create_decision(json.dumps(graph)), json.load(sys.stdin), []
for _ in range(int(sys.argv[1])):
    began = time.process_time()
    results = [decision.evaluate(case)["result"] for case in cases]
    times.append(time.process_time() - began)
print(json.dumps([min(times) / len(cases), [[each["outcome"], each["limit"]] for each in results]]))
"""


def households(size: int, count: int, unknown: float = 0) -> list[dict[str, object]]:
    """Their incomes lie around the limit. `unknown` is the share of the members' parts that are left out."""
    rng, usual = random.Random(size), (15650 + 5500 * (size - 1)) * 1.85 / size

    def member() -> dict[str, object]:
        parts = {"at_school": rng.random() < 0.5, "income": rng.randrange(int(2 * usual))}
        return {name: value for name, value in parts.items() if rng.random() >= unknown}

    return [
        {"members": [member() for _ in range(size)], "snap": rng.random() < 0.1, "homeless": rng.random() < 0.05}
        for _ in range(count)
    ]


def rule_alone(fields: dict[str, object]) -> list[object]:
    found = evaluate(POLICY, read_facts(POLICY, fields, "case"), AS_OF)
    return [found.outcome, found.values["limit"]]


def whole_decision(briefing: Briefing, fields: dict[str, object]) -> object:
    state = start(briefing.brief(Case(fields=fields), "run"))
    return decide(state, assess(state), Usage())


def milliseconds(work: Callable[[dict[str, object]], object], cases: list[dict[str, object]]) -> str:
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        for case in cases:
            work(case)
        times.append(time.process_time() - began)
    return f"{min(times) / len(cases) * 1000:7.3f} ms"


@click.command()
@click.option("--zen", "python", help="The Python that has zen-engine.")
def main(python: str | None) -> None:
    whole = partial(whole_decision, Briefing(POLICY, Context(as_of=AS_OF)))
    for size, count in HOUSEHOLDS.items():
        cases = households(size, count)
        print(f"{size} members")
        print(f"  {milliseconds(rule_alone, cases)}  checking the input and applying the rule")
        print(f"  {milliseconds(whole, cases)}  the whole decision, with its reasons")
        print(f"  {milliseconds(whole, households(size, count, 0.3))}  the same, with 30% of the parts unknown")
        if python:
            command = [python, "-c", ZEN, str(REPEATS)]
            seconds, results = json.loads(subprocess.check_output(command, input=json.dumps(cases), text=True))
            agreed = sum(rule_alone(case) == result for case, result in zip(cases, results, strict=True))
            print(f"  {seconds * 1000:7.3f} ms  zen-engine, which agrees on {agreed:,} of {count:,}")


if __name__ == "__main__":
    main()
