"""Which workers are alive. DBOS alone would keep a dead worker's cases until that very worker came back."""

from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from brakes.guard.database import Component, open_database

LEASE = 10.0  # seconds of silence after which a worker counts as dead

_tables = sa.MetaData()
_workers = sa.Table(
    "brakes_workers",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("concurrency", sa.Integer, nullable=False),
    # By the database's clock, since those of the machines may differ.
    sa.Column("seen", sa.DateTime(timezone=True), nullable=False),
)
CREW = Component("workers", [_tables.create_all])
_IS_ALIVE = _workers.c.seen > sa.func.now() - timedelta(seconds=LEASE)


class Member(NamedTuple):
    id: str
    version: str
    concurrency: int


def report_alive(member: Member) -> None:
    database = open_database(CREW)
    row = database.insert(_workers).values(**member._asdict(), seen=sa.func.now())
    with database.write() as connection:
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"seen": sa.func.now()}))


def remove(leaving: str | None = None) -> None:
    """Strike off the dead, and a worker that is leaving."""
    with open_database(CREW).write() as connection:
        connection.execute(_workers.delete().where(~_IS_ALIVE | (_workers.c.id == leaving)))


def alive() -> list[Member]:
    with open_database(CREW).read() as connection:
        rows = connection.execute(sa.select(*_workers.c[Member._fields]).where(_IS_ALIVE))
        return [Member(*row) for row in rows]
