"""What a record and a follow-up are found by. Both are stored, so changing either needs a migration."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from xxhash import xxh3_128_hexdigest

from brakes.text.words import NO_VALUE

_WHOSE = "applicant|claimant|candidate|customer|client|employee|student|person|patient|tenant|member"
_NAME = re.compile(
    rf"applicant|claimant|candidate|(?:{_WHOSE})?s?(?:(?:full|first|last|given|family|sur|fore)?names?|email(?:address)?)"
)
_YES_OR_NO = ("yes", "no", "y", "n", "true", "false")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def words(text: object) -> list[str]:
    return _WORD.findall(str(text).casefold())


def name_of(fields: Mapping[str, object]) -> list[str]:
    """The words of the columns that say who a person is, in any order. A column that is missed only adds doubt."""
    return sorted(word for cell in name_cells(fields).values() for word in words(cell.partition("@")[0]))


def name_cells(fields: Mapping[str, object]) -> dict[str, str]:
    """A cell such as `yes`, `n/a` or `2` names nobody."""
    named = ((column, fields[column]) for column in _name_columns(tuple(fields)))
    return {column: cell for column, cell in named if isinstance(cell, str) and _is_name(cell)}


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and cell.strip().casefold() not in NO_VALUE and cell.casefold() not in _YES_OR_NO


@lru_cache(maxsize=256)
def _name_columns(columns: tuple[str, ...]) -> list[str]:
    return [column for column in columns if _NAME.fullmatch("".join(words(column)))]


def mark_of(fields: Mapping[str, object], texts: Iterable[str]) -> str:
    """The same for a row that has moved or a folder that was renamed: its name, or else all that it holds."""
    if name := name_of(fields):
        return xxh3_128_hexdigest(" ".join(name).encode())
    cells = sorted([str(cell) for cell in fields.values() if cell is not None and cell != ""])
    return xxh3_128_hexdigest("\0".join(cells + sorted(texts)).encode(errors="replace"))


def follow_up_key(
    policy_version: str,
    case_id: str,
    given: Iterable[tuple[str, object]],
    documents_version: str | None,
    doubts: Iterable[str],
) -> str:
    """Leaves out the model, the limits and Brakes' version, since a decision that a person finished outlasts them."""
    facts = sorted((fact, str(value)) for fact, value in given)
    content = ascii((policy_version, case_id, facts, documents_version, sorted(doubts)))
    return f"answered:{xxh3_128_hexdigest(content.encode())}"
