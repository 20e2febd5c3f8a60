"""Check the fields that have `verify: true` against what was read in the documents."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from brakes.schemas.decision import Evidence, Known, Missing
from brakes.schemas.fact import NUMERIC, Fact, Value
from brakes.schemas.work import Brief
from brakes.wording import excerpt, show_amount, show_value

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


class Verification(NamedTuple):
    disputed: dict[str, Missing]  # These fields decide nothing until a person has answered.
    notes: list[str]


def to_verify(brief: Brief) -> dict[str, Known]:
    if not brief.policy.verifies:
        return {}
    latest = {each.fact: each for each in brief.given}
    return {name: each for name, each in latest.items() if each.source == "field" and brief.policy.fact(name).verify}


def verify(fields: Iterable[Known], state: State, unread: Sequence[str]) -> Verification:
    """`unread` names the parts of the documents that could not be read."""
    brief, disputed, notes = state["brief"], {}, []
    for field in fields:
        name, fact = field.fact, brief.policy.fact(field.fact)
        doubtful = state["unsettled"].get(name)
        approved = [each for each in state["approved"] if each.fact == name]
        reading = doubtful.suggestion if doubtful else approved[-1] if approved else None
        declared = f"{_shown(field.value, fact, name)} was declared"
        if reading and not agrees(fact, field.value, reading):
            found = reading.shown if reading.between else _shown(reading.value, fact, name)
            detail = f"{declared}, but {reading.place} {'may give' if doubtful else 'gives'} {found}"
            suggestion = None if reading.between else reading.model_copy(update={"doubt": "it differs from the field"})
            why: dict[str, Any] = {"reason": "conflict", "conflict": reading.quotes, "suggestion": suggestion}
        elif cause := excerpt("; ".join(unread), 500) or state["reading"].unread.get(name):
            detail, why = f"{declared}, and could not be checked: {cause}", {"reason": "unreadable"}
        elif doubtful and not reading:
            detail = f"{declared}, and the documents {'disagree' if doubtful.conflict else 'leave it in doubt'}"
            why = {"reason": doubtful.reason, "conflict": doubtful.conflict}
        else:
            if doubtful or not reading:
                notes.append(f"The field {name} is not verified: {_why_not(name, doubtful, state)}.")
            continue
        disputed[name] = Missing(fact=name, question=fact.question, detail=detail, **why)
    return Verification(disputed, notes)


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


def _why_not(name: str, doubtful: Missing | None, state: State) -> str:
    if doubtful:
        return "a document seems to agree, but its reading is in doubt"
    if not state["brief"].documents:
        return "the case has no documents"
    is_searched = name in state["reading"].searched and name not in state["wanted"]
    return "it was not found in the documents" if is_searched else "the documents were not searched for it"
