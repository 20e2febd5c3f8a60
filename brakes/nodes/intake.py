"""Intake checks a run's input, and turns it into the state that the run starts from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from brakes.errors import InputError
from brakes.models.names import model_name
from brakes.nodes.items import is_same_item, searchable
from brakes.nodes.told import values_told
from brakes.nodes.verifying import to_verify
from brakes.rules.evidence import still_holds
from brakes.schemas.base import parse
from brakes.schemas.case import Case, read_answers, read_facts
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision, Evidence, Known
from brakes.schemas.fact import FactType, Value
from brakes.schemas.lists import check_lengths, lists_given_whole
from brakes.schemas.names import item_of, list_of
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions
from brakes.schemas.work import Brief, Reading

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State, Update

_NOTHING_READ = Reading()


def intake(given: Mapping[str, Any], context: Context | None, run_id: str) -> Update:
    """The state that a run starts from, or nothing if the run is under way."""
    has_input = any(key in given for key in ("policy", "case", "previous", "answers"))
    if not has_input and "brief" in given and given["brief"].run_id == run_id:
        return {}
    policy, case, previous = _checked(given)
    context = context or Context()
    if previous and not context.as_of:
        context = context.model_copy(update={"as_of": previous.as_of})
    brief = Briefing(policy, context).brief(case, run_id)
    state = follow(previous, brief, can_read_on(previous, context)) if previous else start(brief)
    if given.get("answers"):
        state["brief"] = with_answers(state["brief"], given["answers"])
    return state


def start(brief: Brief) -> State:
    """Every key is set, because a thread's state still holds those of its last run."""
    return {
        "brief": brief,
        "findings": [],
        "claims": [],
        "approved": [],
        "rejections": [],
        "unsettled": {},
        "notes": [],
        "wanted": searchable(brief),
        "attempt": 0,
        "reading": _NOTHING_READ,
        "violation": None,
        "history": [],
        "stop": None,
        "decision": None,
    }


def _checked(given: Mapping[str, Any]) -> tuple[Policy, Case, Decision | None]:
    for key in ("policy", "case"):
        if given.get(key) is None:
            raise InputError(f"{key}: is required; the input is {{'policy': ..., 'case': ...}}")
    if isinstance(given["policy"], str):
        raise InputError("policy: should be load_policy(path) or the policy's content as a dict, not text or a path")
    policy, case = parse(Policy, given["policy"], "policy"), parse(Case, given["case"], "case")
    return policy, case, parse(Decision, given["previous"], "previous") if given.get("previous") else None


class Briefing:
    """Makes the briefs of cases under one policy and context. What they share is checked once."""

    def __init__(self, policy: Policy, context: Context) -> None:
        self._conventions = Conventions(context.date_order)
        self._shared = Brief(
            run_id="",
            policy=policy,
            case=Case(),
            as_of=context.as_of or date.today(),
            given=(),
            date_order=context.date_order,
            model=model_name(context.model),
            attempts=context.attempts,
            patience=context.patience,
            ask=context.ask,
        )

    def brief(self, case: Case, run_id: str) -> Brief:
        shared = self._shared
        values = read_facts(shared.policy, case.fields, f"case {case.id}", self._conventions)
        given = _known(shared.policy, values, "field")
        if case.told:
            given = given_with(shared.policy, given, values_told(shared.policy, case))
        return shared.model_copy(
            update={"run_id": run_id, "case": case, "as_of": case.as_of or shared.as_of, "given": given}
        )


def with_answers(brief: Brief, answers: object) -> Brief:
    """The brief with a person's answers on record. They may correct a field only if it is one to verify."""
    policy = brief.policy
    values = read_answers(policy, answers, Conventions(brief.date_order))
    for fact, value in _fixed(policy, brief.given).items():
        if values.get(fact, value) != value:
            raise InputError(f"answers: {fact} is on record as {value}; correct the case's field and review it again")
    anew = lists_given_whole(policy, values)
    kept = [each for each in brief.given if each.source == "field" or not each.fact.startswith(anew)]
    given = given_with(policy, kept, values)
    check_lengths({each.fact: each.value for each in given}, "answers")
    return brief.model_copy(update={"given": given})


