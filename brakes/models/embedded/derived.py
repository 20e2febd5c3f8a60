"""Values that a statement gives only after some working: an age from a date, a rate times hours, a count of people."""

import re
from collections.abc import Iterator, Sequence

from brakes.models.embedded.seeker import Seeker, Signals
from brakes.models.embedded.statements import RELATION, Statement
from brakes.rules.figures import amounts_in, is_count
from brakes.rules.working import time_between
from brakes.schemas.handoffs import Finding, Role
from brakes.text import units
from brakes.text.amounts import find_amounts
from brakes.text.dates import find_dates

# Where it stands in the line, the findings that give it, its signals, and a note that tells the model its value.
Derived = tuple[int, int, tuple[Finding, ...], Signals, str]

_ASKS_AGE = re.compile(r"\bhow old\b|\bage\b", re.IGNORECASE)
_BIRTH = re.compile(r"\b(?:born|birth\w*|d\.?o\.?b)\b[^\d]{0,25}\Z", re.IGNORECASE)
_SINCE = re.compile(r"\bsince\W*\Z", re.IGNORECASE)
_ASKS_PEOPLE = re.compile(r"\b(?:people|persons)\b", re.IGNORECASE)
_ALONE = re.compile(
    r"\b(?:alone|on (?:my|his|her) own|by (?:my|him|her)self|(?:just|only) me(?! and|,))\b", re.IGNORECASE
)
_MEMBER = re.compile(
    rf"(?P<count>\b\w+\s(?:(?!(?:my|our|and)\b)[a-z]+\s)??)?\b(?P<relation>{RELATION})\b(?!['’])", re.IGNORECASE
)
_IS_ONE = re.compile(r"\b(?:am|is|I['’]m|as)\san?\s(?:\w+\s)?\Z")  # "I am a single parent"
_TOGETHER = re.compile(r"\b(?:with|me|myself|and I)\b", re.IGNORECASE)


def derived_from(seeker: Seeker, statement: Statement, statements: Sequence[Statement]) -> Iterator[Derived]:
    asked = seeker.asked
    unit, period = asked.measure.unit, asked.measure.period
    if asked.fact.type == "date":
        return
    if unit and not period and units.ratio(units.YEAR, unit):
        yield from _times_since(seeker, statement, unit)
    elif period and period.kind == "calendar" and not unit:
        yield from _rates(seeker, statement, statements)
    elif is_count(asked.fact, asked.measure) and _ASKS_PEOPLE.search(seeker.question) and statement.start == 0:
        yield from _people(seeker, statement)


def asks_age(question: str) -> bool:
    return bool(_ASKS_AGE.search(question))


def _finding(seeker: Seeker, statement: Statement, value: float, role: Role) -> Finding:
    return Finding(fact=seeker.asked.name, line=statement.line.number, value=value, role=role, confidence=0.0)


def _times_since(seeker: Seeker, statement: Statement, unit: units.Unit) -> Iterator[Derived]:
    asked, text, is_age = seeker.asked, statement.line.text, asks_age(seeker.question)
    for written in find_dates(text):
        days = written.days(asked.date_order, lambda day: day <= asked.as_of) or written.stretch
        opening = (_BIRTH if is_age else _SINCE).search(text, statement.start, written.start)
        if days and opening and written.start < statement.end:
            span = int(time_between(days[0], asked.as_of, unit))
            note = f" ({span} {unit.name}s{' old' * is_age})"
            findings = (_finding(seeker, statement, days[0].year, "since"),)
            yield (
                written.start,
                written.end,
                findings,
                {"an age" if is_age else "since": 1.0, "unit fits": 1.0},
                note,
            )


def _rates(seeker: Seeker, statement: Statement, statements: Sequence[Statement]) -> Iterator[Derived]:
    """A rate by the hour or the day, where its document gives one number of those for a longer period."""
    fact, line = seeker.asked.fact, statement.line
    for rate in amounts_in(line, fact):
        per = rate.measure.period
        if not (per and per.kind != "calendar" and statement.start <= rate.start < statement.end):
            continue
        quantities = {
            amount.numbers[0]: other
            for other in statements
            if other.line.document is line.document
            for amount in amounts_in(other.line, fact)
            if amount.measure.unit == per and amount.measure.period and not (amount.bound or amount.up_to)
        }
        if len(quantities) == 1:
            [(quantity, other)] = quantities.items()
            findings = (
                _finding(seeker, statement, float(rate.numbers[0]), "answer"),
                _finding(seeker, other, float(quantity), "times"),
            )
            yield rate.start, rate.end, findings, {"money-like": 1.0, "period fits": 1.0, "multiplied": 1.0}, ""


def _people(seeker: Seeker, statement: Statement) -> Iterator[Derived]:
    """The person whose case it is, and each relation that a sentence puts with them."""
    text, counts, last = statement.line.text, [1.0], None
    for last in _MEMBER.finditer(text):
        if _IS_ONE.search(text, 0, last.start("relation")):
            continue
        number = next((each.numbers[0] for each in find_amounts(last["count"] or "") if not each.implied), None)
        if number is None and re.search(r"(?<!s)s\Z|children", last["relation"], re.IGNORECASE):
            return  # "my children" may be any number
        counts.append(float(number or 1))
    found = _TOGETHER.search(text) if last else _ALONE.search(text)
    if found:
        findings = tuple(_finding(seeker, statement, count, "add") for count in counts)
        note = f" ({sum(counts):g} {'people' if last else 'person'} in all)"
        yield (
            found.start(),
            max(found.end(), last.end() if last else 0),
            findings,
            {"counted" if last else "alone": 1.0},
            note,
        )
