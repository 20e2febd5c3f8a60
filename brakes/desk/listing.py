"""Keeps the queue up with the runs, whichever program recorded them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from brakes.batch.records.candidates import mark
from brakes.batch.records.finding import why_apart
from brakes.batch.records.recall import as_it_came
from brakes.desk.names import person_in, why_stopped
from brakes.schemas.case import UNNAMED, Case
from brakes.schemas.decision import Decision
from brakes.storage.queue import note_listed, numbered, open_queue, queue, unlisted
from brakes.storage.trace_tables import runs
from brakes.traces.reviews import load_setting
from brakes.wording import excerpt, printable

CHUNK = 250
Place = dict[str, Any]  # a row of the queue


def list_more(policy: str, case_id: str | None = None) -> bool:
    """Take in some of the runs that are not yet listed, or all of one case's. True if there may be more."""
    database, query = open_queue(), unlisted(policy, case_id).limit(None if case_id else CHUNK)
    with database.read() as connection:
        if not connection.execute(query.limit(1)).first():
            return False
    with database.write(lock="queue") as connection:
        found = connection.execute(query).all()
        _place(connection, policy, found, None)
        note_listed(connection, [run.number for run in found])
    return len(found) == CHUNK


def list_again(policy: str, run_ids: Sequence[str], since: int) -> None:
    """A batch has reused these runs, so each is its case's result again, unless it has one from after run `since`."""
    while list_more(policy):
        pass
    query = numbered(run_ids).where(runs.c.number <= since, ~sa.exists().where(queue.c.run_id == runs.c.id))
    with open_queue().write(lock="queue") as connection:
        _place(connection, policy, connection.execute(query).all(), since)


def _place(connection: sa.Connection, policy: str, found: Sequence[sa.Row[Any]], since: int | None) -> None:
    places: dict[str, list[Place]] = defaultdict(list)
    for row in connection.execute(sa.select(queue).where(queue.c.case_id.in_({run.case_id for run in found}))):
        if row.policy == policy:
            places[row.case_id].append(row._asdict())
    changed: dict[int, Place] = {}
    for run in found:
        if not (read := _read(run)):
            continue
        case, decision = read
        new = _describe(run, case, decision)
        if (own := _own_place(connection, places[run.case_id], new, run, case, decision)) is None:
            places[run.case_id].append(own := {"usd": 0.0, "run_number": 0})
        if since is None:
            own["usd"] = None if None in (own["usd"], run.usd) else own["usd"] + run.usd
        if own["run_number"] <= (run.number if since is None else since):
            own |= new
        changed[id(own)] = own
    if added := [each for each in changed.values() if "number" not in each]:
        connection.execute(queue.insert(), added)
    if moved := [each | {"place": each["number"]} for each in changed.values() if "number" in each]:
        connection.execute(queue.update().where(queue.c.number == sa.bindparam("place")), moved)


def _read(run: sa.Row[Any]) -> tuple[Case, Decision] | None:
    """Nothing for a measurement, or for a run whose case was not recorded."""
    try:
        if run.case_json and run.setting and not load_setting(run.setting)[1].trial:
            return Case.model_validate_json(run.case_json), Decision.model_validate_json(run.decision)
    except ValidationError:  # A graph of the user's own may record anything under these names.
        pass
    return None


def _own_place(
    connection: sa.Connection, places: list[Place], new: Place, run: sa.Row[Any], case: Case, decision: Decision
) -> Place | None:
    """Next week's file has a row 1 too, and last week's must not vanish behind it."""
    for place in places:
        if (place["run_id"] == decision.follows and place["name"] == new["name"]) or place["mark"] == new["mark"]:
            return place
    for place in places if case.id != UNNAMED else ():
        before = Case.model_validate_json(connection.scalar(sa.select(runs.c.case_json).filter_by(id=place["run_id"])))
        if not why_apart(as_it_came(before), as_it_came(case), load_setting(run.setting)[0]):
            return place
    return None


def _describe(run: sa.Row[Any], case: Case, decision: Decision) -> Place:
    policy, first, needs = load_setting(run.setting)[0], next(iter(decision.missing), None), ""
    if decision.override and decision.is_overridden:
        summary = decision.override.reason
    elif first and decision.outcome == "needs_input":
        more = len(decision.missing) - 1
        summary = excerpt(first.question, 140) + (f" And {more} more." if more else "")
        needs = "suggestion" if first.suggestion and not first.conflict else first.reason
    else:
        summary = why_stopped(decision) or " ".join(decision.reasons)
    name = person_in(case.fields)
    cells = (str(cell) for column, cell in case.fields.items() if not policy.fact_named(column))
    words = " ".join([case.id, name, *cells, *(each.name for each in case.documents)])
    answered = any(each.source == "person" for each in decision.facts)
    return {
        "policy": run.policy,
        "case_id": run.case_id,
        "mark": f"{mark(as_it_came(case))} {case.counted_in or ''}",
        "run_id": run.id,
        "run_number": run.number,
        "at": run.started,
        "outcome": decision.outcome,
        "overrides": decision.policy_outcome if decision.is_overridden else None,
        "by_person": bool(answered or decision.answers or decision.override or (case.told and case.told.documents)),
        "needs": needs,
        "name": printable(name),
        "summary": printable(excerpt(summary, 160)),
        "words": printable(excerpt(words, 400)).casefold(),
    }
