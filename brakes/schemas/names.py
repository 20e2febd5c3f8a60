"""How facts are named, and how a name is recognised.

A list is held as plain facts: `members` is how many items it has, and `members.2.age` is a part of the second.
So an item's parts are read, asked for and answered like any other fact. While `members` is unknown, there may be more.
`members.2` itself is true where a document or a person says that there is such an item.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from brakes.schemas.base import Place, PlacedError
from brakes.schemas.fact import Fact
from brakes.schemas.values import MAX_ITEMS
from brakes.wording import one_of

NAME = Fact(type="text", question="What is the name?")  # Any item may have one, for questions to call it by.

_NUMBERED = re.compile(r"(.+?)[ ._-]*(?<!\d)([1-9]\d{0,3})(?:[ ._-]+(\D.*))?")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`Annual Income`, `annual-income` and `annualIncome` are all the same name."""
    return re.sub(r"[\W_]+", "", name).casefold()


def by_key(facts: Mapping[str, Fact], place: Place = ()) -> dict[str, str]:
    """The fact that each name or alias stands for, by its `name_key`."""
    found: dict[str, str] = {}
    for name, fact in facts.items():
        for spelling in (name, *fact.aliases):
            if (owner := found.setdefault(name_key(spelling), name)) != name:
                raise PlacedError((*place, name), f"{spelling!r} already names the fact {owner!r}; rename one")
    return found


@lru_cache(maxsize=256)
def part_by_key(fact: Fact) -> dict[str, str]:
    return {"name": "name"} | by_key(fact.of)


def part_of(fact: Fact, name: str) -> Fact:
    return NAME if name == "name" and name not in fact.of else fact.of[name]


def fact_at(facts: Mapping[str, Fact], path: str) -> Fact:
    first, *rest = path.split(".")
    fact = facts[first]
    for name in rest[1::2]:
        fact = part_of(fact, name)
    if is_item(path):
        return Fact(type="boolean", question=f"Is this one of the answers to: {fact.question}")
    return fact


def path_named(facts: Mapping[str, Fact], spelling: str) -> str | None:
    """`Member 2 age` is `members.2.age`. Brackets are not taken, since those who write them often count from 0."""
    if not (match := _NUMBERED.fullmatch(spelling[:200].strip())) or int(match[2]) > MAX_ITEMS or "[" in spelling:
        return None
    for name, fact in facts.items():
        if fact.of and name_key(match[1]) in map(name_key, (name, one_of(name), *fact.aliases)):
            if not match[3]:
                return spelling if spelling == f"{name}.{match[2]}" else None
            part = part_by_key(fact).get(name_key(match[3])) or path_named(fact.of, match[3])
            return part and f"{name}.{match[2]}.{part}"
    return None


def item_of(path: str) -> str:
    """`members.2` for `members.2.age`. Empty for a fact that is no part of an item."""
    return path.rpartition(".")[0]


def list_of(path: str) -> str:
    """The policy's own fact: `members` for `members.2.age`."""
    return path.partition(".")[0]


def is_item(path: str) -> bool:
    return path.count(".") % 2 == 1


def items_seen(names: Iterable[str]) -> dict[str, list[int]]:
    """For each list, the numbers of the items that the names speak of, in order."""
    seen: dict[str, set[int]] = defaultdict(set)
    for item in {name if is_item(name) else item_of(name) for name in names if "." in name}:
        while item:
            listed, _, number = item.rpartition(".")
            seen[listed].add(int(number))
            item = item_of(listed)
    return {listed: sorted(numbers) for listed, numbers in seen.items()}
