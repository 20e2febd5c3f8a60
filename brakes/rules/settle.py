"""Find out whether an open condition has the same result whatever its unknowns are, and which of them matter.

The condition is expanded into a reduced decision diagram, which drops an unknown whose values all lead to one place.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from brakes.rules.arithmetic import COMPARISONS, ends, is_whole
from brakes.rules.simplify import FURTHER, simplify
from brakes.schemas.language.trees import Tree, is_open, leaves

# Past this the condition is treated as undecided, which can cost a question but never a wrong verdict.
MAX_BRANCHES = 20_000
MAX_TERMS = 30_000  # in all the branches, where a case's lists and not the policy set the size of a condition

Unknowns = dict[Any, set[Any]]  # each key of `Knowledge` that could be assumed, with the constants it is compared to


class Settled(NamedTuple):
    result: bool | None
    depends_on: frozenset[str] = frozenset()


_CERTAIN = {True: Settled(True), False: Settled(False)}


def result_of(condition: Tree) -> bool | None:
    return condition if type(condition) is bool else _settle_open(condition).result


def settle(condition: Tree) -> Settled:
    return _settle_open(condition) if type(condition) is tuple else _CERTAIN[condition]


@lru_cache(maxsize=1024)
def _settle_open(condition: Tree) -> Settled:
    facts = leaves(condition, "fact")
    has_items = any("." in name for name in facts)
    try:
        root = _Diagram(min(MAX_BRANCHES, MAX_TERMS // len(facts)) if has_items else MAX_BRANCHES).expand(condition)
    except (_TooIntricate, RecursionError):
        return Settled(None, unknown_facts(condition))
    return _CERTAIN[root] if isinstance(root, bool) else Settled(None, root.facts)


def unknown_facts(tree: Tree) -> frozenset[str]:
    """An item that may not exist is asked for with its list."""
    return frozenset(name.partition(FURTHER)[0] for name in leaves(tree, "fact"))


class _TooIntricate(Exception):
    pass


@dataclass(eq=False)
class _Fork:
    facts: frozenset[str]  # those asked about here or further down


_NO_VALUE = _Fork(frozenset())


@dataclass
class _Diagram:
    branches_left: int
    unknowns: Unknowns = field(default_factory=dict)  # in a fixed order, which makes equal conditions meet
    expanded: dict[Tree, _Fork | bool] = field(default_factory=dict)
    forks: dict[Any, _Fork] = field(default_factory=dict)

    def expand(self, condition: Tree) -> _Fork | bool:
        if not is_open(condition):
            return bool(condition)
        if condition not in self.expanded:
            self.expanded[condition] = self.fork(condition)
        return self.expanded[condition]

    def fork(self, condition: Tree) -> _Fork | bool:
        present = set()
        for unknown, constant in _unknowns(condition):
            present.add(unknown)
            self.unknowns.setdefault(unknown, set()).add(constant)
        if not present:
            return _NO_VALUE
        first = next(unknown for unknown in self.unknowns if unknown in present)
        values = _values_to_try(first, self.unknowns[first])
        self.branches_left -= len(values)
        if self.branches_left < 0:
            raise _TooIntricate
        constants = frozenset(self.unknowns[first])
        assumptions = values if None in constants else [(value, constants) for value in values]
        children = tuple([self.expand(simplify(condition, {first: each})) for each in assumptions])
        if len(set(children)) == 1:
            return children[0]
        own = [first] if isinstance(first, str) else unknown_facts(first)
        facts = frozenset(own).union(*(child.facts for child in children if isinstance(child, _Fork)))
        return self.forks.setdefault((first, values, children), _Fork(facts))


def _unknowns(tree: Tree) -> Iterator[tuple[Any, Any]]:
    """What can be assumed next in a condition. A comparison waits until the conditions inside it are resolved."""
    if not is_open(tree) or tree[0] == "more":  # What holds for one further item need not hold for the next.
        return
    if tree[0] == "fact":
        if tree[2] == "boolean":
            yield tree[1], None
        return
    inner = [found for operand in tree[1:] for found in _unknowns(operand)]
    if inner or tree[0] not in COMPARISONS:
        yield from inner
    elif is_open(tree[2]):
        yield tree, None
    else:
        yield ("compared", tree[1]), tree[2]


def _values_to_try(unknown: Any, constants: set[Any]) -> tuple[Any, ...]:
    """One value from each range that the constants mark out.

    Bounds and lists of choices are ignored on purpose: `country in ["UK"]` must not pass for a missing
    country just because the policy lists no other.
    """
    if None in constants:
        return (True, False)
    term = unknown[1]
    if term[0] == "fact" or not (limits := ends(term)):
        return _around(sorted(constants), term)
    return tuple(value for value in _around(sorted({*constants, *limits}), term) if limits[0] <= value <= limits[1])


def _around(ordered: list[Any], term: Tree) -> tuple[Any, ...]:
    if isinstance(ordered[0], str):  # A table finds text by its order, so the text between its keys counts too.
        return ("", *ordered, *(f"{text}\0" for text in ordered))
    if isinstance(ordered[0], date):
        days = {day.toordinal() + step for day in ordered for step in (-1, 0, 1)}
        return tuple(date.fromordinal(day) for day in sorted(days) if 1 <= day <= date.max.toordinal())
    if is_whole(term):
        return tuple(sorted({math.floor(number) + step for number in ordered for step in (-1, 0, 1)}))
    between = ((Fraction(low) + Fraction(high)) / 2 for low, high in pairwise(ordered))
    return (ordered[0] - 1, *ordered, *between, ordered[-1] + 1)
