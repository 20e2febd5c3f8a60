"""The arithmetic that turns quoted parts into a fact's value. A model points, and this computes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from brakes.rules.arithmetic import whole_months
from brakes.rules.lines import Line
from brakes.schemas.fact import Fact, Value
from brakes.schemas.language.trees import BOUNDLESS
from brakes.schemas.numbers import in_precision
from brakes.text import units
from brakes.text.amounts import Bound, scale_noted
from brakes.text.numerals import SCALES
from brakes.text.units import Measure, Unit
from brakes.wording import show_range

_HAIR = Fraction(1, 10**15)  # turns "over 40" into "at least a little more than 40"
_PLACES = 9  # of a range's ends, unless they are money
_DIGITS = 4  # that a small number keeps when it is rounded
_SCALE = re.compile(r"\b(thousand|lakh|million|crore|billion)s?\b", re.IGNORECASE)
_NEEDS_FACTOR = "add what it is multiplied by, as `times`, or else leave the whole list empty"


@dataclass
class Rejected(Exception):
    rule: str
    reason: str


@dataclass(frozen=True)
class Part:
    """A figure that stands in a line. It is exact where `low` equals `high`."""

    line: Line
    at: int | None  # where in the line, unless no digits give it
    low: Fraction
    high: Fraction
    measure: Measure
    written: str
    exact: Decimal | None = None  # with the decimals that it is written with
    doubt: str | None = None
    period_unread: bool = False  # any period in its measure is the reader's word, and not the line's
    needs_factor: bool = False  # as hours do for pay, and a price for each visit
    needs_period: bool = False  # as an hourly rate times some hours does, which could be the pay of any period


@dataclass(frozen=True)
class Result:
    value: Value
    between: tuple[Value | None, Value | None] | None = None
    working: str | None = None


def ends_of(number: Decimal, bound: Bound | None, up_to: Decimal | None = None) -> tuple[Fraction, Fraction]:
    exact = Fraction(number)
    if bound in (">", ">="):
        return exact + _HAIR * (bound == ">"), BOUNDLESS
    if bound in ("<", "<="):
        return -BOUNDLESS, exact - _HAIR * (bound == "<")
    return exact, exact if up_to is None else Fraction(up_to)


def time_between(start: date, end: date, unit: Unit) -> Fraction:
    """In whole months where months fit the unit, as birthdays count them."""
    if unit.kind == "calendar" and unit.size >= units.MONTH.size:
        return whole_months(start, end) * units.MONTH.size / unit.size
    if (per_day := units.ratio(units.DAY, unit)) is None:
        raise Rejected("R4", "a date gives no value for this fact")
    return (end - start).days * per_day


def product(first: Part, second: Part) -> Part:
    """A rate times a quantity, in either order: $22 an hour and 40 hours a week make $880 a week."""
    is_reversed = first.measure.percent or (
        first.measure.unit and (second.measure.period == first.measure.unit or second.measure.currencies)
    )
    rate, quantity = (second, first) if is_reversed else (first, second)
    per, unit = rate.measure.period, quantity.measure.unit
    factor = units.ratio(unit, per) if unit and per else Fraction(1, 100 if quantity.measure.percent else 1)
    if factor is None or (rate.measure.currencies and quantity.measure.currencies):
        raise Rejected("R4", f"{first.written} cannot be multiplied by {second.written}")
    corners = [a * b * factor for a in (rate.low, rate.high) for b in (quantity.low, quantity.high)]
    # Hours use up the period of an hourly rate, so the product has theirs.
    timed = rate if per and not (unit or quantity.measure.period) else quantity
    currencies = rate.measure.currencies or quantity.measure.currencies
    return replace(
        timed,
        low=min(corners),
        high=max(corners),
        measure=rate.measure._replace(period=timed.measure.period, currencies=currencies),
        written=f"{first.written} × {second.written}",
        exact=None,
        doubt=first.doubt or second.doubt,
        needs_factor=first.needs_factor and second.needs_factor,
        needs_period=bool(per) or rate.needs_factor,
    )


def total(terms: Sequence[tuple[int, Part]], fact: Fact, asked: Measure) -> Result:
    """The sum of signed parts, each in the fact's own unit and period."""
    # Where the fact names no unit, period or currency, the parts must at least agree with one another.
    measures = [asked, *(part.measure for _, part in terms)]
    wanted = Measure(*(next(filter(None, (each[at] for each in measures)), None) for at in range(3)))  # type: ignore[arg-type]
    low = high = Fraction(0)
    for sign, part in terms:
        converted = [_converted(end, part, fact, wanted) * sign for end in (part.low, part.high)]
        low, high = low + min(converted), high + max(converted)
    (_, first), *others = terms
    only = replace(first, measure=wanted)
    if not others and only.exact is not None and low == high == only.exact:
        value = _typed(low, fact, only) if fact.type == "integer" else only.exact
        if value == only.exact:
            return Result(value)
    sums = " ".join(f"{'+' if sign > 0 else '-'} {part.written}" for sign, part in terms).removeprefix("+ ")
    unit = f" {fact.unit}" if fact.unit else f" a {wanted.period.name}" if wanted.period else ""
    if low == high:
        value = _typed(low, fact, only)
        return Result(value, None, f"{sums} = {value:,}{unit}")
    least, most = (_inward(end, fact, only, up) for end, up in ((low, True), (high, False)))
    if (known := most if least is None else least) is None:
        raise Rejected("R4", "these bounds leave the value open on both sides")
    if least is not None and most is not None and least > most:
        raise Rejected("R3", f"no value of this fact's type lies in {sums}")
    if least == most:
        return Result(known, None, f"{sums} = {known:,}{unit}")
    return Result(known, (least, most), f"{sums} is {show_range(least, most)}{unit}")


