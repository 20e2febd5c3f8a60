"""Evaluate as much of an expression as the known facts allow."""

import operator
from collections.abc import Callable, Mapping
from datetime import date
from fractions import Fraction
from itertools import product
from typing import Any

from brakes.schemas.expression import Tree

# Keys are fact names, ("criterion", name), a whole comparison, ("compared", term) for a term's value in comparisons,
# or ("ranges",) for the least and the most that each roughly known fact can be.
Knowledge = Mapping[Any, Tree]

BOUNDLESS = Fraction(10**60)  # stands for the open end of a range, far past any number that a case may hold

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def whole_months(start: date, end: date) -> int:
    """Whole months. One is complete when its day of the month comes round, as with birthdays.

    It rounds down, so that a date which has just passed is -1 months away and not 0.
    """
    return (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)


def _exact(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A quotient is a Fraction, so that `40000 / 12 * 3` is 10000. Python does not mix those with Decimals."""
    return lambda a, b: operation(Fraction(a), Fraction(b)) if Fraction in (type(a), type(b)) else operation(a, b)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": _exact(operator.add),
    "-": _exact(operator.sub),
    "*": _exact(operator.mul),
    "/": lambda a, b: Fraction(a) / Fraction(b),
    "abs": abs,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "days": lambda start, end: (end - start).days,
    "months": whole_months,
    "years": lambda start, end: whole_months(start, end) // 12,
}


def is_open(tree: Tree) -> bool:
    """The tree has no value yet."""
    return type(tree) is tuple


def simplify(tree: Tree, known: Knowledge) -> Tree:
    """A value, or the part of the tree that still waits on something unknown."""
    if type(tree) is not tuple:
        return tree
    operation = tree[0]
    if operation == "fact":
        return known.get(tree[1], tree)
    if operation in COMPARISONS:
        return _compare(operation, simplify(tree[1], known), simplify(tree[2], known), known)
    if operation == "criterion":
        return known[tree]
    if operation in ("and", "or"):
        return _join(tree, known)
    if operation == "not":
        return _negate(simplify(tree[1], known))
    if operation == "if":
        condition = simplify(tree[1], known)
        if is_open(condition):
            return ("if", condition, simplify(tree[2], known), simplify(tree[3], known))
        return simplify(tree[2] if condition else tree[3], known)
    operands = [simplify(operand, known) for operand in tree[1:]]
    # A division by zero has no value, so it stays open and can neither pass nor fail a criterion.
    if any(map(is_open, operands)) or (operation == "/" and not operands[1]):
        return (operation, *operands)
    return _OPERATIONS[operation](*operands)


def _negate(tree: Tree) -> Tree:
    return ("not", tree) if type(tree) is tuple else not tree


def _join(tree: Tree, known: Knowledge) -> Tree:
    decisive = tree[0] == "or"
    waiting = []
    for operand in tree[1:]:
        result = simplify(operand, known)
        if result is decisive:
            return decisive
        if type(result) is tuple:
            waiting.append(result)
    if not waiting:
        return not decisive
    return waiting[0] if len(waiting) == 1 else (tree[0], *waiting)


def _compare(operation: str, left: Tree, right: Tree, known: Knowledge) -> Tree:
    if (ranges := known.get(("ranges",))) and (settled := _compare_ranges(operation, left, right, ranges)) is not None:
        return settled
    if type(left) is not tuple:
        if type(right) is not tuple:
            return COMPARISONS[operation](left, right)
        operation, left, right = _MIRRORED[operation], right, left
    if not is_open(right):
        assumed = known.get(("compared", left))
        return (operation, left, right) if assumed is None else COMPARISONS[operation](assumed, right)
    # Two unknowns are spelt one way, so that `a >= b` is seen to be the opposite of `a < b`.
    comparison = ("==" if operation in ("==", "!=") else "<", left, right)
    if operation in (">", "<="):
        comparison = ("<", right, left)
    result = known.get(comparison, comparison)
    return _negate(result) if operation in ("!=", ">=", "<=") else result


def _compare_ranges(operation: str, left: Tree, right: Tree, ranges: Mapping[str, Any]) -> bool | None:
    """The comparison's result, if it is the same wherever in their ranges its facts lie."""
    first, second = _ends(left, ranges), _ends(right, ranges)
    if not (first and second):
        return None
    if operation in ("==", "!="):
        return operation == "!=" if first[1] < second[0] or second[1] < first[0] else None
    results = {COMPARISONS[operation](a, b) for a in first for b in second}
    return results.pop() if len(results) == 1 else None


def _ends(tree: Tree, ranges: Mapping[str, Any]) -> tuple[Any, Any] | None:
    """The least and the most that a term can be. Each operation has its extremes at the ends of its operands."""
    if not is_open(tree):
        return tree, tree
    if tree[0] == "fact" and tree[1] in ranges:
        low, high = ranges[tree[1]]
        return -BOUNDLESS if low is None else low, BOUNDLESS if high is None else high
    if tree[0] not in _OPERATIONS or None in (operands := [_ends(each, ranges) for each in tree[1:]]):
        return None
    ends: list[Any] = operands
    if tree[0] in ("min", "max"):
        return tuple(_OPERATIONS[tree[0]](*side) for side in zip(*ends, strict=True))
    if tree[0] in ("/", "abs") and ends[-1][0] <= 0 <= ends[-1][1]:
        return None
    corners = [_OPERATIONS[tree[0]](*corner) for corner in product(*ends)]
    return min(corners), max(corners)
