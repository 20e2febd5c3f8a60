"""Dates as people write them. One that could be two different days is never guessed."""

import calendar
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]
Allowed = Callable[[date], bool]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTH_BY_NAME = {name[:end]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}
_MONTHS = f"(?:{'|'.join(sorted(_MONTH_BY_NAME, key=len, reverse=True))})"
_MONTH = rf"{_MONTHS}(?![a-z])\.?"
_DAY = r"\d\d?\s?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_TIME = r"\d\d?:\d\d"
_DATE = re.compile(
    rf"""(?<![\d$£€])(?<!\d[.,/])(?:
        \d{{4}}(?P<dash>[-/.])\d\d?(?P=dash)\d\d?(?!\d)
      | \d\d?\s?(?P<mark>[-/.])\s?\d\d?\s?(?P=mark)\s?(?:\d{{4}}|\d\d)(?={_TIME}|(?![.,/]?\d))
      | {_DAY}[-/.]{_MONTHS}[-/.](?:\d{{4}}|\d\d)(?!\d) | \d\d?{_MONTHS}(?:\d{{4}}|\d\d)(?!\d)
      | {_DAY}\.?\s{{0,3}}(?:(?:day\s+)?of\s+)?(?!(?-i:may)\s[a-z]){_MONTH}
        (?:\s?,?\s{{0,3}}\d{{4}}(?!\d)|\s'?\d\d(?=\s{_TIME}|\s*(?:\Z|[|.]\s|to\b)))?
      | (?<![a-z]){_MONTH}\s{{0,3}}(?:(?:the\s)?{_DAY}\b(?![.,]\d{{1,3}}\b)(?:\s?,?\s{{0,3}}\d{{4}}\b)?
        |(?:,\s?|of\s)?\d{{4}}\b)
      | (?<![\w/-])\d\d?/{_YEAR}(?![\w/])
      | (?:(?<=\bin\s)|(?<=\bsince\s)|(?<=\buntil\s)|(?<=\bduring\s)|(?<=\byear\s)){_YEAR}(?![\w%]|[.,]\d)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_PART = re.compile(rf"\d+|{_MONTHS}(?![a-z])", re.IGNORECASE)
_AROUND = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+)?(?P<date>.*?)\.?"
    rf"(?:[t,\s]+{_TIME}[\d:.,]*\s*(?:[ap]m)?\s*(?:z|utc|gmt)?(?:[-+][\d:]+)?)?",
    re.IGNORECASE | re.DOTALL,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}")
_SERIAL = re.compile(r"\d{5}(?:\.\d+)?")
_NOT_A_DATE = "is not a date; write it as YYYY-MM-DD"


class WrittenDate(NamedTuple):
    start: int
    end: int
    parts: tuple[str, ...]  # its numbers and its month's name, as they stand

    def days(self, order: DateOrder | None, allowed: Allowed) -> list[date]:
        """Each day that a whole date could be, the day-first reading before the other."""
        if len(self.parts) != 3:
            return []
        readings = _readings(*self.parts, order=order)
        return list(dict.fromkeys(day for reading in readings for day in _days(*reading, allowed)))

    @property
    def stretch(self) -> tuple[date, date] | None:
        """The first and last day of a rough date, such as "April 2018" or "in 2018"."""
        *month, year = self.parts
        if len(month) > 1 or len(year) != 4 or not year.isdecimal():
            return None
        first, last = (int(_MONTH_BY_NAME.get(month[0], month[0])),) * 2 if month else (1, 12)
        with suppress(ValueError):
            return date(int(year), first, 1), date(int(year), last, calendar.monthrange(int(year), last)[1])
        return None


def find_dates(text: str) -> Iterator[WrittenDate]:
    """Whole dates, rough ones, and those with no year."""
    for match in _DATE.finditer(text):
        yield WrittenDate(*match.span(), tuple(_PART.findall(match[0].casefold())))


def read_date(text: str, order: DateOrder | None, allowed: Allowed) -> date:
    """A text that is one date. Raises ValueError with the rest of a sentence that starts with the text."""
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    if _SERIAL.fullmatch(text):
        raise ValueError("is not a date; if it is a spreadsheet's number for one, format that column as dates")
    bare = around["date"] if len(text) <= 100 and (around := _AROUND.fullmatch(text)) else ""
    # On its own, "25 03 2026" can only be a date, which it need not be within a sentence.
    if not bare or re.sub(rf"(?i){_MONTHS}|(?<=\d)(?:st|nd|rd|th)|\b(?:of|the)\b|[-/.,\s\d]", "", bare):
        raise ValueError(_NOT_A_DATE)
    days = WrittenDate(0, len(bare), tuple(_PART.findall(bare.casefold()))).days(order, allowed)
    if len(days) == 1:
        return days[0]
    if not days:
        raise ValueError(f"is not a date in {order} order" if order and text[0].isdigit() else _NOT_A_DATE)
    if min(days).year != max(days).year:
        raise ValueError(
            f"is ambiguous: it could be in {min(days).year} or {max(days).year}; "
            "write the whole year, or give the fact a min or max that settles it"
        )
    raise ValueError(f"is ambiguous: pass --date-order dmy to read it as {days[0]}, or --date-order mdy for {days[1]}")


def _readings(first: str, second: str, third: str, *, order: DateOrder | None) -> list[tuple[str, str, str]]:
    """Each year, month and day that the three parts could be."""
    if first in _MONTH_BY_NAME:
        return [(third, first, second)]
    if len(first) == 4:
        return [(first, second, third)]
    dmy, mdy = (third, second, first), (third, first, second)
    return [dmy] if second in _MONTH_BY_NAME or order == "dmy" else [mdy] if order else [dmy, mdy]


def _days(year: str, month: str, day: str, allowed: Allowed) -> list[date]:
    days = []
    for whole_year in {2: (f"19{year}", f"20{year}"), 4: (year,)}.get(len(year), ()):
        with suppress(ValueError, OverflowError):
            days.append(date(int(whole_year), int(_MONTH_BY_NAME.get(month, month)), int(day)))
    return [each for each in days if allowed(each)] or days[-1:]
