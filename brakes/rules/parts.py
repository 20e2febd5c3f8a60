"""Find the figure that a finding points at. Its value is read from the line, never taken from the model."""

import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction

from brakes.rules.figures import amounts_in, could_be, is_count, periods_of, scaled
from brakes.rules.lines import Line
from brakes.rules.working import Part, Rejected, Result, ends_of, time_between
from brakes.schemas.fact import Fact
from brakes.schemas.handoffs import Finding
from brakes.text import units
from brakes.text.amounts import Amount, Bound
from brakes.text.dates import DateOrder, find_dates
from brakes.text.numerals import SCALES
from brakes.text.units import Measure, Unit

MISREAD = "the scan is unclear here"
LARGEST_IN_WORDS = 20
_NOT_STATED = "the line does not state this value; give each figure as it is written"
_BOUNDS: dict[str, Bound] = {"at_least": ">=", "at_most": "<="}
_SCALE = re.compile(r"\b(thousand|lakh|million|crore|billion)s?\b")


@dataclass(frozen=True)
class Asked:
    """A fact, and what reading it needs to know of the case."""

    name: str
    fact: Fact
    as_of: date
    date_order: DateOrder | None

    @property
    def measure(self) -> Measure:
        return self.fact.measure(self.name)


def find_part(finding: Finding, line: Line, asked: Asked, taken: set[int | None]) -> Part:
    """`taken` holds the places in this line that other parts of the same sum have used."""
    said = Decimal(str(finding.value))
    if finding.role == "since":
        return _time_since(line, asked, year=said)
    amounts = amounts_in(line, asked.fact)
    fitting = [each for each in amounts if could_be(each, asked.fact, asked.measure)]
    for amount in amounts if finding.role == "times" or _is_a_factor(said, amounts, fitting) else fitting:
        if amount.start not in taken and (number := _meant(amount, said, asked)) is not None:
            return _as_written(amount, number, finding, line, asked)
    if _may_be_unwritten(finding, said, [each for each in fitting if not each.implied], asked):
        number = said.to_integral()
        return Part(line, None, *ends_of(number, _BOUNDS.get(finding.role)), Measure(), str(number), number)
    if asked.measure.unit and any(find_dates(line.text)):  # The model worked out an age itself.
        part = _time_since(line, asked, year=None)
        if int(part.low) <= said <= part.high:
            return part
    raise Rejected("R4", _NOT_STATED)


