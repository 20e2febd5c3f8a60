"""Lookups that query a SQLite file, and the YAML file that lists them."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from brakes.connectors.lookups import Lookup
from brakes.errors import InputError, SetupError
from brakes.schemas.base import Frozen
from brakes.schemas.case import MAX_CHARACTERS, Case
from brakes.schemas.policy import name_key
from brakes.schemas.policy_file import load_yaml


def sqlite_lookup(name: str, database: str | os.PathLike[str], query: str, facts: Sequence[str] = ()) -> Lookup:
    """Runs `query` read-only, with `:id` and `:any_field` bound from the case. Each cell becomes `column: value`."""
    path = Path(database).resolve()

    def connect() -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True))

    def fetch(case: Case) -> str | None:
        with connect() as connection:
            cursor = connection.execute(query, _Parameters(case))
            columns = [column[0] for column in cursor.description]
            records, size = [], 0
            for row in cursor:
                cells = zip(columns, row, strict=True)
                records.append("\n".join(f"{column}: {cell}" for column, cell in cells if cell is not None))
                # Any row could change the outcome, so a result is never cut short.
                if (size := size + len(records[-1]) + 2) > MAX_CHARACTERS:
                    raise InputError(
                        f"lookup {name}: a result may have {MAX_CHARACTERS:,} characters; narrow its query"
                    )
        return "\n\n".join(records).strip() or None

    try:
        with connect() as connection:
            connection.execute(f"EXPLAIN {query}", defaultdict(lambda: None))
    except sqlite3.Error as error:
        raise SetupError(f"lookup {name}: {database}: {error}") from None
    return Lookup(name, fetch, tuple(facts), version=f"{path.name}: {query}")


class _Parameters(dict[str, object]):
    """Finds a field under any spelling of its name. One that the case lacks is NULL, which equals no row."""

    def __init__(self, case: Case) -> None:
        self.values_by_key = {name_key(name): value for name, value in case.fields.items()} | {"id": case.id}

    def __missing__(self, name: str) -> object:
        value = self.values_by_key.get(name_key(name))
        return float(value) if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value


class _Entry(Frozen):
    database: Path
    query: str
    facts: tuple[str, ...] = ()


class _LookupsFile(Frozen):
    lookups: dict[str, _Entry]


@lru_cache(maxsize=8)
def load_lookups(path: str) -> tuple[Lookup, ...]:
    """The lookups in a YAML file, read once. Its databases are named relative to it."""
    return tuple(
        sqlite_lookup(name, Path(path).parent / entry.database, entry.query, entry.facts)
        for name, entry in load_yaml(_LookupsFile, path).lookups.items()
    )
