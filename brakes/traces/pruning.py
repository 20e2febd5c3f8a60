"""Deletes runs, so that their text is gone from the disk."""

import sqlalchemy as sa

from brakes.guard.database import PATIENCE, Database, StorageError
from brakes.traces.finding import Filter
from brakes.traces.tables import events, results, runs, store
from brakes.traces.writer import writer


def prune(which: Filter) -> int:
    """Delete the matching runs with their events and batch results, and return how many there were."""
    writer.flush(PATIENCE)
    database = store()
    with database.write() as connection:
        deleted = connection.execute(runs.delete().where(*which.conditions())).rowcount
        for table in (events, results):
            connection.execute(table.delete().where(~sa.exists().where(runs.c.id == table.c.run_id)))
    if database.is_sqlite:
        _rewrite(database)
    return deleted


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
