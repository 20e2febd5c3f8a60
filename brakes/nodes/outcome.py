"""The goal predicate and the decision that follows from it. It needs no graph, so tables can call it directly."""

from functools import lru_cache
from typing import NamedTuple

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop
from brakes.rules.evaluation import Evaluation, evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.decision import CriterionResult, Decision, Evidence, Known, Missing, Outcome
from brakes.schemas.work import Brief, Progress


class Standing(NamedTuple):
    """Where a case stands on the facts that may decide it."""

    facts: tuple[Known, ...]
    evidence: tuple[Evidence, ...]
    evaluation: Evaluation
    wanted: tuple[str, ...]  # what research could still usefully look for


def standing(brief: Brief, progress: Progress) -> Standing:
    """Only fields, a person's answers and approved evidence that still passes its checks count. No status does."""
    facts, evidence = brief.given, _sound_evidence(brief, progress) if progress.approved else ()
    if evidence:
        latest = {each.fact: each for each in evidence}.values()
        facts += tuple(Known(fact=each.fact, type=each.type, value=each.value, source="document") for each in latest)
    evaluation = evaluate(brief.policy, {each.fact: each.value for each in facts}, brief.as_of)
    wanted = [fact for fact in evaluation.needed if fact in progress.wanted and fact not in progress.unsettled]
    return Standing(facts, evidence, evaluation, tuple(wanted))


def _sound_evidence(brief: Brief, progress: Progress) -> tuple[Evidence, ...]:
    closed = {each.fact for each in brief.given} | progress.unsettled.keys()
    return tuple(
        each
        for each in progress.approved
        if each.fact not in closed and still_holds(each, brief.policy, brief.documents)
    )


def decide(brief: Brief, progress: Progress, now: Standing, used: Usage, allowed: Budget | None = None) -> Decision:
    policy, (eligible, met, needed) = brief.policy, now.evaluation
    stop = progress.stop
    if stop is None and eligible is None and not needed:
        stop = Stop(
            reason="goal",
            message="The policy divides by zero on this case's values.",
            node="finisher",
            used=used,
            allowed=allowed,
        )
    outcome: Outcome = "needs_input" if eligible is None else "eligible" if eligible else "ineligible"
    return Decision(
        id=brief.case.id,
        outcome="escalated" if stop else outcome,
        run_id=brief.run_id,
        policy=policy.name,
        policy_version=policy.version,
        as_of=brief.as_of,
        criteria=tuple([_criterion(name, c.when, c.description, met[name]) for name, c in policy.criteria.items()]),
        facts=now.facts,
        evidence=now.evidence,
        missing=tuple(
            Missing(fact=fact, question=policy.facts[fact].question, conflict=progress.unsettled.get(fact, ()))
            for fact in needed
        ),
        stop=stop,
        lookups=brief.lookups,
        notes=brief.case.unread + progress.notes,
        model=brief.model if used.calls else None,
        attempts=progress.attempt,
        used=used,
        allowed=allowed,
        documents_version=brief.case.documents_version,
        follows=brief.follows,
    )


@lru_cache(maxsize=4096)
def _criterion(name: str, when: str, description: str | None, met: bool | None) -> CriterionResult:
    return CriterionResult(name=name, when=when, description=description, met=met)
