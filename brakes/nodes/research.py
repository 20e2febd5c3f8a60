"""Reads the documents for the facts that are unknown and could still change the outcome."""

from collections.abc import Sequence

from brakes.guard.contracts import ContractViolation
from brakes.guard.meter import Meter
from brakes.guard.stop import Stopped
from brakes.models.base import Model
from brakes.nodes.asking import Agent, material_of, questions_about
from brakes.nodes.lookups import look_up
from brakes.nodes.outcome import standing
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import FEEDBACK_PER_FACT, escalated, violated
from brakes.rules.lines import Line, as_excerpts, number_lines
from brakes.rules.portions import closest, in_portions, size_of
from brakes.schemas.handoffs import Feedback, Finding, ResearchReport, ResearchTask, report_on
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress

RESEARCHER = Agent("research", ResearchReport)
BYTES_A_TOKEN = 3  # on the low side, so that a reading which is begun can be finished
TOO_LONG = "the documents are too long to read whole within the budget; raise its calls, tokens and steps"


def research(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    now = standing(brief, progress)
    if now.evaluation.eligible is not None:
        return {"status": "decided"}
    if progress.attempt == 0 and (results := look_up(setup.lookups, brief, now.wanted, meter)):
        brief = brief.model_copy(update={"lookups": (*brief.lookups, *results)})
        return {"brief": brief} | _read(brief, progress, now.wanted, meter, setup)
    if now.wanted and any(document.text.strip() for document in brief.documents):
        return _read(brief, progress, now.wanted, meter, setup)
    return {"status": "needs_input"}


def _read(brief: Brief, progress: Progress, wanted: tuple[str, ...], meter: Meter, setup: Setup) -> Update:
    """One call, on the next portion of the lines. The findings go to the rules once the last portion is read."""
    model, lines = setup.models(brief.model), number_lines(brief.documents)
    portions = in_portions(lines, model.reading_limit)
    if progress.attempt == 0 and not _can_read_all(portions, model, meter):
        progress = progress.but(unread=dict.fromkeys(wanted, TOO_LONG))
    if portions[1:] and not progress.portion and (progress.feedback or progress.unread):
        # A retry needs only what the first reading pointed at. A reading that cannot be finished can only suggest.
        facts = {name: brief.policy.facts[name] for name in wanted}
        pointed = {number for fact in wanted for number in progress.pointed.get(fact, ())}
        portions = [closest(lines, facts, model.reading_limit, around=pointed)]
    portion, questions = portions[progress.portion], questions_about(brief, wanted)
    task = ResearchTask(
        questions=questions,
        documents=as_excerpts(portion),
        as_of=str(brief.as_of),
        rejected=_feedback(progress, wanted),
    )
    goes_on = progress.portion and not progress.correction
    progress = progress.but(attempt=progress.attempt + (not goes_on), wanted=wanted)

    meter.note(reading_limit=model.reading_limit)
    try:
        meter.check()
        with RESEARCHER.behind(setup.breaker, model, meter):
            material = material_of(brief, wanted, portion)
            report = RESEARCHER.ask(
                model, meter, task, len(wanted), progress.correction, report_on(questions), material
            )
    except ContractViolation as violation:
        return violated(brief, progress, meter, violation)
    except Stopped as halt:
        return {"status": "stopped", "progress": progress.but(stop=halt.stop)}
    findings = tuple(report.findings())
    meter.note(pointed=[_with_its_line(each, lines) for each in findings])
    progress = progress.but(
        findings=(*progress.findings, *findings),
        unread=progress.unread | {fact: TOO_LONG for fact in wanted if fact in report.unread},
        portion=(progress.portion + 1) % len(portions),
        violations=0,
        correction=None,
    )
    if report.escalate != "no":
        return escalated(progress, meter, "research", report.escalate)
    return {"status": "reading" if progress.portion else "found", "progress": progress}


def _with_its_line(finding: Finding, lines: Sequence[Line]) -> dict[str, object]:
    """For a trace, in which a line's number would tell a person nothing."""
    exists = 1 <= finding.line <= len(lines)
    return dict(finding) | (lines[finding.line - 1].quote().model_dump(exclude={"box"}) if exists else {})


def _can_read_all(portions: Sequence[Sequence[Line]], model: Model, meter: Meter) -> bool:
    """Whether the budget has room for every portion and then the validator."""
    if len(portions) == 1:
        return True
    budget, used = meter.budget, meter.used()
    # Before it is sent, a call reserves a token for each byte.
    tokens = sum(map(size_of, portions[:-1])) // BYTES_A_TOKEN + model.reading_limit
    return (
        len(portions) + 1 <= budget.calls - used.calls
        and len(portions) + 3 <= budget.steps
        and (budget.tokens is None or tokens <= budget.tokens - used.tokens)
    )


def _feedback(progress: Progress, wanted: tuple[str, ...]) -> tuple[Feedback, ...]:
    groups = ([each for each in progress.feedback if each.fact == fact] for fact in wanted)
    return tuple(each for group in groups for each in group[:FEEDBACK_PER_FACT])
