"""Turn what people type for a fact into its typed value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from brakes.schemas.fact import Fact, Value
from brakes.schemas.numbers import read_number
from brakes.text.dates import DateOrder, read_date
from brakes.text.words import NO_VALUE
from brakes.wording import excerpt, suggest

Fold = Callable[[str], str]

MAX_DIGITS = 30
MAX_ITEMS = 1_000
UNCALCULATED = "#UNCALCULATED!"

# fmt: off
_TRUTH = (
    dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "on", "✓", "✔", "ja", "oui", "sí", "wahr", "vrai"), True)
    | dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "off", "nein", "non", "falsch", "faux"), False)
)
# fmt: on
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_SPACES = dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " ")
# NFKC would do this too, but it also turns 10² into 102.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_SEPARATORS = re.compile(r"(?<=\w)[-–_\s]+(?=\w)")
SPREADSHEET_ERRORS = {
    UNCALCULATED: "has a formula that was never calculated; open the workbook and save it",
    **{
        error: f"has the error {error}; correct the formula"
        for error in ("#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
    },
}


@dataclass(frozen=True)
class Conventions:
    """Settles spellings that can be read two ways. Without it they are refused."""

    date_order: DateOrder | None = None
    decimal_mark: Literal[".", ","] | None = None


UNSTATED = Conventions()
AS_STORED = Conventions(decimal_mark=".")  # how Brakes itself writes a value


class Formatted(str):
    """A spreadsheet's number with the sign that its format shows. Its decimal mark is a point in every country."""

    __slots__ = ()


def parse_value(fact: Fact, raw: object, conventions: Conventions = UNSTATED) -> Value | None:
    """The fact's value, or None where it is missing. Raises ValueError with the cause."""
    if raw is None:
        return None
    try:
        value = _READERS[fact.type](fact, raw, conventions)
    except ValueError as error:
        # Looked at last, so that a choice named "unknown" stays a choice and good values pay nothing.
        if is_missing(raw):
            return None
        if isinstance(raw, str) and raw in SPREADSHEET_ERRORS:
            raise ValueError(SPREADSHEET_ERRORS[raw]) from None
        shown = "a huge number" if isinstance(raw, int) and raw.bit_length() > 200 else excerpt(repr(_plain(raw)))
        raise ValueError(f"{shown} {error}") from None
    if value is None or (fact.min is None and fact.max is None) or fact.in_bounds(value):
        return value
    limits = (f"{word} {bound}" for word, bound in (("at least", fact.min), ("at most", fact.max)) if bound is not None)
    raise ValueError(f"{value} is out of range; the policy allows {' and '.join(limits)}")


def is_missing(raw: object) -> bool:
    """Whether this is one of the ways in which people and programs write "no value"."""
    if isinstance(raw, str):
        return tidy(raw).casefold() in NO_VALUE
    if isinstance(raw, Decimal):
        return raw.is_nan()
    return raw is None or (isinstance(raw, float | date) and raw != raw)


def tidy(text: str) -> str:
    """Without outer spaces or invisible marks, and with one form of each accent and space."""
    return text.strip() if text.isascii() else normalize("NFC", text).translate(_INVISIBLE).translate(_SPACES).strip()


def as_text(raw: object) -> str:
    """A single value as a person sees it: the 1001 that a spreadsheet holds as a float has no `.0`."""
    if isinstance(raw, str):
        return tidy(raw)
    if isinstance(raw, list | tuple | dict | set | bytes):
        raise ValueError("is not a single value")
    return str(raw).removesuffix(".0")


def _narrow(raw: object) -> str:
    """With full-width letters and digits as ordinary ones."""
    text = raw.strip() if type(raw) is str else as_text(raw)
    return text if text.isascii() else tidy(text).translate(_NARROW)


def _plain(raw: object) -> object:
    return str(raw) if isinstance(raw, date | Decimal) else raw


def _boolean(fact: Fact, raw: object, conventions: Conventions) -> bool:
    if raw is True or raw is False:
        return raw
    if (truth := _TRUTH.get(_narrow(raw).casefold().removesuffix("."))) is None:
        raise ValueError("is not yes or no")
    return truth


