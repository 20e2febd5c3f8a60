"""All of a policy's expressions, read together."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from brakes.schemas.base import Place, PlacedError
from brakes.schemas.fact import Fact
from brakes.schemas.language.constants import Constant
from brakes.schemas.language.parser import Parser, bare
from brakes.schemas.language.phrasing import phrase
from brakes.schemas.language.syntax import read_syntax
from brakes.schemas.language.trees import AS_OF, Extent, Tree, Typed, Words, branches, extent, is_open, leaves
from brakes.wording import excerpt, suggest

RESERVED = ("as_of", "true", "false")
MAX_EXTENT = Extent(size=20_000, depth=100)
MAX_TERMS = 500_000  # in the whole policy, since a loop over a list of constants is written out
_TOO_LARGE = f"with its criteria written out, an expression may have {MAX_EXTENT.size:,} terms, {MAX_EXTENT.depth} deep"
_SECTIONS = {"criterion": "criteria", "value": "values"}


@dataclass(frozen=True, eq=False)
class Logic:
    steps: dict[Tree, Tree]  # each ("value", name) and ("criterion", name), after those that it names
    eligible: Tree
    referrals: dict[str, Tree]
    values: dict[str, Typed]  # less those that are lists
    words: dict[Tree, Words]
    used: frozenset[str]  # the facts, constants and values that some expression names
    used_parts: frozenset[str]

    @cached_property
    def finals(self) -> list[str]:
        """The values that nothing else uses, such as an award."""
        return [name for name in self.values if name not in self.used]

    @cached_property
    def inputs(self) -> dict[str, list[str]]:
        """The facts that each criterion rests on. Empty for one that goes through a list."""
        facts: dict[Tree, set[Tree]] = {}
        for step, tree in self.steps.items():
            facts[step] = {each for each in branches(tree) if each[0] == "fact"}
            facts[step].update(*(facts[each] for each in branches(tree) if each[0] in _SECTIONS))
        return {
            name: [] if any(each[2] == "list" for each in own) else [each[1] for each in own]
            for (kind, name), own in facts.items()
            if kind == "criterion"
        }

    def words_for(self, tree: Tree) -> Words:
        return self.words.get(tree) or Words("")

    @property
    def trees(self) -> tuple[Tree, ...]:
        return self.eligible, *self.referrals.values(), *self.steps.values()

    @property
    def depends_on_date(self) -> bool:
        return any("as_of" in leaves(tree, "fact") for tree in self.trees)


class Compiler:
    """Raises PlacedError at the first fault."""

    def __init__(
        self,
        facts: Mapping[str, Fact],
        constants: Mapping[str, Constant],
        values: Mapping[str, str],
        criteria: Mapping[str, str],
    ) -> None:
        self._facts, self._constants, self._formulas, self._criteria = facts, constants, values, criteria
        # The first release promised that bounds settle nothing, and its policies have none of these.
        self.uses_bounds = bool(values or constants) or any(fact.of for fact in facts.values())
        self._values: dict[str, Typed] = {}
        self._begun: list[str] = []
        self._criteria_first = False
        self._words: dict[Tree, Words] = {}
        self._used: set[str] = set()
        self._used_parts: set[str] = set()
        self._terms = 0
        self._sizes: dict[int, tuple[int, Tree]] = {}  # by the id of a tree, which is kept so that the id stays its own

    def compile(self, eligible_when: str | None, refer_when: Mapping[str, str]) -> Logic:
        values = {name: typed for name in self._formulas if (typed := self._value(name)).kind != "list"}
        steps = {("value", name): typed.tree for name, typed in values.items()}
        for name, text in self._criteria.items():
            steps["criterion", name] = self._condition(("criteria", name), text)
        referrals = {name: self._condition(("refer_when", name), text) for name, text in refer_when.items()}
        eligible = self._eligible(eligible_when, steps)
        steps, used = _in_dependency_order(steps), map(frozenset, (self._used, self._used_parts))
        logic = Logic(steps, eligible, referrals, values, self._words, *used)
        _check_extent(logic)
        return logic

    def resolve(self, name: str, parser: Parser) -> Typed:
        if self._means_criterion(name):
            return Typed(("criterion", name), "boolean")
        self._used.add(name)
        if fact := self._facts.get(name):
            return parser.fact(("fact", name, fact.type), fact, name)
        if name in self._formulas:
            if (typed := self._value(name)).kind != "list":
                return Typed(("value", name), typed.kind, currency=typed.currency)
            # A list is read anew at each use, so that its loops fit inside those around it.
            source, node = read_syntax(self._formulas[name])
            with self._naming(criteria_first=False):
                return replace(parser, source=source, bound={}).read(node)
        if name in RESERVED:
            return Typed(AS_OF, "date") if name == "as_of" else Typed(name == "true", "boolean")
        facts = [*self._facts.values(), *(part for fact in self._facts.values() for part in fact.of.values())]
        if any(name.casefold() == choice.casefold() for fact in facts for choice in fact.choices):
            raise ValueError(f'unknown name {name!r}; put a choice in quotes, as "{name}"')
        if owner := next((each for each, fact in self._facts.items() if name in fact.of), None):
            raise ValueError(f"{name!r} is a part of {owner}; use it as in m.{name} for m in {owner}")
        names = [*self._criteria, *self._facts, *self._constants, *self._formulas, *parser.bound, *RESERVED]
        raise ValueError(f"unknown name {name!r}" + suggest(name, names))

    def constant(self, name: str) -> Constant | None:
        if name not in self._constants or self._means_criterion(name):
            return None
        self._used.add(name)
        return self._constants[name]

    def saw(self, node: ast.expr, typed: Typed) -> None:
        self._terms += len(typed.tree) if typed.kind == "list" else 1
        if self._terms > MAX_TERMS:
            raise ValueError(f"with its lists written out, a policy may have {MAX_TERMS:,} terms")
        if isinstance(node, ast.Attribute):
            self._used_parts.add(node.attr)
        if is_open(typed.tree) and typed.kind != "list":
            if self._size(typed.tree) > MAX_EXTENT.size:
                raise ValueError(_TOO_LARGE)
            self._words.setdefault(bare(typed.tree), Words(excerpt(phrase(node), 300), typed.currency))

    def _size(self, tree: Tree) -> int:
        """`a in [...]` repeats `a`, so a short text can make a tree that is too large to walk, or even to hash."""
        if not is_open(tree) or tree[0] in ("fact", "part", *_SECTIONS):
            return 1
        if id(tree) not in self._sizes:
            self._sizes[id(tree)] = 1 + sum(map(self._size, tree[1:])), tree
        return self._sizes[id(tree)][0]

    def _means_criterion(self, name: str) -> bool:
        """`age: age >= 21` is natural, so a shared name means the criterion only in eligible_when."""
        is_shared = name in self._facts or name in self._constants or name in self._formulas
        return name in self._criteria and (self._criteria_first or not is_shared)

    @contextmanager
    def _naming(self, *, criteria_first: bool) -> Iterator[None]:
        before, self._criteria_first = self._criteria_first, criteria_first
        yield
        self._criteria_first = before

    def _value(self, name: str) -> Typed:
        if name in self._begun:
            cycle = " -> ".join([*self._begun[self._begun.index(name) :], name])
            raise PlacedError(("values", name), f"depends on itself: {cycle}")
        if name not in self._values:
            self._begun.append(name)
            with _placed(("values", name)):
                source, node = read_syntax(self._formulas[name])
                self._values[name] = Parser(source, self).read(node)
            self._begun.pop()
        return self._values[name]

    def _condition(self, place: Place, text: str) -> Tree:
        with _placed(place):
            source, node = read_syntax(text)
            return Parser(source, self).expect("boolean", node)

    def _eligible(self, text: str | None, steps: Mapping[Tree, Tree]) -> Tree:
        if text is None:
            if not self._criteria:
                raise PlacedError(("criteria",), "a policy needs criteria, or eligible_when over its facts")
            return ("and", *(("criterion", name) for name in self._criteria))
        with self._naming(criteria_first=True):
            eligible = self._condition(("eligible_when",), text)
        for name in leaves(eligible, "criterion"):
            if name in self._facts and self._facts[name].type == "boolean":
                twin, kind = ("fact", name, "boolean"), "fact"
            elif name in self._values and self._values[name].kind == "boolean":
                twin, kind = ("value", name), "value"  # type: ignore[assignment]
            else:
                continue
            if steps["criterion", name] != twin:
                raise PlacedError(("eligible_when",), f"{name!r} is both a {kind} and a criterion; rename one")
        return eligible


@contextmanager
def _placed(place: Place) -> Iterator[None]:
    try:
        yield
    except PlacedError:
        raise
    except ValueError as error:
        raise PlacedError(place, str(error)) from None
    except (RecursionError, MemoryError):
        raise PlacedError(place, "is nested too deeply") from None


def _in_dependency_order(steps: dict[Tree, Tree]) -> dict[Tree, Tree]:
    named = {step: [each for each in branches(tree) if each[0] in _SECTIONS] for step, tree in steps.items()}
    try:
        return {step: steps[step] for step in TopologicalSorter(named).static_order()}
    except CycleError as error:
        cycle = error.args[1]
        place = (_SECTIONS[cycle[0][0]], cycle[0][1])
        raise PlacedError(place, f"depends on itself: {' -> '.join(name for _, name in cycle)}") from None


def _check_extent(logic: Logic) -> None:
    extents: dict[Tree, Extent] = {}
    placed: list[tuple[Place, Tree, Tree]] = [
        *(((_SECTIONS[step[0]], step[1]), step, tree) for step, tree in logic.steps.items()),
        *((("refer_when", name), None, tree) for name, tree in logic.referrals.items()),
        (("eligible_when",), None, logic.eligible),
    ]
    for place, step, tree in placed:
        with _placed(place):
            extents[step] = found = extent(tree, extents)
        if found.size > MAX_EXTENT.size or found.depth > MAX_EXTENT.depth:
            raise PlacedError(place, _TOO_LARGE)
