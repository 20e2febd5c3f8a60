"""The units that a fact is asked in, and those that a text gives."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_DOLLARS = frozenset({"usd", "cad", "aud", "nzd", "sgd", "hkd", "mxn"})
_CODES = _DOLLARS | {"eur", "gbp", "jpy", "cny", "inr", "chf", "sek", "nok", "dkk", "pln", "brl", "zar", "krw"}
_NAMES = {"pesos": "mxn", "rupees": "inr", "rs": "inr", "yen": "jpy", "yuan": "cny", "francs": "chf", "rand": "zar"}
CURRENCIES = {
    **{name: frozenset({code}) for name, code in _NAMES.items()},
    **{code: frozenset({code}) for code in _CODES},
    **dict.fromkeys(("$", "dollar", "dollars"), _DOLLARS),
    **dict.fromkeys(("€", "euro", "euros"), frozenset({"eur"})),
    **dict.fromkeys(("£", "pound", "pounds"), frozenset({"gbp"})),
    "us$": frozenset({"usd"}),
    "r$": frozenset({"brl"}),
    "¥": frozenset({"jpy", "cny"}),
    "₹": frozenset({"inr"}),
    "₩": frozenset({"krw"}),
    "kr": frozenset({"sek", "nok", "dkk"}),
    "zł": frozenset({"pln"}),
}


class Unit(NamedTuple):
    """Units convert only within one scale: a year has 12 months, but no fixed number of working hours."""

    scale: str
    size: Fraction


def _scale(name: str, sizes: dict[str, int]) -> dict[str, Unit]:
    return {word: Unit(name, Fraction(size)) for words, size in sizes.items() for word in words.split()}


_UNITS = {
    **_scale("calendar", {"decade": 1560, "year yr yo annum": 156, "quarter": 39, "month mo mth": 13}),
    **_scale("calendar", {"fortnight": 6, "week wk": 3}),
    **_scale("days", {"day night": 1}),
    **_scale("clock", {"hour hr h": 60, "minute min": 1}),
    **_scale("metric length", {"kilometre kilometer km": 100_000, "metre meter": 100, "centimetre centimeter cm": 1}),
    **_scale("length", {"mile mi": 63_360, "foot feet ft": 12, "inch inche": 1}),
    **_scale("metric weight", {"tonne": 1_000_000, "kilogram kilo kg": 1000, "gram": 1}),
    **_scale("weight", {"pound lb": 16, "ounce oz": 1}),
}
YEAR, MONTH, WEEK, DAY = (_UNITS[word] for word in ("year", "month", "week", "day"))
_ADVERBS = {
    r"(?:semi|twice)[-\s]?monthly|twice\s(?:a|per)\smonth": Unit("calendar", MONTH.size / 2),
    r"bi-?weekly|fortnightly|every\s(?:two|2|other)\sweeks?": _UNITS["fortnight"],
    r"every\s(?:four|4)\sweeks|four-weekly": Unit("calendar", WEEK.size * 4),
    r"annual(?:ly|i[sz]ed)?|yearly|p\.a\b|pa": YEAR,
    r"quarterly": _UNITS["quarter"],
    r"monthly|pcm|p/m": MONTH,
    r"weekly|pw|p/w": WEEK,
    r"daily": DAY,
    r"hourly": _UNITS["hour"],
}
UNIT = rf"(?:{'|'.join(_UNITS)})s?\b"
_TIME = "|".join(word for word, unit in _UNITS.items() if unit.scale in ("calendar", "days", "clock"))
PERIOD = rf"(?:\b(?:{'|'.join(_ADVERBS)})|(?:\b(?:an?|per|each|every)\s(?:calendar\s)?|/\s?)(?:{_TIME}))\b"
CURRENCY = "|".join(
    rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word[0].isalpha() else re.escape(word)
    for word in sorted(CURRENCIES, key=len, reverse=True)
)
_ASKED_UNIT = re.compile(rf"(?:how many (?:\w+ )??|number of |\bin (?=\w+s\b)|\()({UNIT})")


class Measure(NamedTuple):
    unit: Unit | None = None
    period: Unit | None = None
    currencies: frozenset[str] | None = None
    percent: bool = False


def unit_named(word: str) -> Unit | None:
    return _UNITS.get(word.casefold().removesuffix("s"))


def period_named(words: str) -> Unit | None:
    """The period of words that match PERIOD."""
    named = (unit for pattern, unit in _ADVERBS.items() if re.fullmatch(pattern, words, re.IGNORECASE))
    return next(named, None) or unit_named(re.split(r"[\s/]", words)[-1])


def currencies_in(text: str) -> frozenset[str] | None:
    """The currencies that the signs and names in a text could all mean: `$` is any dollar."""
    named = [CURRENCIES[word] for word in re.findall(CURRENCY, text.casefold())]
    return frozenset.intersection(*named) if named else None


def ratio(given: Unit, wanted: Unit) -> Fraction | None:
    """How many of the wanted unit make one of the given."""
    if given.scale == wanted.scale:
        return given.size / wanted.size
    return {(WEEK, DAY): Fraction(7), (DAY, WEEK): Fraction(1, 7), (YEAR, DAY): Fraction(365)}.get((given, wanted))


@lru_cache(maxsize=1024)
def measure_asked(name: str, question: str, unit: str | None) -> Measure:
    """What a fact is measured in: its unit says so, or else its question or its name."""
    name, question, unit = name.replace("_", " ").casefold(), question.casefold(), (unit or "").casefold()
    period = next(filter(None, (re.search(PERIOD, text) for text in (unit, question, name))), None)
    return Measure(
        unit=_unit_asked(name, question, re.sub(PERIOD, "", unit)),
        period=period_named(period[0]) if period else None,
        currencies=currencies_in(unit) or currencies_in(f"{name} {question}") or None,
        percent=bool(re.search(r"%|percent|\bpct\b", unit or f"{name} {question}")),
    )


def _unit_asked(name: str, question: str, unit: str) -> Unit | None:
    if unit.strip():
        return next(filter(None, map(unit_named, re.findall(r"\w+", unit))), None)
    if asked := _ASKED_UNIT.search(question):
        return unit_named(asked[1])
    if "how many" in question:
        return None
    if named := re.search(rf"(?<!\d )(?<!last )(?<!past )\b(?=\w+s\b){UNIT}", name):
        return unit_named(named[0])
    return YEAR if re.search(r"\bhow old\b|\bage\b", f"{name} {question}") else None
