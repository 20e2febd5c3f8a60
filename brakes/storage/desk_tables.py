"""What the desk keeps besides cases: who may sign in, letters' templates and uploads. To change it, add a migration."""

import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from brakes.storage.database import Component, Database, home, open_database

_metadata = sa.MetaData()
_secret = sa.Table("brakes_desk_secret", _metadata, sa.Column("secret", sa.Text, primary_key=True))
people = sa.Table(
    "brakes_desk_people",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("policy", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("is_owner", sa.Boolean, nullable=False),
    sa.Column("link", sa.Text, nullable=False, unique=True),  # a digest, from which nobody can sign in
    sa.Column("at", sa.Double, nullable=False),
)
templates = sa.Table(
    "brakes_desk_templates",
    _metadata,
    sa.Column("policy", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)
uploads = sa.Table(
    "brakes_desk_uploads",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("policy", sa.Text, nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("files", sa.Integer, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # waiting, done or failed
    sa.Column("estimate", sa.Integer, nullable=False),
    sa.Column("outcomes", sa.JSON, nullable=False),
)
remarks = sa.Table(
    "brakes_desk_remarks",
    _metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("upload", sa.Text, sa.ForeignKey(uploads.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("case_id", sa.Text),
    sa.Column("kind", sa.Text, nullable=False),  # bad row, notice or failure
    sa.Column("text", sa.Text, nullable=False),
)


def _create(connection: sa.Connection) -> None:
    _metadata.create_all(connection)
    connection.execute(_secret.insert().values(secret=secrets.token_hex(32)))


DESK = Component("desk", [_create])


def open_desk() -> Database:
    return open_database(DESK)


def read(query: sa.Select[Any]) -> Sequence[sa.Row[Any]]:
    with open_desk().read() as connection:
        return connection.execute(query).all()


def write(statement: sa.Executable) -> None:
    with open_desk().write() as connection:
        connection.execute(statement)


def session_secret() -> str:
    return str(read(sa.select(_secret))[0].secret)


def uploads_folder() -> Path:
    """Files wait here only until they have been read."""
    return home().absolute() / "uploads"


def delete_uploads(connection: sa.Connection, case_ids: Sequence[str], before: float | None) -> None:
    """Those that match whatever is given. Of a case, that is what was remarked on its row."""
    old = sa.select(uploads.c.id) if before is None else sa.select(uploads.c.id).where(uploads.c.at < before)
    if case_ids:
        connection.execute(remarks.delete().where(remarks.c.case_id.in_(case_ids), remarks.c.upload.in_(old)))
        return
    for upload in connection.scalars(old).all():
        for folder in uploads_folder().glob(f"*/{upload}"):
            shutil.rmtree(folder)
    for folder in uploads_folder().glob("*/*/"):  # what a desk that was killed was reading or receiving
        with suppress(FileNotFoundError):  # A desk that is running has just done with it.
            if before is None or folder.stat().st_mtime < before:
                shutil.rmtree(folder)
    connection.execute(uploads.delete().where(uploads.c.id.in_(old)))
