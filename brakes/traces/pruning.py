"""Deletes runs, so that their text is gone from the disk."""

from collections.abc import Sequence

import sqlalchemy as sa

from brakes.storage.cases import delete_records, open_records
from brakes.storage.database import PATIENCE, Database, StorageError
from brakes.storage.desk_tables import delete_uploads, open_desk
from brakes.storage.scans import delete_scans, open_scans
from brakes.storage.trace_tables import events, results, runs, store
from brakes.traces.finding import Filter
from brakes.traces.writer import writer
from brakes.wording import printable


def prune(case_ids: Sequence[str], before: float | None) -> tuple[int, int]:
    """Delete the runs and case records that match whatever is given, and return how many there were of each."""
    writer.flush(PATIENCE)
    database = store()
    open_records()
    open_scans()
    open_desk()
    with database.write() as connection:
        deleted = connection.execute(runs.delete().where(*Filter(case_ids, before=before).conditions())).rowcount
        records = delete_records(connection, [printable(each) for each in case_ids], before)
        delete_scans(connection, [printable(each) for each in case_ids], before)
        delete_uploads(connection, [printable(each) for each in case_ids], before)
        for table in (events, results):
            connection.execute(table.delete().where(~sa.exists().where(runs.c.id == table.c.run_id)))
    if database.is_sqlite:
        _rewrite(database)
    return deleted, records


def _rewrite(database: Database) -> None:
    """Deleted text lingers in free pages, in the slack of live ones and in the log. Only a new copy has none."""
    with database.read() as connection:
        connection.exec_driver_sql("VACUUM")
        busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    if busy:
        raise StorageError(
            f"{database.name}: the runs are deleted, but another program is still reading their text. "
            "Close it and prune again."
        )
