"""What people have told a case, as it bears on the decision."""

from brakes.errors import InputError
from brakes.guard.stop import Stop
from brakes.schemas.case import Answer, Case, Override, read_answers
from brakes.schemas.decision import Decision, Evidence, Missing
from brakes.schemas.fact import Value
from brakes.schemas.policy import Policy
from brakes.schemas.values import AS_STORED
from brakes.schemas.work import Brief
from brakes.wording import show_value

EARLIER_ANSWER = "an earlier answer"  # stands where a suggestion names its document


def values_told(policy: Policy, case: Case) -> dict[str, Value]:
    """The answers that hold."""
    try:
        return read_answers(policy, {each.fact: each.value for each in case.answers if each.holds}, AS_STORED)
    except InputError as error:
        raise InputError(f"case {case.id}: told: {error}") from None


def held_back(case: Case) -> dict[str, Answer]:
    """The facts that no reading may decide, since a person has withdrawn one or may have corrected it."""
    return {each.fact: each for each in case.answers if not each.holds}


def answers_shown(brief: Brief) -> tuple[Answer, ...]:
    """Less those that were answered anew during the run. One that a field contradicts says so."""
    given, shown = {each.fact: each for each in brief.given}, []
    for answer in brief.case.answers:
        known = given.get(answer.fact)
        if not known or (answer.holds and _value(answer, brief) == known.value):
            shown.append(answer)
        elif known.source == "field" and not answer.withdrawn:
            shown.append(answer.model_copy(update={"doubt": f"the case's own field says {show_value(known.value)}"}))
    return tuple(shown)


def asked_again(missing: Missing, answer: Answer, reading: Evidence | None, brief: Brief) -> Missing:
    """The question about a fact that is held back. It never suggests the value that was withdrawn."""
    value, suggestion = _value(answer, brief), None
    if answer.withdrawn:
        doubt = "another value was withdrawn"
        found = reading.model_copy(update={"doubt": doubt}) if reading and not reading.between else missing.suggestion
        suggestion = found if found and found.value != value else None
    elif value is not None:
        suggestion = Evidence(
            fact=answer.fact,
            type=brief.policy.fact(answer.fact).type,
            value=value,
            document=EARLIER_ANSWER,
            quote=answer.origin,
            start=0,
            end=0,
            confidence=0,
            doubt=answer.doubt,
        )
    detail = answer.doubt if suggestion and not answer.withdrawn else answer.summary
    reason = "conflict" if missing.conflict else "unsure"
    return missing.model_copy(update={"reason": reason, "detail": detail, "suggestion": suggestion})


def overridden(decision: Decision, override: Override) -> Decision:
    """An override that is in doubt neither stands nor lets the opposite verdict through unseen."""
    change: dict[str, object] = {"override": override.model_copy(update={"policy_outcome": decision.outcome})}
    if not override.doubt:
        change["outcome"] = override.outcome
    elif decision.outcome in {"eligible", "ineligible"} - {override.outcome}:
        message = f"The policy says {decision.outcome}. It was made {override.summary}. Override it anew, or withdraw."
        change |= {"outcome": "escalated", "stop": Stop(reason="policy", message=message, node="finisher")}
    return decision.model_copy(update=change)


def _value(answer: Answer, brief: Brief) -> Value | None:
    return read_answers(brief.policy, {answer.fact: answer.value}, AS_STORED).get(answer.fact)
