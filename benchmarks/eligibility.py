"""How often a model decides labelled cases rightly, and how fast, through the whole graph.

python benchmarks/eligibility.py sharc_dev.jsonl [--threads 16] [--model NAME]
python benchmarks/eligibility.py tests/embedded/letters.yaml --misses
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from brakes.graph import graph
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision


class Example(NamedTuple):
    policy: dict[str, Any]
    text: str
    expected: str


def sharc_examples(path: Path) -> Iterator[Example]:
    """One boolean fact for each criterion, and the row's logic as the rule."""
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        facts = {each["id"]: {"type": "boolean", "question": each["text"]} for each in row["criteria"]}
        yield Example(
            {"name": row["policy_id"], "facts": facts, "eligible_when": row["logic"]}, row["case"], row["expected"]
        )


def letter_examples(path: Path) -> Iterator[Example]:
    """A policy for each letter that it meets only if its fact is read as labelled. With no label, it must ask."""
    for name, fact in yaml.safe_load(path.read_text(encoding="utf-8")).items():
        for value, text in fact.pop("letters"):
            written = f'date("{value}")' if fact["type"] == "date" else repr(value)
            rule = f"{name} == {name}" if value is None else f"{name} == {written}"
            if fact["type"] == "boolean":
                rule = name if value in (True, None) else f"not {name}"
            policy = {"name": name, "facts": {name: fact}, "criteria": {"as_labelled": rule}}
            yield Example(policy, text, "needs_input" if value is None else "eligible")


def decide(example: Example, model: str | None = None) -> Decision:
    case = {"id": "case", "as_of": "2027-01-15", "documents": [{"name": "case", "text": example.text}]}
    inputs: Any = {"policy": example.policy, "case": case}
    decision: Decision = graph.invoke(inputs, context=Context(model=model))["decision"]
    return decision


def mark(example: Example, outcome: str) -> str:
    if outcome == example.expected:
        return "right"
    return {"needs_input": "asked needlessly", "escalated": "escalated"}.get(outcome, "wrong verdicts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="ShARC cases as JSON Lines, or letters as YAML")
    parser.add_argument("--threads", type=int, default=16, help="cases in flight")
    parser.add_argument("--model")
    parser.add_argument("--misses", action="store_true", help="list the cases that were not right")
    options = parser.parse_args()
    examples = list((letter_examples if options.data.suffix == ".yaml" else sharc_examples)(options.data))

    # Loading the model is not part of the figure.
    warm_up = {"name": "warm-up", "facts": {"a": {"type": "boolean", "question": "Is it warm?"}}, "eligible_when": "a"}
    decide(Example(warm_up, "It is warm.", "eligible"), options.model)
    started, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(options.threads) as pool:
        decisions = list(pool.map(lambda example: decide(example, options.model), examples))
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu

    marks = [mark(example, decision.outcome) for example, decision in zip(examples, decisions, strict=True)]
    for example, decision, given in zip(examples, decisions, marks, strict=True):
        if options.misses and given != "right":
            found = [(each.fact, str(each.value), each.quote) for each in decision.evidence]
            print(f"{given}: {example.policy['name']}: {example.text!r} {found}")
    for label, count in Counter(marks).most_common():
        print(f"{label}: {count} of {len(marks)} ({count / len(marks):.1%})")
    print(f"{len(marks) / seconds:.1f} cases a second, {cpu / len(marks):.3f} CPU seconds a case")


if __name__ == "__main__":
    main()
