"""The stored format of capped batches and of workers. To change one, append a migration to it."""

import sqlalchemy as sa

from brakes.storage.database import Component

batches = sa.Table(
    "brakes_batches",
    sa.MetaData(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("account", sa.Text, nullable=False),
)
BATCHES = Component("batches", [batches.create])

workers = sa.Table(
    "brakes_workers",
    sa.MetaData(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("concurrency", sa.Integer, nullable=False),
    # By the database's clock, since those of the machines may differ.
    sa.Column("seen", sa.DateTime(timezone=True), nullable=False),
)
CREW = Component("workers", [workers.create])
