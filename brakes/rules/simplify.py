"""Evaluate as much of an expression as the known facts allow.

What is left of a loop over a list that may not be complete is ("more", operation, list, body): the operation over any
further items, where the body is that of one such item.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from brakes.rules.arithmetic import COMPARISONS, MIRRORED, OPERATIONS, compare_ranges
from brakes.schemas.language.trees import NEUTRAL, Fault, Table, Tree, is_open

# Keys are fact names, ("criterion", name), ("value", name), and ("seen", list) for its items so far.
# A whole comparison, or ("compared", term), gives what is assumed of it. A loop keeps its item under its depth.
Knowledge = dict[Any, Tree]

FURTHER = ".+"  # marks the name of an item that is not known to exist
MAX_KEY_CONDITIONS = 200
MAX_NUMBER = 10**300
_OVERFLOW = ("fault", Fault("the policy's arithmetic gives a number of more than 300 digits"))


def simplify(tree: Tree, known: Knowledge) -> Tree:
    """A value, or the part of the tree that still waits on something unknown."""
    if type(tree) is not tuple:
        return tree
    operation = tree[0]
    if operation == "fact":
        return known.get(tree[1], tree)
    if operation in COMPARISONS:
        return _compare(operation, simplify(tree[1], known), simplify(tree[2], known), known)
    if operation in ("criterion", "value", "key"):
        return known[tree]
    if operation in ("and", "or"):
        return _join(operation, tree[1:], known)
    if operation == "not":
        return _negate(simplify(tree[1], known))
    if operation in OPERATIONS:
        return _calculate(operation, [simplify(operand, known) for operand in tree[1:]])
    match tree:
        case ("part", _, _, kind):
            name = name_of(tree, known)
            return known.get(name, ("fact", name, kind))
        case ("within", term, least, most):
            return ("within", term, least, most) if is_open(term := simplify(term, known)) else term
        case ("if", condition, then, otherwise):
            if is_open(condition := simplify(condition, known)):
                return ("if", condition, simplify(then, known), simplify(otherwise, known))
            return simplify(then if condition else otherwise, known)
        case ("each", operation, depth, listed, body):
            return _each(operation, depth, name_of(listed, known), body, known)
        case ("more", operation, listed, body):
            return _more(operation, listed, simplify(body, known))
        case ("table", table, *keys):
            return _entry(table, [simplify(key, known) for key in keys])
    return tree


def name_of(fact: Tree, known: Knowledge) -> str:
    return str(fact[1]) if fact[0] == "fact" else f"{known[fact[1]]}.{fact[2]}"


def items_in(listed: str, known: Knowledge) -> Sequence[int]:
    return range(1, known[listed] + 1) if listed in known else known.get(("seen", listed), ())


def is_fault(tree: Tree) -> bool:
    return type(tree) is tuple and tree[0] == "fault"


def _each(operation: str, depth: int, listed: str, body: Tree, known: Knowledge) -> Tree:
    terms, outer = [NEUTRAL[operation]], known.get(depth)
    if operation == "+" and not is_open(body):
        terms.append(body * len(items_in(listed, known)))
    else:
        for number in items_in(listed, known):
            known[depth] = f"{listed}.{number}"
            terms.append(simplify(body, known))
    if listed not in known:
        known[depth] = f"{listed}{FURTHER}{depth}"
        further, whole = simplify(body, known), ("fact", listed, "list")
        if operation in ("and", "or"):
            decisive = further if operation == "or" else _negate(further)
            count = _more("+", whole, ("if", decisive, 1, 0) if is_open(decisive) else int(decisive))
            terms.append(_compare(">" if operation == "or" else "<=", count, 0, known))
        else:
            terms.append(_more(operation, whole, further))
    known[depth] = outer
    return _join(operation, terms) if operation in ("and", "or") else _calculate(operation, terms)


def _more(operation: str, listed: Tree, body: Tree) -> Tree:
    return body if body == NEUTRAL[operation] else ("more", operation, listed, body)


def _entry(table: Table, keys: list[Tree]) -> Tree:
    if fault := next(filter(is_fault, keys), None):
        return fault
    # An open key is copied for each entry, so lookups by lookups would multiply. One like that waits for its key.
    if any(_conditions_in(key) > MAX_KEY_CONDITIONS for key in keys):
        return ("table", table, *keys)
    found = simplify(table.tree, {("key", number): key for number, key in enumerate(keys)})
    return (
        ("fault", replace(found[1], keys=tuple(key for key in keys if not is_open(key)))) if is_fault(found) else found
    )


def _conditions_in(tree: Tree) -> int:
    """Less those about further items, of which nothing can be assumed."""
    return (tree[0] == "if") + sum(map(_conditions_in, tree[1:])) if is_open(tree) and tree[0] != "more" else 0


def _calculate(operation: str, operands: list[Tree]) -> Tree:
    waiting = [operand for operand in operands if type(operand) is tuple]
    if not waiting:
        # A division by zero has no value, so it stays open and can neither pass nor fail a criterion.
        if operation == "/" and not operands[1]:
            return ("/", *operands)
        result = OPERATIONS[operation](*operands)
        return _OVERFLOW if operation in ("*", "/") and abs(result) >= MAX_NUMBER else result
    if fault := next(filter(is_fault, waiting), None):
        return fault
    if operation in NEUTRAL and len(operands) > len(waiting) + 1:
        return (operation, OPERATIONS[operation](*(each for each in operands if not is_open(each))), *waiting)
    return (operation, *operands)


def _negate(tree: Tree) -> Tree:
    return ("not", tree) if type(tree) is tuple else not tree


def _join(operation: str, operands: Sequence[Tree], known: Knowledge | None = None) -> Tree:
    """Without `known`, the operands are already simplified."""
    decisive, waiting = operation == "or", []
    for operand in operands:
        result = operand if known is None else simplify(operand, known)
        if result is decisive:
            return decisive
        if type(result) is tuple:
            waiting.append(result)
    if not waiting:
        return not decisive
    return waiting[0] if len(waiting) == 1 else (operation, *waiting)


def _compare(operation: str, left: Tree, right: Tree, known: Knowledge) -> Tree:
    if type(left) is str:
        left = left.casefold()
    if type(right) is str:
        right = right.casefold()
    if type(left) is not tuple:
        if type(right) is not tuple:
            return COMPARISONS[operation](left, right)
        operation, left, right = MIRRORED[operation], right, left
    if is_fault(left) or is_fault(right):
        return left if is_fault(left) else right
    if (left[0] != "fact" or is_open(right)) and (settled := compare_ranges(operation, left, right)) is not None:
        return settled
    if not is_open(right):
        # An assumed value stands for a range, and tells nothing about a constant that lies inside that range.
        assumed, constants = known.get(("compared", left), (None, ()))
        return COMPARISONS[operation](assumed, right) if right in constants else (operation, left, right)
    # Two unknowns are spelt one way, so that `a >= b` is seen to be the opposite of `a < b`.
    comparison = ("==" if operation in ("==", "!=") else "<", left, right)
    if operation in (">", "<="):
        comparison = ("<", right, left)
    result = known.get(comparison, comparison)
    return _negate(result) if operation in ("!=", ">=", "<=") else result
