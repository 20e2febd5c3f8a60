"""How a case and its facts are named and shown to people who never saw the policy's file."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from brakes.schemas.decision import Decision
from brakes.schemas.fact import Fact, Value
from brakes.schemas.lists import item_name
from brakes.schemas.names import item_of, name_key
from brakes.schemas.policy import Policy
from brakes.storage.keys import name_cells
from brakes.wording import capital, excerpt, show_amount, show_value, show_worked_out, spoken

OUTCOMES = {"needs_input": "Waiting", "escalated": "Escalated", "eligible": "Eligible", "ineligible": "Ineligible"}
_STOPS = {
    ("calls", "tokens", "usd", "steps", "tool_calls"): "Reading stopped at the limit that is set for one case.",
    ("seconds",): "Reading the documents took too long.",
    ("ledger",): "The spending limit was reached before this case was read.",
    ("provider", "breaker"): "The service that reads documents was not answering.",
    ("tool",): "One of your own sources could not be reached.",
    ("cancelled",): "Reading was interrupted.",
    ("agent",): "A document may be forged or illegible.",
}


def why_stopped(decision: Decision) -> str:
    if not (stop := decision.stop):
        return ""
    plain = (words for reasons, words in _STOPS.items() if stop.reason in reasons)
    return stop.message if decision.was_finished else next(plain, "The documents could not be read reliably.")


def person_in(fields: Mapping[str, object]) -> str:
    """The applicant's name, with a surname last whichever column comes first."""
    names = {column: cell for column, cell in name_cells(fields).items() if "@" not in cell}
    ordered = sorted(names, key=lambda column: any(part in name_key(column) for part in ("last", "sur", "family")))
    whole = max(names.values(), key=len, default="")
    is_whole = all(cell in whole for cell in names.values())
    return excerpt(whole if is_whole else " ".join(names[column] for column in ordered), 120)


def email_in(fields: Mapping[str, object]) -> str:
    return next((cell.strip() for cell in name_cells(fields).values() if "@" in cell), "")


def label(name: str, values: Mapping[str, Value]) -> str:
    """`Annual income`, or `Ana (member 1): income`."""
    item = item_of(name)
    return capital(f"{item_name(item, values)}: {spoken(name.rpartition('.')[2])}" if item else spoken(name))


def shown(value: Value, fact: Fact, name: str) -> str:
    """With its currency and period, or its unit."""
    if isinstance(value, Decimal) and (sign := fact.sign(name)) is not None:
        period = (fact.unit or "").partition(" per ")[2]
        return show_amount(value, sign, max(2, -int(value.as_tuple().exponent))) + (f" per {period}" if period else "")
    return long_date(value) if isinstance(value, date) else f"{show_value(value)} {fact.unit or ''}".rstrip()


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def worked_out(decision: Decision, policy: Policy) -> dict[str, tuple[str, str]]:
    """Each named value that is known, with its label and how it is written."""
    found = {}
    for name, value in decision.values.items():
        if value is not None:
            sign = policy.logic.values[name].currency
            is_money = sign is not None and type(value) in (int, Decimal)
            written = show_amount(Decimal(str(value)), sign or "") if is_money else show_worked_out(value)
            found[name] = policy.values[name].description or capital(spoken(name)), written
    return found
