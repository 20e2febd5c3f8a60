"""What a decision says of the policy: its criteria, its values and the reasons for the outcome."""

from functools import lru_cache
from typing import NamedTuple

from brakes.rules.evaluation import Evaluation
from brakes.rules.reasons import Reasons
from brakes.rules.settle import result_of
from brakes.rules.simplify import simplify
from brakes.schemas.decision import CriterionResult
from brakes.schemas.language.trees import Fault, is_open, leaves
from brakes.schemas.policy import Policy
from brakes.wording import capital, excerpt, show_value


class Account(NamedTuple):
    criteria: tuple[CriterionResult, ...]
    reasons: tuple[str, ...] = ()
    would_need: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    escalation: str | None = None  # why a person must decide. It holds nothing from the case, so it can be logged


def account_of(policy: Policy, evaluation: Evaluation) -> Account:
    logic, eligible = policy.logic, evaluation.eligible
    criteria = _criteria(policy, tuple(evaluation.criteria.values()))
    if evaluation.referred:
        return _referred(criteria, policy, evaluation)
    if fault := evaluation.fault:
        return Account(criteria, _sentences([_with_keys(fault)]), escalation=f"{capital(fault.message)}.")
    if eligible is None:
        return Account(criteria)
    points = Reasons(logic, evaluation.known, with_changes=not eligible).points(logic.eligible, eligible)
    reasons = _sentences([reason for reason, _ in points])
    if not eligible:
        return Account(criteria, reasons, _sentences([change for _, change in points if change]))
    return Account(criteria, reasons, (), _unknown_values(policy, evaluation) if evaluation.values else ())


@lru_cache(maxsize=1024)
def _criteria(policy: Policy, results: tuple[bool | None, ...]) -> tuple[CriterionResult, ...]:
    """The rows of a table share these."""
    criteria = zip(policy.criteria.items(), results, strict=True)
    return tuple(
        CriterionResult(name=name, when=c.when, description=c.description, met=met) for (name, c), met in criteria
    )


def _sentences(clauses: list[str]) -> tuple[str, ...]:
    return tuple([f"{clause[:1].upper()}{clause[1:]}." for clause in dict.fromkeys(clauses)])


def _referred(criteria: tuple[CriterionResult, ...], policy: Policy, evaluation: Evaluation) -> Account:
    trees, why = policy.logic.referrals, Reasons(policy.logic, evaluation.known, with_changes=False)
    met = [name for name, tree in trees.items() if result_of(simplify(tree, evaluation.known))]
    grounds = (policy.refer_when[name] for name in met or trees)
    named = "; ".join(excerpt(each.description or each.when, 200).rstrip(".") for each in grounds)
    reasons = _sentences([reason for name in met for reason, _ in why.points(trees[name], True)])
    return Account(criteria, reasons, escalation=f"The policy refers this case to a person: {named}.")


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
