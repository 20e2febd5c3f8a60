"""The desk's list of cases: one short row for each, made from its latest run. It holds nothing that the runs do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from brakes.storage.database import Component, Database, has_database, open_database, through_restart
from brakes.storage.trace_tables import RUNS_BY_CASE, RunRow, runs, store

_Number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
queue = sa.Table(
    "brakes_queue",
    sa.MetaData(),
    sa.Column("number", _Number, primary_key=True),
    sa.Column("policy", sa.Text, nullable=False),
    sa.Column("case_id", sa.Text, nullable=False, index=True),
    sa.Column("mark", sa.Text, nullable=False, index=True),  # its name, or else all that it holds
    sa.Column("counted_in", sa.Text),  # These two are as its case has them.
    sa.Column("numbered_in", sa.Text),
    sa.Column("run_id", runs.c.id.type, sa.ForeignKey(runs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("run_number", _Number, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("overrides", sa.Text),  # what the policy said, where a person's verdict stands in its place
    sa.Column("by_person", sa.Boolean, nullable=False),
    sa.Column("needs", sa.Text, nullable=False),  # `suggestion`, or the reason of its first question
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("words", sa.Text, nullable=False),  # what a search looks in
    sa.Column("usd", sa.Double),  # of all its runs
    sa.Index("brakes_queue_by_outcome", "policy", "outcome", "number"),
)

# Runs end, and are committed, in any order. A flag on each finds those that are left, which no high-water mark could.
# It is 0 where a run was listed before, and has since been put last.
_UNLISTED = "coalesce(listed, 0) = 0 AND decision IS NOT NULL"
_flags = sa.table(runs.name, sa.column("id"), sa.column("number"), sa.column("listed", sa.Integer))


def _create(connection: sa.Connection) -> None:
    queue.create(connection)
    connection.exec_driver_sql(f"ALTER TABLE {runs.name} ADD COLUMN listed INTEGER")
    connection.exec_driver_sql(f"CREATE INDEX brakes_runs_unlisted ON {runs.name} (policy, number) WHERE {_UNLISTED}")


QUEUE = Component("queue", [_create])
_RUN = [runs.c[name] for name in RunRow._fields]
Listed = sa.Row[Any]


def open_queue() -> Database:
    store().migrate(RUNS_BY_CASE)
    return open_database(QUEUE)


def unlisted(policy: str, case_id: str | None) -> sa.Select[Any]:
    query = sa.select(runs.c.number, sa.column("listed"), *_RUN).where(sa.text(_UNLISTED)).order_by(runs.c.number)
    if case_id is None:
        return query.where(runs.c.policy == policy)
    # As an expression, the policy is kept from leading the planner through a long backlog.
    return query.where(runs.c.case_id == case_id, runs.c.policy + "" == policy)


def note_listed(connection: sa.Connection, numbers: Sequence[int]) -> None:
    connection.execute(sa.update(_flags).where(_flags.c.number.in_(numbers)).values(listed=1))


def last_run_number() -> int:
    return (_first(sa.select(sa.func.max(runs.c.number))) or 0) if has_database() else 0


def put_last(run_ids: Sequence[str], since: int) -> None:
    """Make each run its case's latest again, as a batch has reused it. What came after run `since` stays ahead."""
    reused = sa.select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.number + 0 <= since).order_by(runs.c.number)
    other = runs.alias()
    later = sa.exists().where(other.c.case_id == runs.c.case_id, other.c.policy + "" == runs.c.policy)
    # A row that has moved has its later run under another id, which only the queue knows.
    is_replaced = sa.and_(sa.column("listed") == 1, ~sa.exists().where(queue.c.run_id == runs.c.id))
    behind = reused.where(
        later.where(other.c.number > runs.c.number) | is_replaced, ~later.where(other.c.number > since)
    )
    last = sa.select(sa.func.max(other.c.number) + 1).scalar_subquery() if store().is_sqlite else sa.text("DEFAULT")
    move = sa.update(_flags).where(_flags.c.id == sa.bindparam("run")).values(number=last, listed=_flags.c.listed * 0)

    def write(connection: sa.Connection) -> None:
        if found := [{"run": each} for each in connection.scalars(behind)]:
            connection.execute(move, found)

    if _first(reused.limit(1)):
        open_queue().transact(write, lock="queue")


@dataclass(frozen=True)
class Selection:
    """Which cases are meant. Each part that is given must match."""

    policy: str
    outcomes: Sequence[str] = ()
    search: str = ""
    only: str = ""  # `overridden`, `by_person`, an outcome, or what a case needs

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        yield queue.c.policy == self.policy
        if self.outcomes:
            yield queue.c.outcome.in_(self.outcomes)
        yield from (queue.c.words.contains(word, autoescape=True) for word in self.search.casefold().split()[:10])
        if self.only:
            flags = {"overridden": queue.c.overrides.is_not(None), "by_person": queue.c.by_person.is_(True)}
            yield flags.get(self.only, (queue.c.needs == self.only) | (queue.c.outcome == self.only))


def counts(which: Selection) -> dict[str, int]:
    query = sa.select(queue.c.outcome, sa.func.count()).where(*which.conditions()).group_by(queue.c.outcome)
    return {row[0]: row[1] for row in _rows(query)}


def cases(which: Selection, most: int, after: int = 0) -> Sequence[Listed]:
    """In the order in which they came."""
    query = sa.select(queue).where(*which.conditions(), queue.c.number > after)
    return _rows(query.order_by(queue.c.number).limit(most))


def case_numbered(policy: str, number: int) -> Listed | None:
    return next(iter(_rows(sa.select(queue).filter_by(policy=policy, number=number))), None)


def has_case(policy: str, case_id: str) -> bool:
    return any(each.policy == policy for each in _rows(sa.select(queue.c.policy).filter_by(case_id=case_id)))


def runs_of(which: Selection, after: int = 0) -> Iterator[tuple[int, RunRow]]:
    """Each case's number and latest run, a page at a time."""
    query = sa.select(queue.c.number, *_RUN).join(runs, runs.c.id == queue.c.run_id).order_by(queue.c.number)
    numbers = sa.select(queue.c.number).where(*which.conditions()).order_by(queue.c.number)
    wanted = [number for (number,) in _rows(numbers.where(queue.c.number > after))]
    for start in range(0, len(wanted), 200):
        page = _rows(query.where(queue.c.number.in_(wanted[start : start + 200])))
        yield from ((row[0], RunRow(*row[1:])) for row in page)


def totals(policy: str) -> Sequence[Listed]:
    """The `cases`, their `usd` and how many are `priced`, by `outcome`, `by_person` and `overridden`."""
    groups = queue.c.outcome, queue.c.by_person, queue.c.overrides.is_not(None).label("overridden")
    sums = sa.func.count().label("cases"), sa.func.sum(queue.c.usd).label("usd")
    query = sa.select(*groups, *sums, sa.func.count(queue.c.usd).label("priced"))
    return _rows(query.where(queue.c.policy == policy).group_by(*groups))


def _first(query: sa.Executable) -> Any:
    """Of the runs alone, so that a store with no queue gets none."""

    def read() -> Any:
        with store().read() as connection:
            return connection.scalar(query)

    return through_restart(read)


def _rows(query: sa.Executable) -> Sequence[Any]:
    with open_queue().read() as connection:
        return connection.execute(query).all()
