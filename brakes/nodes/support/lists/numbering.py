"""Keep the items that research finds numbered from 1, across calls and after rejections."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from brakes.schemas.decision import Evidence, Missing
from brakes.schemas.handoffs import Finding
from brakes.schemas.names import is_item, item_of, items_seen, list_of
from brakes.schemas.work import Rejection

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State, Update


AboutAFact = TypeVar("AboutAFact", Evidence, Missing, Rejection)


def numbered_on(findings: Sequence[Finding], earlier: Sequence[Finding]) -> list[Finding]:
    """The findings of a call, with their items after the earlier portions'. One that may be a repeat is in doubt."""
    earlier_items = items_seen(each.fact for each in earlier if is_item(each.fact))
    items = [each.fact for each in findings if is_item(each.fact)]
    marks = [_mark(item, findings) for item in items]
    repeats = {item for at, item in enumerate(items) if list_of(item) in earlier_items or marks[at] in marks[:at]}
    renamed = {}
    for item in items:
        listed, number = item.split(".")[:2]
        renamed[item] = f"{listed}.{len(earlier_items.get(listed, ())) + int(number)}"
    return [
        each.model_copy(
            update={"fact": _renamed(each.fact, renamed)} | ({"confidence": 0} if each.fact in repeats else {})
        )
        for each in findings
    ]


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
