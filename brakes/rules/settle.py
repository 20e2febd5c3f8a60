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

from brakes.rules.simplify import COMPARISONS, is_open, simplify
from brakes.schemas.expression import Tree, leaves

# Past this the condition is treated as undecided, which can cost a question but never a wrong verdict.
MAX_BRANCHES = 20_000

Unknowns = dict[Any, set[Any]]  # each key of `Knowledge` that could be assumed, with the constants it is compared to


class Settled(NamedTuple):
    result: bool | None
    depends_on: frozenset[str] = frozenset()


_CERTAIN = {True: Settled(True), False: Settled(False)}


def settle(condition: Tree) -> Settled:
    return _settle_open(condition) if is_open(condition) else _CERTAIN[condition]


@lru_cache(maxsize=1024)
def _settle_open(condition: Tree) -> Settled:
    try:
        root = _Diagram().expand(condition)
    except (_TooIntricate, RecursionError):
        return Settled(None, frozenset(leaves(condition, "fact")))
    return _CERTAIN[root] if isinstance(root, bool) else Settled(None, root.facts)


class _TooIntricate(Exception):
    pass


@dataclass(eq=False)
class _Fork:
    facts: frozenset[str]  # those asked about here or further down


@dataclass
class _Diagram:
    unknowns: Unknowns = field(default_factory=dict)  # in a fixed order, which makes equal conditions meet
    expanded: dict[Tree, _Fork | bool] = field(default_factory=dict)
    forks: dict[Any, _Fork] = field(default_factory=dict)
    branches: int = 0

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
        first = next(unknown for unknown in self.unknowns if unknown in present)
        values = _values_to_try(first, self.unknowns[first])
        self.branches += len(values)
        if self.branches > MAX_BRANCHES:
            raise _TooIntricate
        children = tuple([self.expand(simplify(condition, {first: value})) for value in values])
        if len(set(children)) == 1:
            return children[0]
        own = [first] if isinstance(first, str) else leaves(first, "fact")
        facts = frozenset(own).union(*(child.facts for child in children if isinstance(child, _Fork)))
        return self.forks.setdefault((first, values, children), _Fork(facts))


def _unknowns(tree: Tree) -> Iterator[tuple[Any, Any]]:
    """What can be assumed next in a condition. A comparison waits until the conditions inside it are resolved."""
    if not is_open(tree):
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
    term, ordered = unknown[1], sorted(constants)
    if isinstance(ordered[0], str):
        return (*ordered, f"{ordered[-1]} or another")
    if isinstance(ordered[0], date):
        days = {day.toordinal() + step for day in ordered for step in (-1, 0, 1)}
        return tuple(date.fromordinal(day) for day in sorted(days) if 1 <= day <= date.max.toordinal())
    if term[0] in ("days", "months", "years") or (term[0] == "fact" and term[2] == "integer"):
        return tuple(sorted({math.floor(number) + step for number in ordered for step in (-1, 0, 1)}))
    between = ((Fraction(low) + Fraction(high)) / 2 for low, high in pairwise(ordered))
    return (ordered[0] - 1, *ordered, *between, ordered[-1] + 1)
