"""Finds stored runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
import sqlalchemy as sa

from brakes.errors import InputError
from brakes.storage.trace_tables import RUNS_BY_CASE, RunRow, runs, store
from brakes.wording import excerpt, printable

_ROW = [runs.c[name] for name in RunRow._fields]
_PAGE = 1_000


@dataclass(frozen=True)
class Filter:
    """Which runs are meant. Each part that is given must match."""

    cases: Sequence[str] = ()
    policy: str | None = None
    outcome: str | None = None
    stop: str | None = None
    model: str | None = None
    since: float | None = None  # seconds since 1970
    before: float | None = None

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        if self.cases:
            yield runs.c.case_id.in_([printable(each) for each in self.cases])
        equal = {runs.c.policy: self.policy, runs.c.outcome: self.outcome, runs.c.stop_reason: self.stop}
        yield from (column == printable(value) for column, value in equal.items() if value is not None)
        if self.model:
            yield runs.c.model.icontains(printable(self.model.removeprefix("openai:")), autoescape=True)
        if self.since is not None:
            yield runs.c.started >= self.since
        if self.before is not None:
            yield runs.c.started < self.before


def list_runs(which: Filter = Filter(), *, payloads: bool = False) -> Iterator[RunRow]:
    """The latest first. They are read a page at a time, so that no reader holds the database while its caller works."""
    columns = _ROW if payloads else _ROW[: RunRow._fields.index("decision")]
    latest = sa.select(runs.c.number, *columns).where(*which.conditions()).order_by(runs.c.number.desc()).limit(_PAGE)
    query = latest
    while True:
        with store().read() as connection:
            page = connection.execute(query).all()
        yield from (RunRow(*row[1:]) for row in page)
        if len(page) < _PAGE:
            return
        query = latest.where(runs.c.number < page[-1].number)


def runs_of_case(case_id: str, most: int) -> list[RunRow]:
    """The latest that reached a decision and recorded the case."""
    whole = runs.c.decision.is_not(None), runs.c.case_json.is_not(None), runs.c.setting.is_not(None)
    query = sa.select(*_ROW).where(runs.c.case_id == printable(case_id), *whole)
    store().migrate(RUNS_BY_CASE)
    with store().read() as connection:
        return [RunRow(*row) for row in connection.execute(query.order_by(runs.c.number.desc()).limit(most))]


def find_run(name: str, kind: str = "run") -> RunRow:
    """The run with this id, or whose id alone starts so. `last` is the latest."""
    name, database = printable(name.strip()), store()
    query = sa.select(*_ROW)
    if name == "last":
        query = query.order_by(runs.c.number.desc()).limit(1)
    else:
        query = query.where(runs.c.id >= name, runs.c.id < name + "\U0010ffff").order_by(runs.c.id).limit(2)
    with database.read() as connection:
        found = [RunRow(*row) for row in connection.execute(query)] if name else []
    place = f"{kind} {excerpt(name)!r}"
    if not found:
        raise InputError(
            f"{place}: not in {database.name}; it was never recorded there, or was pruned. See `brakes runs`"
        )
    if len(found) > 1 and found[0].id != name:
        raise InputError(
            f"{place}: several runs start so, such as {found[0].id} and {found[1].id}; give more of the id"
        )
    return found[0]


def overridden_from(row: RunRow) -> str | None:
    """What the policy said, where the run's outcome is a person's. The row needs its payloads."""
    if not (row.decision and b'"override":{' in row.decision):
        return None
    override = orjson.loads(row.decision).get("override")
    return override["policy_outcome"] if override and not override["doubt"] else None


def overview(row: RunRow) -> dict[str, Any]:
    """What `brakes runs --json` says of a run. `id` is the case's, as in a decision."""
    started = datetime.fromtimestamp(row.started, UTC).isoformat(timespec="seconds")
    names = ("graph", "policy", "outcome", "stop_reason", "model", "calls", "tokens", "usd", "seconds")
    about = {"run_id": row.id, "id": row.case_id, "started": started} | {name: getattr(row, name) for name in names}
    return about | ({"policy_outcome": said} if (said := overridden_from(row)) else {})
