"""Reads the documents for the facts that are unknown and could still change the outcome."""

from brakes.guard.contracts import ContractViolation
from brakes.guard.meter import Meter
from brakes.guard.stop import Stopped
from brakes.nodes.asking import Agent, questions_about
from brakes.nodes.lookups import look_up
from brakes.nodes.outcome import standing
from brakes.nodes.setup import Setup
from brakes.nodes.transitions import FEEDBACK_PER_FACT, escalated, violated
from brakes.rules.passages import select_passages
from brakes.schemas.handoffs import Feedback, ResearchReport, ResearchTask
from brakes.schemas.state import Update
from brakes.schemas.work import PARTLY_READ, Brief, Progress

RESEARCHER = Agent("research", ResearchReport)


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
    model = setup.models(brief.model)
    questions = questions_about(brief, wanted)
    passages = select_passages(brief.documents, questions, model.reading_limit)
    task = ResearchTask(
        questions=questions, passages=passages, as_of=str(brief.as_of), rejected=_feedback(progress, wanted)
    )
    progress = progress.but(attempt=progress.attempt + 1, wanted=wanted)
    read, whole = (sum(len(each.text.strip()) for each in texts) for texts in (passages, brief.documents))
    if read < whole and progress.attempt == 1:
        note = f"{PARTLY_READ}: only the most relevant {read:,} of {whole:,} characters."
        progress = progress.but(notes=(note,))  # in place of an earlier run's

    try:
        meter.check()
        with RESEARCHER.behind(setup.breaker, model, meter):
            report = RESEARCHER.ask(model, meter, task, len(questions), progress.correction)
    except ContractViolation as violation:
        return violated(brief, progress, meter, violation)
    except Stopped as halt:
        return {"status": "stopped", "progress": progress.but(stop=halt.stop)}
    progress = progress.but(findings=report.findings, violations=0, correction=None)
    if report.escalate:
        return escalated(progress, meter, "research", report.escalate)
    return {"status": "found", "progress": progress}


def _feedback(progress: Progress, wanted: tuple[str, ...]) -> tuple[Feedback, ...]:
    """A bounded share of the latest rejections: those of the wanted facts, and of names that are no fact at all."""
    groups = [[each for each in progress.feedback if each.fact == fact] for fact in wanted]
    groups.append([each for each in progress.feedback if each.rule == "R1"])
    return tuple(each for group in groups for each in group[:FEEDBACK_PER_FACT])
