"""What OCR read in each case's pictures, so that reviewing a batch again does not read them again.

And the originals, from which the desk draws a case's pages.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from xxhash import xxh3_128_hexdigest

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
originals = sa.Table(
    "brakes_originals",
    sa.MetaData(),
    sa.Column("case_id", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, primary_key=True),  # as its document has it
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("angles", sa.JSON, nullable=False),  # by which each page was turned to be read
    sa.Column("path", sa.LargeBinary),
    sa.Column("content", sa.LargeBinary),
)
SCANS = Component("scans", [scans.create, originals.create])


class Original(NamedTuple):
    angles: Sequence[float | None]
    content: bytes


class StoredScans:
    def __init__(self, *, fresh: bool = False, copies: bool = False) -> None:
        """Without `copies`, a file on disk is only pointed at, and one with no pages is not kept at all."""
        self._fresh, self._copies = fresh, copies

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

    def keep_original(self, case_id: str, digest: str, file: bytes | Path, angles: Sequence[float | None]) -> None:
        if not (angles or self._copies):
            return
        file = file.read_bytes() if self._copies and isinstance(file, Path) else file
        if isinstance(file, bytes) and Redactor()(file) != file:
            return
        row: dict[str, object] = {"at": time.time(), "angles": angles}
        row |= {"content": file} if isinstance(file, bytes) else {"path": os.fsencode(file.absolute())}
        database = open_scans()
        insert = database.insert(originals).values(case_id=printable(case_id), digest=digest, **row)
        if None in angles:  # Another policy's review may have opened it, and have boxes on it.
            del row["angles"]
        upsert = insert.on_conflict_do_update(index_elements=["case_id", "digest"], set_=row)
        database.transact(lambda connection: connection.execute(upsert))


def find_original(case_id: str, digest: str) -> Original | None:
    """None too where the file has since been moved or changed."""
    with open_scans().read() as connection:
        row = connection.execute(sa.select(originals).filter_by(case_id=printable(case_id), digest=digest)).first()
    if row and row.content is not None:
        return Original(row.angles, row.content)
    with suppress(OSError):
        if row and (path := Path(os.fsdecode(row.path))).is_file():
            content = path.read_bytes()
            return Original(row.angles, content) if xxh3_128_hexdigest(content) == digest else None
    return None


def open_scans() -> Database:
    return open_database(SCANS)


def delete_scans(connection: sa.Connection, case_ids: Sequence[str], before: float | None) -> None:
    """Those that match whatever is given."""
    for table in (scans, originals):
        delete = table.delete().where(table.c.case_id.in_(case_ids)) if case_ids else table.delete()
        connection.execute(delete if before is None else delete.where(table.c.at < before))
