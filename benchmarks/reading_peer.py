"""Brakes and LangExtract on the same documents, with the same chat model at OPENAI_BASE_URL.

python -m benchmarks.reading_peer MODEL SET... [--cases 3]

It takes the shortest documents of each set's part that is set aside, since a model on a CPU is slow. LangExtract gets
the text that Brakes reads from each file, and its words are turned into values by Brakes' own grammar.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import langextract
from langextract.data import ExampleData, Extraction
from langextract.factory import ModelConfig

from benchmarks.labelled import Example, examples_in, is_same
from brakes.graph import graph
from brakes.schemas.fact import NUMERIC
from brakes.schemas.values import Conventions, parse_value
from brakes.text.amounts import find_amounts

# LangExtract needs a worked example in the policy's own terms, so one is made up from each fact's type.
_WRITTEN = {
    "money": "120.50",
    "number": "64",
    "integer": "41",
    "date": "14 March 2019",
    "text": "Alder",
    "boolean": "yes",
}

Values = dict[str, object]


def by_brakes(example: Example, model: str) -> Values:
    context = {"model": model, "date_order": example.date_order, "budget": {"seconds": 3600}}
    decision = graph.invoke({"policy": example.policy, "case": example.case}, context=context)["decision"]
    return {each.fact: each.value for each in decision.facts}


def by_langextract(example: Example, model: str) -> Values:
    facts = example.policy.facts
    written = {name: fact.choices[0] if fact.choices else _WRITTEN[fact.type] for name, fact in facts.items()}
    worked = ExampleData(
        " ".join(f"The {name.replace('_', ' ')} is {words}." for name, words in written.items()),
        [Extraction(name, words) for name, words in written.items()],
    )
    server = {
        "base_url": os.environ["OPENAI_BASE_URL"],
        "api_key": os.environ["OPENAI_API_KEY"],
        "max_output_tokens": 600,
    }
    questions = " ".join(f"{name}: {fact.question}" for name, fact in facts.items())
    result = langextract.extract(
        "\n\n".join(each.text for each in example.case.documents),
        prompt_description=f"Extract the exact words that answer each question, if any do. {questions}",
        examples=[worked],
        config=ModelConfig(model.removeprefix("openai:"), provider="openai", provider_kwargs=server),
        max_char_buffer=4_000,
        show_progress=False,
    )
    values: Values = {}
    for each in result.extractions or ():
        # Only what it could place in the text counts, as it advises.
        if (fact := facts.get(each.extraction_class)) and each.char_interval:
            amounts = find_amounts(each.extraction_text) if fact.type in NUMERIC else ()
            with suppress(ValueError):
                given = amounts[0].numbers[0] if amounts else each.extraction_text
                values.setdefault(each.extraction_class, parse_value(fact, given, Conventions(example.date_order)))
    return values


def score(read: Callable[[Example, str], Values], examples: list[Example], model: str) -> str:
    counts: Counter[str] = Counter()
    started = time.perf_counter()
    with ThreadPoolExecutor(len(examples)) as pool:  # A local server answers several at once in little more time.
        readings = list(pool.map(read, examples, repeat(model)))
    for example, values in zip(examples, readings, strict=True):
        for name, label in example.facts.items():
            is_right = is_same(values.get(name), label)
            counts.update(
                labels=1, stated=label is not None, found=is_right, wrong=values.get(name) is not None and not is_right
            )
    seconds = (time.perf_counter() - started) / len(examples)
    return "found {found}/{stated}, wrong {wrong}/{labels}, {seconds:.0f} s a case".format(**counts, seconds=seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--cases", type=int, default=3, help="from each set")
    options = parser.parse_args()
    examples = [
        each
        for path in options.sets
        for each in sorted(examples_in(path, "aside"), key=lambda each: len(each.case.documents[0].text))[
            : options.cases
        ]
    ]
    print(f"LangExtract, {options.model}: {score(by_langextract, examples, options.model)}", flush=True)
    for model in (options.model, "embedded"):
        print(f"Brakes, {model}: {score(by_brakes, examples, model)}", flush=True)


if __name__ == "__main__":
    main()
