"""Apply a policy to the facts that are known."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

from brakes.rules.arithmetic import as_decimal, ends
from brakes.rules.settle import result_of, settle, unknown_facts
from brakes.rules.simplify import Knowledge, is_fault, simplify
from brakes.schemas.fact import Value
from brakes.schemas.language.trees import Fault, Tree, Typed, is_open, leaves
from brakes.schemas.names import items_seen
from brakes.schemas.policy import Outcome, Policy

Ranges = Mapping[str, tuple[Value | None, Value | None]]  # the least and the most of facts that are known roughly

_VERDICTS = {"eligible": True, "ineligible": False}
DIVISION = Fault("the policy divides by zero on this case's values")


@dataclass(slots=True)
class Evaluation:
    outcome: Outcome
    criteria: dict[str, bool | None]
    values: dict[str, Value | None]
    known: Knowledge
    needed: list[str]  # the unknown facts that could still change the outcome, in the policy's order
    for_values: list[str]  # the others that a final value waits on, unless the case has failed
    referred: bool = False
    fault: Fault | None = None  # why the policy has no answer

    @property
    def open_facts(self) -> list[str]:
        return self.needed + self.for_values

    @property
    def eligible(self) -> bool | None:
        return _VERDICTS.get(self.outcome)


def evaluate(policy: Policy, facts: Mapping[str, Value], as_of: date, ranges: Ranges | None = None) -> Evaluation:
    logic, known = policy.logic, know(policy, facts, as_of, ranges or {})
    criteria = {name: result_of(known["criterion", name]) for name in policy.criteria}
    values = {name: _value(known["value", name], typed) for name, typed in logic.values.items()}
    goal, refer = simplify(logic.eligible, known), False
    if logic.referrals:
        refer = simplify(("or", *logic.referrals.values()), known)
        goal = simplify(("and", ("not", refer), goal), {})
    (eligible, for_goal), (referred, for_referral) = settle(goal), settle(refer)
    if referred:
        return Evaluation("escalated", criteria, values, known, [], [], referred=True)
    if referred is False and (eligible is False or (eligible and not values)):
        return Evaluation("eligible" if eligible else "ineligible", criteria, values, known, [], [])
    finals = [known["value", name] for name in logic.finals if values[name] is None]
    for_values = frozenset().union(*map(unknown_facts, finals if eligible is not False else ()))
    if needed := for_goal | for_referral:
        asked, others = _in_order(policy, needed), _in_order(policy, for_values - needed)
        return Evaluation("needs_input", criteria, values, known, asked, others)
    if not eligible:
        fault = next(iter(leaves(("or", goal, refer), "fault")), DIVISION)
        return Evaluation("escalated", criteria, values, known, [], [], fault=fault)
    if gaps := [tree[1] for tree in finals if is_fault(tree) and tree[1].is_gap]:
        return Evaluation("escalated", criteria, values, known, [], [], fault=gaps[0])
    return Evaluation("eligible", criteria, values, known, [], _in_order(policy, for_values))


def know(policy: Policy, facts: Mapping[str, Value], as_of: date | None, ranges: Ranges) -> Knowledge:
    """The facts, and what is left of each value and criterion."""
    known: Knowledge = {**facts, "as_of": as_of} if as_of else {**facts}
    for name, (least, most) in ranges.items():
        known.setdefault(name, ("within", ("fact", name, policy.fact(name).type), least, most))
    if policy.lists:
        known.update({("seen", name): numbers for name, numbers in items_seen([*facts, *ranges]).items()})
    for step, tree in policy.logic.steps.items():
        known[step] = simplify(tree, known)
    return known


def _value(tree: Tree, typed: Typed) -> Value | None:
    if typed.kind == "boolean":
        return result_of(tree)
    if is_open(tree):
        limits = ends(tree)
        if not limits or limits[0] != limits[1]:
            return None
        tree = limits[0]
    value: Value = as_decimal(tree) if isinstance(tree, Fraction) or typed.currency is not None else tree
    return abs(value) if isinstance(value, Decimal) and not value else value  # Decimal has a -0.


def _in_order(policy: Policy, names: Collection[str]) -> list[str]:
    """A list comes before its items, and each item's parts are together."""

    def place(name: str) -> list[int]:
        steps, facts, found = name.split("."), policy.facts, []
        for at, step in enumerate(steps):
            found.append(int(step) if at % 2 else list(facts).index(step))
            facts = facts if at % 2 else facts[step].of
        return found

    return sorted(names, key=place)
