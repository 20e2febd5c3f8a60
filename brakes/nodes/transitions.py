"""What follows an agent's turn: go on, try again, or stop."""

from collections.abc import Sequence
from typing import Any

from brakes.guard.contracts import ContractViolation
from brakes.guard.loops import ProgressTracker, fingerprint
from brakes.guard.meter import Meter
from brakes.guard.stop import Loop, StopReason
from brakes.nodes.outcome import standing
from brakes.rules.evidence import json_value
from brakes.schemas.decision import Evidence, Missing
from brakes.schemas.handoffs import Feedback, Finding, JsonValue
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress
from brakes.wording import counted, excerpt

MAX_VIOLATIONS = 3
FEEDBACK_CHARACTERS = 300
FEEDBACK_PER_FACT = 3
FEEDBACK_LINES = 10


def stopped(
    progress: Progress, meter: Meter, reason: StopReason, message: str, node: str, loop: Loop | None = None
) -> Update:
    return {"status": "stopped", "progress": progress.but(stop=meter.halt(reason, message, node=node, loop=loop))}


def escalated(progress: Progress, meter: Meter, agent: str, cause: str) -> Update:
    noted = progress.but(notes=(*progress.notes, f"The {agent} agent escalated: a document looks {cause}."))
    return stopped(noted, meter, "agent", f"The {agent} agent handed the case to a person.", agent)


def violated(brief: Brief, progress: Progress, meter: Meter, violation: ContractViolation) -> Update:
    agent = violation.agent
    meter.note(violation=violation.kind, field=violation.field, reason=str(violation))
    progress = progress.but(violations=progress.violations + 1, correction=str(violation))
    if violation.kind == "refused":
        return stopped(progress, meter, "refused", f"The model refused the {agent} task.", agent)
    if progress.violations >= MAX_VIOLATIONS:
        return stopped(
            progress, meter, "contract", f"{MAX_VIOLATIONS} replies in a row were unusable: {violation}.", agent
        )
    if agent == "research" and progress.attempt >= brief.attempts:
        return stopped(progress, meter, "attempts", f"{_attempts_used(brief)}; on the last, {violation}.", agent)
    return {"status": "malformed", "progress": progress}


def answer_key(answer: Sequence[Finding]) -> str:
    """Equal for the same findings, whatever their confidence."""
    return fingerprint([(each.fact, each.line, each.value, each.unit, each.role) for each in answer])


def evidence_key(evidence: Evidence) -> str:
    """Equal for the same value from the same lines, however research put it."""
    places = sorted((each.document, each.start) for each in evidence.quotes)
    return fingerprint((evidence.fact, json_value(evidence.value), str(evidence.between), places))


def rejecting(
    progress: Progress, key: str, fact: str, lines: Sequence[int], value: JsonValue, rule: str, reason: str
) -> Progress:
    feedback = Feedback(
        fact=fact,
        lines=tuple(lines[:FEEDBACK_LINES]),
        value=excerpt(value, FEEDBACK_CHARACTERS) if isinstance(value, str) else json_value(value),
        rule=rule,
        reason=excerpt(reason, FEEDBACK_CHARACTERS),
    )
    return progress.but(feedback=(*progress.feedback, feedback), rejected={key: feedback} | progress.rejected)


def leaving(brief: Brief, progress: Progress, fact: str, **why: Any) -> Progress:
    """Leave a fact to a person."""
    missing = Missing(fact=fact, question=brief.policy.facts[fact].question, **why)
    return progress.but(unsettled=progress.unsettled | {fact: missing})


def suggesting(brief: Brief, progress: Progress, evidence: Evidence) -> Progress:
    """A range is nothing that a person could confirm, so it is only quoted."""
    doubt = excerpt(evidence.doubt or "", FEEDBACK_CHARACTERS)
    suggestion = None if evidence.between else evidence.model_copy(update={"doubt": doubt})
    detail = doubt if suggestion else f'{doubt}: "{excerpt(evidence.quote, FEEDBACK_CHARACTERS)}"'
    return leaving(brief, progress, evidence.fact, reason="unsure", detail=detail, suggestion=suggestion)


def end_of_attempt(
    brief: Brief, progress: Progress, meter: Meter, path: tuple[str, ...], quoted: Sequence[Evidence]
) -> Update:
    """Send rejected facts back to research if they still matter, and if that has any prospect."""
    now = standing(brief, progress)
    if not now.wanted:
        return {"status": "needs_input" if now.evaluation.eligible is None else "approved", "progress": progress}
    approved = sorted(map(evidence_key, progress.approved))
    latest = {each.fact: each for each in progress.rejected.values() if each.fact in now.wanted}
    memory, stop = ProgressTracker(path, brief.patience).check(
        list(progress.memory),
        {"approved": approved, "rejected": sorted(progress.rejected)},
        progress=[*approved, *map(evidence_key, quoted)],
        repeated="; ".join(f"{each.fact} = {each.value}, rejected under {each.rule}" for each in latest.values()),
    )
    progress = progress.but(memory=memory)
    if stop:
        return stopped(progress, meter, stop.reason, stop.message, path[-1], stop.loop)
    if progress.attempt >= brief.attempts:
        message = f"{_attempts_used(brief)}, with no approved evidence for {', '.join(now.wanted)}."
        return stopped(progress, meter, "attempts", message, path[-1])
    return {"status": "rejected", "progress": progress}


def _attempts_used(brief: Brief) -> str:
    return f"Research used {brief.attempts} of {counted(brief.attempts, 'attempt')}"
