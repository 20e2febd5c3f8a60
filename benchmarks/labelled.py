"""Labelled cases from each kind of set, in one shape."""

import hashlib
import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from brakes import Case, Policy, load_policy
from brakes.files import Row, read_cases
from brakes.text.dates import DateOrder

AS_OF = date(2027, 1, 15)  # the day on which the made-up cases are set


class Example(NamedTuple):
    policy: Policy
    case: Case
    facts: dict[str, Any]  # each labelled fact's value, or None where the case does not state it
    expected: str | None = None  # the outcome, where the set labels one
    date_order: DateOrder | None = None
    group: str = ""  # examples of one group fall on the same side of a split

    @property
    def is_set_aside(self) -> bool:
        """Two in five, which nothing is fitted or tuned on."""
        return int(hashlib.sha256(self.group.encode()).hexdigest(), 16) % 5 < 2


def examples_in(path: Path, part: str = "all") -> list[Example]:
    """`part` is "tuning", "aside" or "all". The YAML sets come already split, as two files."""
    if path.suffix == ".yaml":
        content = yaml.safe_load(path.read_text(encoding="utf-8"))
        return list(_offices(content) if isinstance(content, list) else _letters(content))
    examples = _documents(path) if path.is_dir() else _sharc(path)
    return [each for each in examples if part == "all" or each.is_set_aside == (part == "aside")]


def is_same(value: object, label: object) -> bool:
    if isinstance(label, int | float) and not isinstance(label, bool) and not isinstance(value, tuple | None):
        return abs(float(str(value)) - label) < 0.005
    return value is not None and label is not None and str(value).casefold() == str(label).casefold()


def _case(name: str, text: str) -> Case:
    return Case.model_validate({"id": name, "as_of": AS_OF, "documents": [{"name": "case", "text": text}]})


def _needing_all(name: str, facts: dict[str, Any]) -> Policy:
    """A policy that no field settles, so that every fact is looked for."""
    known = ", ".join(each if fact["type"] == "boolean" else f"{each} == {each}" for each, fact in facts.items())
    return Policy.model_validate({"name": name, "facts": facts, "eligible_when": f"count({known}) == {len(facts)}"})


def _documents(folder: Path) -> Iterator[Example]:
    """A folder with policy.yaml, files/, labels.jsonl, and in `options` any --date-order."""
    policy, options = load_policy(folder / "policy.yaml"), (folder / "options").read_text().split()
    labels = {row["id"]: row["facts"] for row in map(json.loads, (folder / "labels.jsonl").read_text().splitlines())}
    order: Any = options[options.index("--date-order") + 1] if "--date-order" in options else None
    for row in read_cases(sorted((folder / "files").iterdir()), policy):
        if isinstance(row, Row):
            yield Example(policy, row.case, labels[row.id], date_order=order, group=row.id)


def _sharc(path: Path) -> Iterator[Example]:
    """One boolean fact for each criterion. "Unknown" is a label only where the outcome waits on it."""
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        facts = {each["id"]: {"type": "boolean", "question": each["text"]} for each in row["criteria"]}
        policy = Policy.model_validate({"name": row["policy_id"], "facts": facts, "eligible_when": row["logic"]})
        labels = {
            name: {"yes": True, "no": False}.get(label)
            for name, label in row["criterion_labels"].items()
            if label != "unknown" or row["expected"] == "needs_input"
        }
        yield Example(policy, _case(row["id"], row["case"]), labels, row["expected"], group=row["policy_id"])


def _letters(content: dict[str, Any]) -> Iterator[Example]:
    """A policy for each letter that it meets only if its fact is read as labelled. With no label, it must ask."""
    for name, fact in content.items():
        for number, (value, text) in enumerate(fact.pop("letters")):
            written = f'date("{value}")' if fact["type"] == "date" else repr(value)
            rule = f"{name} == {name}" if value is None else f"{name} == {written}"
            if fact["type"] == "boolean":
                rule = name if value in (True, None) else f"not {name}"
            policy = Policy.model_validate({"name": name, "facts": {name: fact}, "criteria": {"as_labelled": rule}})
            expected = "needs_input" if value is None else "eligible"
            yield Example(policy, _case(f"{name} {number}", text), {name: value}, expected)


def _offices(content: list[dict[str, Any]]) -> Iterator[Example]:
    for each in content:
        policy = _needing_all(each["name"], each["facts"])
        for number, case in enumerate(each["cases"]):
            yield Example(policy, _case(f"{each['name']} {number}", case["text"]), case["facts"])
