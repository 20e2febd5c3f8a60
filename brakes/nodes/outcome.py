"""The goal predicate and the decision that follows from it. It needs no graph, so tables can call it directly."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop
from brakes.nodes.told import answers_shown, asked_again, held_back
from brakes.rules.evaluation import Evaluation, evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.decision import CriterionResult, Decision, Evidence, Known, Missing, Outcome
from brakes.schemas.work import Brief
from brakes.wording import excerpt

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


class Assessment(NamedTuple):
    """What the policy makes of the facts that may decide a case."""

    facts: tuple[Known, ...]
    evidence: tuple[Evidence, ...]
    evaluation: Evaluation  # The goal is met once its `eligible` is not None.
    wanted: list[str]  # what research could still usefully look for


def assess(state: State) -> Assessment:
    """Only fields, a person's answers and approved evidence that still passes its checks count. No status does."""
    brief = state["brief"]
    facts, evidence = brief.given, _sound_evidence(state) if state["approved"] else ()
    latest = {each.fact: each for each in evidence}.values()
    exact = (each for each in latest if each.between is None)
    facts += tuple(Known(fact=each.fact, type=each.type, value=each.value, source="document") for each in exact)
    ranges = {each.fact: each.between for each in latest if each.between}
    evaluation = evaluate(brief.policy, {each.fact: each.value for each in facts}, brief.as_of, ranges)
    wanted = [fact for fact in evaluation.needed if fact in state["wanted"] and fact not in state["unsettled"]]
    if brief.case.told:  # A person will be asked about an answer that is in doubt, whatever the documents say.
        wanted = [fact for fact in wanted if not (held := held_back(brief.case).get(fact)) or held.withdrawn]
    return Assessment(facts, evidence, evaluation, wanted)


def _sound_evidence(state: State) -> tuple[Evidence, ...]:
    brief = state["brief"]
    if _unread_parts(brief):  # They could say anything.
        return ()
    closed = {each.fact for each in brief.given} | state["unsettled"].keys() | state["reading"].unread.keys()
    closed |= held_back(brief.case).keys()
    return tuple(
        each
        for each in state["approved"]
        if each.fact not in closed and still_holds(each, brief.policy, brief.documents)
    )


def decide(state: State, assessment: Assessment, used: Usage, allowed: Budget | None = None) -> Decision:
    brief, stop, (eligible, met, needed) = state["brief"], state["stop"], assessment.evaluation
    policy, told = brief.policy, brief.case.told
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
        facts=assessment.facts,
        evidence=assessment.evidence,
        missing=tuple(_missing(fact, state) for fact in needed),
        answers=answers_shown(brief) if told else (),
        stop=stop,
        lookups=brief.lookups,
        notes=brief.case.unread + (told.notes if told else ()) + tuple(state["notes"]),
        model=brief.model if used.calls else None,
        attempts=state["attempt"],
        used=used,
        allowed=allowed,
        documents_version=brief.case.documents_version,
        follows=brief.follows,
    )


def _unread_parts(brief: Brief) -> list[str]:
    return [f"{document.name}: {part}" for document in brief.documents for part in document.unread]


def _missing(fact: str, state: State) -> Missing:
    """The question, with why it is asked and any value that a person need only confirm."""
    brief = state["brief"]
    question = brief.policy.facts[fact].question
    missing = state["unsettled"].get(fact) or Missing(fact=fact, question=question, reason="not_stated")
    read = next((each for each in reversed(state["approved"]) if each.fact == fact), None)
    if brief.case.told and (answer := held_back(brief.case).get(fact)):
        return asked_again(missing, answer, read, brief)
    change: dict[str, object] = {}
    if missing.reason != "conflict" and (
        unread := excerpt("; ".join(_unread_parts(brief)), 500) or state["reading"].unread.get(fact)
    ):
        change = {"reason": "unreadable", "detail": unread}
        if read and not read.between:
            change["suggestion"] = read.model_copy(update={"doubt": "not everything was read"})
    elif read and read.between:
        change = {"reason": "unsure", "detail": f"{read.working}, which is too rough to decide on"}
    elif state["stop"] and brief.documents and _was_open(fact, state):
        change = {"reason": "unsure", "detail": "the run was stopped before it was settled"}
    return missing.model_copy(update=change) if change else missing


def _was_open(fact: str, state: State) -> bool:
    """A claim that awaits the validator is no more settled than one that was never found."""
    is_claimed = any(each.fact == fact for each in state["claims"])
    return (is_claimed or fact in state["wanted"]) and fact not in state["unsettled"]


@lru_cache(maxsize=4096)
def _criterion(name: str, when: str, description: str | None, met: bool | None) -> CriterionResult:
    """The rows of a table share these."""
    return CriterionResult(name=name, when=when, description=description, met=met)
