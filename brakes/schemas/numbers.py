"""Read a number as people write it: `$52,000`, `1.234,50 €`, `(300)`, `35%`, `40 hours`, `£900 pcm`."""

import re
from decimal import Decimal

from brakes.schemas.fact import Fact
from brakes.schemas.units import CURRENCIES, PERIOD, Measure, measure_asked, period_named, unit_named

_PLAIN = re.compile(r"-?\d+(?:\.(?:\d{1,2}|\d{4,}))?")
_WRITTEN = re.compile(
    r"(?P<before>[^\d.,]*)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]?\d{1,5})?(?P<after>\D*)"
)
_SAME = str.maketrans({"’": "'", "−": "-", "–": "-"})
# Groups of three, or India's 12,34,567, and then the decimals.
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])(?:(?:\d{{3}}(?P=gap))*|(?:\d\d(?P=gap))*)\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}
_WORD = re.compile(r"[^\W\d_]+\$?|[^\s._]")
_MAX_LENGTH = 100


def read_number(text: str, fact: Fact, decimal_mark: str | None) -> Decimal:
    """Raises ValueError with the rest of a sentence that starts with the text."""
    if len(text) > _MAX_LENGTH:
        raise ValueError("is not a number")
    if text.isdecimal() or (decimal_mark != "," and _PLAIN.fullmatch(text)):
        return Decimal(text)
    text = text if text.isascii() else text.translate(_SAME)
    if not (written := _WRITTEN.fullmatch(text)):
        # Excel's accounting format shows zero as `£ -`.
        if text.count("-") == 1 and (signs := _words(text.replace("-", " "))) and CURRENCIES.keys() >= set(signs):
            return _in_unit(Decimal(0), signs, fact)
        raise ValueError("is not a number")
    exponent = written["exponent"] or ""
    number = Decimal(_digits(written["digits"], fact, decimal_mark, grouped=not exponent) + exponent)
    before, after = _words(written["before"]), _words(_without_period(written["after"], fact))
    if "(" in before and ")" in after:
        before[before.index("(")] = "-"
        after.remove(")")
    if fact.type == "money" and after[:1] == ["k"]:
        number, after = number * 1000, after[1:]
    words = before + after
    if len(signs := [word for word in words if word in ("-", "+")]) == 1 and "+" not in after:
        words.remove(signs[0])
        number = number.copy_negate() if signs == ["-"] and number else number
    return _in_unit(number, words, fact) if words else number


def currencies_named(text: str) -> dict[str, frozenset[str]]:
    """Each sign or name of a currency in the text, and the currencies that it could mean."""
    return {word: CURRENCIES[word] for word in _words(text) if word in CURRENCIES}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("/", " per "))


def _asked(fact: Fact) -> Measure:
    return measure_asked("", fact.question, fact.unit)


def _without_period(text: str, fact: Fact) -> str:
    """`a month`, `pcm` and `/mo` add nothing where the fact is asked for by the month."""
    period = text and re.search(PERIOD, text, re.IGNORECASE)
    if period and period_named(period[0]) == _asked(fact).period:
        return text[: period.start()] + text[period.end() :]
    return text


def _digits(digits: str, fact: Fact, decimal_mark: str | None, *, grouped: bool) -> str:
    readings = {}
    for mark in decimal_mark or ".,":
        if (match := _DIGITS[mark].fullmatch(digits)) and (grouped or not match["gap"]):
            whole = match[1].replace(match["gap"], "") if match["gap"] else match[1]
            readings[mark] = f"{whole or 0}.{match[3]}" if match[3] else whole
    if not readings:
        raise ValueError("is not a number" + (f" with the decimal mark {decimal_mark!r}" if decimal_mark else ""))
    # Nobody writes an amount or a count as 52,000 to mean 52. Programs do write 1.234 for both.
    if len(set(readings.values())) == 1 or ("," in digits and fact.type != "number"):
        return next(iter(readings.values()))
    raise ValueError(
        f"is ambiguous: pass --decimal-mark . to read it as {readings['.']}, or --decimal-mark , for {readings[',']}"
    )


def _in_unit(number: Decimal, words: list[str], fact: Fact) -> Decimal:
    """Words beside a number may repeat the fact's unit. Any others could change its meaning."""
    unit = _words(fact.unit or "")
    if words in (["%"], ["percent"]) and fact.type != "money":
        if {"%", "percent", "percentage"} & set(unit or _words(fact.question)):
            return number
        if {"fraction", "ratio"} & set(unit):
            return number / 100
        raise ValueError(
            f"is ambiguous: give the fact `unit: percent` to read it as {number}, "
            f"or `unit: fraction` for {number / 100}"
        )
    if (
        fact.type != "money"
        and words[1:] in ([], ["old"])
        and (given := unit_named(words[0]))
        and given == _asked(fact).unit
    ):
        return number
    named = [CURRENCIES[word] for word in words if word in CURRENCIES]
    expected = [CURRENCIES[word] for word in unit if word in CURRENCIES]
    if named and expected and not frozenset.intersection(*named, *expected):
        raise ValueError(f"is in another currency than the fact's unit, {fact.unit}; convert it")
    said, meant = ([word.removesuffix("s") for word in each if word not in CURRENCIES] for each in (words, unit))
    if said == meant[: len(said)] and (not named or expected or not unit or fact.type == "money"):
        return number
    raise ValueError(f"is not a number of {fact.unit}" if fact.unit else "is not a plain number")
