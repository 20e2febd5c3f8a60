"""Reads and writes case records: whose each case is, and the history of what people told it."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from brakes.storage.case_tables import EntryRow, RecordRow, history, metadata, records
from brakes.storage.database import Component, Database, has_database, open_database, through_restart
from brakes.storage.first_answers import import_first_answers

CASES = Component("cases", [metadata.create_all, import_first_answers])

_ENTRY = [history.c[name] for name in EntryRow._fields]
_FOUND_BY = sa.or_(records.c.case_id.in_(sa.bindparam("ids")), records.c.mark.in_(sa.bindparam("marks")))


class Stored(NamedTuple):
    record: RecordRow
    entries: list[tuple[int, EntryRow]]  # each with its place in the order of all entries


def has_records() -> bool:
    def look() -> bool:
        with open_records().read() as connection:
            return connection.scalar(sa.select(records.c.id).limit(1)) is not None

    return has_database() and through_restart(look)


def find_records(ids: Collection[str], marks: Collection[str] = ()) -> list[Stored]:
    """Those with one of these case ids or marks, the last seen first."""
    return _find(_FOUND_BY, {"ids": list(ids), "marks": list(marks)})


def find_records_starting(prefix: str) -> list[Stored]:
    """Those of the rows of one table, whose case ids start alike."""
    return _find(records.c.case_id.startswith(prefix, autoescape=True), {})


def _find(condition: sa.ColumnElement[bool], values: dict[str, list[str]]) -> list[Stored]:
    def read() -> list[Stored]:
        with open_records().read() as connection:
            rows = connection.execute(sa.select(records).where(condition), values)
            found = {row.id: Stored(RecordRow(*row), []) for row in rows}
            entries = (
                sa.select(history.c.number, *_ENTRY)
                .where(history.c.record.in_(sa.select(records.c.id).where(condition)))
                .order_by(history.c.number)
            )
            for row in connection.execute(entries, values) if found else ():
                if stored := found.get(row.record):  # unless it was opened meanwhile
                    stored.entries.append((row.number, EntryRow(*row[1:])))
        return sorted(found.values(), key=lambda each: -each.record.seen)

    return through_restart(read)


def append(record: RecordRow, entries: Sequence[EntryRow], after: int) -> bool:
    """Open or update the record and add to its history, all or nothing.

    Nothing, and False, if others have written under this case id since the entry numbered `after`.
    """
    database = open_records()
    others = sa.select(history.c.number).join(records).where(records.c.case_id == record.case_id)
    others = others.where(history.c.number > after, history.c.id.not_in([each.id for each in entries]))

    def write(connection: sa.Connection) -> bool:
        if entries and connection.scalar(others.limit(1)):
            return False
        row = record._asdict()
        connection.execute(database.insert(records).values(row).on_conflict_do_update(index_elements=["id"], set_=row))
        for entry in entries:
            connection.execute(database.insert(history).values(entry._asdict()).on_conflict_do_nothing())
        return True

    return database.transact(write, lock=f"case {record.case_id}")


def entries_under(policy: str) -> list[EntryRow]:
    """All that people did under the policy of this name, in order."""
    query = sa.select(*_ENTRY).where(history.c.policy == policy).order_by(history.c.number)
    with open_records().read() as connection:
        return [EntryRow(*row) for row in connection.execute(query)]


def note_seen(case_ids: Iterable[tuple[str, str]]) -> None:
    """Each record, by its id, was just reviewed under this case id."""
    update = records.update().where(records.c.id == sa.bindparam("record")).values(seen=time.time())
    if rows := [{"record": record, "case_id": case_id} for record, case_id in sorted(case_ids)]:
        open_records().transact(lambda connection: connection.execute(update, rows))


def open_records() -> Database:
    return open_database(CASES)


def delete_records(connection: sa.Connection, case_ids: Sequence[str], before: float | None) -> int:
    """Those that match whatever is given, with their histories."""
    delete = records.delete()
    if case_ids:
        delete = delete.where(records.c.case_id.in_(case_ids))
    if before is not None:
        delete = delete.where(records.c.seen < before)
    return connection.execute(delete).rowcount
