"""What OCR read in each case's pictures, so that reviewing a batch again does not read them again."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from brakes.redaction import Redactor
from brakes.storage.database import Component, Database, open_database, through_restart
from brakes.wording import printable

scans = sa.Table(
    "brakes_scans",
    sa.MetaData(),
    sa.Column("case_id", sa.Text, primary_key=True),
    sa.Column("picture", sa.Text, primary_key=True),  # a digest of its pixels and of the code that read them
    sa.Column("at", sa.Float, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
SCANS = Component("scans", [scans.create])


class StoredScans:
    def __init__(self, *, fresh: bool) -> None:
        self._fresh = fresh

    def find(self, case_id: str, picture: str) -> bytes | None:
        query = sa.select(scans.c.content).filter_by(case_id=printable(case_id), picture=picture)

        def read() -> bytes | None:
            with open_scans().read() as connection:
                content: bytes | None = connection.scalar(query)
            return content

        return None if self._fresh else through_restart(read)

    def keep(self, case_id: str, picture: str, content: bytes) -> None:
        if Redactor()(content) != content:  # No key is stored, and a masked copy would read differently.
            return
        database, row = open_scans(), {"at": time.time(), "content": content}
        insert = database.insert(scans).values(case_id=printable(case_id), picture=picture, **row)
        upsert = insert.on_conflict_do_update(index_elements=["case_id", "picture"], set_=row)
        database.transact(lambda connection: connection.execute(upsert))


def open_scans() -> Database:
    return open_database(SCANS)


def delete_scans(connection: sa.Connection, case_ids: Sequence[str], before: float | None) -> None:
    """Those that match whatever is given."""
    delete = scans.delete().where(scans.c.case_id.in_(case_ids)) if case_ids else scans.delete()
    connection.execute(delete if before is None else delete.where(scans.c.at < before))
