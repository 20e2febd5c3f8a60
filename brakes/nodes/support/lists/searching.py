"""Which lists, and which parts of their items, research is to look for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from brakes.schemas.decision import Known
from brakes.schemas.lists import known_parts
from brakes.schemas.names import items_seen, list_of
from brakes.schemas.work import Brief

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


MAX_PARTS = 40  # of a list's declared items, that one run looks for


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
    distinct = [item for item, mark in marks.items() if (mark and times[mark] == 1) or given.get(listed) == 1]
    names = (f"{item}.{part}" for item in distinct for part in parts if not parts[part].of)
    return [name for name in names if name not in trusted]


def to_search(names: Iterable[str], state: State) -> list[str]:
    """Those of the names that are still to be looked for. A list that is unread stands for its parts."""
    wanted = set(state["wanted"]) - state["unsettled"].keys()
    if not state["brief"].policy.lists:
        return [name for name in names if name in wanted]
    found = dict.fromkeys(name if name in wanted else list_of(name) for name in names)
    parts = [name for name in found if "." in name and name in wanted]
    return [*(name for name in found if "." not in name and name in wanted), *parts[:MAX_PARTS]]
