"""Find the numbers and dates in running text. What they measure is left to `quantities`."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(_SMALL.split())} | {
    word: 10 * at for at, word in enumerate(_TENS.split(), 2)
}
_SCALES = {
    word: size
    for words, size in {
        "dozen": 12,
        "hundred": 100,
        "thousand grand k": 10**3,
        "lakh": 10**5,
        "million mn m": 10**6,
        "crore": 10**7,
        "billion bn": 10**9,
    }.items()
    for word in words.split()
}
_SCALE = "(?:dozen|hundred|thousand|grand|lakh|crore|million|billion)"
_DIGIT_WORD = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[-\s](?:{_DIGIT_WORD})\b)?|{_SMALL.replace(' ', '|')})\b"
_NUMERAL = re.compile(
    rf"""(?:
        (?P<digits>(?<!\d)(?:\d{{1,3}}(?:[ \xa0\u2009\u202f]\d{{3}}(?![\d/:-]))+|(?<![\w.])\.\d+|\d+)(?:[.,'’/:–-]\d+)*)
        (?:\s?(?P<scale>{_SCALE}|k|mn|bn|m)s?\b)?
      | \b(?P<words>(?:{_BELOW_100}|(?:half\s)?a(?=\s{_SCALE}\b))
        (?:(?:[-\s]{_SCALE}\b){{1,2}}(?:,?\s(?:and\s)?{_BELOW_100})?){{0,6}})
    )(?P<half>\sand\sa\shalf\b|\s?½|\s1/2\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_POINT = re.compile(r"(?:\d*|\d{1,3}(?:(?:,\d\d)*,\d{3}|(?:[, '’]\d{3})+))(?:\.\d+)?")
_COMMA = re.compile(r"\d+,\d\d?|[1-9]\d{0,2}(?:[. '’]\d{3})+(?:,\d\d?)?")
_OUT_OF = re.compile(r"(\d+(?:\.\d+)?)/(?:[45]\.0|10|\d{3})")
_MAX_LENGTH = 40

_MONTHS = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_MONTH = rf"{_MONTHS}\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?<![\w$£€])(?<!\d[.,/])(?:
        \d{{4}}[-/.]\d\d?[-/.]\d\d?(?!\d) | \d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:\d{{4}}|\d\d)\b
      | {_DAY}[-/]{_MONTH}[-/](?:\d{{4}}|\d\d)\b | \d\d?{_MONTHS}\d{{4}}\b
      | {_DAY}\s{{0,3}}(?:(?:day\s)?of\s)?(?!(?-i:may)\s[a-z]){_MONTH}(?:,?\s{{1,3}}\d{{4}}\b)?
      | {_MONTH}\s{{1,3}}(?:(?:the\s)?{_DAY}\b(?![.,]\d{{1,3}}\b)(?:,?\s{{0,3}}\d{{4}}\b)?|\d{{4}}\b)
    )""",
    re.IGNORECASE | re.VERBOSE,
)


class Numeral(NamedTuple):
    start: int
    end: int
    values: tuple[Decimal, ...]  # the likelier first, where the spelling has two readings


def find_dates(text: str) -> list[tuple[int, int]]:
    """Where dates stand, whole ones and those such as "March 2024"."""
    return [match.span() for match in _DATE.finditer(text)]


def find_numerals(text: str, *, money: bool) -> Iterator[Numeral]:
    """Numbers in digits or words. The digits of a time, a range or a code such as 12-345 are none."""
    for match in _NUMERAL.finditer(text):
        half = Decimal("0.5") if match["half"] else 0
        if match["words"]:
            yield Numeral(*match.span(), (_spelled(match["words"]) + half,))
            continue
        digits, scale = match["digits"], (match["scale"] or "").casefold()
        if len(digits) > _MAX_LENGTH:
            continue
        if scale == "m" and not money:  # metres
            yield Numeral(*match.span("digits"), _readings(digits, money))
        elif readings := _readings(digits, money and not scale):
            yield Numeral(*match.span(), tuple(each * _SCALES.get(scale, 1) + half for each in readings))
        elif all(map(str.isdecimal, digits.split(","))):  # cells of a comma-separated row
            for cell in re.finditer(r"\d+", digits):
                yield Numeral(match.start() + cell.start(), match.start() + cell.end(), (Decimal(cell[0]),))


def _readings(digits: str, money: bool) -> tuple[Decimal, ...]:
    digits = re.sub(r"\s", " ", digits)
    if score := _OUT_OF.fullmatch(digits):
        return (Decimal(score[1]),)
    point = (Decimal(re.sub(r"[, '’]", "", digits)),) if _POINT.fullmatch(digits) else ()
    comma = (Decimal(re.sub(r"[. '’]", "", digits).replace(",", ".")),) if _COMMA.fullmatch(digits) else ()
    # No amount of money has three decimals, so 48.000 is forty-eight thousand.
    return (comma or point) if money else tuple(dict.fromkeys(point + comma))


def _spelled(words: str) -> Decimal:
    total = group = Decimal(0)
    for word in re.findall(r"\w+", words.casefold()):
        if word in _WORDS:
            group += _WORDS[word]
        elif word == "half":
            group = Decimal("0.5")
        elif _SCALES.get(word, 0) >= 1000:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
        elif word in _SCALES:
            group = (group or Decimal(1)) * _SCALES[word]
    return total + group
