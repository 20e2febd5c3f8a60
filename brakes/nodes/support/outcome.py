"""Write the decision that follows from an assessment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop, StopReason
from brakes.nodes.support.goal import Assessment
from brakes.nodes.support.lists.trust import without_replaced_lists
from brakes.nodes.support.questions import open_questions
from brakes.nodes.support.told import answers_shown, overridden
from brakes.rules.account import Account, account_of
from brakes.schemas.decision import Decision

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State

NOT_READ = "The documents were not read, because the case was decided without them."


def decide(state: State, assessment: Assessment, used: Usage, allowed: Budget | None = None) -> Decision:
    state = without_replaced_lists(state)
    brief, stop, evaluation = state["brief"], state["stop"], assessment.evaluation
    policy, told, account = brief.policy, brief.case.told, account_of(brief.policy, evaluation)
    notes = [*brief.case.unread, *(told.notes if told else ()), *state["notes"], *assessment.notes, *account.notes]
    if brief.case.documents and not (stop or evaluation.needed or state["reading"].searched):
        notes.append(NOT_READ)
    if stop:  # The reasons would be for an outcome that the case has not reached.
        account = Account(account.criteria)
    elif account.escalation:
        reason: StopReason = "policy" if evaluation.referred else "goal"
        stop = Stop(reason=reason, message=account.escalation, node="finisher", used=used, allowed=allowed)
    standing = set(assessment.facts) if policy.verifies else ()
    values: dict[str, Any] = {"value_types": policy.value_types, "values": evaluation.values} if policy.values else {}
    decision = Decision(
        id=brief.case.id,
        outcome="escalated" if stop else evaluation.outcome,
        run_id=brief.run_id,
        policy=policy.name,
        policy_version=policy.version,
        as_of=brief.as_of,
        criteria=account.criteria,
        reasons=account.reasons,
        would_need=account.would_need,
        facts=assessment.facts,
        set_aside=tuple(each for each in brief.given if each not in standing) if policy.verifies else (),
        evidence=tuple(assessment.evidence),
        missing=open_questions(state, assessment) if evaluation.needed else (),
        answers=answers_shown(brief) if told else (),
        stop=stop,
        lookups=brief.lookups,
        notes=tuple(notes),
        model=brief.model if used.calls else None,
        attempts=state["attempt"],
        used=used,
        allowed=allowed,
        documents_version=brief.case.documents_version,
        searched=state["reading"].searched,
        follows=brief.follows,
        **values,
    )
    return overridden(decision, told.override) if told and told.override else decision
