"""The arithmetic that turns quoted parts into a fact's value. A model points, and this computes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from brakes.rules.lines import Line
from brakes.rules.simplify import BOUNDLESS, whole_months
from brakes.schemas.fact import Fact, Value
from brakes.schemas.numbers import in_precision
from brakes.text import units
from brakes.text.amounts import Bound
from brakes.text.units import Measure, Unit

_HAIR = Fraction(1, 10**9)  # turns "over 40" into "at least a little more than 40"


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
    rate, quantity = (
        (second, first) if first.measure.unit and second.measure.period == first.measure.unit else (first, second)
    )
    per, unit = rate.measure.period, quantity.measure.unit
    factor = units.ratio(unit, per) if unit and per else Fraction(1)
    if factor is None or (rate.measure.currencies and quantity.measure.currencies):
        raise Rejected("R4", f"{first.written} cannot be multiplied by {second.written}")
    corners = [a * b * factor for a in (rate.low, rate.high) for b in (quantity.low, quantity.high)]
    period = quantity.measure.period if per and (unit or quantity.measure.period) else per or quantity.measure.period
    measure = rate.measure._replace(period=period, currencies=rate.measure.currencies or quantity.measure.currencies)
    written = f"{first.written} × {second.written}"
    return replace(first, low=min(corners), high=max(corners), measure=measure, written=written, exact=None)


def total(terms: Sequence[tuple[int, Part]], fact: Fact, asked: Measure) -> Result:
    """The sum of signed parts, each in the fact's own unit and period."""
    low = high = Fraction(0)
    for sign, part in terms:
        # Where the fact names no unit, period or currency, the parts must at least agree with one another.
        first = terms[0][1].measure
        wanted = Measure(*(asked[at] or first[at] for at in range(3)))  # type: ignore[arg-type]
        ends = [_converted(end, part, fact, wanted) * sign for end in (part.low, part.high)]
        low, high = low + min(ends), high + max(ends)
    (sign, only), *others = terms
    if not others and only.exact is not None and low == high == only.exact:
        return Result(_typed(low, fact, only) if fact.type == "integer" else only.exact)
    sums = " ".join(f"{'+' if sign > 0 else '-'} {part.written}" for sign, part in terms).removeprefix("+ ")
    unit = f" {fact.unit}" if fact.unit else f" a {asked.period.name}" if asked.period else ""
    least, most = (None if abs(end) > BOUNDLESS / 10**9 else end for end in (low, high))
    if least is not None and low == high:
        value = _typed(low, fact, only)
        return Result(value, None, f"{sums} = {value:,}{unit}")
    ends = [None if end is None else _inward(end, fact, only, up) for end, up in ((least, True), (most, False))]
    if ends[0] == ends[1]:
        if ends[0] is None:
            raise Rejected("R4", "these bounds leave the value open on both sides")
        return Result(ends[0], None, f"{sums} = {ends[0]:,}{unit}")
    shown = " and ".join(
        f"at {word} {end:,}" for word, end in zip(("least", "most"), ends, strict=True) if end is not None
    )
    return Result(next(end for end in ends if end is not None), (ends[0], ends[1]), f"{sums} is {shown}{unit}")


def _converted(number: Fraction, part: Part, fact: Fact, asked: Measure) -> Fraction:
    given = part.measure
    if given.percent and fact.unit in ("fraction", "ratio"):
        return number / 100
    if (converted := units.convert(number, given, asked)) is not None:
        return converted
    if given.currencies is not None and asked.currencies and not given.currencies & asked.currencies:
        raise Rejected("R4", f"{part.written} is in another currency; leave it out")
    raise Rejected("R4", f"{part.written} cannot be put in the fact's unit; add what it is multiplied by, as `times`")


def _is_time(fact: Fact, part: Part) -> bool:
    return fact.type == "integer" and bool(part.measure.unit and part.measure.unit.kind in ("calendar", "days"))


def _typed(number: Fraction, fact: Fact, part: Part) -> int | Decimal:
    if fact.type != "integer":
        return in_precision(number)
    if _is_time(fact, part):
        return floor(number)  # 18 months is 1 whole year
    if number.denominator > 1 and number == part.exact:
        raise Rejected("R3", f"{part.written} is not a whole number")
    return int(in_precision(number, 0))


def _inward(end: Fraction, fact: Fact, part: Part, up: bool) -> int | Decimal:
    """The nearest value of the fact's type that lies within a range."""
    rounded = ceil if up and not (_is_time(fact, part) and end - floor(end) > _HAIR) else floor
    return rounded(end) if fact.type == "integer" else in_precision(Fraction(rounded(end * 100), 100))
