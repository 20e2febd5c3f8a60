"""Parse and type-check a policy expression. Python's parser reads the text; nothing executes it."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from brakes.schemas.fact import Fact
from brakes.wording import excerpt, suggest

# A constant, ("fact", name, type), ("criterion", name) or (operation, *operands). Tuples hash, so they can be cached.
Tree = Any
Kind = Literal["boolean", "number", "date", "text"]

MAX_LENGTH = 20_000
AS_OF = ("fact", "as_of", "date")
RESERVED = ("as_of", "true", "false")

_KINDS: dict[str, Kind] = {"boolean": "boolean", "date": "date", "choice": "text", "text": "text"}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# Python reads these, but not as their author means them.
_TRAPS = {
    r"\d,\d{3}\b": "write numbers plainly, as 40000, and put a space after each comma of a list",
    r"#": "a comment would hide the rest of the expression; put it on a line above",
    r'"" *""': "put a comma between quoted values",
    r"\b[\d.]+[eE][-+]?\d{3}": "a number's exponent may have two digits",
}
_HINTS = {
    r"[$£€]|\d\s*%|\dk\b": "write numbers plainly, as 40000 or 0.35",
    r"(?<![\"'])\b\d{4}-\d\d-\d\d": 'write a date as date("2026-01-31")',
    r"=>|=<|[≥≤≠]|<>": "write >=, <= or !=",
    r"(?<![<>=!])=(?!=)": "compare with ==",
    r"&|\||!(?!=)|\b(AND|OR|NOT|IN)\b": "write and, or, not, in",
    r"[“”‘’]": "use straight quotes",
}


class Function(NamedTuple):
    takes: Kind
    arity: int | None  # None for one or more
    gives: Kind
    build: Callable[..., Tree]


def _date_functions(span: str) -> dict[str, Function]:
    return {
        f"{span}_since": Function("date", 1, "number", lambda start: (span, start, AS_OF)),
        f"{span}_until": Function("date", 1, "number", lambda end: (span, AS_OF, end)),
        f"{span}_between": Function("date", 2, "number", lambda start, end: (span, start, end)),
    }


def _count(*conditions: Tree) -> Tree:
    total: Tree = 0
    for condition in conditions:
        total = ("+", total, ("if", condition, 1, 0))
    return total


FUNCTIONS = {
    "abs": Function("number", 1, "number", lambda number: ("abs", number)),
    "min": Function("number", None, "number", lambda *numbers: ("min", *numbers)),
    "max": Function("number", None, "number", lambda *numbers: ("max", *numbers)),
    "count": Function("boolean", None, "number", _count),
    "date": Function("date", 1, "date", lambda day: day),
    **_date_functions("days"),
    **_date_functions("months"),
    **_date_functions("years"),
}


class Typed(NamedTuple):
    tree: Tree
    kind: Kind
    choices: tuple[str, ...] = ()


def named_fact(name: str, fact: Fact) -> Typed:
    return Typed(("fact", name, fact.type), _KINDS.get(fact.type, "number"), fact.choices)


def parse_condition(text: str, names: Mapping[str, Typed]) -> Tree:
    """The tree of an expression that is true or false. Raises ValueError with the cause."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"an expression may have {MAX_LENGTH:,} characters; split it into criteria")
    source = re.sub(r"\s", " ", text).strip()
    for pattern, hint in _TRAPS.items():
        if re.search(pattern, _QUOTED.sub('""', source)):
            raise ValueError(f"cannot read {excerpt(source)!r}; {hint}")
    try:
        return _Parser(source, names).expect("boolean", ast.parse(source, mode="eval").body)
    except SyntaxError as error:
        hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, source)]
        raise ValueError(f"cannot read {excerpt(source)!r}; {hints[0] if hints else error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError("is nested too deeply") from None


def leaves(tree: Tree, kind: str) -> list[str]:
    """The names of the facts or criteria in a tree."""
    if type(tree) is not tuple:
        return []
    return [tree[1]] if tree[0] == kind else [name for operand in tree[1:] for name in leaves(operand, kind)]


class Extent(NamedTuple):
    size: int
    depth: int


def extent(tree: Tree, criteria: Mapping[str, Extent]) -> Extent:
    """How large a tree is with the criteria that it names written out."""
    if type(tree) is not tuple or tree[0] == "fact":
        return Extent(1, 1)
    if tree[0] == "criterion":
        return criteria[tree[1]]
    sizes, depths = zip(*(extent(operand, criteria) for operand in tree[1:]), strict=True)
    return Extent(1 + sum(sizes), 1 + max(depths))


@dataclass
class _Parser:
    source: str
    names: Mapping[str, Typed]

    def shown(self, node: ast.expr) -> str:
        return excerpt(ast.get_source_segment(self.source, node) or "")

    def expect(self, kind: Kind, node: ast.expr) -> Tree:
        found = self.read(node)
        if found.kind == kind:
            return found.tree
        if kind == "date" and isinstance(found.tree, str):
            try:
                return date.fromisoformat(found.tree)
            except ValueError:
                raise ValueError(f'{self.shown(node)} is not a date; write it as "2026-01-31"') from None
        hint = {
            "boolean": "compare it with something",
            "number": "count(...) counts conditions and days_between(a, b) subtracts dates",
            "date": 'write a date as date("2026-01-31")',
            "text": "put text in quotes",
        }[kind]
        if kind == "number" and found.kind == "text":
            hint = "write numbers without quotes"
        raise ValueError(f"{self.shown(node)} is of type {found.kind} where {kind} is needed; {hint}")

    def read(self, node: ast.expr) -> Typed:
        match node:
            case ast.Constant(value=bool(flag)):
                return Typed(flag, "boolean")
            case ast.Constant(value=int(whole)):
                return Typed(whole, "number")
            case ast.Constant(value=float()):
                return Typed(Decimal(self.shown(node)), "number")
            case ast.Constant(value=str(text)):
                return Typed(text.casefold(), "text")
            case ast.Constant(value=None):
                raise ValueError("None cannot be tested for: a missing fact is asked for instead")
            case ast.Name(id=name):
                return self.name(name)
            case ast.BoolOp(op=op, values=operands):
                trees = (self.expect("boolean", operand) for operand in operands)
                return Typed(("and" if isinstance(op, ast.And) else "or", *trees), "boolean")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Typed(("not", self.expect("boolean", operand)), "boolean")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return Typed(("-", 0, self.expect("number", operand)), "number")
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                operation = _ARITHMETIC[type(op)]
                return Typed((operation, self.expect("number", left), self.expect("number", right)), "number")
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                then = self.read(body)
                return Typed(
                    ("if", self.expect("boolean", test), then.tree, self.expect(then.kind, otherwise)), then.kind
                )
            case ast.Compare(left=left, ops=ops, comparators=rest):
                links = [self.compare(a, op, b) for op, (a, b) in zip(ops, pairwise([left, *rest]), strict=True)]
                return Typed(links[0] if len(links) == 1 else ("and", *links), "boolean")
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self.call(name, arguments)
        raise SyntaxError(f"{self.shown(node)} is not part of the policy language")

    def name(self, name: str) -> Typed:
        if name in self.names:
            return self.names[name]
        if name in RESERVED:
            return Typed(AS_OF, "date") if name == "as_of" else Typed(name == "true", "boolean")
        if any(name.casefold() == choice.casefold() for known in self.names.values() for choice in known.choices):
            raise ValueError(f'unknown name {name!r}; put a choice in quotes, as "{name}"')
        raise ValueError(f"unknown name {name!r}" + suggest(name, [*self.names, *RESERVED]))

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Tree:
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple | ast.Set) or not right.elts:
                raise ValueError(f'`in` needs a list such as ["a", "b"], not {self.shown(right)}')
            any_equal = ("or", *(self.compare(left, ast.Eq(), item) for item in right.elts))
            return any_equal if isinstance(op, ast.In) else ("not", any_equal)
        if type(op) not in _COMPARISONS:
            raise ValueError("compare with == or !=, not `is`")
        operation, first, second = _COMPARISONS[type(op)], self.read(left), self.read(right)
        kind = second.kind if isinstance(first.tree, str) else first.kind
        trees = self.expect(kind, left), self.expect(kind, right)
        if kind in ("boolean", "text") and operation not in ("==", "!="):
            raise ValueError(f"{self.shown(left)} is of type {kind}, which has no order; use ==, != or in")
        for side, other, node in ((first, second, right), (second, first, left)):
            if side.choices and isinstance(other.tree, str) and other.tree not in map(str.casefold, side.choices):
                raise ValueError(f"{self.shown(node)} is not a choice" + suggest(other.tree, side.choices))
        if kind == "boolean":
            same = ("if", trees[0], trees[1], ("not", trees[1]))
            return same if operation == "==" else ("not", same)
        return (operation, *trees)

    def call(self, name: str, arguments: list[ast.expr]) -> Typed:
        if name not in FUNCTIONS:
            raise ValueError(f"unknown function {name!r}" + suggest(name, FUNCTIONS))
        function = FUNCTIONS[name]
        if not arguments or function.arity not in (None, len(arguments)):
            raise ValueError(f"{name}() takes {function.arity or 'one or more'} of type {function.takes}")
        return Typed(function.build(*(self.expect(function.takes, argument) for argument in arguments)), function.gives)
