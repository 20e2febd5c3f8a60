"""What the rules node or the validator makes of each fact, and how that changes the state."""

from collections.abc import Sequence
from dataclasses import dataclass

from brakes.guard import fingerprint
from brakes.models.base import running_meter
from brakes.nodes.support.goal import assess
from brakes.rules.evidence import json_value
from brakes.schemas.decision import Evidence, Missing, Quote
from brakes.schemas.handoffs import Finding, JsonValue
from brakes.schemas.state import State, Update
from brakes.schemas.work import Brief, Rejection, Snapshot
from brakes.wording import excerpt

# A model's words go back into a prompt, and on to a person.
MAX_CHARACTERS = 300
MAX_LINES = 10


@dataclass(frozen=True)
class Ruling:
    """On one fact. With nothing set, the documents do not state it."""

    fact: str
    rejections: Sequence[Rejection] = ()
    still_wanted: bool = False  # research has yet to give a good answer
    claims: Sequence[Evidence] = ()  # for the validator, once the fact is no longer wanted
    approved: Evidence | None = None
    question: Missing | None = None  # for a person


def apply_rulings(state: State, rulings: Sequence[Ruling]) -> Update:
    ruled = {each.fact for each in rulings}
    waiting = [fact for fact in state["wanted"] if fact not in ruled]
    update: Update = {
        "wanted": waiting + [each.fact for each in rulings if each.still_wanted],
        "claims": [each for each in state["claims"] if each.fact in waiting],
    }
    update["claims"] += [claim for each in rulings for claim in each.claims]
    if approved := [each.approved for each in rulings if each.approved]:
        update["approved"] = state["approved"] + approved
    if questions := {each.fact: each.question for each in rulings if each.question}:
        update["unsettled"] = state["unsettled"] | questions
    if rejections := [rejection for each in rulings for rejection in each.rejections]:
        update["rejections"] = state["rejections"] + rejections
        running_meter().note(rejections=[each.model_dump(include={"fact", "rule", "reason"}) for each in rejections])
    return update


def end_attempt(state: State, judged: Sequence[Evidence] = ()) -> Update:
    """Report how the attempt went. A rejection counts only while its fact could still change the outcome."""
    assessment = assess(state)
    if not assessment.wanted:
        return {"status": "needs_input" if assessment.evaluation.needed else "approved"}
    approved = sorted(map(evidence_key, state["approved"]))
    snapshot = Snapshot(
        attempt=state["attempt"],
        state_hash=fingerprint((approved, sorted({each.key for each in state["rejections"]}))),
        evidence=tuple(dict.fromkeys([*approved, *map(evidence_key, judged)])),
    )
    return {"status": "rejected", "wanted": assessment.wanted, "history": [*state["history"], snapshot]}


def rejection(
    state: State, key: str, fact: str, lines: Sequence[int], value: JsonValue, rule: str, reason: str
) -> Rejection:
    return Rejection(
        fact=fact,
        value=excerpt(value, MAX_CHARACTERS) if isinstance(value, str) else json_value(value),
        lines=tuple(lines[:MAX_LINES]),
        rule=rule,
        reason=excerpt(reason, MAX_CHARACTERS),
        attempt=state["attempt"],
        key=key,
    )


def first_rejections(rejections: Sequence[Rejection]) -> dict[str, Rejection]:
    """By key. The first says what is wrong with an answer, and a later one only that it came back."""
    first: dict[str, Rejection] = {}
    for each in rejections:
        first.setdefault(each.key, each)
    return first


def conflict(brief: Brief, claims: Sequence[Evidence], contradictions: Sequence[Quote] = ()) -> Missing:
    """The question about a fact on which the documents disagree, with each side quoted."""
    fact, quotes = claims[0].fact, [*(quote for each in claims for quote in each.quotes), *contradictions]
    question = brief.policy.fact(fact).question
    rivals = tuple(each for each in claims if not each.between)
    return Missing(
        fact=fact, question=question, conflict=tuple(dict.fromkeys(quotes)), reason="conflict", rivals=rivals
    )


def suggestion(brief: Brief, evidence: Evidence) -> Missing:
    """The question about a value that is in doubt. A range is nothing that a person could confirm, so it is quoted."""
    doubt = excerpt(evidence.doubt or "", MAX_CHARACTERS)
    return Missing(
        fact=evidence.fact,
        question=brief.policy.fact(evidence.fact).question,
        reason="unsure",
        detail=f'{doubt}: "{excerpt(evidence.quote, MAX_CHARACTERS)}"' if evidence.between else doubt,
        suggestion=None if evidence.between else evidence.model_copy(update={"doubt": doubt}),
    )


def answer_key(answer: Sequence[Finding]) -> str:
    """Equal for the same findings, whatever their confidence."""
    return fingerprint([(each.fact, each.line, each.value, each.unit, each.role) for each in answer])


def evidence_key(evidence: Evidence) -> str:
    """Equal for the same value from the same lines, however research put it."""
    places = sorted((each.document, each.start) for each in evidence.quotes)
    return fingerprint((evidence.fact, json_value(evidence.value), str(evidence.between), places))
