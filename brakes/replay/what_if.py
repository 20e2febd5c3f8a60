"""What another policy would make of the facts that a review established. It needs no graph and no model."""

from typing import NamedTuple

from brakes.rules.evaluation import evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.case import read_facts
from brakes.schemas.decision import Outcome
from brakes.schemas.policy import Policy
from brakes.traces.reviews import Review


class Verdict(NamedTuple):
    outcome: Outcome | None  # None where only a new review can tell
    changed: dict[str, bool | None]  # the criteria that come out differently, as they now stand
    missing: list[str]
    unresearched: list[str]  # those of the missing facts that the documents were never searched for


def reconsider(review: Review, policy: Policy) -> Verdict:
    """Evidence and answers carry over only where the policy still asks the same question."""
    case, before = review.case, review.decision
    documents = case.documents + before.lookups
    kept = {each.fact for each in before.facts if each.source == "person"}
    kept.update(each.fact for each in before.evidence if still_holds(each, policy, documents))
    values = {
        each.fact: each.value
        for each in before.facts
        if each.fact in kept and _asks_the_same(review.policy, policy, each.fact)
    }
    ranges = {
        each.fact: each.between
        for each in before.evidence
        if each.between and each.fact in kept and _asks_the_same(review.policy, policy, each.fact)
    }
    values |= read_facts(policy, case.fields, f"case {case.id}")
    eligible, criteria, needed = evaluate(policy, values, before.as_of, ranges)
    earlier = {each.name: each.met for each in before.criteria}
    changed = {name: met for name, met in criteria.items() if name not in earlier or earlier[name] != met}

    # A lower floor could admit a finding that was turned down before the validator saw it.
    asked = [each.fact for each in before.missing] if policy.min_confidence >= review.policy.min_confidence else []
    asked += [each.fact for each in before.evidence]  # It may now be too rough, or below the floor.
    searched = {fact for fact in asked if _asks_the_same(review.policy, policy, fact)}
    if any(document.unread for document in documents):  # No search could settle a fact.
        searched = set(needed)
    if documents and (unresearched := [fact for fact in needed if fact not in searched]):
        return Verdict(None, changed, needed, unresearched)
    # A stop stands, unless the new policy does without whatever it left unknown.
    stands = before.stop and before.stop.reason != "goal" and (needed or not before.missing)
    if stands or (eligible is None and not needed):
        return Verdict("escalated", changed, needed, [])
    return Verdict("needs_input" if needed else "eligible" if eligible else "ineligible", changed, needed, [])


def _asks_the_same(old: Policy, new: Policy, name: str) -> bool:
    """Aliases only help to find a fact. A change to anything else could change what was found."""
    if name not in new.facts:
        return False
    return vars(old.facts[name]) | {"aliases": ()} == vars(new.facts[name]) | {"aliases": ()}
