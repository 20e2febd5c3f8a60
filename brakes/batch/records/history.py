"""A case's history, as people read it."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

from brakes.batch.records.candidates import Candidates
from brakes.batch.records.identity import Likeness
from brakes.batch.records.recall import as_it_came, liken, past_of, undone_in
from brakes.redaction import Redactor
from brakes.schemas.case import UNNAMED, Case
from brakes.schemas.policy import Policy
from brakes.storage.case_tables import Action, EntryRow
from brakes.storage.cases import Stored
from brakes.traces.reviews import Review
from brakes.wording import printable, show_value, spoken


class Event(NamedTuple):
    """One thing that a person did to a case."""

    at: datetime
    by: str | None
    action: Action
    subject: str
    value: Any
    reason: str | None
    policy: str
    policy_version: str
    run_id: str
    undone: bool
    what: str  # in words


Worded = Callable[[str, dict[str, Any]], str]  # an entry's subject and content


def as_typed(subject: str, content: dict[str, Any]) -> str:
    return subject + ("" if (value := content.get("value")) is None else f" = {show_value(value)}")


def history_of(review: Review, worded: Worded = as_typed) -> list[Event]:
    """What is, or may be, about this person, the oldest first."""
    return events([each.entry for each in past_of(records_like(own_case(review), review.policy))], worded)


def events(entries: Sequence[EntryRow], worded: Worded = as_typed) -> list[Event]:
    undone, found = undone_in(entries), list[Event]()
    for each in entries:
        content = orjson.loads(each.content)
        about = each.person, each.action, each.subject, content.get("value"), each.reason
        under, at = (each.policy, each.policy_version, each.run_id), datetime.fromtimestamp(each.at, UTC)
        found.append(Event(at, *about, *under, each.run_id in undone, _in_words(each, content, found, worded)))
    return found


def _in_words(entry: EntryRow, content: dict[str, Any], earlier: list[Event], worded: Worded) -> str:
    value = content.get("value")
    match entry.action:
        case "override":
            return f"overrode the outcome to {value}, where the policy said {spoken(content['policy_outcome'])}"
        case "withdraw_override":
            return "withdrew the override"
        case "undo":
            return "undid: " + ("; ".join(e.what for e in earlier if e.run_id == entry.subject) or "an earlier step")
    verb = {"answer": "answered", "add_document": "added"}.get(entry.action, "withdrew")
    return f"{verb} {worded(entry.subject, content)}"


def own_case(review: Review) -> Case:
    """As it came in. One with no id is told from others by its run."""
    case = as_it_came(review.case)
    if case.id == UNNAMED and not case.numbered_in:
        return case.model_copy(update={"numbered_in": review.decision.run_id})
    return case


def records_like(case: Case, policy: Policy) -> list[tuple[Stored, Likeness]]:
    return liken(case, Candidates(policy).of([case]).get(0, []), policy, Redactor())


def last_told(likened: Sequence[tuple[Stored, Likeness]], policy: Policy) -> str | None:
    """The run that followed the latest step which still counts, and which is surely this person's."""
    past = past_of(likened)
    undone = undone_in([each.entry for each in past])
    own = [
        each.entry for each in past if each.likeness.person == "same" and each.entry.policy == printable(policy.name)
    ]
    return next((e.run_id for e in reversed(own) if e.action != "undo" and e.run_id not in undone), None)
