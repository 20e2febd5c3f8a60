"""What a batch may take over from its earlier runs."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from brakes.batch.records.identity import as_stored
from brakes.batch.summary import is_cut_short
from brakes.connectors.lookups import Lookup
from brakes.guard.budget import Budget
from brakes.guard.deadline import within_deadline
from brakes.guard.meter import Meter, RunningStep, current_step, using
from brakes.guard.stop import Stop, Stopped
from brakes.nodes.support.goal import assess
from brakes.nodes.support.setup import Setup
from brakes.nodes.support.starting import can_read_on, depends_on_date, start
from brakes.redaction import Redactor
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief
from brakes.traces.results import Kept, find_results


def find_kept(keys: list[str]) -> dict[str, Decision]:
    """The stored result of each key that has one."""
    return {key: Decision.model_validate_json(kept.decision) for key, kept in find_results(keys).items()}


class Earlier(NamedTuple):
    """What is stored under a case's key."""

    key: str
    run_id: str | None = None
    finished: Decision | None = None  # still the case's result
    unfinished: Decision | None = None  # holds verified facts to go on from
    unchecked: Stop | None = None  # why it can be neither reused nor replaced for now


class Resume:
    def __init__(self, policy: Policy, context: Context, setup: Setup, *, is_possible: bool, fresh: bool) -> None:
        self.is_possible, self._fresh, self._lookups = is_possible, fresh, setup.lookups
        self._date_matters = bool(context.as_of) or policy.logic.depends_on_date
        self._redact, self._context = Redactor(), context

    def look_up(self, cases: list[tuple[str, Brief]]) -> Iterator[Earlier]:
        """What is stored for each case. Its lookups are fetched only when its turn comes."""
        kept = find_results([key for key, _ in cases]) if self.is_possible else {}
        return (self._judge(key, brief, kept[key]) if key in kept else Earlier(key) for key, brief in cases)

    def _judge(self, key: str, brief: Brief, stored: Kept) -> Earlier:
        kept = Decision.model_validate_json(stored.decision)
        if self._fresh:
            return Earlier(key, kept.run_id)
        try:
            if self._lookups_changed(brief, kept):
                return Earlier(key, kept.run_id)
        except Stopped as halt:
            return Earlier(key, kept.run_id, unchecked=halt.stop)
        # What was verified is kept, so going on from it calls a model only for what is still open.
        if (
            is_cut_short(kept)
            or can_read_on(kept, self._context)
            or self._date_has_moved(brief, kept)
            or self._row_has_changed(brief, stored.case)
        ):
            return Earlier(key, kept.run_id, unfinished=kept)
        return Earlier(key, kept.run_id, finished=kept)

    def _date_has_moved(self, brief: Brief, kept: Decision) -> bool:
        return kept.as_of != brief.as_of and bool(
            self._date_matters or brief.case.as_of or any(depends_on_date(each, kept.as_of) for each in kept.evidence)
        )

    def _row_has_changed(self, brief: Brief, stored: bytes | None) -> bool:
        """An answer goes to the person whom its run names, so another person's row needs a run of its own."""

        def whose(content: bytes) -> object:
            case: dict[str, Any] = orjson.loads(content)
            fields = case.get("fields", {}).items()
            others = {name: cell for name, cell in fields if not brief.policy.fact_named(name)}
            files = [each.get("digest") for each in case.get("documents", ())]
            return others, case.get("numbered_in"), case.get("counted_in"), files

        now = as_stored(brief.case, self._redact)
        return stored is not None and whose(stored) != whose(now)

    def _lookups_changed(self, brief: Brief, kept: Decision) -> bool:
        """Asks those that the result had read, and those that a new review would."""
        if not (self._lookups or kept.lookups):
            return False
        if kept.stop and kept.stop.reason == "tool":
            return True  # The graph tries them again.
        wanted = assess(start(brief)).wanted
        before = {each.name: each.text for each in kept.lookups}
        asked = (each for each in self._lookups if each.document_name in before or each.helps_with(wanted))
        now = {each.document_name: text for each in asked if (text := _fetch(each, brief.case, self._context.budget))}
        return self._as_stored(now) != self._as_stored(before)

    def _as_stored(self, texts: dict[str, str]) -> bytes:
        return self._redact(json.dumps(texts, sort_keys=True).encode())


def _fetch(lookup: Lookup, case: Case, budget: Budget) -> str | None:
    try:
        with using(current_step, RunningStep(Meter(budget))):  # No graph runs, but the deadline still applies.
            return within_deadline(lambda: lookup.fetch(case))
    except Exception as error:
        message = f"The lookup {lookup.name} failed with {type(error).__name__}, so the stored result may be stale."
        raise Stopped(Stop(reason="tool", message=message)) from None