def find_date(finding: Finding, line: Line, asked: Asked) -> tuple[Result, str | None]:
    """The date or the stretch of days that a finding means, and any doubt about it."""
    if not (said := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", str(finding.value))):
        raise Rejected("R3", "write a date as YYYY-MM-DD, or as YYYY-MM or YYYY if the line gives no more")
    try:
        day = date(*(int(each or 1) for each in said.groups()))
    except ValueError:
        raise Rejected("R3", "there is no such date") from None
    rest = line.text
    for written in find_dates(line.text):
        words, days = line.text[written.start : written.end], written.days(asked.date_order, asked.fact.in_bounds)
        doubt = MISREAD if line.is_doubtful(written.start, written.end) else None
        if day in days:
            return Result(day), doubt or (f"{words} could be {' or '.join(map(str, days))}" if days[1:] else None)
        if (stretch := written.stretch) and stretch[0] <= day <= stretch[1]:
            return Result(stretch[0], stretch, f"{words} is from {stretch[0]} to {stretch[1]}"), doubt
        rest = rest.replace(words, " ") if days else rest
    # A month's name in another language is left to the validator. The digits are not.
    digits = set(map(int, re.findall(r"\d{1,4}", rest)))
    if day.year in digits and (not said[3] or day.day in digits):
        doubt = MISREAD if line.is_doubtful(0, len(line.text)) else None
        if said[3]:
            return Result(day), doubt
        [rough] = find_dates(f"{day.month}/{day.year}" if said[2] else f"in {day.year}") or [None]
        if rough and rough.stretch:
            return Result(day, rough.stretch, f"{said[0]} is from {day} to {rough.stretch[1]}"), doubt
    raise Rejected("R4", "the line does not state this date")


def _is_a_factor(said: Decimal, amounts: list[Amount], fitting: list[Amount]) -> bool:
    """Hours that stand before their rate are not of the fact's own kind."""
    return not any(said in each.numbers for each in fitting) and any(
        said in each.numbers and each.measure.unit and each.measure.period for each in amounts
    )


def _meant(amount: Amount, said: Decimal, asked: Asked) -> Decimal | None:
    """The amount's number, if that is what the model said, with or without its sign, its scale or its conversion."""
    for number in amount.numbers:
        scales = (1, *SCALES.values()) if amount.numeral.scaled else (1,)
        if any(abs(said) * scale in (abs(number), amount.up_to) for scale in scales):
            return number
        if amount.up_to is not None and number <= said <= amount.up_to:
            return number
        converted = units.convert(Fraction(number), amount.measure, asked.measure)
        if converted is not None and converted != number and abs(converted - Fraction(said)) < 1:
            return number
        if amount.measure.percent and said * 100 == number:
            return number
    return None


def _as_written(amount: Amount, number: Decimal, finding: Finding, line: Line, asked: Asked) -> Part:
    """What the text says of a figure stands. The model's unit only fills in what code could not read."""
    written, unit = " ".join(line.text[amount.start : amount.end].split()), finding.unit.casefold()
    if not amount.numeral.scaled and (scale := _SCALE.search(unit)) and not _SCALE.search(asked.fact.unit or ""):
        amount, number = scaled(amount, SCALES[scale[1]]), number * SCALES[scale[1]]
    if amount.scale:
        written += f" × {amount.scale:,}"
    # A deduction is printed with a minus and a loss often without one, so the sign is the reader's to give.
    if isinstance(finding.value, int | float) and finding.value and (finding.value < 0) != (number < 0):
        if number < 0 and not line.is_row and finding.role == "answer":
            raise Rejected("R4", f"the line gives {written}, which is negative")
        number = -number
    given, named = amount.measure, units.measure_named(unit)
    period, doubt = given.period or named.period, None
    if asked.measure.period and not given.period and number and finding.role != "times":
        period, doubt = _period_by_document(named.period, line, asked)
    if period and (given.period or period != asked.measure.period) and not re.search(units.PERIOD, written.casefold()):
        written += f" a {period.name}"
    if asked.fact.type == "money" and (given.currencies is not None or not given.unit):
        measure = Measure(None, period, named.currencies if given.currencies is None else given.currencies)
    else:
        measure = Measure(given.unit or named.unit, period, None, given.percent)
    doubt = MISREAD if line.is_doubtful(amount.numeral.start, amount.numeral.end) else doubt
    ends = ends_of(number, amount.bound or _BOUNDS.get(finding.role), amount.up_to)
    return Part(line, amount.start, *ends, measure, written, None if amount.scale else number, doubt)


def _period_by_document(said: Unit | None, line: Line, asked: Asked) -> tuple[Unit | None, str | None]:
    """The period of a figure that gives none, and any doubt. A form's entries are for the period that it names."""
    periods = periods_of(line.document, asked.date_order)
    if not periods or said in periods:
        return said, None
    listed = " or a ".join(sorted(each.name for each in periods))
    doubt = f"it gives no period, and its document speaks of a {listed}"
    if len(periods) == 1 and (line.is_row or ":" in line.text):
        return next(iter(periods)), doubt if said else None
    return said, None if said is None and periods == {asked.measure.period} else doubt


def _may_be_unwritten(finding: Finding, said: Decimal, figures: list[Amount], asked: Asked) -> bool:
    """ "My wife" is one person, and "keine" is none. Only a reader can tell, so the validator does."""
    counted = is_count(asked.fact, asked.measure)
    if counted and said == 1 and finding.role in ("add", "subtract"):
        return True
    return not figures and (said == 0 or (counted and said in range(LARGEST_IN_WORDS + 1)))


def _time_since(line: Line, asked: Asked, year: Decimal | None) -> Part:
    unit = asked.measure.unit
    if unit is None or asked.measure.period:
        raise Rejected("R4", "a date gives no value for this fact")
    for written in find_dates(line.text):
        days = written.days(asked.date_order, lambda day: day <= asked.as_of) or list(written.stretch or ())
        if days and (year is None or year in (days[0].year, days[-1].year)):
            ends = [time_between(day, asked.as_of, unit) for day in days]
            words = f"the time from {line.text[written.start : written.end]} to {asked.as_of}"
            part = Part(line, written.start, min(ends), max(ends), Measure(unit), words)
            return replace(part, doubt=MISREAD) if line.is_doubtful(written.start, written.end) else part
    if year is not None and re.search(rf"(?<!\d){int(year)}(?!\d)", line.text) and 1 <= year <= asked.as_of.year:
        ends = [time_between(date(int(year), *day), asked.as_of, unit) for day in ((12, 31), (1, 1))]
        return Part(line, None, ends[0], ends[1], Measure(unit), f"the time from {int(year)} to {asked.as_of}")
    raise Rejected("R4", "the line gives no date in this year")
