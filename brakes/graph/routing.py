"""Every choice of what runs next. A node reports a status, and only this file acts on it."""

from collections.abc import Callable
from typing import Literal

from langgraph.types import Send

from brakes.guard import ProgressTracker, Stop
from brakes.models.base import running_meter
from brakes.nodes.support.rulings import first_rejections
from brakes.schemas.state import State, Status
from brakes.wording import counted

Node = Literal["research", "rules", "validator", "finisher"]

# In the order in which the nodes run. Any status that is not listed leads to the finisher.
ROUTES: dict[Node, dict[Status, Node]] = {
    "research": {"found": "rules", "reading": "research", "malformed": "research"},
    "rules": {"checked": "validator", "rejected": "research"},
    "validator": {"rejected": "research", "malformed": "validator"},
}
MAX_VIOLATIONS = 3


def route_after(node: Node) -> Callable[[State], Node | Send]:
    """The conditional edge that follows a node."""

    def route(state: State) -> Node | Send:
        meter = running_meter()
        stop = reason_not_to_retry(node, state)
        meter.note(attempt=state["attempt"], status="stopped" if stop else state["status"])  # for the trace
        if stop:
            stop = meter.halt(stop.reason, stop.message, node=node, loop=stop.loop)
            return Send("finisher", state | {"stop": stop})  # An edge cannot write to the state, but it can send.
        following = ROUTES[node].get(state["status"])
        return following if following and meter.may_step() else "finisher"

    return route


def destinations(node: Node) -> list[str]:
    return [*dict.fromkeys([*ROUTES[node].values(), "finisher"])]


def reason_not_to_retry(node: Node, state: State) -> Stop | None:
    """A rejected answer or a malformed reply gets another try, unless that has no prospect or none is left."""
    allowed = state["brief"].attempts
    is_last, all_used = state["attempt"] >= allowed, f"Research used {allowed} of {counted(allowed, 'attempt')}"
    if state["status"] == "rejected":
        if stop := _going_nowhere(node, state):
            return stop
        if is_last:
            wanted = ", ".join(state["wanted"])
            return Stop(reason="attempts", message=f"{all_used}, with no approved evidence for {wanted}.")
    if state["status"] == "malformed" and (violation := state["violation"]):
        if violation.kind == "refused":
            return Stop(reason="refused", message=f"The model refused the {node} task.")
        if violation.in_a_row >= MAX_VIOLATIONS:
            message = f"{MAX_VIOLATIONS} replies in a row were unusable: {violation.message}."
            return Stop(reason="contract", message=message)
        if node == "research" and is_last:
            return Stop(reason="attempts", message=f"{all_used}; on the last, {violation.message}.")
    return None


def _going_nowhere(node: Node, state: State) -> Stop | None:
    """A stop if an attempt ended as an earlier one did, or if `patience` attempts in a row found nothing new."""
    first = first_rejections(state["rejections"])
    latest = {each.fact: first[each.key] for each in state["rejections"] if each.fact in state["wanted"]}
    repeated = "; ".join(f"{each.fact} = {each.value}, rejected under {each.rule}" for each in latest.values())
    nodes = list(ROUTES)
    tracker = ProgressTracker(nodes[: nodes.index(node) + 1], state["brief"].patience)
    memory: list[str] = []
    stop = None
    for snapshot in state["history"]:
        memory, stop = tracker.check(memory, snapshot.state_hash, progress=snapshot.evidence, repeated=repeated)
    return stop
