"""A migration. Before cases had records, answers were kept only in the runs that followed them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple
from uuid import uuid4

import orjson
import sqlalchemy as sa

from brakes.storage.case_tables import Action, EntryRow, RecordRow, history, records
from brakes.storage.keys import follow_up_key, mark_of

_FOLLOWED_UP = "SELECT run_id FROM brakes_results WHERE key LIKE 'follow-up:%'"
_RUNS = sa.text(f"""
    SELECT case_id, started, case_json, decision, content, id IN ({_FOLLOWED_UP})
    FROM brakes_runs JOIN brakes_settings ON digest = setting
    WHERE case_json IS NOT NULL AND decision IS NOT NULL
      AND case_id IN (SELECT case_id FROM brakes_runs WHERE id IN ({_FOLLOWED_UP}))
    ORDER BY case_id, number
""")
_REWRITE = sa.text("UPDATE brakes_runs SET case_json = :content WHERE id = :id")
_KEEP = sa.text("INSERT INTO brakes_results (key, run_id) VALUES (:key, :run_id) ON CONFLICT DO NOTHING")


class _Run(NamedTuple):
    started: float
    case: dict[str, Any]
    decision: dict[str, Any]
    policy: dict[str, Any]
    is_latest: bool  # the follow-up that a batch gave

    def facts(self, source: str) -> dict[str, Any]:
        return {each["fact"]: each["value"] for each in self.decision["facts"] if each["source"] == source}


def import_first_answers(connection: sa.Connection) -> None:
    if not sa.inspect(connection).has_table("brakes_results"):
        return
    for case_id, rows in groupby(connection.execute(_RUNS).all(), key=lambda row: row[0]):
        runs = [
            _Run(started, orjson.loads(case), orjson.loads(decision), orjson.loads(setting)["policy"], is_latest)
            for _, started, case, decision, setting, is_latest in rows
        ]
        _import_case(connection, case_id, runs)


def _import_case(connection: sa.Connection, case_id: str, runs: list[_Run]) -> None:
    """Runs belong to one record if the runs that they go back to had the very same case."""
    by_id = {run.decision["run_id"]: run for run in runs}
    origins: dict[str, _Run] = {}
    opened: dict[bytes, str] = {}
    for run_id, run in by_id.items():
        before = by_id.get(run.decision.get("follows") or "")
        origin = origins[run_id] = origins.get(run.decision.get("follows") or "", run)
        _mark_added_documents(connection, run, origin)
        changes = list(_changes(run, before))
        if not (changes or run.is_latest):
            continue
        if (content := orjson.dumps(origin.case)) not in opened:
            opened[content] = uuid4().hex
            mark = mark_of(origin.case.get("fields", {}), [each["text"] for each in origin.case.get("documents", ())])
            record = RecordRow(opened[content], case_id, mark, content, runs[-1].started)
            connection.execute(records.insert().values(record._asdict()))
        policy, version = run.decision["policy"], run.decision["policy_version"]
        for action, subject, what in changes:
            entry = EntryRow(
                uuid4().hex, opened[content], run.started, None, None, action, subject, policy, version, run_id, what
            )
            connection.execute(history.insert().values(entry._asdict()))
        if run.is_latest:
            given = (run.facts("field") | run.facts("person")).items()
            unread = run.case.get("unread", ())
            key = follow_up_key(version, run.decision["id"], given, run.decision["documents_version"], unread)
            connection.execute(_KEEP, {"key": key, "run_id": run_id})


def _mark_added_documents(connection: sa.Connection, run: _Run, origin: _Run) -> None:
    """So that answering this run can tell them from the case's own files."""
    if added := [each["name"] for each in _new_documents(run, origin)]:
        case = orjson.dumps(run.case | {"told": {"documents": added}})
        connection.execute(_REWRITE, {"content": case, "id": run.decision["run_id"]})


def _new_documents(run: _Run, before: _Run) -> list[dict[str, Any]]:
    names = {each["name"] for each in before.case.get("documents", ())}
    return [each for each in run.case.get("documents", ()) if each["name"] not in names]


def _changes(run: _Run, before: _Run | None) -> Iterator[tuple[Action, str, bytes]]:
    answered, facts = before.facts("person") if before else {}, run.policy["facts"]
    for fact, value in run.facts("person").items():
        if answered.get(fact) != value:
            yield "answer", fact, orjson.dumps({"value": value, "fact": facts[fact], "facts": list(facts)})
    for document in _new_documents(run, before or run):
        yield "add_document", document["name"], orjson.dumps(document)
