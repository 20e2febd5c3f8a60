"""The validator: each claim is put to the model in another form, and held against the other statements."""

from collections.abc import Sequence
from typing import Literal

from brakes.models.embedded.prompts import Answers, Plan
from brakes.models.embedded.readings import Reading
from brakes.models.embedded.selection import best_readings, readings_of
from brakes.models.embedded.statements import Statement, read_statements
from brakes.schemas.handoffs import Citation, Claim, Review, ValidationReport, ValidationTask, ValidatorRule


def plan_validation(task: ValidationTask) -> Plan[ValidationReport]:
    statements = read_statements(task.passages)
    plans = [_plan_review(claim, task, statements) for claim in task.claims]
    return Plan(
        [prompt for plan in plans for prompt in plan.prompts],
        lambda answers: ValidationReport(escalate=None, reviews=tuple(plan.finish(answers) for plan in plans)),
    )


def _plan_review(claim: Claim, task: ValidationTask, statements: Sequence[Statement]) -> Plan[Review]:
    question = next(each for each in task.questions if each.fact == claim.fact)
    quoted = [
        reading
        for statement in statements
        if _is_quoted(statement, claim)
        for reading in readings_of(question, statement, task.as_of)
        if reading.value in (None, claim.value)
    ]
    own = next((reading for reading in quoted if reading.tied and not reading.objection), None)
    if own is None:
        rule: ValidatorRule = "V2" if quoted else "V1"
        reason = (quoted[0].objection or "it may speak of something else") if quoted else "it does not state this value"
        return Plan([], lambda _: _review(claim, "rejected", rule, f"The quote does not count: {reason}."))
    # A statement that is claimed as well gets a review of its own.
    claims = [each for each in task.claims if each.fact == claim.fact]
    others = [
        reading
        for reading in best_readings(question, statements, task.as_of, len(task.questions))
        if reading.value != claim.value and not any(_is_quoted(reading.statement, each) for each in claims)
    ]

    def finish(answers: Answers) -> Review:
        if not own.supports(claim.value, answers):
            return _review(claim, "rejected", "V1", "On a second reading, the quote does not give this value.")
        for other in others:
            if (found := other.result(answers)) and found[0] != claim.value and other.supports(found[0], answers):
                return _review(claim, "needs_input", "V3", "Another passage gives a different value.", other)
        return _review(claim, "approved", None, "The quote gives this value, and no passage gives another.")

    prompts = (own.check, *(prompt for other in others for prompt in (other.prompt, other.check)))
    return Plan([prompt for prompt in prompts if prompt], finish)


def _is_quoted(statement: Statement, claim: Claim) -> bool:
    return statement.document == claim.document and claim.quote in statement.text


def _review(
    claim: Claim,
    verdict: Literal["approved", "rejected", "needs_input"],
    rule: ValidatorRule | None,
    reason: str,
    against: Reading | None = None,
) -> Review:
    citation = Citation(document=against.statement.document, quote=against.statement.text) if against else None
    return Review(claim=claim.id, verdict=verdict, rule=rule, reason=reason, contradiction=citation)
