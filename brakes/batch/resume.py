"""What a batch may take over from its earlier runs."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from brakes.batch.summary import is_cut_short
from brakes.guard.budget import Budget
from brakes.guard.database import through_restart
from brakes.guard.deadline import within_deadline
from brakes.guard.meter import Meter, Step, current_step, using
from brakes.guard.stop import Stop, Stopped
from brakes.nodes.intake import with_answers
from brakes.nodes.lookups import Lookup
from brakes.nodes.outcome import standing
from brakes.nodes.setup import Setup
from brakes.redaction import Redactor
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.expression import leaves
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief, Progress
from brakes.traces.results import find_results


def find_kept(keys: list[str]) -> dict[str, Decision]:
    """The stored result of each key that has one. Waits for a database that is restarting."""
    found = through_restart(lambda: find_results(keys)) if keys else {}
    return {key: Decision.model_validate_json(content) for key, content in found.items()}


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
        trees = (policy.logic.eligible, *policy.logic.criteria.values())
        self._date_matters = bool(context.as_of) or any("as_of" in leaves(tree, "fact") for tree in trees)
        self._redact, self._budget = Redactor(), context.budget

    def look_up(self, cases: list[tuple[str, Brief]]) -> Iterator[Earlier]:
        """What is stored for each case. Its lookups are fetched only when its turn comes."""
        kept = find_kept([key for key, _ in cases]) if self.is_possible else {}
        return (self._judge(key, brief, kept[key]) if key in kept else Earlier(key) for key, brief in cases)

    def _judge(self, key: str, brief: Brief, kept: Decision) -> Earlier:
        if self._fresh:
            return Earlier(key, kept.run_id)
        try:
            if self._lookups_changed(brief, kept):
                answers_only = kept.model_copy(update={"lookups": (), "evidence": (), "missing": ()})
                return Earlier(key, kept.run_id, unfinished=answers_only)
        except Stopped as halt:
            return Earlier(key, kept.run_id, unchecked=halt.stop)
        # What was verified on another day is kept, and the policy is applied to it on this one.
        if is_cut_short(kept) or (kept.as_of != brief.as_of and (self._date_matters or brief.case.as_of)):
            return Earlier(key, kept.run_id, unfinished=kept)
        return Earlier(key, kept.run_id, finished=kept)

    def _lookups_changed(self, brief: Brief, kept: Decision) -> bool:
        """Asks those that the result had read, and those that a new review would."""
        if not (self._lookups or kept.lookups):
            return False
        if kept.stop and kept.stop.reason == "tool":
            return True  # The graph tries them again.
        answers = {each.fact: each.value for each in kept.facts if each.source == "person"}
        wanted = standing(with_answers(brief, answers), Progress(wanted=tuple(brief.policy.facts))).wanted
        before = {each.name: each.text for each in kept.lookups}
        asked = (each for each in self._lookups if each.document_name in before or each.helps_with(wanted))
        now = {each.document_name: text for each in asked if (text := _fetch(each, brief.case, self._budget))}
        return self._as_stored(now) != self._as_stored(before)

    def _as_stored(self, texts: dict[str, str]) -> bytes:
        return self._redact(json.dumps(texts, sort_keys=True).encode())


def _fetch(lookup: Lookup, case: Case, budget: Budget) -> str | None:
    try:
        with using(current_step, Step(Meter(budget))):  # No graph is running, but the case's deadline still applies.
            return within_deadline(lambda: lookup.fetch(case))
    except Exception as error:
        message = f"The lookup {lookup.name} failed with {type(error).__name__}, so the stored result may be stale."
        raise Stopped(Stop(reason="tool", message=message)) from None
