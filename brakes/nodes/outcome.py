"""The goal predicate and the decision that follows from it. It needs no graph, so tables can call it directly."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop, StopReason
from brakes.nodes.item_questions import confirmation, questions_for
from brakes.nodes.items import counting, to_search, without_replaced_lists
from brakes.nodes.told import answers_shown, asked_again, held_back, overridden
from brakes.nodes.verifying import to_verify, verified
from brakes.rules.account import Account, account_of
from brakes.rules.evaluation import Evaluation, Ranges, evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.decision import Decision, Evidence, Known, Missing
from brakes.schemas.names import is_item, list_of
from brakes.wording import capital, excerpt

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State

NOT_READ = "The documents were not read, because the case was decided without them."


class Assessment(NamedTuple):
    """What the policy makes of the facts that may decide a case."""

    facts: tuple[Known, ...]
    evidence: Sequence[Evidence]
    evaluation: Evaluation  # The goal is met once it needs nothing.
    wanted: list[str]  # what research could still usefully look for
    disputed: Mapping[str, Missing]  # the fields that the documents put in doubt
    notes: Sequence[str]


def assess(state: State) -> Assessment:
    """Only fields, a person's answers and approved evidence that still passes its checks count. No status does."""
    brief, declared = state["brief"], to_verify(state["brief"])
    evidence = _sound_evidence(without_replaced_lists(state), declared) if state["approved"] else []
    facts, ranges = _with_readings(brief.given, [each for each in evidence if each.fact not in declared])

    def evaluate_without(fields: Container[str]) -> Evaluation:
        values = {each.fact: each.value for each in facts if each.fact not in fields}
        return evaluate(brief.policy, values, brief.as_of, ranges)

    if declared:
        evaluation, open_facts, disputed, unverified = verified(declared, evaluate_without, state)
    else:
        evaluation = evaluate_without(())
        open_facts, disputed, unverified = evaluation.open_facts, {}, []
    if brief.policy.verifies:  # A person's word comes after the field that it corrects.
        facts = tuple({each.fact: each for each in facts if each.fact not in disputed}.values())
    wanted = to_search(open_facts, state) if open_facts else []
    if brief.case.told:  # A person will be asked about an answer that is in doubt, whatever the documents say.
        held = {fact for fact, answer in held_back(brief.case).items() if not answer.withdrawn}
        wanted = [fact for fact in wanted if fact not in held or fact in declared or fact in brief.policy.lists]
    return Assessment(facts, evidence, evaluation, wanted, disputed, unverified)


def _with_readings(given: tuple[Known, ...], evidence: Sequence[Evidence]) -> tuple[tuple[Known, ...], Ranges]:
    """The facts that are known exactly, and the ranges of those that were read only roughly."""
    if not evidence:
        return given, {}
    latest = {each.fact: each for each in counting(evidence, given)}.values()
    exact = (each for each in latest if each.between is None)
    read = (Known(fact=each.fact, type=each.type, value=each.value, source="document") for each in exact)
    return (*given, *read), {each.fact: each.between for each in latest if each.between}


def _sound_evidence(state: State, declared: Collection[str]) -> list[Evidence]:
    brief = state["brief"]
    if brief.unread_parts:  # They could say anything.
        return []
    closed = ({each.fact for each in brief.given} | held_back(brief.case).keys()) - set(declared)
    closed |= state["unsettled"].keys() | state["reading"].unread.keys()
    return [
        each
        for each in state["approved"]
        if each.fact not in closed and still_holds(each, brief.policy, brief.documents)
        if list_of(each.fact) not in state["reading"].unread
    ]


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
        missing=_questions(state, assessment) if evaluation.needed else (),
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


def _questions(state: State, assessment: Assessment) -> tuple[Missing, ...]:
    needed, given = assessment.evaluation.needed, {each.fact for each in state["brief"].given}
    # What is in doubt about an item that has yet to be confirmed will matter once it is.
    doubtful = (fact for fact in state["unsettled"] if list_of(fact) in needed and not (is_item(fact) or fact in given))
    questions, worded = [], questions_for(state)
    for fact in dict.fromkeys([*needed, *doubtful]):
        if disputed := assessment.disputed.get(fact):
            questions.append(
                disputed.model_copy(update={"question": f"{worded(fact)} ({capital(str(disputed.detail))}.)"})
            )
        else:
            questions.append(_missing(fact, worded(fact), state))
    return tuple(questions)


def _missing(fact: str, question: str, state: State) -> Missing:
    """The question, with why it is asked and any value that a person need only confirm."""
    brief = state["brief"]
    missing = state["unsettled"].get(fact) or Missing(fact=fact, question=question, reason="not_stated")
    if "." in fact:
        missing = missing.model_copy(update={"question": question})
    elif fact in brief.policy.lists:
        missing = confirmation(missing, state)
    read = next((each for each in reversed(state["approved"]) if each.fact == fact), None)
    if (
        brief.case.told
        and (answer := held_back(brief.case).get(fact))
        and not (missing.suggestion and fact in brief.policy.lists)
    ):
        return asked_again(missing, answer, read, brief)
    change: dict[str, object] = {}
    if missing.reason != "conflict" and (
        unread := excerpt("; ".join(brief.unread_parts), 500) or state["reading"].unread.get(fact)
    ):
        change = {"reason": "unreadable", "detail": unread}
        if read and not read.between:
            change["suggestion"] = read.model_copy(update={"doubt": "not everything was read"})
    elif read and read.between:
        change = {"reason": "unsure", "detail": f"{read.working}, which is too rough to decide on"}
    elif read and missing.reason == "not_stated":
        doubt = "it was read for an item that nobody has confirmed"
        change = {"reason": "unsure", "detail": doubt, "suggestion": read.model_copy(update={"doubt": doubt})}
    elif state["stop"] and brief.documents and _was_open(fact, state):
        change = {"reason": "unsure", "detail": "the run was stopped before it was settled"}
    return missing.model_copy(update=change) if change else missing


def _was_open(fact: str, state: State) -> bool:
    """A claim that awaits the validator is no more settled than one that was never found."""
    is_claimed = any(each.fact == fact for each in state["claims"])
    return (is_claimed or fact in state["wanted"]) and fact not in state["unsettled"]
