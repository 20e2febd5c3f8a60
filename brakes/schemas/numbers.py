"""Read a cell or an answer that is one number: `$52,000`, `1.234,50 €`, `(300)`, `35%`, `40 hours`, `£310 pw`."""

import re
from decimal import Decimal
from fractions import Fraction

from brakes.schemas.fact import Fact
from brakes.text.amounts import Amount, find_amounts
from brakes.text.currencies import CURRENCY
from brakes.text.patterns import deferred
from brakes.text.units import convert

_PLAIN = deferred(r"-?\d+(?:\.(?:\d{1,2}|\d{4,}))?")
_ACCOUNTING_ZERO = deferred(rf"(?:{CURRENCY})\s*[-–]|[-–]\s*(?:{CURRENCY})", re.IGNORECASE)  # Excel's `£ -`
_WORD = deferred(r"[^\W\d_]+|[^\s._+]")
_MAX_LENGTH = 100


def read_number(text: str, fact: Fact, decimal_mark: str | None) -> Decimal:
    """Raises ValueError with the rest of a sentence that starts with the text."""
    if len(text) > _MAX_LENGTH:
        raise ValueError("is not a number")
    if text.isdecimal() or (decimal_mark != "," and _PLAIN.fullmatch(text)):
        return Decimal(text)
    text = re.sub("[-–]", "0", text) if _ACCOUNTING_ZERO.fullmatch(text) else text
    text = re.sub(r"\A([-−–])\s+", r"\1", " ".join(text.split()))
    amounts = [each for each in find_amounts(text) if not each.implied or text.casefold() == "nil"]
    if len(amounts) != 1 or amounts[0].up_to is not None:
        raise ValueError("is not a number")
    [amount] = amounts
    words = _words(f"{text[: amount.start]} {text[slice(*amount.gap or (0, 0))]} {text[amount.end :]}")
    if any(map(str.isdecimal, words)):
        raise ValueError("is not a number")
    return _in_unit(_number(amount, fact, decimal_mark), amount, words, fact)


def in_precision(number: Fraction, places: int = 2) -> Decimal:
    """A calculated number as people write it: whole if it is, and else to the cent."""
    if number.denominator == 1:
        return Decimal(number.numerator)
    rounded = int(abs(number) * 10**places + Fraction(1, 2))
    return Decimal(rounded if number > 0 else -rounded).scaleb(-places)


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(text.casefold().replace("/", " per "))]


def _number(amount: Amount, fact: Fact, decimal_mark: str | None) -> Decimal:
    readings = amount.numeral.readings
    if decimal_mark:
        if decimal_mark not in readings:
            raise ValueError(f"is not a number with the decimal mark {decimal_mark!r}")
        return readings[decimal_mark]
    likely, *other = amount.numbers
    # Nobody writes an amount or a count as 52,000 to mean 52. Programs do write 1.234 for both.
    if not other or (abs(readings["."]) > abs(readings[","]) and fact.type != "number"):
        return likely
    raise ValueError(
        f"is ambiguous: pass --decimal-mark . to read it as {readings['.']}, or --decimal-mark , for {readings[',']}"
    )


def _in_unit(number: Decimal, amount: Amount, words: list[str], fact: Fact) -> Decimal:
    """Other words beside a number may repeat the fact's unit. Any more could change its meaning."""
    given, asked = amount.measure, fact.measure()
    if given.percent and fact.type != "money" and not (words or amount.bound):
        if asked.percent:
            return number
        if fact.unit in ("fraction", "ratio"):
            return number / 100
        raise ValueError(
            f"is ambiguous: give the fact `unit: percent` to read it as {number}, "
            f"or `unit: fraction` for {number / 100}"
        )
    if given.unit and given.currencies:  # "pounds"
        given = given._replace(currencies=None) if asked.unit else given._replace(unit=None)
    if given.currencies is not None and not given.currencies & (asked.currencies or given.currencies):
        raise ValueError(f"is in another currency than the fact's unit, {fact.unit or 'as asked'}; convert it")
    fits = (
        set(words) <= {*_words(fact.unit or ""), *(["old"] if given.unit else [])}
        and not (amount.bound or given.percent)
        and (not given.unit or asked.unit)
        and (not given.period or asked.period)
        and (not given.currencies or fact.type == "money" or asked.currencies or not fact.unit)
    )
    if fits and (given.unit or asked.unit, given.period or asked.period) == (asked.unit, asked.period):
        return number
    # A length of time is left alone: whether 18 months count as 1 year or as 1.5 is the policy's to say.
    converts = fits and given.unit in (None, asked.unit) and abs(number.adjusted()) < _MAX_LENGTH
    if converts and (converted := convert(Fraction(number), given, asked)) is not None:
        return in_precision(converted)
    raise ValueError(f"is not a number of {fact.unit}" if fact.unit else "is not a plain number")
