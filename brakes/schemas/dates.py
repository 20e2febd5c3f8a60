"""Read a date as people write it, and refuse one that could be two different days."""

import re
from contextlib import suppress
from datetime import date
from typing import Literal

from brakes.schemas.fact import Fact

DateOrder = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_BY_NAME = {name[:end]: str(at) for at, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_GAP = r"(?:\s+of\s+|[-/.,\s]+)"
_WRITTEN = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+)?{_PART}{_GAP}{_PART}{_GAP}{_PART}\.?"
    r"(?:[t,\s]+\d\d?:\d\d[\d:.,]*\s*(?:[ap]m)?\s*(?:z|utc|gmt)?(?:[-+][\d:]+)?)?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}")
_SERIAL = re.compile(r"\d{5}(?:\.\d+)?")
_NOT_A_DATE = "is not a date; write it as YYYY-MM-DD"


def read_date(text: str, fact: Fact, order: DateOrder | None) -> date:
    """Raises ValueError with the rest of a sentence that starts with the text. A time of day is left out."""
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    if _SERIAL.fullmatch(text):
        raise ValueError("is not a date; if it is a spreadsheet's number for one, format that column as dates")
    if len(text) > 100 or not (written := _WRITTEN.fullmatch(text.casefold())):
        raise ValueError(_NOT_A_DATE)
    readings = _readings(written[1], written[2], written[3], order)
    days = sorted({day for year, month, number in readings for day in _days(year, month, number, fact)})
    if len(days) == 1:
        return days[0]
    if not days:
        raise ValueError(f"is not a date in {order} order" if order and text[0].isdigit() else _NOT_A_DATE)
    if days[0].year != days[-1].year:
        raise ValueError(
            f"is ambiguous: it could be in {days[0].year} or {days[-1].year}; "
            "write the whole year, or give the fact a min or max that settles it"
        )
    [dmy], [mdy] = (_days(*reading, fact) for reading in readings)
    raise ValueError(f"is ambiguous: pass --date-order dmy to read it as {dmy}, or --date-order mdy for {mdy}")


def _readings(first: str, second: str, third: str, order: DateOrder | None) -> list[tuple[str, str, str]]:
    """Each year, month and day that the three parts could be."""
    if first in _MONTH_BY_NAME:
        return [(third, _MONTH_BY_NAME[first], second)]
    month = _MONTH_BY_NAME.get(second, second)
    if len(first) == 4:
        return [(first, month, third)]
    dmy, mdy = (third, month, first), (third, first, second)
    return [dmy] if second in _MONTH_BY_NAME or order == "dmy" else [mdy] if order else [dmy, mdy]


def _days(year: str, month: str, day: str, fact: Fact) -> list[date]:
    days = []
    for whole_year in {2: (f"19{year}", f"20{year}"), 4: (year,)}.get(len(year), ()):
        with suppress(ValueError):
            days.append(date(int(whole_year), int(month), int(day)))
    return [each for each in days if fact.in_bounds(each)] or days[-1:]
