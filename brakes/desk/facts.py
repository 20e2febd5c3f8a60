"""A decision's questions and facts, laid out for a person to act on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from brakes.batch.records.history import Event, as_typed, history_of
from brakes.desk.names import label, shown
from brakes.schemas.decision import Evidence, Missing, Quote
from brakes.schemas.fact import Fact, Value
from brakes.schemas.names import is_item, list_of
from brakes.schemas.values import AS_STORED, parse_value
from brakes.traces.reviews import Review
from brakes.wording import capital

_WHY = {
    "not_stated": "We did not find this in what was sent.",
    "unsure": "Please check this.",
    "conflict": "The statements disagree.",
    "unreadable": "We could not read everything.",
}
_HINTS = {"date": "YYYY-MM-DD", "list": "How many", "money": "Amount", "text": "Answer"}


class Choice(NamedTuple):
    """An answer that takes one key."""

    value: str  # as Brakes stores it
    shown: str
    key: str
    evidence: Evidence | None = None


class Question(NamedTuple):
    missing: Missing
    why: str
    suggested: Choice | None
    choices: list[Choice]
    other_quotes: list[Quote]  # sides of a conflict from which no value was read
    hint: str  # for a typed answer. Empty where the choices are all that there are.


class Line(NamedTuple):
    """A fact that is known, or that could be given."""

    fact: str
    label: str
    shown: str
    source: str
    evidence: Evidence | None
    can_change: bool
    can_withdraw: bool
    options: tuple[str, ...]
    hint: str


def questions(review: Review) -> Iterator[Question]:
    declared = {each.fact: each.value for each in review.decision.set_aside}
    for missing in review.decision.missing:
        name, fact, found = missing.fact, review.policy.fact(missing.fact), missing.suggestion
        suggested = Choice(str(found.value), shown(found.value, fact, name), "c", found) if found else None
        offered: list[tuple[Value, str, Evidence | None]] = [(each.value, "", each) for each in missing.rivals]
        offered += [(declared[name], ", as declared", None)] if name in declared else []
        taken = [value for value, _, _ in offered] + ([found.value] if found else [])
        offered += [(each, "", None) for each in _options(fact) if each not in taken]
        choices = [
            Choice(str(value), shown(value, fact, name) + more, _key(value, number, fact), evidence)
            for number, (value, more, evidence) in enumerate(offered, 1)
        ]
        quoted = {quote for each in (*missing.rivals, found) if each for quote in each.quotes}
        why = _WHY[missing.reason] + (f" {capital(missing.detail).rstrip('.')}." if missing.detail else "")
        others = [each for each in missing.conflict if each not in quoted]
        yield Question(missing, "" if name in declared else why, suggested, choices, others, _hint(fact))


def lines(review: Review) -> Iterator[Line]:
    """In the policy's order, without the facts that are being asked for."""
    policy, decision = review.policy, review.decision
    known, read = {each.fact: each for each in decision.facts}, {each.fact: each for each in decision.evidence}
    values, said = {name: each.value for name, each in known.items()}, {each.fact: each for each in decision.answers}
    declared, asked = {each.fact: each.value for each in decision.set_aside}, {each.fact for each in decision.missing}
    order = list(policy.facts)
    for name in sorted({*order, *known, *read} - asked, key=lambda name: (order.index(list_of(name)), _path(name))):
        fact, own, evidence = policy.fact(name), known.get(name), read.get(name)
        if is_item(name) or (name.endswith(".name") and own and own.source == "field"):
            continue
        is_field = bool(own and own.source == "field")
        if own and own.source == "person":
            source, evidence = capital(said[name].origin) if name in said else "Answered by a person", None
        elif is_field:
            source = "Declared, and the documents agree" if evidence else "On record"
        else:
            source = "" if evidence else capital(said[name].summary) if name in said else "Not needed so far"
        source += f". Declared as {shown(declared[name], fact, name)}" if name in declared else ""
        value = shown(own.value, fact, name) if own else evidence.shown if evidence else ""
        options = tuple(shown(each, fact, name) for each in _options(fact))
        can = fact.verify or not is_field, bool(value) and not is_field
        yield Line(name, label(name, values), value, source.lstrip(". "), evidence, *can, options, _hint(fact))


def history(review: Review) -> list[Event]:
    """The latest first, with each fact as the rest of the page has it."""
    values = {each.fact: each.value for each in review.decision.facts}

    def worded(subject: str, content: dict[str, Any]) -> str:
        if "fact" not in content:
            return as_typed(subject, content)
        fact = Fact.model_validate(content["fact"])  # in the unit that it had then
        try:
            value = parse_value(fact, content["value"], AS_STORED)
        except ValueError:  # It looked like a key, and was masked.
            return as_typed(subject, content)
        return f"“{label(subject, values)}”" + ("" if value is None else f" as {shown(value, fact, subject)}")

    events = reversed(history_of(review, worded))
    return [each for each in events if not (each.action == "answer" and is_item(each.subject))]


def _path(name: str) -> list[str]:
    return [part.zfill(4) if part.isdecimal() else part for part in name.split(".")]


def _options(fact: Fact) -> tuple[Value, ...]:
    return (True, False) if fact.type == "boolean" else fact.choices


def _key(value: Value, number: int, fact: Fact) -> str:
    """Where an answer can be typed, its first digit must not choose another."""
    keys = "123456789" if fact.choices else "ab"
    return "yn"[not value] if isinstance(value, bool) else keys[number - 1 : number]


def _hint(fact: Fact) -> str:
    return "" if _options(fact) else fact.unit or _HINTS.get(fact.type, "Number")
