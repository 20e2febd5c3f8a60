"""Check the fields that have `verify: true` against what was read in the documents."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from brakes.nodes.support.lists.searching import to_search
from brakes.rules.evaluation import Evaluation
from brakes.schemas.decision import Evidence, Known, Missing
from brakes.schemas.fact import NUMERIC, Fact, Value
from brakes.schemas.work import Brief
from brakes.wording import excerpt, show_amount, show_value

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


class Verification(NamedTuple):
    evaluation: Evaluation
    open_facts: list[str]  # those worth reading the documents for
    disputed: dict[str, Missing]  # These fields decide nothing until a person has answered.
    notes: list[str]


def to_verify(brief: Brief) -> dict[str, Known]:
    if not brief.policy.verifies:
        return {}
    latest = {each.fact: each for each in brief.given}
    return {name: each for name, each in latest.items() if each.source == "field" and brief.policy.fact(name).verify}


def verified(
    declared: Mapping[str, Known], evaluate_without: Callable[[Container[str]], Evaluation], state: State
) -> Verification:
    """Checks each field that the outcome or a value could turn on, and applies the policy without those in dispute."""
    if not declared:
        evaluation = evaluate_without(())
        return Verification(evaluation, evaluation.open_facts, {}, [])
    matters = evaluate_without(declared).open_facts
    checked = [fact for fact in matters if fact in declared]
    disputed = {fact: question for fact in checked if (question := _dispute(declared[fact], state))}
    evaluation = evaluate_without(disputed)
    # An award that rests on a disputed field is no more settled than a verdict would be.
    if asked := [fact for fact in evaluation.for_values if fact in disputed]:
        evaluation = replace(evaluation, outcome="needs_input", needed=evaluation.needed + asked)
    notes = [note for fact in checked if fact not in evaluation.needed and (note := _note(fact, disputed, state))]
    # Until a field is checked, whatever would matter without it is read too.
    is_pending = any(fact in declared for fact in to_search(checked, state))
    return Verification(evaluation, matters if is_pending else evaluation.open_facts, disputed, notes)


def _dispute(field: Known, state: State) -> Missing | None:
    name, fact = field.fact, state["brief"].policy.fact(field.fact)
    doubtful = state["unsettled"].get(name)
    approved = [each for each in state["approved"] if each.fact == name]
    reading = doubtful.suggestion if doubtful else approved[-1] if approved else None

    def question(but: str, **why: Any) -> Missing:
        detail = f"{_shown(field.value, fact, name)} was declared, but {but}"
        return Missing(fact=name, question=fact.question, detail=detail, **why)

    if reading and not agrees(fact, field.value, reading):
        found = reading.shown if reading.between else _shown(reading.value, fact, name)
        suggestion = None if reading.between else reading.model_copy(update={"doubt": "it differs from the field"})
        gives = f"{reading.place} {'may give' if doubtful else 'gives'} {found}"
        return question(gives, reason="conflict", conflict=reading.quotes, suggestion=suggestion)
    if unread := excerpt("; ".join(state["brief"].unread_parts), 500) or state["reading"].unread.get(name):
        return question(f"not everything could be read: {unread}", reason="unreadable")
    if doubtful and not reading:
        doubt = "disagree" if doubtful.conflict else "leave it in doubt"
        return question(
            f"the documents {doubt}", reason=doubtful.reason, conflict=doubtful.conflict, rivals=doubtful.rivals
        )
    return None


def agrees(fact: Fact, declared: Any, reading: Evidence) -> bool:
    """Whether the field is within the fact's tolerance of what was read."""
    if fact.type not in (*NUMERIC, "date"):
        return str(declared).casefold().split() == str(reading.value).casefold().split()
    low, high = (_on_a_line(end) for end in reading.between or (reading.value, reading.value))
    value, tolerance = _on_a_line(declared), fact.tolerance or "0"
    nearest = low if low is not None and value < low else high if high is not None and value > high else value
    allowed = Decimal(tolerance.rstrip("% "))
    return bool(abs(value - nearest) <= (abs(nearest) * allowed / 100 if "%" in tolerance else allowed))


def _on_a_line(value: Value | None) -> Any:
    return value.toordinal() if isinstance(value, date) else value


def _shown(value: Value, fact: Fact, name: str) -> str:
    sign = fact.sign(name)
    return show_amount(value, sign) if isinstance(value, Decimal) and sign is not None else show_value(value)


def _note(name: str, disputed: Mapping[str, Missing], state: State) -> str | None:
    """On a field that is neither verified nor asked about."""
    if name in disputed:
        return f"The field {name} was set aside, and the outcome does not need it: {disputed[name].detail}."
    if name in state["unsettled"]:
        why = "a document seems to agree, but its reading is in doubt"
    elif any(each.fact == name for each in state["approved"]):
        return None
    elif not state["brief"].documents:
        why = "the case has no documents"
    elif name in state["reading"].searched and name not in state["wanted"]:
        why = "it was not found in the documents"
    else:
        why = "the documents were not searched for it"
    return f"The field {name} is not verified: {why}."
