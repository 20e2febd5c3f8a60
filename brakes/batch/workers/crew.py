"""Which workers are alive. DBOS alone would keep a dead worker's cases until that very worker came back."""

from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from brakes.storage.batch_tables import CREW, workers
from brakes.storage.database import open_database

LEASE = 10.0  # seconds of silence after which a worker counts as dead

_IS_ALIVE = workers.c.seen > sa.func.now() - timedelta(seconds=LEASE)


class Member(NamedTuple):
    id: str
    version: str
    concurrency: int


def report_alive(member: Member) -> None:
    database = open_database(CREW)
    row = database.insert(workers).values(**member._asdict(), seen=sa.func.now())
    with database.write() as connection:
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"seen": sa.func.now()}))


def remove(leaving: str | None = None) -> None:
    """Strike off the dead, and a worker that is leaving."""
    with open_database(CREW).write() as connection:
        connection.execute(workers.delete().where(~_IS_ALIVE | (workers.c.id == leaving)))


def alive() -> list[Member]:
    with open_database(CREW).read() as connection:
        rows = connection.execute(sa.select(*workers.c[Member._fields]).where(_IS_ALIVE))
        return [Member(*row) for row in rows]
