"""How well a model reads labelled cases through the whole graph, what its confidence is worth, and how fast it is.

python benchmarks/eligibility.py SET... [--part aside] [--model NAME] [--misses]

A set is a folder of documents, ShARC cases as JSON Lines, or one of the YAML files in tests/embedded.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.labelled import Example, examples_in, is_same
from brakes.graph import graph
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision, Evidence

BANDS = (0.9, 0.7, 0.4, 0.0)


def decide(example: Example, model: str | None = None) -> Decision:
    inputs: Any = {"policy": example.policy, "case": example.case}
    decision: Decision = graph.invoke(inputs, context=Context(model=model, date_order=example.date_order))["decision"]
    return decision


def mark(example: Example, outcome: str) -> str:
    if outcome == example.expected:
        return "right"
    return {"needs_input": "asked needlessly", "escalated": "escalated"}.get(outcome, "wrong verdicts")


def readings(example: Example, decision: Decision) -> Iterator[tuple[Evidence, bool]]:
    """Each fact and suggestion that has a label, and whether it is right."""
    for each in (*decision.evidence, *filter(None, (missing.suggestion for missing in decision.missing))):
        if each.fact in example.facts and not each.between:
            yield each, is_same(each.value, example.facts[each.fact])


def tally(example: Example, decision: Decision) -> Counter[str]:
    counts = Counter(labels=len(example.facts), stated=sum(label is not None for label in example.facts.values()))
    for each, is_right in readings(example, decision):
        counts.update(found=is_right and not each.doubt, offered=is_right, wrong=not is_right and not each.doubt)
    return counts + Counter([mark(example, decision.outcome)] if example.expected else [])


def report(name: str, results: Sequence[tuple[Example, Decision]]) -> None:
    counts = sum((tally(*each) for each in results), Counter())
    shares = {"found": "stated", "wrong": "labels", "offered": "stated"}
    parts = [
        f"{part} {counts[part]}/{counts[whole]} ({counts[part] / counts[whole]:.1%})" for part, whole in shares.items()
    ]
    if cases := sum(bool(example.expected) for example, _ in results):
        marks = ("right", "wrong verdicts", "escalated")
        parts += [f"{each} {counts[each]}/{cases} ({counts[each] / cases:.1%})" for each in marks]
    print(f"{name}: {', '.join(parts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--part", choices=["all", "tuning", "aside"], default="all")
    parser.add_argument("--threads", type=int, default=4, help="cases in flight")
    parser.add_argument("--model")
    parser.add_argument("--misses", action="store_true", help="list the wrong values")
    options, everything = parser.parse_args(), []
    for path in options.sets:
        examples = examples_in(path, options.part)
        decide(examples[0], options.model)  # Loading the model is not part of the figure.
        started, cpu = time.perf_counter(), time.process_time()
        with ThreadPoolExecutor(options.threads) as pool:
            results = list(zip(examples, pool.map(lambda each: decide(each, options.model), examples), strict=True))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        for example, decision in results if options.misses else ():
            for each in (each for each, is_right in readings(example, decision) if not is_right and not each.doubt):
                print(
                    f"  {example.case.id}: {each.fact} = {each.value}, not {example.facts[each.fact]}: {each.quote!r}"
                )
        report(path.name, results)
        print(
            f"  {len(examples) / seconds:.1f} cases a second, {cpu / len(examples):.2f} CPU seconds a case", flush=True
        )
        everything += results
    report("all", everything)
    judged = [reading for each in everything for reading in readings(*each)]
    bands = [(next(band for band in BANDS if each.confidence >= band), is_right) for each, is_right in judged]
    for band in BANDS:
        print(f"confidence from {band}: {bands.count((band, True))} right, {bands.count((band, False))} wrong")


if __name__ == "__main__":
    main()