def _fixed(policy: Policy, given: Sequence[Known]) -> dict[str, Value]:
    """The fields that no answer can change."""
    return {each.fact: each.value for each in given if each.source == "field" and not policy.fact(each.fact).verify}


def given_with(policy: Policy, given: Sequence[Known], answers: Mapping[str, Value]) -> tuple[Known, ...]:
    fixed = _fixed(policy, given)
    declared = {item_of(fact) for fact in fixed}  # The items that fields describe need nobody's word.
    answers = {fact: value for fact, value in answers.items() if fact not in fixed and fact not in declared}
    kept = (each for each in given if each.source == "field" or each.fact not in answers)
    return *kept, *_known(policy, answers, "person")


def _known(policy: Policy, values: Mapping[str, Value], source: Literal["field", "person"]) -> tuple[Known, ...]:
    facts = zip(policy.facts_among(tuple(values)), values.values(), strict=True)
    return tuple([_one_known(name, fact.type, value, source, str(value)) for (_, name, fact), value in facts])


@lru_cache(maxsize=4096)
def _one_known(fact: str, type: FactType, value: Value, source: Literal["field", "person"], spelling: str) -> Known:
    """The rows of a table share most of their values. The spelling keeps 1.50 apart from 1.5, which equals it."""
    return Known(fact=fact, type=type, value=value, source=source)


def can_read_on(previous: Decision, context: Context) -> bool:
    """Whether the limits left something unread or unfinished, and are now higher."""
    before, now = previous.allowed, context.budget
    if before is None or not (previous.partial or any(each.reason == "unreadable" for each in previous.missing)):
        return False
    return now.calls > before.calls or now.steps > before.steps or (now.tokens or inf) > (before.tokens or inf)


def depends_on_date(evidence: Evidence, as_of: date) -> bool:
    """As an age does that was worked out from a birth date."""
    return str(as_of) in (evidence.working or "")


def follow(previous: Decision, brief: Brief, read_on: bool = False) -> State:
    """Keep what an earlier run verified. Its documents are read again only if they changed or it was cut short."""
    policy, case = brief.policy, brief.case
    if (previous.id, previous.policy_version) != (case.id, policy.version):
        other = f"case {previous.id!r}" if previous.id != case.id else "another version of the policy"
        raise InputError(f"previous: this decision is for {other}; review the case afresh")
    taken = {each.fact for each in brief.given} - to_verify(brief).keys()
    said = (each for each in previous.facts if each.source == "person" and each.fact not in taken)
    answered = {each.fact: each.value for each in said if is_same_item(each.fact, previous, brief)}
    brief = with_answers(brief, answered).model_copy(update={"lookups": previous.lookups, "follows": previous.run_id})
    kept = [each for each in previous.evidence if still_holds(each, policy, brief.documents)]
    kept = [each for each in kept if is_same_item(each.fact, previous, brief)]
    if previous.as_of != brief.as_of:
        kept = [each for each in kept if not depends_on_date(each, previous.as_of)]
    if previous.documents_version != case.documents_version:
        # New text may contradict what was approved.
        return start(brief) | {"claims": kept}
    settled = {
        each.fact: each
        for each in previous.missing
        if (each.conflict or not previous.partial) and not (read_on and each.reason == "unreadable")
        if is_same_item(each.fact, previous, brief)
    }
    closed = settled.keys() | {each.fact for each in kept} | {list_of(each.fact) for each in kept}
    closed |= _found_nothing(previous, policy)
    unsettled = {fact: each for fact, each in settled.items() if all(fact != own.fact for own in kept)}
    wanted = [fact for fact in searchable(brief) if fact not in closed]
    searched = previous.searched or (tuple(sorted(closed)) if previous.attempts else ())  # An old decision has none.
    reading = Reading(searched=searched)
    return start(brief) | {"wanted": wanted, "approved": kept, "unsettled": unsettled, "reading": reading}


def _found_nothing(previous: Decision, policy: Policy) -> set[str]:
    """What was looked for in vain and not asked for, as is a field to verify or a fact that only a value needs."""
    if not (previous.was_finished and (policy.verifies or policy.values or policy.lists)):
        return set()
    return set(previous.searched) - {each.fact for each in previous.missing} - {e.fact for e in previous.evidence}
