"""How the items of a list are found in documents, and when they count.

A list that the case declares has its missing parts read like any fact. Any other list is read whole: research points
at each item, and at its parts. The documents may leave an item out, so only a person can say that there are no more.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from brakes.schemas.decision import Decision, Evidence, Known, Missing
from brakes.schemas.fact import Value
from brakes.schemas.handoffs import Finding
from brakes.schemas.lists import item_described, known_parts, question_for
from brakes.schemas.names import is_item, item_of, items_seen, list_of
from brakes.schemas.work import Brief, Rejection
from brakes.wording import counted, excerpt, one_of, spoken

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State, Update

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


def fitting(evidence: Sequence[Evidence], given: Sequence[Known]) -> tuple[list[Evidence], list[str]]:
    """Less what was read of a list that a person has given, or that has fewer items. With a note on the latter."""
    lengths = {each.fact: each.value for each in given if each.type == "list"}
    dropped = {
        list_of(each.fact) for each in given if is_item(each.fact) and not is_declared(list_of(each.fact), given)
    }
    notes = []
    for listed, numbers in items_seen(each.fact for each in evidence).items():
        if listed not in dropped and isinstance(length := lengths.get(listed), int) and numbers[-1] > length:
            dropped.add(listed)
            notes.append(
                f"The documents show more {spoken(listed)} than the {length} given, so none was taken from them."
            )
    return [each for each in evidence if list_of(each.fact) not in dropped], notes


def counting(evidence: Sequence[Evidence], given: Sequence[Known]) -> list[Evidence]:
    """A part counts once its item does: the validator has approved the item, or a person has confirmed the list."""
    approved = {each.fact for each in evidence}
    vouched = {list_of(each.fact) for each in given if each.source == ("field" if "." in each.fact else "person")}
    return [
        e
        for e in evidence
        if "." not in e.fact or is_item(e.fact) or item_of(e.fact) in approved or list_of(e.fact) in vouched
    ]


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


def questions_for(state: State) -> Callable[[str], str]:
    """Gives each fact's question. One about an item says which, and where it stands if it was read."""
    policy = state["brief"].policy
    readings = _readings(state) if policy.lists else {}
    values: dict[str, Value] = {each.fact: each.value for each in (*readings.values(), *state["brief"].given)}

    def worded(name: str) -> str:
        question, item = question_for(policy, name, values), readings.get(item_of(name))
        return f'{question} (See "{excerpt(item.quote, 80)}" in {item.place}.)' if item else question

    return worded


def _readings(state: State) -> dict[str, Evidence]:
    suggested = [each.suggestion for each in state["unsettled"].values() if each.suggestion and is_item(each.fact)]
    listed = [
        each.suggestion for each in state["unsettled"].values() if each.suggestion and each.suggestion.type == "list"
    ]
    # A later run knows unconfirmed items only by the quotes of their list.
    suggested += [
        each.model_copy(update=dict(quote) | {"fact": f"{each.fact}.{number}", "value": True})
        for each in listed
        for number, quote in enumerate(each.quotes, 1)
    ]
    return {each.fact: each for each in (*suggested, *state["claims"], *state["approved"])}


def confirmation(missing: Missing, state: State) -> Missing:
    """The question about a list, with the items that were found for a person to confirm."""
    readings, listed = _readings(state), missing.fact
    numbers = items_seen(filter(is_item, readings)).get(listed, ())
    if not numbers or numbers[-1] != len(numbers):
        return missing
    first, *others = items = [readings[f"{listed}.{number}"] for number in numbers]
    values = {name: each.value for name, each in readings.items()}
    names = "; ".join(item_described(state["brief"].policy, each.fact, values) for each in items)
    found = counted(len(items), one_of(spoken(listed))) if len(items) == 1 else f"{len(items)} {spoken(listed)}"
    doubt = f"the documents show {found}, and there may be more: {excerpt(names, 500)}"
    change = {"fact": listed, "type": "list", "value": len(items), "also": tuple(each.quotes[0] for each in others)}
    suggestion = first.model_copy(update=change | {"doubt": doubt})
    return missing.model_copy(update={"reason": "unsure", "detail": doubt, "suggestion": suggestion})
