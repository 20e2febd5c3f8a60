"""Compare the values that were read with their labels, since a wrong one can hide behind a question."""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from brakes.schemas.decision import Decision, Evidence
from brakes.schemas.fact import Value
from brakes.scoring.labels import Labels

Result = Literal["found", "suggested", "missed", "not_needed", "wrong", "silent"]
_HALF_A_CENT = Decimal("0.005")


class Marked(NamedTuple):
    """One labelled fact of one case."""

    fact: str
    label: Value | None
    result: Result  # `silent` where nothing was stated and nothing read
    read: Evidence | None
    decision: Decision


def mark(labels: Labels, decision: Decision) -> Iterator[Marked]:
    """A fact that a field or a person gave was not read, so it is left out."""
    given = {each.fact for each in decision.facts if each.source != "document"}
    evidence, asked = {each.fact: each for each in decision.evidence}, {each.fact: each for each in decision.missing}
    for fact, label in labels.facts.items():
        read, result = evidence.get(fact), _result(label, evidence.get(fact), fact in asked)
        if result == "missed" and _agrees(asked[fact].suggestion, label):
            result = "suggested"
        if fact not in given:
            yield Marked(fact, label, result, read, decision)


def tally(marked: Iterable[Marked]) -> dict[str, Any]:
    """Found and suggested are shares of the stated facts, and wrong of all the labels."""
    marked = list(marked)
    counts, stated = Counter(each.result for each in marked), sum(each.label is not None for each in marked)
    return {
        "labels": len(marked),
        "stated": stated,
        **{result: counts[result] for result in ("found", "suggested", "missed", "not_needed", "wrong")},
        "found_rate": counts["found"] / stated if stated else None,
        "found_or_suggested_rate": (counts["found"] + counts["suggested"]) / stated if stated else None,
        "wrong_rate": counts["wrong"] / len(marked) if marked else None,
    }


def _result(label: Value | None, read: Evidence | None, is_asked: bool) -> Result:
    if read:
        return "found" if _agrees(read, label) else "wrong"
    return "silent" if label is None else "missed" if is_asked else "not_needed"


def _agrees(read: Evidence | None, label: Any) -> bool:
    if read is None or label is None:
        return False
    if read.between:
        low, high = read.between
        return bool((low is None or low <= label) and (high is None or label <= high))
    if read.type == "money":
        return bool(abs(read.value - label) <= _HALF_A_CENT)
    if read.type == "number" and read.working:  # A conversion is right to as many decimals as its label has.
        return bool(abs(read.value - label) <= Decimal("0.5").scaleb(min(label.as_tuple().exponent, -1)))
    return str(read.value).casefold() == label.casefold() if isinstance(label, str) else bool(read.value == label)
