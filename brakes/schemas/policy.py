"""A policy: the facts it needs and the criteria that a case must meet."""

import hashlib
import keyword
import re
from collections.abc import Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from brakes.schemas.base import Frozen, Place, PlacedError
from brakes.schemas.expression import RESERVED, Extent, Tree, Typed, extent, leaves, named_fact, parse_condition
from brakes.schemas.fact import Fact

MAX_FACTS = 300
MAX_CRITERIA = 300
MAX_EXTENT = Extent(size=20_000, depth=100)
_TOO_LARGE = f"with its criteria written out, an expression may have {MAX_EXTENT.size:,} terms, {MAX_EXTENT.depth} deep"


def name_key(name: str) -> str:
    """`Annual Income`, `annual-income` and `annualIncome` are all the same name."""
    return re.sub(r"[\W_]+", "", name).casefold()


class Criterion(Frozen):
    when: str
    description: str | None = None
    source: str | None = Field(default=None, description="The sentence of the written policy that this encodes.")

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_expression(cls, given: object) -> object:
        return {"when": given} if isinstance(given, str) else given


class Logic(NamedTuple):
    criteria: dict[str, Tree]  # each one after those that it names
    eligible: Tree


class Policy(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(min_length=1)
    description: str | None = None
    facts: dict[str, Fact] = Field(min_length=1, max_length=MAX_FACTS)
    criteria: dict[str, Criterion] = Field(default={}, max_length=MAX_CRITERIA)
    eligible_when: str | None = Field(default=None, description="By default, all the criteria.")
    min_confidence: float = Field(default=0.7, ge=0, le=1, description="Findings below this are rejected.")

    @model_validator(mode="after")
    def _check_names_and_expressions(self) -> Self:
        for section, names in (("facts", self.facts), ("criteria", self.criteria)):
            for name in names:
                if not name.isidentifier() or keyword.iskeyword(name) or name in RESERVED:
                    usable = re.sub(r"\W+", "_", name).strip("_")
                    usable = usable if usable != name and usable.isidentifier() else f"is_{usable}"
                    raise PlacedError((section, name), f"cannot be used in an expression; name it {usable!r}")
        try:
            _check_extent(self.logic)
        except RecursionError:
            raise PlacedError(("criteria",), _TOO_LARGE) from None
        _ = self.fact_by_key
        return self

    @cached_property
    def version(self) -> str:
        """Changes whenever the policy's content does."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:12]

    @cached_property
    def fact_by_key(self) -> dict[str, str]:
        """The fact that each name or alias stands for, by its `name_key`."""
        found: dict[str, str] = {}
        for name, fact in self.facts.items():
            for spelling in (name, *fact.aliases):
                if (owner := found.setdefault(name_key(spelling), name)) != name:
                    raise PlacedError(("facts", name), f"{spelling!r} already names the fact {owner!r}; rename one")
        return found

    @cached_property
    def logic(self) -> Logic:
        facts = {name: named_fact(name, fact) for name, fact in self.facts.items()}
        criteria = {name: Typed(("criterion", name), "boolean") for name in self.criteria}
        # `age: age >= 21` is natural, so a shared name means the fact here and the criterion in eligible_when.
        in_criteria = criteria | facts
        trees = {name: _parse(("criteria", name), each.when, in_criteria) for name, each in self.criteria.items()}
        if self.eligible_when is None:
            if not trees:
                raise PlacedError(("criteria",), "a policy needs criteria, or eligible_when over its facts")
            return Logic(_in_dependency_order(trees), ("and", *(each.tree for each in criteria.values())))
        eligible = _parse(("eligible_when",), self.eligible_when, facts | criteria)
        for name in leaves(eligible, "criterion"):
            if name in facts and facts[name].kind == "boolean" and trees[name] != facts[name].tree:
                raise PlacedError(("eligible_when",), f"{name!r} is both a fact and a criterion; rename one")
        return Logic(_in_dependency_order(trees), eligible)


def _parse(place: Place, text: str, names: Mapping[str, Typed]) -> Tree:
    try:
        return parse_condition(text, names)
    except ValueError as error:
        raise PlacedError(place, str(error)) from None


def _in_dependency_order(trees: dict[str, Tree]) -> dict[str, Tree]:
    sorter = TopologicalSorter({name: leaves(tree, "criterion") for name, tree in trees.items()})
    try:
        return {name: trees[name] for name in sorter.static_order()}
    except CycleError as error:
        cycle = error.args[1]
        raise PlacedError(("criteria", cycle[0]), f"depends on itself: {' -> '.join(cycle)}") from None


def _check_extent(logic: Logic) -> None:
    extents: dict[str, Extent] = {}
    for name, tree in (*logic.criteria.items(), ("", logic.eligible)):
        extents[name] = found = extent(tree, extents)
        if found.size > MAX_EXTENT.size or found.depth > MAX_EXTENT.depth:
            raise PlacedError(("criteria", name) if name else ("eligible_when",), _TOO_LARGE)
