"""One comparison in words: "income £2,570 is above the limit of £1,900 for 2 members"."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from brakes.rules.arithmetic import MIRRORED, OPERATIONS, OPPOSITE, as_decimal, ends
from brakes.rules.simplify import Knowledge, simplify
from brakes.schemas.language.logic import Logic
from brakes.schemas.language.trees import BOUNDLESS, Tree, branches, is_open
from brakes.wording import excerpt, one_of, show_amount, show_value

_NUMBERS = {"==": "", "!=": "other than ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_DATES = _NUMBERS | {"<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}
_SHORT = re.compile(r"[^\W\d]+( [^\W\d]+){0,2}")
_FINE = 8  # decimal places
_FIGURES = (int, Decimal, Fraction)


class Comparison:
    """All that does not depend on the case is worked out once."""

    def __init__(self, tree: Tree, logic: Logic) -> None:
        operation, left, right = tree
        if not is_open(left) or (left[0] == "table" and is_open(right)):  # The case's own figure comes first.
            operation, left, right = MIRRORED[operation], right, left
        self._operation, self._left, self._right = operation, left, right
        (self._label, currency), (self._other, others_currency) = logic.words_for(left), logic.words_for(right)
        self._currency = others_currency if currency is None else currency
        self._is_short, self._is_other_short = _is_short(left, self._label), _is_short(right, self._other)
        self._keys = [(key, logic.words_for(key).label) for key in dict.fromkeys(_keys_in(right, logic))]
        self._constant = None if is_open(right) else _shown(right, self._currency, _FINE)

    def told(self, result: bool, known: Knowledge, with_change: bool) -> tuple[str, str]:
        """Why it has this result, and what would give it the other."""
        holds = self._operation if result else OPPOSITE[self._operation]
        left, right = simplify(self._left, known), simplify(self._right, known)
        gap = abs(OPERATIONS["-"](left, right)) if type(left) in _FIGURES and type(right) in _FIGURES else None
        # Figures that are less than a cent apart could seem equal, or in the wrong order, once they are rounded.
        places = _FINE if gap is not None and gap * 100 < 1 else 2
        first, second = _shown(left, self._currency, places), self._constant or _shown(right, self._currency, places)
        relations = _DATES if type(left) is date or type(right) is date else _NUMBERS
        target = self._target(second, known) if self._other else second
        if holds == "!=" or (holds == "==" and not self._other):
            reason = f"{self._label} is {first}" + (f", not {target}" if holds == "!=" else "")
        elif self._is_short and type(left) is not tuple:
            reason = f"{self._label} {first} is {relations[holds]}{target}"
        else:
            reason = f"{self._label} is {first}, which is {relations[holds]}{target}"
        if not with_change:
            return reason, ""
        needed = OPPOSITE[holds]
        change = f"{self._label} would have to be {relations[needed]}{second}"
        if gap and needed in ("<=", ">="):
            change += f", which is {_shown(gap, self._currency, places)} {'less' if needed == '<=' else 'more'}"
        return reason, change

    def _target(self, figure: str, known: Knowledge) -> str:
        named = f"the {self._other} of {figure}" if self._is_other_short else f"{figure} ({self._other})"
        keys = [_key(label, value) for key, label in self._keys if label and not is_open(value := simplify(key, known))]
        return f"{named} for {' and '.join(keys)}" if keys else named


def _is_short(term: Tree, label: str) -> bool:
    """Whether a figure can follow the label at once. "Age 17" reads well, and "number of members 2" does not."""
    return is_open(term) and term[0] in ("fact", "part", "value", "table") and bool(_SHORT.fullmatch(label))


def _key(label: str, value: object) -> str:
    """Such as `2 members`."""
    if (plural := label.removeprefix("number of ")) != label:
        return f"{value} {one_of(plural) if value == 1 and ' ' not in plural else plural}"
    return f"{label} {excerpt(show_value(value))}"


def _keys_in(term: Tree, logic: Logic) -> Iterator[Tree]:
    """What the tables in a term are looked up by, less the parts of items that the term itself goes through."""
    loops = {tree[2] for tree in branches(term) if tree[0] == "each"}
    for tree in branches(term):
        if tree[0] == "value":
            yield from _keys_in(logic.steps[tree], logic)
        for key in _unclamped(*tree[2:]) if tree[0] == "table" else ():
            if key[:2] != ("fact", "as_of") and not any(e[0] == "part" and e[1] in loops for e in branches(key)):
                yield key


def _unclamped(*keys: Tree) -> Iterator[Tree]:
    """Five people are five people, even where the table stops at three."""
    for key in filter(is_open, keys):
        if key[0] in ("min", "max", "within"):
            yield from _unclamped(*key[1:])
        elif key[0] != "table" or key[2:]:
            yield key


def _shown(value: Any, currency: str | None, places: int = 2) -> str:
    kind = type(value)
    if kind is tuple:
        limits = zip(("at least", "at most"), ends(value) or (BOUNDLESS, BOUNDLESS), strict=True)
        real = [(word, end) for word, end in limits if type(end) in _FIGURES and abs(end) < BOUNDLESS / 10**20]
        return " and ".join(f"{word} {_shown(end, currency, places)}" for word, end in real) or "unknown"
    if kind not in _FIGURES:
        return excerpt(show_value(value))
    if currency is not None:
        return show_amount(as_decimal(value), currency, places)
    figures = f"{as_decimal(value):,.{places + 2}f}" if kind is Fraction else f"{Decimal(value):,f}"
    return figures.rstrip("0").rstrip(".") if "." in figures else figures
