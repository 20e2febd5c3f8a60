"""Checks the goal predicate and writes the decision. Every path ends here, and no model is called."""

from langgraph.types import interrupt

from brakes.errors import InputError
from brakes.guard.meter import Meter
from brakes.nodes.intake import with_answers
from brakes.nodes.outcome import decide, standing
from brakes.nodes.setup import Setup
from brakes.schemas.decision import Decision
from brakes.schemas.state import Update
from brakes.schemas.work import Brief, Progress


def finisher(brief: Brief, progress: Progress, meter: Meter, setup: Setup) -> Update:
    if meter.stop and not progress.stop:
        progress = progress.but(stop=meter.stop)
    while True:
        decision = decide(brief, progress, standing(brief, progress), meter.used(), meter.budget)
        answered = _ask_person(brief, decision) if brief.ask and decision.outcome == "needs_input" else brief
        if answered.given == brief.given:
            break
        brief = answered
    if decision.stop and not meter.stop:
        meter.halt(decision.stop.reason, decision.stop.message, node=decision.stop.node, loop=decision.stop.loop)
    if setup.webhook and decision.stop and decision.stop.reason != "cancelled":
        from brakes.nodes.webhook import post_escalation

        note = post_escalation(setup.webhook, brief, decision)
        decision = decision.model_copy(update={"notes": (*decision.notes, note)})
    meter.note(status=decision.outcome, policy_version=decision.policy_version)
    return {"decision": decision}


def _ask_person(brief: Brief, decision: Decision) -> Brief:
    """Pause for answers. A bad one is asked for again: raised, it would be replayed on every later resume."""
    request = {"id": decision.id, "missing": [each.model_dump(mode="json") for each in decision.missing]}
    answers = interrupt(request)
    while True:
        try:
            return with_answers(brief, answers)
        except InputError as error:
            answers = interrupt(request | {"error": str(error)})
