"""The goal predicate: what the policy makes of the facts so far. It needs no graph, so tables call it directly."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from brakes.nodes.support.lists.searching import to_search
from brakes.nodes.support.lists.trust import counting, without_replaced_lists
from brakes.nodes.support.told import held_back
from brakes.nodes.support.verifying import to_verify, verified
from brakes.rules.evaluation import Evaluation, Ranges, evaluate
from brakes.rules.evidence import still_holds
from brakes.schemas.decision import Evidence, Known, Missing
from brakes.schemas.names import list_of

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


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
    brief = state["brief"]
    declared = to_verify(brief)  # What is read of these fields checks them, and does not replace them.
    evidence = _sound_evidence(state, declared)
    facts, ranges = _with_readings(brief.given, [each for each in evidence if each.fact not in declared])

    def evaluate_without(fields: Container[str]) -> Evaluation:
        values = {each.fact: each.value for each in facts if each.fact not in fields}
        return evaluate(brief.policy, values, brief.as_of, ranges)

    checked = verified(declared, evaluate_without, state)
    return Assessment(
        facts=_standing(facts, checked.disputed) if brief.policy.verifies else facts,
        evidence=evidence,
        evaluation=checked.evaluation,
        wanted=_worth_searching(checked.open_facts, state, declared),
        disputed=checked.disputed,
        notes=checked.notes,
    )


def _standing(facts: Sequence[Known], disputed: Container[str]) -> tuple[Known, ...]:
    """Less the fields that are in dispute, and those that a person's later word corrects."""
    latest = {each.fact: each for each in facts if each.fact not in disputed}
    return tuple(latest.values())


def _worth_searching(open_facts: Sequence[str], state: State, declared: Container[str]) -> list[str]:
    """A person will be asked about an earlier answer that is in doubt, whatever the documents say."""
    if not open_facts:
        return []
    brief = state["brief"]
    in_doubt = {fact for fact, answer in held_back(brief.case).items() if not answer.withdrawn}
    wanted = to_search(open_facts, state)
    return [fact for fact in wanted if fact not in in_doubt or fact in declared or fact in brief.policy.lists]


def _with_readings(given: tuple[Known, ...], evidence: Sequence[Evidence]) -> tuple[tuple[Known, ...], Ranges]:
    """The facts that are known exactly, and the ranges of those that were read only roughly."""
    if not evidence:
        return given, {}
    latest = {each.fact: each for each in counting(evidence, given)}.values()
    exact = (each for each in latest if each.between is None)
    read = (Known(fact=each.fact, type=each.type, value=each.value, source="document") for each in exact)
    return (*given, *read), {each.fact: each.between for each in latest if each.between}


def _sound_evidence(state: State, declared: Collection[str]) -> list[Evidence]:
    """The approved evidence that may count: it still holds, and nothing else has a say on its fact."""
    brief = state["brief"]
    if not state["approved"] or brief.unread_parts:  # An unread part could say anything.
        return []
    state = without_replaced_lists(state)
    closed = ({each.fact for each in brief.given} | held_back(brief.case).keys()) - set(declared)
    closed |= state["unsettled"].keys() | state["reading"].unread.keys()
    return [
        each
        for each in state["approved"]
        if each.fact not in closed and still_holds(each, brief.policy, brief.documents)
        if list_of(each.fact) not in state["reading"].unread
    ]
