"""A brief is a case's checked input: its policy, its settings, and the facts that fields and people give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from brakes.errors import InputError
from brakes.models.names import model_name
from brakes.nodes.support.told import values_told
from brakes.schemas.case import Case, read_answers, read_facts
from brakes.schemas.context import Context
from brakes.schemas.decision import Known
from brakes.schemas.fact import FactType, Value
from brakes.schemas.lists import check_lengths, lists_given_whole
from brakes.schemas.names import item_of
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions
from brakes.schemas.work import Brief

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    pass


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
