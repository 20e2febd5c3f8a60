"""What an expression is read into.

A tree is a constant or a tuple, so it can be cached. The tuples are:

    ("fact", name, type)                    ("criterion", name), ("value", name)
    ("part", depth, name, type)             a part of the item that the loop at this depth has reached
    ("each", operation, depth, list, body)  the bodies for all of a list's items, joined by the operation
    ("table", Table, *keys)                 ("key", number) stands for one of the keys inside the table
    ("within", tree, least, most)           all that is known of a value so far
    ("fault", Fault)                        it has no value
    (operation, *operands)
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from brakes.schemas.fact import Fact

Tree = Any
Kind = Literal["boolean", "number", "date", "text", "list", "item"]

AS_OF = ("fact", "as_of", "date")
BOUNDLESS = Fraction(10**60)  # stands for the open end of a range, far past any number that a case may hold
# What each operation gives for no items.
NEUTRAL: dict[str, Tree] = {"+": 0, "or": False, "and": True, "min": BOUNDLESS, "max": -BOUNDLESS}


@dataclass(frozen=True, eq=False)
class Table:
    """A constant. Its tree finds the entry for the keys."""

    name: str
    tree: Tree
    is_test: bool = False  # It only tells whether there is an entry.


@dataclass(frozen=True)
class Fault:
    """Why something has no value."""

    message: str  # holds nothing from the case, so that it can be logged
    is_gap: bool = False  # in a table
    keys: tuple[Any, ...] = ()


class Typed(NamedTuple):
    tree: Tree  # for a list, its strands
    kind: Kind
    fact: Fact | None = None  # where it is just a fact, or an item of one
    currency: str | None = None  # the sign of money, which is empty if the policy names none
    written: str | None = None  # a constant such as 10001 can also serve as text


class Loop(NamedTuple):
    depth: int
    over: Tree


class Strand(NamedTuple):
    """Some of a list's elements: one for each pass through the loops that meets the conditions."""

    steps: tuple[Loop | Tree, ...]
    element: Typed


class Words(NamedTuple):
    """How a reason speaks of a term."""

    label: str
    currency: str | None = None


def is_open(tree: Tree) -> bool:
    """The tree has no value yet."""
    return type(tree) is tuple


def branches(tree: Tree) -> Iterator[Tree]:
    """The tree, and each tree inside it, that is not a constant."""
    if type(tree) is tuple:
        yield tree
        for operand in tree[1:]:
            if type(operand) is tuple:
                yield from branches(operand)


def leaves(tree: Tree, kind: str) -> list[Any]:
    """The names of the facts, values or criteria in a tree."""
    return [each[1] for each in branches(tree) if each[0] == kind]


class Extent(NamedTuple):
    size: int
    depth: int


def extent(tree: Tree, named: Mapping[Tree, Extent]) -> Extent:
    """How large a tree is with the values and criteria that it names written out."""
    if type(tree) is not tuple or tree[0] in ("fact", "part"):
        return Extent(1, 1)
    if tree[0] in ("criterion", "value"):
        return named[tree]
    sizes, depths = zip(*(extent(operand, named) for operand in tree[1:]), strict=True)
    return Extent(1 + sum(sizes), 1 + max(depths))