def _number(fact: Fact, raw: object, conventions: Conventions) -> Decimal:
    if type(raw) is Decimal:
        number = raw
    elif isinstance(raw, str):
        number = read_number(_narrow(raw), fact, "." if type(raw) is Formatted else conventions.decimal_mark)
    elif type(raw) is int:
        number = Decimal(raw)
    elif type(raw) is float:
        # Through text, so that 0.1 is 0.1.
        number = Decimal(str(raw).removesuffix(".0"))
    elif hasattr(raw, "__float__"):
        # NumPy's numbers. True and False come here too, and their text is no number.
        number = read_number(as_text(raw), fact, ".")
    else:
        raise ValueError("is not a number")
    if not number.is_finite():
        raise ValueError("is not a number")
    if not -MAX_DIGITS <= number.adjusted() < MAX_DIGITS:
        raise ValueError(f"is out of range; a number may have {MAX_DIGITS} digits on each side of the point")
    return number


def _integer(fact: Fact, raw: object, conventions: Conventions) -> int:
    if type(raw) is int and raw.bit_length() < 64:
        return raw
    if type(raw) is str and raw.isdecimal() and len(raw) < 19:
        return int(raw)
    number = _number(fact, raw, conventions)
    if number != (whole := int(number)):
        raise ValueError("is not a whole number; correct it, or give the fact `type: number`")
    return whole


def _date(fact: Fact, raw: object, conventions: Conventions) -> date:
    if type(raw) is date:
        return raw
    return read_date(_narrow(raw), conventions.date_order, fact.in_bounds)


def _choice(fact: Fact, raw: object, conventions: Conventions) -> str:
    if type(raw) is str and raw in fact.choices:
        return raw
    text = _narrow(raw)
    for fold, choices in _folded_choices(fact.choices):
        if (choice := choices.get(fold(text))) is not None:
            return choice
    raise ValueError("is not a choice" + ("" if is_missing(raw) else suggest(excerpt(text), fact.choices)))


@lru_cache(maxsize=1024)
def _folded_choices(choices: tuple[str, ...]) -> list[tuple[Fold, dict[str, str | None]]]:
    """Ever looser ways to compare. A spelling that two choices share stands for neither."""
    ways: list[tuple[Fold, dict[str, str | None]]] = []
    for fold in (str.casefold, _fold_separators, _fold_truth):
        by_spelling: dict[str, str | None] = {}
        for choice in choices:
            spelling = fold(_narrow(choice))
            by_spelling[spelling] = None if spelling in by_spelling else choice
        ways.append((fold, by_spelling))
    return ways


def _fold_separators(text: str) -> str:
    """`Self employed` is `self-employed`, but `-1` is not `1`."""
    return _SEPARATORS.sub(" ", text.casefold().removesuffix("."))


def _fold_truth(text: str) -> str:
    """A spreadsheet's TRUE is the choice `yes`."""
    return {"true": "yes", "false": "no"}.get(text.casefold(), text.casefold())


def _text(fact: Fact, raw: object, conventions: Conventions) -> str | None:
    text = as_text(raw)
    folded = text.casefold()
    if text in SPREADSHEET_ERRORS or (not text.isascii() and text.encode(errors="replace").decode() != text):
        raise ValueError("is not valid text")
    # "None" answers a question such as "Which convictions?".
    return None if folded in NO_VALUE and folded != "none" else text


def _length(fact: Fact, raw: object, conventions: Conventions) -> int:
    """How many items a list has. `read_value` takes the items themselves."""
    text = "" if isinstance(raw, dict | bool) else _narrow(raw).casefold()
    if text == "none":
        return 0
    if not (text.isdecimal() and len(text) < 19):
        raise ValueError(f'is not a list; give its items, as [{{"{next(iter(fact.of))}": ...}}], or how many there are')
    if int(text) > MAX_ITEMS:
        raise ValueError(f"is too many; a list may have {MAX_ITEMS:,} items")
    return int(text)


_READERS: dict[str, Callable[[Fact, object, Conventions], Value | None]] = {
    "boolean": _boolean,
    "integer": _integer,
    "number": _number,
    "money": _number,
    "date": _date,
    "choice": _choice,
    "text": _text,
    "list": _length,
}
