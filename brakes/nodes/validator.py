"""Has each checked answer judged against the numbered rules in the validator's prompt."""

from collections.abc import Sequence

from brakes.guard.contracts import ContractViolation
from brakes.guard.meter import Meter
from brakes.nodes.asking import Agent, material_of, questions_about
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import end_of_attempt, escalated, evidence_key, leaving, rejecting, suggesting, violated
from brakes.rules.agreement import agreed
from brakes.rules.evidence import is_addressed_to_reader, json_value
from brakes.rules.lines import Line, as_excerpts, number_lines
from brakes.rules.portions import closest
from brakes.schemas.decision import Evidence
from brakes.schemas.handoffs import Claim, Review, ValidationReport, ValidationTask, report_reviewing
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress

VALIDATOR = Agent("validator", ValidationReport)
# Research has read every line and listed each that answers, so the validator gets the claims and what is near them.
CHARACTERS = 1_200
CHARACTERS_PER_FACT = 300
UNSURE = "the validator is not sure of it"

Judged = tuple[Evidence, Claim, Review]


def validator(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    meter.check()
    model, lines = setup.models(brief.model), number_lines(brief.documents)
    evidence = [each for each in progress.claims if each.fact not in progress.wanted]
    claims = tuple(_claim(number, each, lines) for number, each in enumerate(evidence, 1))
    facts = {each.fact: brief.policy.facts[each.fact] for each in claims}
    # What research pointed at and then left out may be the contradiction.
    cited = {number for claim in claims for number in claim.lines}.union(*(progress.pointed.get(f, ()) for f in facts))
    shown = closest(lines, facts, CHARACTERS + CHARACTERS_PER_FACT * len(facts), around=cited)
    task = ValidationTask(
        questions=questions_about(brief, facts), documents=as_excerpts(shown), as_of=str(brief.as_of), claims=claims
    )
    try:
        with VALIDATOR.behind(setup.breaker, model, meter):
            material = material_of(brief, facts, lines)
            report = VALIDATOR.ask(
                model, meter, task, len(claims), progress.correction, report_reviewing(len(claims)), material
            )
    except ContractViolation as violation:
        return violated(brief, progress, meter, violation)
    if report.escalate != "no":
        return escalated(progress, meter, "validator", report.escalate)

    waiting = [each for each in progress.claims if each.fact in progress.wanted]
    progress = progress.but(claims=waiting, violations=0, correction=None)
    judged = list(zip(evidence, claims, report.in_order(), strict=True))
    for fact in facts:
        progress = _apply(fact, [each for each in judged if each[0].fact == fact], lines, brief, progress)
    return end_of_attempt(brief, progress, meter, ("research", "rules", "validator"), quoted=evidence)


def _claim(number: int, evidence: Evidence, lines: Sequence[Line]) -> Claim:
    quotes = evidence.quotes
    cited = tuple(line.number for line in lines if any(map(line.holds, quotes)))
    return Claim(id=number, fact=evidence.fact, lines=cited, value=json_value(evidence.value), working=evidence.working)


def _apply(fact: str, judged: list[Judged], lines: Sequence[Line], brief: Brief, progress: Progress) -> Progress:
    """A fact is approved only if all the claims about it that were not dismissed agree."""
    standing, against, parts = [], [], set[int]()
    for evidence, claim, review in judged:
        others = [number for number in review.against if 1 <= number <= len(lines) and number not in claim.lines]
        others = [number for number in others if not is_addressed_to_reader(lines, number)]
        if review.verdict in ("V1", "V2", "V4"):
            reason = review.reason + (f" See line {', '.join(map(str, others))}." if others else "")
            cited = [*claim.lines, *(others if review.verdict == "V4" else ())]
            progress = rejecting(progress, evidence_key(evidence), fact, cited, claim.value, review.verdict, reason)
            parts.update(cited if review.verdict == "V4" else ())
            continue
        against += [lines[number - 1].quote() for number in others if review.verdict == "V3"]
        doubt = (review.reason or UNSURE) if others or review.verdict != "approved" else None
        standing.append((evidence, claim, doubt))
    # Beside a part, only a sum that takes it in is surely the whole.
    if not standing or (parts and not any(each.working and parts <= set(claim.lines) for each, claim, _ in standing)):
        return progress.but(wanted=(*progress.wanted, fact))
    best = agreed([each for each, _, _ in standing])
    if against or best is None:
        quotes = [*(quote for each, _, _ in standing for quote in each.quotes), *against]
        return leaving(brief, progress, fact, reason="conflict", conflict=tuple(dict.fromkeys(quotes)))
    if doubt := next((doubt for _, _, doubt in standing if doubt), None):
        best = best.model_copy(update={"doubt": doubt})
    return suggesting(brief, progress, best) if best.doubt else progress.but(approved=(*progress.approved, best))
