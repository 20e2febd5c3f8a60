"""What leaves the desk: results, figures for the overview, and people's corrections as labelled cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO, NamedTuple

import orjson

from brakes.batch.records.history import own_case, records_like
from brakes.batch.records.recall import as_it_came, undone_in
from brakes.files.results.formats import writing
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision
from brakes.schemas.lists import lists_given_whole
from brakes.schemas.names import is_item
from brakes.schemas.policy import Policy
from brakes.schemas.values import AS_STORED, parse_value
from brakes.storage.cases import entries_under
from brakes.storage.queue import Selection, runs_of, totals
from brakes.traces.reviews import read_review
from brakes.wording import printable

KINDS = ("confirmed", "corrected", "withdrawn", "settled", "answered")
_CHECKED = ("confirmed", "corrected", "settled")


class Overview(NamedTuple):
    outcomes: Counter[str]
    unaided: int  # decided with no person
    overridden: int
    usd: float
    unpriced: int  # cases whose cost is not in `usd`
    facts: dict[str, Counter[str]]  # how often people did each of KINDS


def write_results(file: BinaryIO, suffix: str, policy: Policy, which: Selection) -> None:
    with writing(file, suffix, policy) as write:
        for _, run in runs_of(which):
            case = as_it_came(Case.model_validate_json(run.case_json or b""))
            write(Decision.model_validate_json(run.decision or b""), case)


def overview(policy: Policy) -> Overview:
    groups, outcomes = totals(printable(policy.name)), Counter[str]()
    for each in groups:
        outcomes[each.outcome] += each.cases
    facts: dict[str, Counter[str]] = defaultdict(Counter)
    for (_, fact), kind in _what_people_did(policy).items():
        facts[" ".join(part for part in fact.split(".") if not part.isdecimal())][kind] += 1
    return Overview(
        outcomes,
        sum(each.cases for each in groups if each.outcome in ("eligible", "ineligible") and not each.by_person),
        sum(each.cases for each in groups if each.overridden),
        sum(each.usd or 0 for each in groups),
        sum(each.cases - each.priced for each in groups),
        dict(sorted(facts.items(), key=lambda each: (-each[1]["corrected"], each[0]))),
    )


def _what_people_did(policy: Policy) -> dict[tuple[str, str], str]:
    """By record and fact: the last word, against what Brakes had read before anybody spoke."""
    entries = entries_under(printable(policy.name))
    undone, read, did = undone_in(entries), dict[object, Any](), {}
    for entry in entries:
        fact = policy.fact_named(entry.subject) if entry.action in ("answer", "withdraw") else None
        if not fact or is_item(fact) or entry.run_id in undone:
            continue
        content, key = orjson.loads(entry.content), (entry.record, fact)
        was = read[key] = read.get(key) or content.get("was")
        if entry.action == "withdraw":
            kind = "withdrawn" if was else ""
        elif not was:
            kind = "answered"
        elif "value" not in was:
            kind = "settled"  # a conflict
        else:
            kind = "confirmed" if _are_equal(policy, fact, was["value"], content["value"]) else "corrected"
        did[key] = kind
    return {key: kind for key, kind in did.items() if kind}


def _are_equal(policy: Policy, fact: str, *values: object) -> bool:
    try:
        return len({parse_value(policy.fact(fact), each, AS_STORED) for each in values}) == 1
    except ValueError:  # The fact has changed since.
        return len(set(map(str, values))) == 1


def labelled_cases(policy: Policy) -> Iterator[bytes]:
    """JSON Lines for `brakes eval`. An answer that came from outside the documents is no label for reading them."""
    did, times = _what_people_did(policy), Counter[str]()
    for _, run in runs_of(Selection(printable(policy.name), only="by_person")):
        review = read_review(run)
        case, decision = review.case, review.decision
        said = {each.fact: each.value for each in decision.facts if each.source == "person"}
        said = {fact: value for fact, value in said.items() if not is_item(fact)}
        own = [each.record.id for each, like in records_like(own_case(review), review.policy) if like.person == "same"]
        checked = (fact for fact in said if any(did.get((record, fact)) in _CHECKED for record in own))
        # A person who gives a whole list numbers its items in their own way, and not as they were read.
        renumbered = lists_given_whole(review.policy, {e.fact: e.value for e in decision.facts if e.source == "person"})
        if not (labels := {fact: said[fact] for fact in checked if not fact.startswith(renumbered)}):
            continue
        times[case.id] += 1
        line = {
            "id": case.id if times[case.id] == 1 else f"{case.id} ({times[case.id]})",
            "as_of": decision.as_of,
            "fields": case.fields,
            "documents": [each.model_dump(mode="json") for each in (*case.documents, *decision.lookups)],
            "expected_facts": labels,
        }
        if labels == said and decision.policy_outcome in ("eligible", "ineligible"):
            line["expected"] = decision.policy_outcome
        yield orjson.dumps(line, default=_as_json, option=orjson.OPT_APPEND_NEWLINE)


def _as_json(value: object) -> object:
    """As text, 1.234 could be read two ways."""
    return orjson.Fragment(f"{value:f}") if isinstance(value, Decimal) else str(value)