def scale_named(unit: str) -> int:
    """1,000 for "USD thousands"."""
    return SCALES[named[1].casefold()] if (named := _SCALE.search(unit)) else scale_noted(unit) or 1


def _converted(number: Fraction, part: Part, fact: Fact, asked: Measure) -> Fraction:
    given = part.measure
    if given.percent and fact.unit in ("fraction", "ratio"):
        return number / 100
    if part.needs_period and asked.period and not given.period:
        raise Rejected("R8", f"{part.written} has no period; give the one that a line states, in its `unit`")
    if not part.needs_factor and (converted := units.convert(number, given, asked)) is not None:
        return converted / scale_named(fact.unit or "")
    if given.currencies is not None and asked.currencies and not given.currencies & asked.currencies:
        raise Rejected("R8", f"{part.written} is in another currency; leave out every answer that needs it")
    raise Rejected("R8", f"{part.written} cannot be put in the fact's unit and period; {_NEEDS_FACTOR}")


def _is_time(fact: Fact, part: Part) -> bool:
    return fact.type == "integer" and bool(part.measure.unit and part.measure.unit.kind in ("calendar", "days"))


def _typed(number: Fraction, fact: Fact, part: Part) -> int | Decimal:
    if fact.type != "integer":
        return in_precision(number) if fact.type == "money" else _trimmed(in_precision(number, _places(number)))
    if _is_time(fact, part):
        return floor(number)  # 18 months is 1 whole year
    if number.denominator > 1 and number == part.exact:
        raise Rejected("R3", f"{part.written} is not a whole number")
    return int(in_precision(number, 0))


def _places(number: Fraction) -> int:
    """Two decimals, or more where two would lose a small number's digits."""
    return next((places for places in range(2, _PLACES) if abs(number) * 10**places >= 10 ** (_DIGITS - 1)), _PLACES)


def _trimmed(number: Decimal) -> Decimal:
    return Decimal(int(number)) if number == int(number) else number.normalize()


def _inward(end: Fraction, fact: Fact, part: Part, up: bool) -> int | Decimal | None:
    """The nearest value of the fact's type that lies within a range. None at an open end."""
    if abs(end) > BOUNDLESS * _HAIR:
        return None
    rounded = ceil if up and not _is_time(fact, part) else floor  # Someone over 18 may be 18 in whole years.
    if fact.type == "integer":
        return rounded(end)
    places = 2 if fact.type == "money" else _PLACES
    inward = in_precision(Fraction(rounded(end * 10**places), 10**places), places)
    return inward if fact.type == "money" else _trimmed(inward)
