"""Decide cases without the graph, by calling its own intake and finisher code."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import PydanticSerializationError

from brakes.batch.follow_ups import FollowUps
from brakes.batch.keys import Keys
from brakes.errors import InputError
from brakes.files.items import BadRow, Row
from brakes.files.results import json_line
from brakes.guard.budget import Usage
from brakes.guard.stop import Stop
from brakes.nodes.intake import Intake, follow
from brakes.nodes.outcome import decide, standing
from brakes.nodes.setup import Setup
from brakes.schemas.base import parse
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief
from brakes.traces.results import Decided, record_rows

Item = Case | Mapping[str, Any] | Row | BadRow

_NOTHING = Usage()


@dataclass(slots=True)
class Entry:
    """A case on its way through a batch."""

    place: str
    brief: Brief | None = None  # None for a bad row
    follow_up: str | None = None  # the key under which a person's follow-up of the case is kept
    result: Decision | BadRow | None = None
    line: bytes = b""  # the result as JSON

    def end(self, result: Decision | BadRow) -> None:
        self.result, self.line = result, json_line(result)


class Direct:
    def __init__(
        self, policy: Policy, context: Context, setup: Setup, keys: Keys, follow_ups: FollowUps | None
    ) -> None:
        self._policy, self._context, self._setup, self._keys = policy, context, setup, keys
        self._follow_ups = follow_ups
        self._intake = Intake(policy, context)
        self._unrecorded: list[Decided] = []

    def take(self, number: int, item: Item) -> Entry:
        """The item's entry. It has its result, unless the case needs the graph or has a follow-up."""
        if isinstance(item, BadRow):
            return Entry(item.place, result=item, line=json_line(item))
        given, place = item if isinstance(item, Row) else (item, f"item {number}")
        entry, case = Entry(place), None
        try:
            case = given if isinstance(given, Case) else parse(Case, given, "case")
            self._decide(entry, number, case)
        except InputError as error:
            entry.end(BadRow(case.id if case else None, place, str(error)))
        return entry

    def _decide(self, entry: Entry, number: int, case: Case) -> None:
        content = _case_json(case)
        run_id = self._keys.run_id(number, content)
        brief = entry.brief = self._intake.brief(case, run_id)
        progress = self._intake.progress
        now = standing(brief, progress)
        if now.wanted and self._follow_ups and (found := self._follow_ups.find(brief)):
            entry.follow_up, entry.brief = found
            return
        if now.wanted and (self._setup.lookups or any(document.text.strip() for document in case.documents)):
            return
        decision = decide(brief, progress, now, _NOTHING)
        if not (decision.stop and self._setup.webhook):  # only the graph's finisher posts an escalation
            self._end(entry, decision, content)

    def turn_away(self, entry: Entry, brief: Brief, previous: Decision | None, cause: Stop) -> Decision:
        """Escalate a case that the batch will not start, with what an earlier run verified."""
        progress = self._intake.progress
        if previous:
            brief, progress = follow(previous, brief)
        stop = Stop(reason=cause.reason, message=f"Not started. {cause.message}")
        brief = brief.model_copy(update={"run_id": self._keys.variant(brief.run_id, stop.message, brief.follows)})
        decision = decide(brief, progress.but(stop=stop), standing(brief, progress), _NOTHING)
        self._end(entry, decision, _case_json(brief.case))
        return decision

    def _end(self, entry: Entry, decision: Decision, content: bytes) -> None:
        entry.end(decision)
        reason = decision.stop.reason if decision.stop else None
        self._unrecorded.append((decision.run_id, decision.id, decision.outcome, reason, content, entry.line))

    def record(self) -> None:
        if rows := self._unrecorded:
            self._unrecorded = []
            record_rows(self._policy, self._context, rows)


def _case_json(case: Case) -> bytes:
    try:
        return case.__pydantic_serializer__.to_json(case, fallback=str)
    except PydanticSerializationError:
        raise InputError("case: holds a value that cannot be stored, such as half of a Unicode character") from None
