"""When what was read of an item may count towards a decision."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brakes.nodes.support.lists.searching import is_declared
from brakes.schemas.decision import Decision, Evidence, Known
from brakes.schemas.handoffs import Finding
from brakes.schemas.names import is_item, item_of, items_seen, list_of
from brakes.schemas.work import Brief
from brakes.wording import spoken

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


ITEM_FLOOR = 0.5  # No policy's lower `min_confidence` lets a doubtful item, or a part of one, count.


def held_to_their_items(findings: Sequence[Finding], brief: Brief) -> list[Finding]:
    """Where a list's length is given, nobody will be asked to confirm its items, so no part is surer than its item."""
    given = {each.fact for each in brief.given}
    sure = {each.fact: each.confidence for each in findings if is_item(each.fact) and list_of(each.fact) in given}
    return [e.model_copy(update={"confidence": min(e.confidence, sure.get(item_of(e.fact), 1))}) for e in findings]


def without_replaced_lists(state: State) -> State:
    """Forget what was read of a list that a person has given whole, or that has fewer items than were found."""
    given = state["brief"].given
    if not (state["brief"].policy.lists and (state["approved"] or state["unsettled"])):
        return state
    whole = {list_of(each.fact) for each in given if is_item(each.fact)}
    replaced, notes = {listed for listed in whole if not is_declared(listed, given)}, []
    found = items_seen([*(each.fact for each in state["approved"]), *state["unsettled"]])
    for listed, length in ((each.fact, each.value) for each in given if each.fact in found.keys() - replaced):
        if isinstance(length, int) and found[listed][-1] > length:
            replaced.add(listed)
            notes.append(f"The documents show more {spoken(listed)} than the {length} given, so none was taken.")
    return state | {
        "approved": [each for each in state["approved"] if list_of(each.fact) not in replaced],
        "unsettled": {fact: each for fact, each in state["unsettled"].items() if list_of(fact) not in replaced},
        "notes": [*state["notes"], *notes],
    }


def counting(evidence: Sequence[Evidence], given: Sequence[Known]) -> list[Evidence]:
    """A part counts once its item does: the validator has approved the item, or a person has confirmed the list."""
    approved = {each.fact for each in evidence}
    vouched = {list_of(each.fact) for each in given if each.source == ("field" if "." in each.fact else "person")}

    def counts(name: str) -> bool:
        return "." not in name or is_item(name) or item_of(name) in approved or list_of(name) in vouched

    return [each for each in evidence if counts(each.fact)]


def is_same_item(name: str, previous: Decision, brief: Brief) -> bool:
    """Whether what an earlier run knew under this name is still about the same item."""
    listed = list_of(name)
    if listed not in brief.policy.lists:
        return True
    if is_declared(listed, brief.given):
        fields = {each.fact: each.value for each in brief.given}
        before = (each for each in previous.facts if each.source == "field" and item_of(each.fact) == item_of(name))
        return is_declared(listed, previous.facts) and all(fields.get(each.fact) == each.value for each in before)
    return not was_read(listed, previous) or previous.documents_version == brief.case.documents_version


def was_read(listed: str, decision: Decision) -> bool:
    """Whether the list's items are numbered as they were found in the documents."""
    read = [each.fact for each in decision.evidence] + [e.fact for e in decision.missing if e.suggestion or e.conflict]
    return listed in map(list_of, read) and not is_declared(listed, decision.facts)
