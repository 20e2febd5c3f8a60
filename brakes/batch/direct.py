"""Decide cases without the graph, by calling its own intake and finisher code."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import PydanticSerializationError

from brakes.batch.keys import Keys, key_of_follow_up
from brakes.batch.records.candidates import Candidates
from brakes.batch.records.recall import liken, recall
from brakes.errors import InputError
from brakes.files.items import BadRow, Row
from brakes.files.results.formats import json_line
from brakes.guard.budget import Usage
from brakes.guard.stop import Stop
from brakes.nodes.support.briefs import Briefing
from brakes.nodes.support.goal import assess
from brakes.nodes.support.outcome import decide
from brakes.nodes.support.setup import Setup
from brakes.nodes.support.starting import follow, start
from brakes.redaction import Redactor
from brakes.schemas.base import parse
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief
from brakes.storage.cases import note_seen
from brakes.traces.detail import detail
from brakes.traces.results import Decided, find_results, record_rows
from brakes.wording import printable

GivenCase = Case | Mapping[str, Any] | Row | BadRow

_NOTHING = Usage()
MAX_REMEMBERED = 50_000  # facts


@dataclass(slots=True)
class Entry:
    """A case on its way through a batch."""

    place: str
    case: Case | None = None  # as it came in; None for a bad row
    brief: Brief | None = None
    content: bytes = b""  # the brief's case as JSON
    follow_up: str | None = None  # the key under which a person's follow-up of the case is kept
    result: Decision | BadRow | None = None
    line: bytes = b""  # the result as JSON

    def end(self, result: Decision | BadRow) -> None:
        self.result, self.line = result, json_line(result)


class Direct:
    def __init__(self, policy: Policy, context: Context, setup: Setup, keys: Keys, records: bool) -> None:
        self._policy, self._context, self._setup, self._keys = policy, context, setup, keys
        self._candidates, self._redact = Candidates(policy) if records else None, Redactor()
        self._briefing = Briefing(policy, context)
        self._unrecorded: list[Decided] = []
        self._decided: dict[tuple[object, ...], Decision] = {}  # Many rows of a table have just the same facts.

    def take(self, items: Sequence[tuple[int, GivenCase]]) -> list[Entry]:
        """The entry of each numbered item. It has its result, unless the case needs the graph or has a follow-up."""
        entries = [_entry(number, item) for number, item in items]
        cases = [(number, entry, entry.case) for (number, _), entry in zip(items, entries, strict=True) if entry.case]
        alike = self._candidates.of([case for _, _, case in cases]) if self._candidates else {}
        followed: dict[str, list[Entry]] = defaultdict(list)
        seen = []
        for at, (number, entry, case) in enumerate(cases):
            try:
                record, entry.content = None, _case_json(case)
                if at in alike:
                    case, record = recall(case, liken(case, alike[at], self._policy, self._redact), self._policy)
                    entry.content = _case_json(case)
                entry.brief = self._briefing.brief(case, self._keys.run_id(number, entry.content))
            except InputError as error:
                entry.end(BadRow(case.id, entry.place, str(error)))
                continue
            if record:
                seen.append((record.id, printable(case.id)))
                followed[key_of_follow_up(entry.brief, self._redact)].append(entry)
            else:
                self.decide(entry)
        kept = find_results(list(followed))
        for key, some in followed.items():
            for entry in some:
                if key in kept:
                    entry.follow_up = key
                else:
                    self.decide(entry)
        if seen and detail() != "off":
            note_seen(seen)
        return entries

    def decide(self, entry: Entry) -> bool:
        """Gives the entry its result, unless it needs the graph."""
        assert entry.brief, "a bad row already has its result"
        key = _all_that_decides(entry.brief)
        if alike := self._decided.get(key):
            self._end(entry, alike.model_copy(update={"id": entry.brief.case.id, "run_id": entry.brief.run_id}))
            return True
        state = start(entry.brief)
        assessment = assess(state)
        if assessment.wanted and (self._setup.lookups or entry.brief.has_text):
            return False
        decision = decide(state, assessment, _NOTHING)
        if decision.stop and self._setup.webhook:  # only the graph's finisher posts an escalation
            return False
        if key and len(self._decided) * len(key) < MAX_REMEMBERED and not self._policy.lists:
            self._decided[key] = decision
        self._end(entry, decision)
        return True

    def turn_away(self, entry: Entry, brief: Brief, previous: Decision | None, cause: Stop) -> Decision:
        """Escalate a case that the batch will not start, with what an earlier run verified."""
        state = follow(previous, brief) if previous else start(brief)
        brief = state["brief"]
        stop = Stop(reason=cause.reason, message=f"Not started. {cause.message}")
        brief = brief.model_copy(update={"run_id": self._keys.variant(brief.run_id, stop.message, brief.follows)})
        decision = decide(state | {"brief": brief, "stop": stop}, assess(state), _NOTHING)
        self._end(entry, decision)
        return decision

    def _end(self, entry: Entry, decision: Decision) -> None:
        entry.end(decision)
        reason = decision.stop.reason if decision.stop else None
        self._unrecorded.append((decision.run_id, decision.id, decision.outcome, reason, entry.content, entry.line))

    def record(self) -> None:
        if rows := self._unrecorded:
            self._unrecorded = []
            record_rows(self._policy, self._context, rows)


def _all_that_decides(brief: Brief) -> tuple[object, ...]:
    """Empty unless the case is only its fields. Rows share each equal fact, and a decision keeps its own alive."""
    case = brief.case
    return () if case.documents or case.told or case.unread else (brief.as_of, *map(id, brief.given))


def _entry(number: int, item: GivenCase) -> Entry:
    if isinstance(item, Row):
        return Entry(item.place, item.case)
    if not isinstance(item, BadRow):
        try:
            return Entry(f"item {number}", parse(Case, item, "case"))
        except InputError as error:
            item = BadRow(None, f"item {number}", str(error))
    return Entry(item.place, result=item, line=json_line(item))


def _case_json(case: Case) -> bytes:
    try:
        return case.__pydantic_serializer__.to_json(case, fallback=str)
    except PydanticSerializationError:
        raise InputError("case: holds a value that cannot be stored, such as half of a Unicode character") from None
