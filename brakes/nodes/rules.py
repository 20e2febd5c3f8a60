"""Reads each value from the lines that research pointed at, so that the validator is paid only for what is there."""

from collections.abc import Mapping, Sequence

from brakes.guard.meter import Meter
from brakes.nodes.asking import asked_of
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import answer_key, end_of_attempt, evidence_key, leaving, rejecting, suggesting
from brakes.rules.agreement import agreed
from brakes.rules.evidence import answers_in, check_answer
from brakes.rules.lines import Line, number_lines
from brakes.rules.working import Rejected
from brakes.schemas.decision import Evidence
from brakes.schemas.handoffs import Feedback, Finding
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress


def rules(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    findings, asked, carried = progress.findings, progress.wanted, progress.claims
    lines = number_lines(brief.documents)
    pointed = sorted({*progress.pointed, *(each.line for each in findings)})
    progress = progress.but(findings=(), feedback=(), claims=(), wanted=(), pointed=pointed)
    for fact in asked:
        own = [each for each in findings if each.fact == fact]
        # A follow-up with new documents starts from the earlier evidence, so that old and new are judged together.
        progress = _check(fact, own, [each for each in carried if each.fact == fact], lines, brief, progress)
    if any(each.fact not in progress.wanted for each in progress.claims):
        return {"status": "checked", "progress": progress}
    return end_of_attempt(brief, progress, meter, ("research", "rules"), quoted=[])


def _check(
    fact: str, findings: list[Finding], carried: list[Evidence], lines: Sequence[Line], brief: Brief, progress: Progress
) -> Progress:
    claims, broken = {evidence_key(each): each for each in carried}, set()
    earlier = progress.rejected
    for answer in answers_in(findings):
        key, numbers = answer_key(answer), [each.line for each in answer]
        try:
            _refuse_repeat(key, earlier)
            evidence = check_answer(answer, lines, asked_of(brief, fact), brief.policy.min_confidence)
            _refuse_repeat(key := evidence_key(evidence), earlier)
            claims.setdefault(key, evidence)
        except Rejected as rejected:
            progress = rejecting(progress, key, fact, numbers, answer[0].value, rejected.rule, rejected.reason)
            broken.add(progress.rejected[key].rule)
    # An answer that code could not read may be the one that contradicts the others, so they wait for it.
    if broken & {"R2", "R3", "R4"} or (broken and not claims):
        return progress.but(wanted=(*progress.wanted, fact), claims=(*progress.claims, *carried))
    if claims and all(each.doubt for each in claims.values()):
        if best := agreed(list(claims.values())):
            return suggesting(brief, progress, best)
        quotes = tuple(dict.fromkeys(quote for each in claims.values() for quote in each.quotes))
        return leaving(brief, progress, fact, reason="conflict", conflict=quotes)
    return progress.but(claims=(*progress.claims, *claims.values()))


def _refuse_repeat(key: str, earlier: Mapping[str, Feedback]) -> None:
    if first := earlier.get(key):
        raise Rejected("R7", f"this answer was already rejected under {first.rule}: {first.reason}")
