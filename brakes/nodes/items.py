"""How the items of a list are found in documents, and when they count.

A list that the case declares has its missing parts read like any fact. Any other list is read whole: research points
at each item, and at its parts. The documents may leave an item out, so only a person can say that there are no more.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from brakes.schemas.decision import Decision, Evidence, Known, Missing
from brakes.schemas.handoffs import Finding
from brakes.schemas.lists import known_parts
from brakes.schemas.names import is_item, item_of, items_seen, list_of
from brakes.schemas.work import Brief, Rejection
from brakes.wording import spoken

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State, Update

ITEM_FLOOR = 0.5  # No policy's lower `min_confidence` lets a doubtful item, or a part of one, count.
MAX_PARTS = 40  # of a list's declared items, that one run looks for

AboutAFact = TypeVar("AboutAFact", Evidence, Missing, Rejection)


def is_declared(listed: str, given: Iterable[Known]) -> bool:
    """Whether the case's own fields say what its items are."""
    return any(each.source == "field" and each.fact.startswith(f"{listed}.") for each in given)


def searchable(brief: Brief) -> list[str]:
    """The facts that documents may be searched for."""
    policy = brief.policy
    if not policy.lists:
        return list(policy.facts)
    described = {list_of(each.fact) for each in brief.given if "." in each.fact}
    parts = [name for listed in policy.lists if is_declared(listed, brief.given) for name in _parts(brief, listed)]
    return [*(name for name in policy.facts if name not in described), *parts]


def _parts(brief: Brief, listed: str) -> list[str]:
    """Those of the items that a reader could tell from the others by how a question describes them."""
    policy, given = brief.policy, {each.fact: each.value for each in brief.given}
    trusted = {name: value for name, value in given.items() if not policy.fact(name).verify}
    items = [f"{listed}.{number}" for number in items_seen(given)[listed]]
    marks = {item: trusted.get(f"{item}.name") or known_parts(policy, item, trusted) for item in items}
    times, parts = Counter(marks.values()), policy.facts[listed].of
    plain = [item for item, mark in marks.items() if (mark and times[mark] == 1) or given.get(listed) == 1]
    return [
        name for item in plain for part in parts if not parts[part].of and (name := f"{item}.{part}") not in trusted
    ]


def to_search(names: Iterable[str], state: State) -> list[str]:
    """Those of the names that are still to be looked for. A list that is unread stands for its parts."""
    wanted = set(state["wanted"]) - state["unsettled"].keys()
    if not state["brief"].policy.lists:
        return [name for name in names if name in wanted]
    found = dict.fromkeys(name if name in wanted else list_of(name) for name in names)
    parts = [name for name in found if "." in name and name in wanted]
    return [*(name for name in found if "." not in name and name in wanted), *parts[:MAX_PARTS]]


def numbered_on(findings: Sequence[Finding], earlier: Sequence[Finding]) -> list[Finding]:
    """The findings of a call, with their items after the earlier portions'. One that may be a repeat is in doubt."""
    before = {
        listed: len(numbers) for listed, numbers in items_seen(e.fact for e in earlier if is_item(e.fact)).items()
    }
    items = [each.fact for each in findings if is_item(each.fact)]
    marks = [_mark(item, findings) for item in items]
    repeats = {item for at, item in enumerate(items) if list_of(item) in before or marks[at] in marks[:at]}
    renamed = {item: f"{list_of(item)}.{int(item.split('.')[1]) + before.get(list_of(item), 0)}" for item in items}
    return [
        each.model_copy(
            update={"fact": _renamed(each.fact, renamed)} | ({"confidence": 0} if each.fact in repeats else {})
        )
        for each in findings
    ]


def held_to_their_items(findings: Sequence[Finding], brief: Brief) -> list[Finding]:
    """Where a list's length is given, nobody will be asked to confirm its items, so no part is surer than its item."""
    given = {each.fact for each in brief.given}
    sure = {each.fact: each.confidence for each in findings if is_item(each.fact) and list_of(each.fact) in given}
    return [e.model_copy(update={"confidence": min(e.confidence, sure.get(item_of(e.fact), 1))}) for e in findings]


def _mark(item: str, findings: Sequence[Finding]) -> object:
    """Equal for two items with one name, or with nothing to tell them apart."""
    parts = {
        (each.fact.removeprefix(item), str(each.value).casefold()) for each in findings if item_of(each.fact) == item
    }
    return list_of(item), {part for part in parts if part[0] == ".name"} or parts


def _renamed(name: str, items: Mapping[str, str]) -> str:
    item = name if is_item(name) else item_of(name)
    return items.get(item, item) + name.removeprefix(item)


def with_their_items(wanted: Sequence[str], findings: Sequence[Finding]) -> list[str]:
    """The wanted facts, and each item and part that was found of a list among them."""
    return [*dict.fromkeys([*wanted, *(each.fact for each in findings if list_of(each.fact) in wanted)])]


def without_rejected_items(state: State) -> Update:
    """Drop each item that was just rejected, with its parts, and number the others on from 1."""
    items = [*dict.fromkeys(each.fact for each in state["findings"] if is_item(each.fact))]
    kept = {each.fact for each in state["approved"]} | state["unsettled"].keys()
    if not (gone := {item for item in items if item not in kept}):
        return {}
    renamed: dict[str, str] = {}
    for listed in {list_of(item) for item in gone}:
        own = (item for item in items if list_of(item) == listed and item in kept)
        renamed |= {item: f"{listed}.{number}" for number, item in enumerate(own, 1)}

    def moved(records: Iterable[AboutAFact]) -> list[AboutAFact]:
        staying = (each for each in records if not gone & {each.fact, item_of(each.fact)})
        return [each.model_copy(update={"fact": _renamed(each.fact, renamed)}) for each in staying]

    questions = [
        each.model_copy(
            update={"suggestion": each.suggestion and each.suggestion.model_copy(update={"fact": each.fact})}
        )
        for each in moved(state["unsettled"].values())
    ]
    return {
        "findings": [],
        "claims": moved(state["claims"]),
        "approved": moved(state["approved"]),
        "rejections": moved(state["rejections"]),
        "unsettled": {each.fact: each for each in questions},
        "wanted": [_renamed(name, renamed) for name in state["wanted"] if not gone & {name, item_of(name)}],
    }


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
