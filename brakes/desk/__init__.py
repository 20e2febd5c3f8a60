"""Where people finish cases: in Python through these functions, or in a browser through `brakes desk`.

Each takes a case's id or a run's, as the commands do.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from brakes.batch.records.answering import ChangedError, Telling, tell, typed_telling
from brakes.batch.records.finding import find_review
from brakes.batch.records.history import Event, history_of
from brakes.desk.letters import letter_for, templates_of
from brakes.schemas.case import Verdict
from brakes.schemas.decision import Decision
from brakes.schemas.values import Conventions

__all__ = ["ChangedError", "Event", "answer", "history", "letter", "override", "undo"]


def answer(
    case: str,
    answers: Mapping[str, object] | None = None,
    *,
    documents: Iterable[str | os.PathLike[str]] = (),
    withdraw: Iterable[str] = (),
    by: str,
    reason: str | None = None,
) -> Decision:
    """Answer or correct facts, add documents, or withdraw either."""
    review, signed = find_review(case), Telling(withdrawn=list(withdraw), by=by, reason=reason)
    conventions = Conventions(review.context.date_order)
    return tell(None, review, typed_telling(review, signed, answers or {}, map(Path, documents), conventions)).decision


def override(case: str, outcome: Verdict | Literal["withdraw"], *, by: str, reason: str) -> Decision:
    """Put a person's verdict in place of the policy's, or withdraw one."""
    return tell(None, find_review(case), Telling(override=outcome, by=by, reason=reason)).decision


def undo(case: str, *, by: str, reason: str | None = None) -> Decision:
    """Take back the last step that still counts. It stays in the history."""
    return tell(None, find_review(case), Telling(undo=True, by=by, reason=reason)).decision


def history(case: str) -> list[Event]:
    """Who did what, the oldest first."""
    return history_of(find_review(case))


def letter(case: str, *, by: str) -> str | None:
    """The letter to the applicant. None while there is neither a verdict nor anything to ask them for."""
    review = find_review(case)
    found = letter_for(review, templates_of(review.policy.name), by)
    return found and found.text
