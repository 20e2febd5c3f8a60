"""The functions that an expression may call."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from brakes.schemas.language.trees import AS_OF, NEUTRAL, Fault, Kind, Loop, Strand, Tree, Typed

MAX_PLACES = 12


class Function(NamedTuple):
    takes: Kind
    arities: tuple[int, ...]
    gives: Kind
    build: Callable[..., Tree]


def _date_functions(span: str) -> dict[str, Function]:
    return {
        f"{span}_since": Function("date", (1,), "number", lambda start: (span, start, AS_OF)),
        f"{span}_until": Function("date", (1,), "number", lambda end: (span, AS_OF, end)),
        f"{span}_between": Function("date", (2,), "number", lambda start, end: (span, start, end)),
    }


def _rounding(way: str) -> Function:
    def build(number: Tree, places: Tree = 0) -> Tree:
        if type(places) is not int or abs(places) > MAX_PLACES:
            raise ValueError(f"give {way}() its decimal places as a whole number up to {MAX_PLACES}, such as 2")
        return (way, number, places)

    return Function("number", (1, 2), "number", build)


FUNCTIONS = {
    "abs": Function("number", (1,), "number", lambda number: ("abs", number)),
    **{way: _rounding(way) for way in ("round", "ceil", "floor")},
    "date": Function("date", (1,), "date", lambda day: day),
    **_date_functions("days"),
    **_date_functions("months"),
    **_date_functions("years"),
}
TEXT_TESTS = ("startswith", "endswith", "contains")
# Each takes a list, or the elements themselves.
AGGREGATES = ("len", "count", "sum", "average", "min", "max", "any", "all")
SYNONYMS = {"avg": "average", "mean": "average", "starts_with": "startswith", "ends_with": "endswith"}


def text_test(test: str, text: Tree, piece: Tree) -> Tree:
    """As a comparison, which is what can be assumed while the text is unknown."""
    return ("!=", (test, text, piece), 0)


def joined(operation: str, strands: Iterable[Strand], term: Callable[[Typed], Tree]) -> Tree:
    """The operation over a term of each element. One that a condition leaves out changes nothing."""
    terms = []
    for steps, element in strands:
        tree = term(element)
        for step in reversed(steps):
            if isinstance(step, Loop):
                tree = ("each", operation, step.depth, step.over, tree)
            elif operation in ("and", "or"):
                tree = ("and", step, tree) if operation == "or" else ("or", ("not", step), tree)
            else:
                tree = ("if", step, tree, NEUTRAL[operation])
        terms.append(tree)
    return terms[0] if len(terms) == 1 else (operation, *terms)


def aggregate(name: str, strands: Sequence[Strand], default: Tree | None, label: str) -> Typed:
    """`default` is the least, the greatest or the average of no elements."""
    kinds = {strand.element.kind for strand in strands}
    currency = currency_of(strand.element for strand in strands)
    size = joined("+", strands, lambda element: 1)
    if name == "len" or (name == "count" and kinds == {"item"}):
        return Typed(size, "number")
    if name in ("count", "sum") and kinds == {"boolean"}:
        return Typed(joined("+", strands, lambda element: ("if", element.tree, 1, 0)), "number")
    if name in ("any", "all") and kinds == {"boolean"}:
        return Typed(joined("or" if name == "any" else "and", strands, lambda element: element.tree), "boolean")
    if name in ("min", "max") and kinds == {"date"}:
        days = joined(name, strands, lambda element: ("ordinal", element.tree))
        return Typed(_unless_empty(strands, ("day", days), default, label), "date")
    if name in ("any", "all", "count") or kinds != {"number"}:
        needed = "conditions" if name in ("any", "all", "count") else "numbers"
        hint = "; say which part, as in m.age for m in members" if "item" in kinds else ""
        raise ValueError(f"{name}() takes {needed}, not {' and '.join(sorted(kinds))}{hint}")
    tree = joined(name if name in ("min", "max") else "+", strands, lambda element: element.tree)
    if name != "sum":
        tree = _unless_empty(strands, ("/", tree, size) if name == "average" else tree, default, label)
    return Typed(tree, "number", currency=currency)


def _unless_empty(strands: Sequence[Strand], tree: Tree, default: Tree | None, label: str) -> Tree:
    if not all(strand.steps for strand in strands):
        return tree
    empty = ("fault", Fault(f"the {label} has no value, because there are none")) if default is None else default
    return ("if", joined("or", strands, lambda element: True), tree, empty)


def currency_of(terms: Iterable[Typed]) -> str | None:
    return max((term.currency for term in terms if term.currency is not None), default=None)
