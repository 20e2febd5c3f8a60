"""The operations of the policy language, on values and on ranges of values. All of them are exact."""

import math
import operator
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any

from brakes.schemas.fact import NUMERIC
from brakes.schemas.language.trees import BOUNDLESS, Tree, is_open

Ends = tuple[Any, Any]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def whole_months(start: date, end: date) -> int:
    """Whole months. One is complete when its day of the month comes round, as with birthdays.

    It rounds down, so that a date which has just passed is -1 months away and not 0.
    """
    return (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)


def as_decimal(number: int | Decimal | Fraction) -> Decimal:
    """To 28 digits, where a quotient does not end."""
    return Decimal(number) if isinstance(number, int | Decimal) else Decimal(number.numerator) / number.denominator


def _exact(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A quotient is a Fraction, so that `40000 / 12 * 3` is 10000. Python does not mix those with Decimals."""
    return lambda a, b: operation(Fraction(a), Fraction(b)) if Fraction in (type(a), type(b)) else operation(a, b)


def _divide(a: Any, b: Any) -> Fraction:
    (top, bottom), (over, under) = a.as_integer_ratio(), b.as_integer_ratio()
    return Fraction(top * under, bottom * over)


def _rounding(to_whole: Callable[[Fraction], int]) -> Callable[[Any, int], int | Decimal]:
    def rounded(number: Any, places: int) -> int | Decimal:
        whole = to_whole(Fraction(number) * Fraction(10) ** places)
        return Decimal(f"{whole}e-{places}") if places > 0 else int(whole * 10**-places)

    return rounded


def _half_up(number: Fraction) -> int:
    return math.floor(number + Fraction(1, 2)) if number >= 0 else -_half_up(-number)


_add = _exact(operator.add)
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *numbers: reduce(_add, numbers),
    "-": _exact(operator.sub),
    "*": _exact(operator.mul),
    "/": _divide,
    "abs": abs,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "round": _rounding(_half_up),
    "ceil": _rounding(math.ceil),
    "floor": _rounding(math.floor),
    "days": lambda start, end: (end - start).days,
    "months": whole_months,
    "years": lambda start, end: whole_months(start, end) // 12,
    "ordinal": date.toordinal,
    "day": lambda ordinal: date.fromordinal(int(min(max(ordinal, 1), date.max.toordinal()))),
    "startswith": lambda text, piece: int(text.casefold().startswith(piece.casefold())),
    "endswith": lambda text, piece: int(text.casefold().endswith(piece.casefold())),
    "contains": lambda text, piece: int(piece.casefold() in text.casefold()),
}


def ends(tree: Tree) -> Ends | None:
    """The least and the most that a term can be. None if it has no order, or may have no value."""
    if not is_open(tree):
        return None if isinstance(tree, str) else (tree, tree)
    match tree:
        case ("fact", _, kind):
            return (date.min, date.max) if kind == "date" else (-BOUNDLESS, BOUNDLESS) if kind in NUMERIC else None
        case ("within", term, least, most) if inner := ends(term):
            return inner[0] if least is None else max(inner[0], least), inner[1] if most is None else min(
                inner[1], most
            )
        case ("if", _, then, otherwise) if (first := ends(then)) and (second := ends(otherwise)):
            return min(first[0], second[0]), max(first[1], second[1])
        case ("more", operation, _, body) if each := ends(body):
            if operation == "+":
                return min(0, Fraction(each[0]) * BOUNDLESS), max(0, Fraction(each[1]) * BOUNDLESS)
            return (each[0], BOUNDLESS) if operation == "min" else (-BOUNDLESS, each[1])
        case (operation, *operands) if operation in OPERATIONS:
            found = [each for each in map(ends, operands) if each]
            return _ends_of(operation, found) if len(found) == len(operands) else None
    return None


def _ends_of(operation: str, operands: list[Ends]) -> Ends | None:
    """Each operation has its extremes at the ends of its operands."""
    if operation in ("+", "min", "max"):
        lows, highs = zip(*operands, strict=True)
        return OPERATIONS[operation](*lows), OPERATIONS[operation](*highs)
    low, high = operands[-1]
    if operation in ("/", "abs") and low <= 0 <= high:
        return None if operation == "/" else (0, max(-low, high))
    corners = [OPERATIONS[operation](*corner) for corner in product(*operands)]
    return min(corners), max(corners)


def compare_ranges(operation: str, left: Tree, right: Tree) -> bool | None:
    """The comparison's result, if it is the same wherever in their ranges its terms lie."""
    first, second = ends(left), ends(right)
    if not (first and second):
        return None
    if operation in ("==", "!=") and (first[0] != first[1] or second[0] != second[1]):
        return operation == "!=" if first[1] < second[0] or second[1] < first[0] else None
    results = {COMPARISONS[operation](a, b) for a in first for b in second}
    return results.pop() if len(results) == 1 else None


def is_whole(tree: Tree) -> bool:
    """Whether a term can only be a whole number."""
    match tree:
        case ("fact", _, kind):
            return bool(kind == "integer")
        case ("within", term, _, _) | ("more", _, _, term):
            return is_whole(term)
        case ("round" | "ceil" | "floor", _, places):
            return bool(places <= 0)
        case ("+" | "-" | "*" | "abs" | "min" | "max", *operands) | ("if", _, *operands):
            return all(map(is_whole, operands))
        case (operation, *_):
            return operation in ("days", "months", "years")
    return bool(tree == int(tree))
