"""Writes rows. The statements go straight to the driver, which costs a fraction of building them each time."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brakes.storage.trace_tables import UNFINISHED, EventRow, RunRow, SettingRow, events, runs, settings

Row = RunRow | EventRow | SettingRow


def _insert(table: sa.Table, columns: Sequence[str], on_conflict: str = "DO NOTHING") -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks}) ON CONFLICT {on_conflict}"


# A run is written when it starts, when it ends, and again each time it is resumed. Each statement is safe to repeat.
_UPDATE_RUN = f"""(id) DO UPDATE SET
    outcome = excluded.outcome, stop_reason = excluded.stop_reason,
    decision = coalesce(excluded.decision, {runs.name}.decision),
    model = coalesce(excluded.model, {runs.name}.model),
    calls = excluded.calls, tokens = excluded.tokens, usd = excluded.usd, seconds = excluded.seconds,
    replies = {runs.name}.replies || excluded.replies
    WHERE {runs.name}.outcome = '{UNFINISHED}' OR excluded.outcome = '{UNFINISHED}'"""
_STATEMENTS = {
    SettingRow: _insert(settings, SettingRow._fields),
    RunRow: _insert(runs, RunRow._fields, _UPDATE_RUN),
    EventRow: _insert(events, EventRow._fields),
}


def statements(rows: Sequence[Row]) -> list[tuple[str, list[Any]]]:
    """Each statement with its rows. A run's own row comes before its events."""
    return [(sql, some) for kind, sql in _STATEMENTS.items() if (some := [row for row in rows if type(row) is kind])]


def save(connection: sa.Connection, rows: Sequence[Row]) -> None:
    for statement, some in statements(rows):
        _execute(connection, statement, some)


def save_runs(connection: sa.Connection, rows: list[Any]) -> None:
    """The rows may be plain tuples in RunRow's order."""
    _execute(connection, _STATEMENTS[RunRow], rows)


def _execute(connection: sa.Connection, statement: str, rows: list[Any]) -> None:
    connection.exec_driver_sql(statement if connection.dialect.name == "sqlite" else statement.replace("?", "%s"), rows)
