"""Apply a policy to the facts that are known."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from brakes.rules.settle import settle
from brakes.rules.simplify import simplify
from brakes.schemas.expression import Tree
from brakes.schemas.fact import Value
from brakes.schemas.policy import Policy


class Evaluation(NamedTuple):
    eligible: bool | None
    criteria: dict[str, bool | None]
    needed: list[str]  # the unknown facts that could still change the outcome, in the policy's order


def evaluate(
    policy: Policy,
    values: Mapping[str, Value],
    as_of: date,
    ranges: Mapping[str, tuple[Value | None, Value | None]] | None = None,
) -> Evaluation:
    """`ranges` holds the least and the most of facts that are known only roughly."""
    known: dict[Any, Tree] = {name: value.casefold() if type(value) is str else value for name, value in values.items()}
    known["as_of"] = as_of
    if ranges:
        known["ranges",] = ranges
    criteria = {}
    for name, tree in policy.logic.criteria.items():
        known["criterion", name] = remainder = simplify(tree, known)
        criteria[name] = remainder if type(remainder) is bool else settle(remainder).result
    eligible, depends_on = settle(simplify(policy.logic.eligible, known))
    return Evaluation(eligible, criteria, [name for name in policy.facts if name in depends_on] if depends_on else [])
