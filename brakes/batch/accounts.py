"""The ledger account of each capped batch that is not finished. Every run of that batch spends from it."""

import secrets

import sqlalchemy as sa

from brakes.storage.batch_tables import BATCHES, batches
from brakes.storage.database import open_database


def open_account(name: str) -> str:
    database = open_database(BATCHES)
    new = database.insert(batches).values(name=name, account=f"batch {secrets.token_hex(6)}")

    def find(connection: sa.Connection) -> str:
        connection.execute(new.on_conflict_do_nothing())
        return str(connection.execute(sa.select(batches.c.account).filter_by(name=name)).scalar_one())

    return database.transact(find)


def close_account(name: str) -> None:
    """The next batch of this name starts from nothing."""
    open_database(BATCHES).transact(lambda connection: connection.execute(batches.delete().filter_by(name=name)))
