"""Reads each value from the lines that research pointed at, so that the validator is paid only for what is there."""

from collections.abc import Mapping, Sequence

from brakes.guard.meter import Meter
from brakes.nodes.asking import asked_of
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import answer_key, end_of_attempt, evidence_key, leaving, rejecting, suggesting
from brakes.rules.agreement import agreed
from brakes.rules.evidence import answers_in, check_answer, recounted
from brakes.rules.lines import Line, number_lines
from brakes.rules.working import Rejected
from brakes.schemas.decision import Evidence
from brakes.schemas.handoffs import Feedback, Finding
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress


def rules(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    findings, asked, carried = progress.findings, progress.wanted, progress.claims
    lines = number_lines(brief.documents)
    progress = progress.but(findings=(), feedback=(), claims=(), wanted=())
    for fact in asked:
        own = [each for each in findings if each.fact == fact]
        pointed = sorted({*progress.pointed.get(fact, ()), *(each.line for each in own)})
        progress = progress.but(pointed=progress.pointed | {fact: pointed})
        # Claims that have waited for a retry, or come from an earlier run, are judged together with the new ones.
        progress = _check(fact, own, [each for each in carried if each.fact == fact], lines, brief, progress)
    if any(each.fact not in progress.wanted for each in progress.claims):
        return {"status": "checked", "progress": progress}
    return end_of_attempt(brief, progress, meter, ("research", "rules"), quoted=[])


def _check(
    fact: str, findings: list[Finding], carried: list[Evidence], lines: Sequence[Line], brief: Brief, progress: Progress
) -> Progress:
    claims, broken = {evidence_key(each): each for each in carried}, set()
    earlier = progress.rejected
    for answer in answers_in([recounted(each, lines, asked_of(brief, fact)) for each in findings]):
        key, numbers = answer_key(answer), [each.line for each in answer]
        try:
            _refuse_repeat(key, earlier)
            evidence = check_answer(answer, lines, asked_of(brief, fact), brief.policy.min_confidence)
            _refuse_repeat(key := evidence_key(evidence), earlier)
            _refuse_part(fact, set(numbers), earlier)
            claims.setdefault(key, evidence)
        except Rejected as rejected:
            progress = rejecting(progress, key, fact, numbers, answer[0].value, rejected.rule, rejected.reason)
            broken.add(progress.rejected[key].rule)
    # An answer that code could not read may be the one that contradicts the others, so they wait for it.
    if broken & {"R2", "R3", "R4", "R8"} or (broken and not claims):
        return progress.but(wanted=(*progress.wanted, fact), claims=(*progress.claims, *claims.values()))
    if claims and all(each.doubt for each in claims.values()):
        if best := agreed(list(claims.values())):
            return suggesting(brief, progress, best)
        quotes = tuple(dict.fromkeys(quote for each in claims.values() for quote in each.quotes))
        return leaving(brief, progress, fact, reason="conflict", conflict=quotes)
    return progress.but(claims=(*progress.claims, *claims.values()))


def _refuse_repeat(key: str, earlier: Mapping[str, Feedback]) -> None:
    if first := earlier.get(key):
        raise Rejected("R7", f"this answer was already rejected under {first.rule}: {first.reason}")


def _refuse_part(fact: str, lines: set[int], earlier: Mapping[str, Feedback]) -> None:
    """Once a total is known to have several parts, leaving one out does not make the rest the whole."""
    for each in earlier.values():
        if each.fact == fact and each.rule in ("R8", "V4") and lines < set(each.lines):
            raise Rejected("R7", f"this is only a part of what was rejected under {each.rule}: {each.reason}")
