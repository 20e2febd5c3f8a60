"""The stored format of spending, rate limits and tools' actions. To change one, append a migration to it."""

import sqlalchemy as sa

from brakes.storage.database import Component

_ledger = sa.MetaData()
accounts = sa.Table(
    "brakes_accounts",
    _ledger,
    sa.Column("account", sa.Text, primary_key=True),
    sa.Column("tokens", sa.BigInteger, nullable=False),
    sa.Column("nanodollars", sa.BigInteger, nullable=False),
    sa.Column("unpriced_calls", sa.BigInteger, nullable=False),
)
reservations = sa.Table(
    "brakes_reservations",
    _ledger,
    sa.Column("call", sa.Text, primary_key=True),
    sa.Column("account", sa.Text, primary_key=True),
    sa.Column("tokens", sa.BigInteger, nullable=False),
    sa.Column("nanodollars", sa.BigInteger, nullable=False),
    sa.Column("unpriced_calls", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)
LEDGER = Component("ledger", [_ledger.create_all])

rate_turns = sa.Table(
    "brakes_rate_turns",
    sa.MetaData(),
    sa.Column("bucket", sa.Text, primary_key=True),
    sa.Column("call", sa.Text, primary_key=True),
    sa.Column("expires", sa.Double, nullable=False),
    sa.Index("brakes_rate_turns_by_expiry", "bucket", "expires"),
)
RATES = Component("rate limit", [rate_turns.create])

effects = sa.Table(
    "brakes_effects",
    sa.MetaData(),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text, index=True),  # NULL for an action with its own key, which is kept for ever
    sa.Column("writer", sa.Text, nullable=False),
    sa.Column("written", sa.Double, nullable=False),
    sa.Column("encoding", sa.Text, nullable=False),
    sa.Column("record", sa.LargeBinary, nullable=False),
)
EFFECTS = Component("tool effects", [effects.create])
