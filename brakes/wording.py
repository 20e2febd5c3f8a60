"""Small pieces of the sentences that Brakes shows to people."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from difflib import get_close_matches

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an error message about a name that is not among the known ones."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"; did you mean {by_folded[close[0]]!r}?"
    return f"; use one of {excerpt(', '.join(by_folded.values()), 160)}" if by_folded else ""


def excerpt(text: str, limit: int = 60) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit and len(text) <= limit * 4 else f"{line[: limit - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def one_of(plural: str) -> str:
    """What one item of a list is called."""
    for ending, single in (("children", "child"), ("people", "person"), ("ies", "y"), ("sses", "ss"), ("s", "")):
        if plural.endswith(ending) and not plural.endswith("ss"):
            return plural.removesuffix(ending) + single
    return f"{plural} item"


def printable(text: str) -> str:
    """Text for a terminal, with escape sequences and direction overrides shown instead of obeyed."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def show_line(text: str) -> str:
    return printable(excerpt(text, 1_000))


def show_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return f"{value:,.0f}"
    return f"{value:,f}" if isinstance(value, Decimal) else show_line(str(value))


def show_worked_out(value: object) -> str:
    """A named value."""
    return "unknown" if value is None else show_value(Decimal(value) if type(value) is int else value)


def show_amount(amount: Decimal, sign: str, places: int = 2) -> str:
    """Money, with its small change only if it has any."""
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, change = f"{abs(amount):,.{places}f}".partition(".")
    change = change.rstrip("0")
    return f"{'-' if amount < 0 else ''}{sign}{whole}" + (f".{change:0<2}" if change else "")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def show_range(low: object, high: object) -> str:
    """Either end may be None. One that is a hair past a round number is told as "over" or "under" that number."""
    ends = []
    for end, closed, strict in ((low, "at least", "over"), (high, "at most", "under")):
        if isinstance(end, Decimal) and (near := Decimal(f"{end:.6f}")) != end and abs(near - end) <= Decimal("1e-9"):
            ends.append((strict, f"{near:,f}".rstrip("0").rstrip(".")))
        elif end is not None:
            ends.append((closed, f"{end:,}" if isinstance(end, int) else show_value(end)))
    if [word for word, _ in ends] == ["at least", "at most"]:
        return f"from {ends[0][1]} to {ends[1][1]}"
    return " and ".join(map(" ".join, ends))


def show_cost(usd: Decimal | float | None) -> str:
    if usd is None:
        return "cost unknown"
    if 0 < usd < Decimal("0.000001"):
        return "under $0.000001"
    return f"${usd:,.2f}" if round(usd, 6) == round(usd, 2) or usd >= 1 else f"${usd:.6f}".rstrip("0")
