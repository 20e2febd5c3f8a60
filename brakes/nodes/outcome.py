"""The goal predicate and the decision that follows from it. It needs no graph, so tables can call it directly."""

from functools import lru_cache
from typing import NamedTuple

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop
from brakes.nodes.told import answers_shown, asked_again, held_back
from brakes.rules.evaluation import Evaluation, evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.decision import CriterionResult, Decision, Evidence, Known, Missing, Outcome
from brakes.schemas.work import Brief, Progress
from brakes.wording import excerpt


class Standing(NamedTuple):
    """Where a case stands on the facts that may decide it."""

    facts: tuple[Known, ...]
    evidence: tuple[Evidence, ...]
    evaluation: Evaluation
    wanted: tuple[str, ...]  # what research could still usefully look for


def standing(brief: Brief, progress: Progress) -> Standing:
    """Only fields, a person's answers and approved evidence that still passes its checks count. No status does."""
    facts, evidence = brief.given, _sound_evidence(brief, progress) if progress.approved else ()
    latest = {each.fact: each for each in evidence}.values()
    exact = (each for each in latest if each.between is None)
    facts += tuple(Known(fact=each.fact, type=each.type, value=each.value, source="document") for each in exact)
    ranges = {each.fact: each.between for each in latest if each.between}
    evaluation = evaluate(brief.policy, {each.fact: each.value for each in facts}, brief.as_of, ranges)
    wanted = [fact for fact in evaluation.needed if fact in progress.wanted and fact not in progress.unsettled]
    if brief.case.told:  # A person will be asked about an answer that is in doubt, whatever the documents say.
        wanted = [fact for fact in wanted if not (held := held_back(brief.case).get(fact)) or held.withdrawn]
    return Standing(facts, evidence, evaluation, tuple(wanted))


def _sound_evidence(brief: Brief, progress: Progress) -> tuple[Evidence, ...]:
    if _unread_parts(brief):  # They could say anything.
        return ()
    closed = {each.fact for each in brief.given} | progress.unsettled.keys() | progress.unread.keys()
    closed |= held_back(brief.case).keys()
    return tuple(
        each
        for each in progress.approved
        if each.fact not in closed and still_holds(each, brief.policy, brief.documents)
    )


def decide(brief: Brief, progress: Progress, now: Standing, used: Usage, allowed: Budget | None = None) -> Decision:
    policy, (eligible, met, needed) = brief.policy, now.evaluation
    stop, told = progress.stop, brief.case.told
    # A claim that awaited the validator when the run was stopped is no more settled than one never found.
    progress = progress.but(wanted=(*progress.wanted, *(each.fact for each in progress.claims))) if stop else progress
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
        missing=tuple(_missing(fact, brief, progress) for fact in needed),
        answers=answers_shown(brief) if told else (),
        stop=stop,
        lookups=brief.lookups,
        notes=brief.case.unread + (told.notes if told else ()) + progress.notes,
        model=brief.model if used.calls else None,
        attempts=progress.attempt,
        used=used,
        allowed=allowed,
        documents_version=brief.case.documents_version,
        follows=brief.follows,
    )


def _unread_parts(brief: Brief) -> list[str]:
    return [f"{document.name}: {part}" for document in brief.documents for part in document.unread]


def _missing(fact: str, brief: Brief, progress: Progress) -> Missing:
    """The question, with why it is asked and any value that a person need only confirm."""
    question = brief.policy.facts[fact].question
    missing = progress.unsettled.get(fact) or Missing(fact=fact, question=question, reason="not_stated")
    read = next((each for each in reversed(progress.approved) if each.fact == fact), None)
    if brief.case.told and (answer := held_back(brief.case).get(fact)):
        return asked_again(missing, answer, read, brief)
    change: dict[str, object] = {}
    if missing.reason != "conflict" and (
        unread := excerpt("; ".join(_unread_parts(brief)), 500) or progress.unread.get(fact)
    ):
        change = {"reason": "unreadable", "detail": unread}
        if read and not read.between:
            change["suggestion"] = read.model_copy(update={"doubt": "not everything was read"})
    elif read and read.between:
        change = {"reason": "unsure", "detail": f"{read.working}, which is too rough to decide on"}
    elif progress.stop and fact in progress.wanted and fact not in progress.unsettled and brief.documents:
        change = {"reason": "unsure", "detail": "the run was stopped before it was settled"}
    return missing.model_copy(update=change) if change else missing


@lru_cache(maxsize=4096)
def _criterion(name: str, when: str, description: str | None, met: bool | None) -> CriterionResult:
    return CriterionResult(name=name, when=when, description=description, met=met)
