"""Why a condition holds or fails, in plain words with the figures, and what would have to differ."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from brakes.rules.arithmetic import COMPARISONS, MIRRORED, OPPOSITE, as_decimal, ends
from brakes.rules.settle import settle
from brakes.rules.simplify import Knowledge, items_in, name_of, simplify
from brakes.schemas.language.logic import Logic
from brakes.schemas.language.trees import BOUNDLESS, Tree, Words, branches, is_open
from brakes.schemas.lists import item_name
from brakes.wording import capital, excerpt, one_of, show_amount, show_value, spoken

_NUMBERS = {"==": "", "!=": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_DATES = {"==": "", "!=": "not ", "<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}
_UNNAMED = Words("")
_SHORT = re.compile(r"[^\W\d]+( [^\W\d]+){0,2}")  # a label that a figure can follow at once
MAX_SHOWN = 6  # of the parts of one condition


class Point(NamedTuple):
    """Each is a clause. `change` would give the condition the other result."""

    reason: str
    change: str


def sentence(clause: str) -> str:
    return f"{capital(clause)}."


@dataclass
class Reasons:
    logic: Logic
    known: Knowledge

    def __post_init__(self) -> None:
        self._named: dict[Tree, list[Point]] = {}

    def points(self, tree: Tree, result: bool) -> list[Point]:
        """What gives the condition its result."""
        if not is_open(tree):
            return []
        operation = tree[0]
        if operation in COMPARISONS:
            return [self._comparison(tree, result)]
        if operation in ("criterion", "value"):
            if tree not in self._named:
                self._named[tree] = self.points(self.logic.steps[tree], result)
            return self._named[tree]
        if operation == "not":
            return self.points(tree[1], not result)
        if operation in ("and", "or"):
            return self._junction(tree, result)
        if operation == "each":
            return self._items(tree, result)
        if operation == "if" and (condition := self._result(tree[1])) is not None:
            chosen = self.points(tree[2] if condition else tree[3], result)
            return [*(point._replace(change="") for point in self.points(tree[1], condition)), *chosen]
        label = self._words(tree).label
        return [Point(f"{label}: {show_value(result)}", f"{label} would have to be {show_value(not result)}")]

    def _result(self, tree: Tree) -> bool | None:
        return settle(simplify(tree, self.known)).result

    def _words(self, tree: Tree) -> Words:
        return self.logic.words.get(tree, _UNNAMED)

    def _junction(self, tree: Tree, result: bool) -> list[Point]:
        operands, one_is_enough = tree[1:], result == (tree[0] == "or")
        if one_is_enough:
            operands = [operand for operand in operands if self._result(operand) is result]
            if not operands:
                return [Point("the facts that are still unknown could not change this", "")]
            return [point for operand in operands for point in self.points(operand, result)]
        if tree[0] == "or" and (merged := self._none_of(operands)):
            return [merged]
        groups = [self.points(operand, result) for operand in operands]
        # Any one of them could turn the result.
        changes = [" and ".join(point.change for point in group if point.change) for group in groups]
        change = ", or ".join(list(filter(None, changes))[:MAX_SHOWN])
        reasons = [point.reason for group in groups for point in group]
        return [Point(reason, "" if at else change) for at, reason in enumerate(reasons)]

    def _none_of(self, tests: tuple[Tree, ...]) -> Point | None:
        """`tenure in ["owner", "tenant"]` is one test to a reader."""
        if not all(is_open(test) and test[0] == "==" and test[1] == tests[0][1] for test in tests):
            return None
        value, *options = (simplify(tree, self.known) for tree in (tests[0][1], *(test[2] for test in tests)))
        if any(map(is_open, (value, *options))):
            return None
        label, listed = self._words(tests[0][1]).label, excerpt(" or ".join(map(show_value, options)), 200)
        return Point(f"{label} is {excerpt(show_value(value))}, not {listed}", f"{label} would have to be {listed}")

    def _items(self, tree: Tree, result: bool) -> list[Point]:
        _, operation, depth, over, body = tree
        listed = name_of(over, self.known)
        test = self._words(tree).label
        if result != (operation == "or"):
            test = test or f"{one_of(spoken(listed))} meets the condition"
            change = "" if result else "some " + test.replace(" meets ", " would have to meet ", 1)
            return [Point(f"{'every' if result else 'no'} {test}", change)]
        points: list[Point] = []
        outer = self.known.get(depth)
        for number in items_in(listed, self.known):
            self.known[depth] = item = f"{listed}.{number}"
            if len(points) < MAX_SHOWN and self._result(body) is result:
                who, own = item_name(item, self.known), self.points(body, result)
                change = " and ".join(point.change for point in own if point.change)
                reason = "; ".join(point.reason for point in own) or "meets the condition"
                points.append(Point(f"for {who}, {reason}", change and f"for {who}, {change}"))
        self.known[depth] = outer
        return points

    def _comparison(self, tree: Tree, result: bool) -> Point:
        operation, left, right = tree
        if is_open(left) and left[0] in ("startswith", "endswith", "contains"):
            text, piece = (excerpt(str(simplify(each, self.known))) for each in left[1:])
            verb, label = left[0].replace("swith", " with").replace("contains", "contain"), self._words(left[1]).label
            does, must = ("does", "not ") if result else ("does not", "")
            return Point(f"{label} {text} {does} {verb} {piece}", f"{label} would have to {must}{verb} {piece}")
        if not is_open(left) or (left[0] == "table" and is_open(right)):
            operation, left, right = MIRRORED[operation], right, left
        words, other = self._words(left), self._words(right)
        basis = _basis(self.logic, right) if other.label else ()
        return _compared(
            operation if result else OPPOSITE[operation],
            words,
            simplify(left, self.known),
            other,
            simplify(right, self.known),
            " and ".join(filter(None, map(self._key, basis))) if basis else "",
        )

    def _key(self, key: Tree) -> str:
        """Such as `2 members`."""
        if is_open(value := simplify(key, self.known)):
            return ""
        label = self._words(key).label
        if label.startswith("number of "):
            plural = label.removeprefix("number of ")
            return f"{value} {one_of(plural) if value == 1 and ' ' not in plural else plural}"
        return f"{label} {excerpt(show_value(value))}" if label else ""


@lru_cache(maxsize=1024)
def _basis(logic: Logic, term: Tree) -> tuple[Tree, ...]:
    """What the tables in a term are looked up by."""
    keys: list[Tree] = []
    for tree in branches(term):
        if tree[0] == "value":
            keys += _basis(logic, logic.steps[tree])
        elif tree[0] == "table":
            keys += (each for key in tree[2:] for each in _drivers(key) if each[:2] != ("fact", "as_of"))
    loops = {each[2] for each in branches(term) if each[0] == "each"}
    return tuple(key for key in dict.fromkeys(keys) if not any(_is_part(each, loops) for each in branches(key)))


def _is_part(tree: Tree, loops: set[int]) -> bool:
    """Whether it belongs to an item of a loop that is over by the time the term has a value."""
    return bool(tree[0] == "part" and tree[1] in loops)


def _drivers(key: Tree) -> list[Tree]:
    """Five people are five people, even where the table stops at three."""
    if not is_open(key):
        return []
    if key[0] in ("min", "max", "within"):
        return [each for operand in key[1:] for each in _drivers(operand)]
    return [] if key[0] == "table" and len(key) == 2 else [key]


def _compared(holds: str, words: Words, left: Tree, other: Words, right: Tree, basis: str) -> Point:
    currency = other.currency if words.currency is None else words.currency
    first, second = _shown(left, currency), _shown(right, currency)
    if first == second and left != right:
        first, second = _shown(left, currency, places=8), _shown(right, currency, places=8)
    is_date = any(hasattr((ends(each) or [None])[0], "year") for each in (left, right))
    relations = _DATES if is_date else _NUMBERS
    target = f"the {other.label} of {second}" if _SHORT.fullmatch(other.label) else f"{second} ({other.label})"
    target = (target if other.label else second) + (f" for {basis}" if basis else "")
    needed = OPPOSITE[holds]
    change = f"{words.label} would have to be {relations[needed].replace('not', 'other than')}{second}"
    if needed in ("<=", ">=") and _is_number(left) and _is_number(right):
        gap = _shown(abs(Fraction(left) - Fraction(right)), currency, places=2)
        change += f", which is {gap} {'less' if needed == '<=' else 'more'}" if gap.strip(f"{currency}0.") else ""
    if holds == "==" and not other.label:
        return Point(f"{words.label} is {first}", change)
    if holds == "!=":
        return Point(f"{words.label} is {first}, not {target}", change)
    if is_open(left) or not _SHORT.fullmatch(words.label):
        return Point(f"{words.label} is {first}, which is {relations[holds]}{target}", change)
    return Point(f"{words.label} {first} is {relations[holds]}{target}", change)


def _is_number(value: object) -> bool:
    return isinstance(value, int | Decimal | Fraction)


def _shown(value: Any, currency: str | None, places: int = 2) -> str:
    if is_open(value):
        limits = zip(("at least", "at most"), ends(value) or (BOUNDLESS, BOUNDLESS), strict=True)
        real = [(word, end) for word, end in limits if _is_number(end) and abs(end) < BOUNDLESS / 10**20]
        return " and ".join(f"{word} {_shown(end, currency, places)}" for word, end in real) or "unknown"
    if not _is_number(value):
        return excerpt(show_value(value))
    if currency is not None:
        return show_amount(as_decimal(value), currency, places)
    figures = f"{as_decimal(value):,.{places + 2}f}" if isinstance(value, Fraction) else f"{as_decimal(value):,f}"
    return figures.rstrip("0").rstrip(".") if "." in figures else figures
