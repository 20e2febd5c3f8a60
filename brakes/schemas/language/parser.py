"""Check an expression's types and turn it into a tree."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Protocol

from brakes.schemas.fact import NUMERIC, Fact
from brakes.schemas.language import functions
from brakes.schemas.language.constants import Constant, has_entry, look_up, wants_key
from brakes.schemas.language.functions import AGGREGATES, FUNCTIONS, SYNONYMS, TEXT_TESTS, currency_of, joined
from brakes.schemas.language.phrasing import phrase
from brakes.schemas.language.syntax import unreadable
from brakes.schemas.language.trees import Kind, Loop, Strand, Tree, Typed, is_open
from brakes.wording import excerpt, suggest

MAX_LOOPS = 2  # one inside another

_KINDS: dict[str, Kind] = {"boolean": "boolean", "date": "date", "choice": "text", "text": "text"}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_HINTS = {
    "boolean": "compare it with something",
    "number": "count(...) counts conditions and days_between(a, b) subtracts dates",
    "date": 'write a date as date("2026-01-31")',
    "text": "put text in quotes",
    "list": "name a fact of type list",
}


class Scope(Protocol):
    """What the names in an expression stand for."""

    uses_bounds: bool

    def resolve(self, name: str, parser: "Parser") -> Typed: ...

    def constant(self, name: str) -> Constant | None: ...

    def saw(self, node: ast.expr, typed: Typed) -> None:
        """Is told of each term that is read."""


@dataclass(frozen=True)
class Parser:
    source: str
    scope: Scope
    bound: Mapping[str, Typed] = field(default_factory=dict)  # the names that follow `for`
    depth: int = 0  # of the loops around the term that is being read

    def shown(self, node: ast.expr) -> str:
        return excerpt(ast.get_source_segment(self.source, node) or "")

    def expect(self, kind: Kind, node: ast.expr) -> Tree:
        return self.fitted(self.read(node), kind, node).tree

    def fitted(self, found: Typed, kind: Kind, node: ast.expr) -> Typed:
        if found.kind == kind:
            return found
        if kind == "text" and found.written:
            return Typed(found.written, "text")
        if kind == "date" and isinstance(found.tree, str):
            try:
                return Typed(date.fromisoformat(found.tree), "date")
            except ValueError:
                raise ValueError(f'{self.shown(node)} is not a date; write it as "2026-01-31"') from None
        hint = _HINTS.get(kind, "")
        if kind == "number" and found.kind == "text":
            hint = "write numbers without quotes, signs or commas"
        if found.kind in ("list", "item"):
            hint = "use it as in len(members) or any(m.age < 5 for m in members)"
        raise ValueError(f"{self.shown(node)} is of type {found.kind} where {kind} is needed; {hint}")

    def single(self, node: ast.expr) -> Typed:
        found = self.read(node)
        return self.fitted(found, "number", node) if found.kind in ("list", "item") else found

    def read(self, node: ast.expr) -> Typed:
        typed = self._read(node)
        self.scope.saw(node, typed)
        return typed

    def _read(self, node: ast.expr) -> Typed:
        if found := self.constant(node):
            return look_up(*found)
        match node:
            case ast.Constant(value=bool(flag)):
                return Typed(flag, "boolean")
            case ast.Constant(value=int(whole)):
                return Typed(whole, "number")
            case ast.Constant(value=float()):
                return Typed(Decimal(ast.get_source_segment(self.source, node) or ""), "number")
            case ast.Constant(value=str(text)):
                return Typed(text, "text")
            case ast.Constant(value=None):
                raise ValueError("None cannot be tested for: a missing fact is asked for instead")
            case ast.Name(id=name):
                return self.bound.get(name) or self.scope.resolve(name, self)
            case ast.Attribute(value=ast.Name() as owner, attr=name) if (item := self.read(owner)).kind == "item":
                return self.part(item, name)
            case ast.Attribute(value=owner) | ast.Subscript(value=owner) if self.read(owner).kind == "list":
                raise ValueError(f"{self.shown(node)}: go through a list, as in sum(m.income for m in members)")
            case ast.BoolOp(op=op, values=operands):
                trees = (self.expect("boolean", operand) for operand in operands)
                return Typed(("and" if isinstance(op, ast.And) else "or", *trees), "boolean")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Typed(("not", self.expect("boolean", operand)), "boolean")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                number = self.fitted(self.read(operand), "number", operand)
                tree = ("-", 0, number.tree) if is_open(number.tree) else -number.tree
                return Typed(tree, "number", currency=number.currency)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                a, b = (self.fitted(self.read(side), "number", side) for side in (left, right))
                currency = None if isinstance(op, ast.Div) and b.currency is not None else currency_of([a, b])
                return Typed((_ARITHMETIC[type(op)], a.tree, b.tree), "number", currency=currency)
            case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
                return Typed(("floor", ("/", self.expect("number", left), self.expect("number", right)), 0), "number")
            case ast.IfExp(test=test, body=body, orelse=orelse):
                then = self.single(body)
                otherwise = self.fitted(self.read(orelse), then.kind, orelse)
                tree = ("if", self.expect("boolean", test), then.tree, otherwise.tree)
                return Typed(tree, then.kind, currency=currency_of([then, otherwise]))
            case ast.Compare(left=left, ops=ops, comparators=rest):
                links = [self.link(a, op, b) for op, (a, b) in zip(ops, pairwise([left, *rest]), strict=True)]
                return Typed(links[0] if len(links) == 1 else ("and", *links), "boolean")
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements) if elements:
                return Typed(tuple(Strand((), self.single(each)) for each in elements), "list")
            case ast.GeneratorExp() | ast.ListComp():
                return Typed(tuple(self.strands(node.generators, node.elt)), "list")
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=options):
                return self.call(SYNONYMS.get(name, name), arguments, options, node)
            case ast.Call(func=ast.Attribute(value=text, attr=name), args=arguments, keywords=[]):
                if SYNONYMS.get(name, name) in TEXT_TESTS:
                    return self.call(SYNONYMS.get(name, name), [text, *arguments], [], node)
        raise unreadable(self.source, f"{self.shown(node)} is not part of the policy language")

    def constant(self, node: ast.expr) -> tuple[str, Constant, list[Typed]] | None:
        """The constant that a term starts with, and the keys that follow it."""
        if isinstance(node, ast.Name) and node.id not in self.bound:
            constant = self.scope.constant(node.id)
            return None if constant is None else (node.id, constant, [])
        if isinstance(node, ast.Attribute | ast.Subscript) and (found := self.constant(node.value)):
            if isinstance(node, ast.Attribute):
                found[2].append(Typed(node.attr, "text"))
            else:
                found[2].extend(
                    map(self.single, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice])
                )
            return found
        return None

    def fact(self, tree: Tree, fact: Fact, name: str) -> Typed:
        if fact.type == "list":
            return Typed((Strand((Loop(self.depth, tree),), Typed(self.depth, "item", fact)),), "list", fact)
        if self.scope.uses_bounds and fact.type in NUMERIC and (fact.min is not None or fact.max is not None):
            tree = ("within", tree, fact.min, fact.max)
        return Typed(tree, _KINDS.get(fact.type, "number"), fact, fact.sign(name))

    def part(self, item: Typed, name: str) -> Typed:
        assert item.fact, "an item is of a list"
        if not (part := item.fact.of.get(name)):
            raise ValueError(f"the list has no part {name!r}" + suggest(name, item.fact.of))
        return self.fact(("part", item.tree, name, part.type), part, name)

    def strands(self, generators: Sequence[ast.comprehension], element: ast.expr) -> Iterator[Strand]:
        if not generators:
            found = self.read(element)
            yield Strand((), self.fitted(found, "number", element) if found.kind == "list" else found)
            return
        first, *others = generators
        if first.is_async or not isinstance(first.target, ast.Name):
            raise ValueError("put one name after `for`, as in m.age for m in members")
        for steps, each in self.expect("list", first.iter):
            depth = self.depth + sum(isinstance(step, Loop) for step in steps)
            if depth > MAX_LOOPS:
                raise ValueError(f"may have {MAX_LOOPS} loops inside one another; put the inner one under values")
            inner = replace(self, bound={**self.bound, first.target.id: each}, depth=depth)
            conditions = [inner.expect("boolean", test) for test in first.ifs]
            for strand in inner.strands(others, element):
                yield Strand((*steps, *conditions, *strand.steps), strand.element)

    def link(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Tree:
        if isinstance(op, ast.In | ast.NotIn):
            found = self.among(left, right)
            return found if isinstance(op, ast.In) else ("not", found)
        if type(op) not in _COMPARISONS:
            raise ValueError("compare with == or !=, not `is`")
        return self.compare(_COMPARISONS[type(op)], self.single(left), self.single(right), left, right)

    def among(self, left: ast.expr, right: ast.expr) -> Tree:
        first = self.single(left)
        if (table := self.constant(right)) and wants_key(table[1], table[2]):
            return has_entry(table[0], table[1], [*table[2], first])
        second = self.read(right)
        if second.kind == "text" and is_open(second.tree) and not (second.fact and second.fact.choices):
            return functions.text_test("contains", second.tree, self.fitted(first, "text", left).tree)
        if second.kind != "list" or any(strand.element.kind == "item" for strand in second.tree):
            raise ValueError(f'`in` needs a list such as ["a", "b"], not {self.shown(right)}')
        return joined("or", second.tree, lambda element: self.compare("==", first, element, left, right))

    def compare(self, operation: str, first: Typed, second: Typed, left: ast.expr, right: ast.expr) -> Tree:
        kind = second.kind if isinstance(first.tree, str) or first.written else first.kind
        first, second = self.fitted(first, kind, left), self.fitted(second, kind, right)
        if kind in ("boolean", "text") and operation not in ("==", "!="):
            raise ValueError(f"{self.shown(left)} is of type {kind}, which has no order; use ==, != or in")
        for side, other in ((first, second), (second, first)):
            choices = side.fact.choices if side.fact else ()
            if choices and isinstance(other.tree, str) and other.tree.casefold() not in map(str.casefold, choices):
                raise ValueError(f"{excerpt(other.tree)!r} is not a choice" + suggest(other.tree, choices))
        if kind == "boolean":
            if type(second.tree) is bool:
                return first.tree if second.tree == (operation == "==") else ("not", first.tree)
            same = ("if", first.tree, second.tree, ("not", second.tree))
            return same if operation == "==" else ("not", same)
        return (operation, bare(first.tree), bare(second.tree))

    def call(self, name: str, arguments: list[ast.expr], options: list[ast.keyword], node: ast.expr) -> Typed:
        if name not in (known := (*FUNCTIONS, *AGGREGATES, *TEXT_TESTS)):
            raise ValueError(f"unknown function {name!r}" + suggest(name, known))
        if options and (name not in ("min", "max", "average") or [each.arg for each in options] != ["default"]):
            raise unreadable(self.source, f"{self.shown(node)} is not part of the policy language")
        if name in AGGREGATES:
            return self.aggregate(name, arguments, options[0].value if options else None, node)
        if name in TEXT_TESTS:
            if len(arguments) != 2:
                raise ValueError(f'write it as postcode.{name}("E1") or postcode.{name}(["E1", "E2"])')
            text, piece = self.expect("text", arguments[0]), arguments[1]

            def test(element: Typed) -> Tree:
                return functions.text_test(name, text, self.fitted(element, "text", piece).tree)

            return Typed(joined("or", self.elements([piece]), test), "boolean")
        function = FUNCTIONS[name]
        if len(arguments) not in function.arities:
            raise ValueError(f"{name}() takes {' or '.join(map(str, function.arities))} of type {function.takes}")
        terms = [self.fitted(self.read(argument), function.takes, argument) for argument in arguments]
        return Typed(function.build(*(term.tree for term in terms)), function.gives, currency=currency_of(terms))

    def aggregate(self, name: str, arguments: list[ast.expr], default: ast.expr | None, node: ast.expr) -> Typed:
        if not arguments or (name == "len" and arguments[1:]):
            raise ValueError(f"{name}() takes one list" + ("" if name == "len" else ", or one or more values"))
        strands = self.expect("list", arguments[0]) if name == "len" else self.elements(arguments)
        if_empty = self.expect("date" if strands[0].element.kind == "date" else "number", default) if default else None
        return functions.aggregate(name, strands, if_empty, phrase(node))

    def elements(self, arguments: list[ast.expr]) -> list[Strand]:
        terms = map(self.read, arguments)
        return [each for term in terms for each in (term.tree if term.kind == "list" else [Strand((), term)])]


def bare(tree: Tree) -> Tree:
    """Without its declared bounds, which settle no test of a fact by itself: a missing age may be below the `min`."""
    return tree[1] if is_open(tree) and tree[0] == "within" else tree
