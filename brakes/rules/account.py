"""What a decision says of the policy: its criteria, its values and the reasons for the outcome."""

from functools import lru_cache
from typing import NamedTuple

from brakes.rules.evaluation import Evaluation
from brakes.rules.reasons import Point, Reasons, sentence
from brakes.rules.settle import settle
from brakes.rules.simplify import simplify
from brakes.schemas.decision import CriterionResult
from brakes.schemas.language.trees import Fault, is_open, leaves
from brakes.schemas.policy import Policy
from brakes.wording import excerpt, show_value


class Account(NamedTuple):
    criteria: tuple[CriterionResult, ...]
    reasons: tuple[str, ...] = ()
    would_need: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    escalation: str | None = None  # why a person must decide. It holds nothing from the case, so it can be logged


def account_of(policy: Policy, evaluation: Evaluation) -> Account:
    why, criteria = Reasons(policy.logic, evaluation.known), []
    for name, criterion in policy.criteria.items():
        met = evaluation.criteria[name]
        points = () if met is None else tuple(why.points(("criterion", name), met))
        criteria.append(_criterion(name, criterion.when, criterion.description, met, points))
    account = Account(tuple(criteria))
    if evaluation.referred:
        return _referred(account, policy, why)
    if fault := evaluation.fault:
        return account._replace(reasons=(sentence(_with_keys(fault)),), escalation=sentence(fault.message))
    if (eligible := evaluation.eligible) is None:
        return account
    points = tuple(dict.fromkeys(why.points(policy.logic.eligible, eligible)))
    return Account(
        account.criteria,
        tuple([sentence(point.reason) for point in points]),
        () if eligible else tuple([sentence(point.change) for point in points if point.change]),
        _unknown_values(policy, evaluation) if eligible and policy.values else (),
    )


@lru_cache(maxsize=8192)
def _criterion(
    name: str, when: str, description: str | None, met: bool | None, points: tuple[Point, ...]
) -> CriterionResult:
    reason = " ".join(dict.fromkeys(sentence(point.reason) for point in points))
    return CriterionResult(name=name, when=when, description=description, met=met, reason=reason or None)


def _referred(account: Account, policy: Policy, why: Reasons) -> Account:
    trees = policy.logic.referrals
    met = [name for name, tree in trees.items() if settle(simplify(tree, why.known)).result]
    grounds = (policy.refer_when[name] for name in met or trees)
    named = "; ".join(excerpt(each.description or each.when, 200).rstrip(".") for each in grounds)
    reasons = [sentence(point.reason) for name in met for point in why.points(trees[name], True)]
    return account._replace(reasons=tuple(reasons), escalation=f"The policy refers this case to a person: {named}.")


def _with_keys(fault: Fault) -> str:
    keys = ", ".join(excerpt(show_value(key)) for key in fault.keys)
    return fault.message + (f"; it was looked up by {keys}" if keys else "")


def _unknown_values(policy: Policy, evaluation: Evaluation) -> tuple[str, ...]:
    notes = []
    for name in policy.logic.finals:
        if evaluation.values[name] is None and is_open(left := evaluation.known["value", name]):
            waits_on = [fact for fact in evaluation.for_values if fact in leaves(left, "fact")]
            cause = next((fault.message for fault in leaves(left, "fault")), "it divides by zero")
            cause = f"it needs {excerpt(', '.join(waits_on), 200)}" if waits_on else cause
            notes.append(f"The value {name} could not be worked out: {cause}.")
    return tuple(notes)
