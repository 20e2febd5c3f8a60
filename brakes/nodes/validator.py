"""Has each checked finding judged against the numbered rules in the validator's prompt."""

from collections.abc import Sequence

from brakes.guard.contracts import ContractViolation
from brakes.guard.meter import Meter
from brakes.nodes.asking import Agent, questions_about
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import end_of_attempt, escalated, rejecting, violated
from brakes.rules.evidence import check_citation, json_value
from brakes.rules.passages import select_passages
from brakes.schemas.decision import Evidence, Quote
from brakes.schemas.handoffs import Claim, Review, ValidationReport, ValidationTask
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress

VALIDATOR = Agent("validator", ValidationReport)


def validator(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    meter.check()
    model, claims = setup.models(brief.model), progress.claims
    questions = questions_about(brief, dict.fromkeys(claim.fact for claim in claims))
    task = ValidationTask(
        questions=questions,
        passages=select_passages(brief.documents, questions, model.reading_limit, around=claims),
        as_of=str(brief.as_of),
        claims=tuple(
            Claim(id=number, fact=each.fact, document=each.document, quote=each.quote, value=json_value(each.value))
            for number, each in enumerate(claims, 1)
        ),
    )
    try:
        with VALIDATOR.behind(setup.breaker, model, meter):
            report = VALIDATOR.ask(model, meter, task, len(claims), progress.correction)
            reviews = sorted(report.reviews, key=lambda review: review.claim)
            if not report.escalate and [review.claim for review in reviews] != [claim.id for claim in task.claims]:
                raise ContractViolation("validator", "schema_drift", "reviews", "each claim needs exactly one review")
    except ContractViolation as violation:
        return violated(brief, progress, meter, violation)
    if report.escalate:
        return escalated(progress, meter, "validator", report.escalate)

    progress = progress.but(claims=(), violations=0, correction=None)
    for question in questions:
        reviewed = [pair for pair in zip(claims, reviews, strict=True) if pair[0].fact == question.fact]
        progress = _apply(question.fact, reviewed, brief, progress)
    return end_of_attempt(brief, progress, meter, ("research", "rules", "validator"), quoted=claims)


def _apply(fact: str, reviewed: list[tuple[Evidence, Review]], brief: Brief, progress: Progress) -> Progress:
    """A fact is approved only if every claim about it that was not dismissed gives the same value."""
    standing, against = [], []
    for claim, review in reviewed:
        counter = review.contradiction and check_citation(review.contradiction, brief.documents)
        if review.verdict == "rejected" and review.rule in ("V1", "V2"):
            progress = rejecting(progress, claim, review.rule, review.reason).but(wanted=(*progress.wanted, fact))
            if review.rule == "V2":
                progress = progress.but(misattributed=(*progress.misattributed, claim))
            continue
        standing.append((claim, review))
        if counter:
            against.append(counter)
    if not standing:
        return progress
    claims = [claim for claim, _ in standing]
    if against or len({claim.value for claim in claims}) > 1:
        return progress.but(unsettled=progress.unsettled | {fact: _distinct([*claims, *against])})
    if any(review.verdict != "approved" for _, review in standing):
        return progress.but(unsettled=progress.unsettled | {fact: ()})
    return progress.but(approved=(*progress.approved, max(claims, key=lambda claim: claim.confidence)))


def _distinct(quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """The quotes, less any that overlaps an earlier one."""
    kept: list[Quote] = []
    for each in quotes:
        if not any(
            other.document == each.document and other.start < each.end and each.start < other.end for other in kept
        ):
            kept.append(Quote(document=each.document, quote=each.quote, start=each.start, end=each.end))
    return tuple(kept)
