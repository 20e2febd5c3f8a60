"""The stored format of case records. To change it, append a migration to CASES in `cases.py`."""

from typing import Literal, NamedTuple

import sqlalchemy as sa

Action = Literal["answer", "withdraw", "add_document", "withdraw_document", "override", "withdraw_override", "undo"]

metadata = sa.MetaData()
records = sa.Table(
    "brakes_cases",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("case_id", sa.Text, nullable=False, index=True),
    sa.Column("mark", sa.Text, nullable=False, index=True),
    sa.Column("case_json", sa.LargeBinary, nullable=False),
    sa.Column("seen", sa.Double, nullable=False),
)
history = sa.Table(
    "brakes_case_history",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("record", sa.Text, sa.ForeignKey(records.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("person", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("policy", sa.Text, nullable=False),
    sa.Column("policy_version", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)


class RecordRow(NamedTuple):
    """One person's case. Several people can have had the same `case_id`."""

    id: str
    case_id: str  # under which it was last seen
    mark: str  # finds it under another id
    case_json: bytes  # as it came in when a person last worked on it, which is what says whose it is
    seen: float  # when it was last reviewed or answered, in seconds since 1970


class EntryRow(NamedTuple):
    """One thing that a person did. It is never changed: a later entry about the same subject takes its place."""

    id: str
    record: str
    at: float
    person: str | None
    reason: str | None
    action: Action
    subject: str  # a fact's name, a document's, `outcome`, or the `run_id` of the entries that are undone
    policy: str
    policy_version: str
    run_id: str  # the decision that followed
    # For a fact: its `value`, the `fact` as the policy defined it, and the names of the policy's `facts`.
    # What it `was`, if Brakes had read it. For an override: the verdict as `value`.
    # For a document that is added: the document.
    content: bytes
