"""The finisher checks the goal predicate and writes the decision. Every path ends here, and no model is called."""

from langgraph.runtime import Runtime
from langgraph.types import interrupt

from brakes.connectors.webhook import post_escalation
from brakes.errors import InputError
from brakes.models.base import running_meter
from brakes.nodes.support.briefs import with_answers
from brakes.nodes.support.goal import assess
from brakes.nodes.support.outcome import decide
from brakes.nodes.support.setup import Setup
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.state import State, Update
from brakes.schemas.work import Brief


def finisher(state: State, runtime: Runtime[Context], *, setup: Setup | None = None) -> Update:
    meter, webhook = running_meter(), (setup or Setup.from_settings()).webhook
    state = state | {"stop": state["stop"] or meter.stop}
    decision = decide(state, assess(state), meter.used(), meter.budget)

    while state["brief"].ask and decision.outcome == "needs_input":
        answered = _ask_person(state["brief"], decision)
        if answered.given == state["brief"].given:
            break
        state["brief"] = answered
        decision = decide(state, assess(state), meter.used(), meter.budget)

    if stop := decision.stop:
        if not meter.stop:
            meter.halt(stop.reason, stop.message, node=stop.node, loop=stop.loop)
        if webhook and stop.reason != "cancelled" and not decision.is_overridden:
            note = post_escalation(webhook, state["brief"], decision)
            decision = decision.model_copy(update={"notes": (*decision.notes, note)})
    meter.note(attempt=state["attempt"], status=decision.outcome, policy_version=decision.policy_version)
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
