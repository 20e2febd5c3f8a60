"""The state that a run starts from: a fresh one, or one that goes on from an earlier decision."""

from __future__ import annotations

from datetime import date
from math import inf
from typing import TYPE_CHECKING

from brakes.errors import InputError
from brakes.nodes.support.briefs import with_answers
from brakes.nodes.support.lists.searching import searchable
from brakes.nodes.support.lists.trust import is_same_item
from brakes.nodes.support.verifying import to_verify
from brakes.rules.evidence import still_holds
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision, Evidence, Missing
from brakes.schemas.fact import Value
from brakes.schemas.names import list_of
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief, Reading

if TYPE_CHECKING:  # It loads LangGraph, which a table that its fields decide does without.
    from brakes.schemas.state import State


_NOTHING_READ = Reading()


def start(brief: Brief) -> State:
    """Every key is set, because a thread's state still holds those of its last run."""
    return {
        "brief": brief,
        "findings": [],
        "claims": [],
        "approved": [],
        "rejections": [],
        "unsettled": {},
        "notes": [],
        "wanted": searchable(brief),
        "attempt": 0,
        "reading": _NOTHING_READ,
        "violation": None,
        "history": [],
        "stop": None,
        "decision": None,
    }


def follow(previous: Decision, brief: Brief, read_on: bool = False) -> State:
    """Keep what an earlier run verified. Its documents are read again only if they changed or it was cut short."""
    if (previous.id, previous.policy_version) != (brief.case.id, brief.policy.version):
        other = f"case {previous.id!r}" if previous.id != brief.case.id else "another version of the policy"
        raise InputError(f"previous: this decision is for {other}; review the case afresh")
    brief = with_answers(brief, _earlier_answers(previous, brief))
    brief = brief.model_copy(update={"lookups": previous.lookups, "follows": previous.run_id})
    evidence = _earlier_evidence(previous, brief)
    if previous.documents_version != brief.case.documents_version:
        return start(brief) | {"claims": evidence}  # New text may contradict it, so it is judged again.

    questions = _earlier_questions(previous, brief, read_on)
    proven = {each.fact for each in evidence}
    closed = questions.keys() | proven | set(map(list_of, proven)) | _found_nothing(previous, brief.policy)
    searched = previous.searched or (tuple(sorted(closed)) if previous.attempts else ())  # An old decision has none.
    return start(brief) | {
        "wanted": [fact for fact in searchable(brief) if fact not in closed],
        "approved": evidence,
        "unsettled": {fact: each for fact, each in questions.items() if fact not in proven},
        "reading": Reading(searched=searched),
    }


def _earlier_answers(previous: Decision, brief: Brief) -> dict[str, Value]:
    """What people said, unless the case now gives that fact itself."""
    taken = {each.fact for each in brief.given} - to_verify(brief).keys()
    said = (each for each in previous.facts if each.source == "person" and each.fact not in taken)
    return {each.fact: each.value for each in said if is_same_item(each.fact, previous, brief)}


def _earlier_evidence(previous: Decision, brief: Brief) -> list[Evidence]:
    """What is still true of these documents, on this day."""
    return [
        each
        for each in previous.evidence
        if still_holds(each, brief.policy, brief.documents) and is_same_item(each.fact, previous, brief)
        if previous.as_of == brief.as_of or not depends_on_date(each, previous.as_of)
    ]


def _earlier_questions(previous: Decision, brief: Brief, read_on: bool) -> dict[str, Missing]:
    """Those that more reading would not answer."""
    return {
        each.fact: each
        for each in previous.missing
        if (each.conflict or not previous.partial) and not (read_on and each.reason == "unreadable")
        if is_same_item(each.fact, previous, brief)
    }


def can_read_on(previous: Decision, context: Context) -> bool:
    """Whether the limits left something unread or unfinished, and are now higher."""
    before, now = previous.allowed, context.budget
    if before is None or not (previous.partial or any(each.reason == "unreadable" for each in previous.missing)):
        return False
    return now.calls > before.calls or now.steps > before.steps or (now.tokens or inf) > (before.tokens or inf)


def depends_on_date(evidence: Evidence, as_of: date) -> bool:
    """As an age does that was worked out from a birth date."""
    return str(as_of) in (evidence.working or "")


def _found_nothing(previous: Decision, policy: Policy) -> set[str]:
    """What was looked for in vain and not asked for, as is a field to verify or a fact that only a value needs."""
    if not (previous.was_finished and (policy.verifies or policy.values or policy.lists)):
        return set()
    return set(previous.searched) - {each.fact for each in previous.missing} - {e.fact for e in previous.evidence}
