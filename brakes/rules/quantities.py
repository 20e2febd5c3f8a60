"""The values that a stretch of text states for a numeric or date fact, in the fact's own unit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from brakes.rules.numerals import Numeral, find_dates, find_numerals
from brakes.schemas import units
from brakes.schemas.dates import DateOrder, read_date
from brakes.schemas.fact import Fact, Value
from brakes.schemas.handoffs import Question
from brakes.schemas.units import CURRENCY, PERIOD, UNIT, Measure

_REACH = 120  # how far from a number its unit or period may stand

_BEFORE = re.compile(
    rf"(?P<minus>(?<![\w)])[-−–]|\b(?:minus|negative)\s)?(?P<bracket>\()?"
    rf"(?P<currency>(?:(?:{CURRENCY})\.?\s{{0,2}}){{1,2}})?(?P<sign>(?<![\w\s])[-−])?\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    rf"(?:st|nd|rd|th|\+)?(?:\s?(?P<percent>%|per\s?cent\b)"
    rf"|(?=[-\s]?(?:(?:full|whole|complete|consecutive|working|business|calendar)\s)?(?P<unit>{UNIT}))?"
    rf"(?P<currency>(?:\s?(?:us\s|canadian\s|australian\s)?(?:{CURRENCY})(?!\s?\d)){{1,2}})?)",
    re.IGNORECASE,
)
# A few words may come between, as in "$4,000 before tax each month", but not the start of another statement.
_PERIOD_AFTER = re.compile(
    rf"(?:[\s,(]{{1,2}}(?!(?:and|but|or|my|our|i|with|plus|paid|payable|which)\b)[a-z]+){{0,4}}?[\s(]{{0,2}}"
    rf"(?P<period>{PERIOD})(?!\s(?:ago|later|earlier)\b)",
    re.IGNORECASE,
)
_PERIOD = re.compile(rf"{PERIOD}(?!\s(?:ago|later|earlier|leave|review)\b)", re.IGNORECASE)
_STATEMENT_END = re.compile(r"[.!?;]\s|\n(?![a-z])|\b(?:and|but)\b")
_SENTENCE_GAP = re.compile(r"[.!?](?<=[a-z\d]{3}.)\s+(?=[A-Z])")  # not after "Rs." or "No."
_REFERENCE = re.compile(
    r"(?:#|\b(?:ref|reference|id|no(?=\.)|invoice|phone|tel|zip|postcode|box|suite|apt|flat|form"
    r"|(?:account|case|policy|claim|order|employee|member|customer|application|reference|phone)\snumber)\b"
    r"\.?(?:\sis)?[:#\s]{0,3}|[a-z][-/]?)\Z",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:in|since|until|during|year)\s(?:19|20)\d\d\Z", re.IGNORECASE)
_LOSS = re.compile(r"\b(?:loss|lost|overdrawn|deficit|owes?|in the red|below zero)\b", re.IGNORECASE)
_IMPLIED = {
    r"no|none|nil|nothing|never|not|without|childless|unemployed|\w+n['’]t": Decimal(0),
    r"half\san?": Decimal("0.5"),
    r"twice|twins|both|a\scouple(?:\sof)?": Decimal(2),
    r"an?|once|single|only|alone": Decimal(1),
}
_IMPLYING = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _IMPLIED)})\b", re.IGNORECASE)


class Stated(NamedTuple):
    """A value and the words that give it, with their currency, unit and period."""

    start: int
    end: int
    value: Value
    measure: Measure = Measure()  # as the text gives it
    implied: bool = False  # by a word such as "no" or "twice", which may well mean something else


class _Amount(NamedTuple):
    numeral: Numeral
    start: int
    end: int
    measure: Measure


def values_in(
    name: str, fact: Fact | Question, text: str, start: int, end: int, date_order: DateOrder | None = None
) -> list[Value]:
    """Every value of the fact that text[start:end] states. The text around counts, so "$48" of "$48,000" is none."""
    return list(dict.fromkeys(each.value for each in find_stated(name, fact, text, start, end, date_order)))


def find_stated(
    name: str, fact: Fact | Question, text: str, start: int, end: int, date_order: DateOrder | None = None
) -> list[Stated]:
    """As `values_in`, with the place of each. Where one place has two readings, the likelier comes first."""
    left, right = max(0, start - _REACH), end + _REACH
    # Other sentences say nothing about these numbers, and reading them would be most of the work.
    left = max((gap.end() for gap in _SENTENCE_GAP.finditer(text, left, start + 1)), default=left)
    following = _SENTENCE_GAP.search(text, max(start, end - 1), right)
    window = text[left : following.end() if following else right]
    found = _dates(fact, window, date_order) if fact.type == "date" else _numbers(name, fact, window)
    return [
        stated._replace(start=left + stated.start, end=left + stated.end)
        for (first, last), stated in found
        if start <= left + first and left + last <= end
    ]


def _dates(fact: Fact | Question, text: str, order: DateOrder | None) -> Iterator[tuple[tuple[int, int], Stated]]:
    if isinstance(fact, Question):
        order = fact.date_order
        fact = Fact(type="date", question="When?")
    for start, end in find_dates(text):
        with suppress(ValueError):  # not a whole date, or one that could be two days
            written = re.sub(r"\A(\d\d?)([A-Za-z]+)(?=\d)", r"\1 \2 ", text[start:end])  # a passport's 19AUG2031
            day = read_date(re.sub(r"\b(?:the|day)\s", "", written), fact, order)
            yield (start, end), Stated(start, end, day)


def _numbers(name: str, fact: Fact | Question, text: str) -> Iterator[tuple[tuple[int, int], Stated]]:
    asked = units.measure_asked(name, fact.question, fact.unit)
    if fact.type == "money":
        asked = asked._replace(unit=None, percent=False)
    wording = f"{name.replace('_', ' ')} {fact.question} {fact.unit or ''}".casefold()
    if not re.search(r"(?:what|which) (?:\w+ )?year\b|^year\b|\byear (?:of|built)|(?:birth|model) year", wording):
        for start, end in find_dates(text):
            text = f"{text[:start]}{'~' * (end - start)}{text[end:]}"
        wording += " (no year)"
    amounts = list(_amounts(text, money=fact.type == "money", wording=wording))
    for amount in _with_compounds(amounts, text):
        for value in _convert(amount, asked, fact, wording):
            yield amount.numeral[:2], Stated(amount.start, amount.end, value, amount.measure)
    taken = {at for amount in amounts for at in range(amount.start, amount.end)}
    for word in _IMPLYING.finditer(text):
        if word.start() in taken:
            continue
        number = list(_IMPLIED.values())[(word.lastindex or 1) - 1]
        amount = _amount(Numeral(*word.span(), (number,)), text, word.start())
        if not number or (fact.type != "money" and bool(asked.unit) == bool(amount.measure.unit)):
            for value in _convert(amount, asked, fact, wording):
                yield word.span(), Stated(amount.start, amount.end, value, amount.measure, implied=True)


def _amounts(text: str, *, money: bool, wording: str) -> Iterator[_Amount]:
    previous: _Amount | None = None
    for numeral in find_numerals(text, money=money):
        if previous and numeral.start < previous.end:
            continue
        amount = _amount(numeral, text, previous.end if previous else 0)
        if previous and text[previous.end : amount.start].strip() == "to" and not amount.measure.period:
            amount = amount._replace(measure=amount.measure._replace(period=previous.measure.period))
        if amount.measure._replace(period=None) == Measure() and _is_label(amount, text, wording):
            continue
        yield (previous := amount)


def _is_label(amount: _Amount, text: str, wording: str) -> bool:
    """Whether a bare number names something, as a year or a reference does, and the fact asks for no such thing."""
    before = text[max(0, amount.start - 30) : amount.start]
    if _YEAR.search(before + text[amount.start : amount.end]):
        return wording.endswith("(no year)")
    coded = _REFERENCE.search(before) or text[amount.end : amount.end + 1].isalpha()
    return bool(coded) and not re.search(r"\b(?:number(?! of)|id|code|zip|reference)\b", wording)


def _amount(numeral: Numeral, text: str, earliest: int) -> _Amount:
    """A numeral with what the words around it say that it measures."""
    before = _BEFORE.search(text, max(earliest, numeral.start - 20), numeral.start)
    after = _AFTER.match(text, numeral.end)
    assert before and after  # every part of both is optional
    start, end = before.end("bracket") if before["bracket"] else before.start(), max(after.end(), after.end("unit"))
    statement = _STATEMENT_END.split(text[max(earliest, start - _REACH) : start])[-1]
    if trailing := _PERIOD_AFTER.match(text, end):
        period, end = units.period_named(trailing["period"]), trailing.end()
    else:
        period = units.period_named(leading[-1]) if (leading := _PERIOD.findall(statement)) else None
    negated = tuple(-value for value in numeral.values)
    if before["minus"] or before["sign"]:
        numeral = numeral._replace(values=negated)
    elif _LOSS.search(statement + text[end : end + 12]) or (before["bracket"] and text.startswith(")", end)):
        numeral = numeral._replace(values=numeral.values + negated)
    currencies = units.currencies_in(f"{before['currency'] or ''} {after['currency'] or ''}")
    unit = units.unit_named(after["unit"] or "")
    return _Amount(numeral, start, end, Measure(unit, period, currencies, bool(after["percent"])))


def _with_compounds(amounts: list[_Amount], text: str) -> Iterator[_Amount]:
    """Joins "2 years and 6 months" into one amount, since neither part alone is the length of time."""
    joined: list[_Amount] = []
    for amount in amounts:
        last = joined[-1] if joined else None
        if (
            last
            and last.measure.unit
            and amount.measure.unit
            and text[last.end : amount.start].strip(", ") in ("", "and")
            and (size := units.ratio(last.measure.unit, amount.measure.unit) or 0) > 1
        ):
            total = last.numeral.values[0] * size.numerator / size.denominator + amount.numeral.values[0]
            joined[-1] = amount._replace(numeral=Numeral(*last.numeral[:2], (total,)), start=last.start)
        else:
            joined.append(amount)
    return iter(joined)


def _convert(amount: _Amount, asked: Measure, fact: Fact | Question, wording: str) -> Iterator[Value]:
    for factor in _factors(amount.measure, asked, fact, wording):
        for number in amount.numeral.values:
            exact = Fraction(number) * factor
            if exact.denominator == 1 or (fact.type == "integer" and asked.unit and amount.measure.unit):
                yield int(exact) if fact.type == "integer" else Decimal(int(exact))  # 18 months is 1 whole year
            elif fact.type != "integer":
                value = Decimal(exact.numerator) / exact.denominator
                # A week's pay makes no exact month's, so it may be rounded to the cent or to a whole.
                roundings = ".2f", ".0f" if amount.measure.period else ".1f"
                yield from [value] if Fraction(value) == exact else (Decimal(f"{value:{to}}") for to in roundings)


def _factors(given: Measure, asked: Measure, fact: Fact | Question, wording: str) -> list[Fraction]:
    """What turns a number in the given measure into the fact's: nothing if it measures something else."""
    counted = bool(asked.unit) or "how many" in wording or "number of" in wording
    if given.percent:
        if asked.percent:
            return [Fraction(1)]
        if fact.type == "money" or counted or asked.currencies or asked.period:
            return []
        return [Fraction(1, 100)] if fact.unit in ("fraction", "ratio") else [Fraction(1), Fraction(1, 100)]
    factor: Fraction | None = Fraction(1)
    if given.unit and asked.unit:
        factor = units.ratio(given.unit, asked.unit)
    elif given.currencies is not None:
        if counted or asked.percent or (asked.currencies and not asked.currencies & given.currencies):
            return []
    elif given.unit and (fact.type == "money" or counted or asked.percent or asked.currencies or asked.period):
        return []
    if factor and given.period and asked.period:
        periods = units.ratio(asked.period, given.period)
        # Nobody knows how many days of a week or a year are paid.
        factor = factor * periods if periods and asked.period.scale == given.period.scale else None
    return [factor] if factor else []
