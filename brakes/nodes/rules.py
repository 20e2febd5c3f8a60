"""Checks each finding in code, so that the validator is paid only for real quotes."""

from collections.abc import Mapping

from brakes.guard.meter import Meter
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import answer_key, end_of_attempt, rejecting
from brakes.rules.evidence import Rejected, check_finding
from brakes.schemas.decision import Evidence
from brakes.schemas.handoffs import Feedback, Finding
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress


def rules(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    findings, asked, earlier = progress.findings, progress.wanted, progress.rejected
    progress = progress.but(findings=(), feedback=())
    # A follow-up with new documents starts from the earlier evidence, so that old and new are judged together.
    claims = {answer_key(each): each for each in progress.claims if each.fact in asked}
    for finding in findings:
        if finding.fact in brief.policy.facts and finding.fact not in asked:
            continue  # it is known already or cannot matter, so there is nothing to correct
        answer: Finding | Evidence = finding
        try:
            _refuse_repeat(finding, earlier)
            evidence = check_finding(finding, brief.policy, brief.documents, brief.date_order)
            answer = next((each for each in progress.misattributed if _is_part_of(evidence, each)), evidence)
            _refuse_repeat(answer, earlier)
            claims.setdefault(answer_key(evidence), evidence)
        except Rejected as rejected:
            progress = rejecting(progress, answer, rejected.rule, rejected.reason)

    # A fact that was left out was not found. But under a misspelt name, it may be any of them.
    misnamed = any(each.fact not in brief.policy.facts for each in progress.feedback)
    again = {each.fact for each in progress.feedback}
    progress = progress.but(claims=tuple(claims.values()), wanted=[fact for fact in asked if misnamed or fact in again])
    if claims:
        return {"status": "checked", "progress": progress}
    return end_of_attempt(brief, progress, meter, ("research", "rules"), quoted=[])


def _refuse_repeat(answer: Finding | Evidence, earlier: Mapping[str, Feedback]) -> None:
    if earlier and (first := earlier.get(answer_key(answer))):
        raise Rejected("R7", f"this answer was already rejected under {first.rule}: {first.reason}")


def _is_part_of(new: Evidence, old: Evidence) -> bool:
    """Fewer words of a quote about someone else are still about them. More words could be new evidence."""
    same_answer = (new.fact, new.value, new.document) == (old.fact, old.value, old.document)
    return same_answer and old.start <= new.start and new.end <= old.end
