"""Small pieces of the sentences that Brakes shows to people."""

from collections.abc import Iterable
from difflib import get_close_matches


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
