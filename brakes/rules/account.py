"""What a decision says of the policy: its criteria, its values and the reasons for the outcome."""

from functools import lru_cache
from typing import NamedTuple

from brakes.rules.evaluation import Evaluation
from brakes.rules.reasons import Point, Reasons, sentence
from brakes.rules.settle import settle
from brakes.rules.simplify import Knowledge, simplify
from brakes.schemas.decision import CriterionResult
from brakes.schemas.language.logic import Logic
from brakes.schemas.language.trees import Fault, is_open, leaves
from brakes.schemas.policy import Policy
from brakes.wording import excerpt, show_value

MAX_REMEMBERED = 8192


class Account(NamedTuple):
    criteria: tuple[CriterionResult, ...]
    reasons: tuple[str, ...] = ()
    would_need: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    escalation: str | None = None  # why a person must decide. It holds nothing from the case, so it can be logged


class _Explained(NamedTuple):
    result: CriterionResult
    reasons: tuple[str, ...]
    changes: tuple[str, ...]


def account_of(policy: Policy, evaluation: Evaluation) -> Account:
    logic, known, eligible = policy.logic, evaluation.known, evaluation.eligible
    memory, explained = _memory(logic), []
    for name, met in evaluation.criteria.items():
        inputs = logic.inputs[name]
        if not (found := inputs and memory.get(key := (name, *map(known.get, inputs)))):
            found = _explained(policy, name, met, known)
            if inputs and len(memory) < MAX_REMEMBERED:
                memory[key] = found
        explained.append(found)
    criteria = tuple([each.result for each in explained])
    if evaluation.referred:
        return _referred(Account(criteria), policy, Reasons(logic, known))
    if fault := evaluation.fault:
        return Account(criteria, (sentence(_with_keys(fault)),), escalation=sentence(fault.message))
    if eligible is None:
        return Account(criteria)
    if policy.eligible_when is None and (deciding := [each for each in explained if each.result.met is eligible]):
        reasons = tuple({reason: None for each in deciding for reason in each.reasons})
        changes = () if eligible else tuple({change: None for each in deciding for change in each.changes})
    else:
        reasons, changes = _sentences(Reasons(logic, known).points(logic.eligible, eligible))
    if not eligible:
        return Account(criteria, reasons, changes)
    return Account(criteria, reasons, notes=_unknown_values(policy, evaluation) if policy.values else ())


def _explained(policy: Policy, name: str, met: bool | None, known: Knowledge) -> _Explained:
    criterion = policy.criteria[name]
    reasons, changes = _sentences([] if met is None else Reasons(policy.logic, known).points(("criterion", name), met))
    reason = " ".join(reasons) or None
    result = CriterionResult(name=name, when=criterion.when, description=criterion.description, met=met, reason=reason)
    return _Explained(result, reasons, changes)


@lru_cache(maxsize=8)
def _memory(logic: Logic) -> dict[object, _Explained]:
    """The rows of a table share most of their values, and so most of their reasons."""
    return {}


def _sentences(points: list[Point]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    reasons, changes = (point.reason for point in points), (point.change for point in points if point.change)
    return tuple(map(sentence, dict.fromkeys(reasons))), tuple(map(sentence, dict.fromkeys(changes)))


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
