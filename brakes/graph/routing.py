"""Every conditional edge. Nodes report a status; only this table says what runs next."""

from collections.abc import Callable
from typing import Literal

from typing_extensions import TypedDict

from brakes.models.base import running_meter
from brakes.schemas.work import Status

Node = Literal["research", "rules", "validator", "finisher"]

# Any status that is not listed leads to the finisher.
ROUTES: dict[Node, dict[Status, Node]] = {
    "research": {"found": "rules", "reading": "research", "malformed": "research"},
    "rules": {"checked": "validator", "rejected": "research"},
    "validator": {"rejected": "research", "malformed": "validator"},
}


class Reported(TypedDict):
    """All of the state that a route reads."""

    status: Status


def router(after: Node) -> Callable[[Reported], Node]:
    def route(state: Reported) -> Node:
        following = ROUTES[after].get(state["status"])
        return following if following and running_meter().may_step() else "finisher"

    return route


def destinations(after: Node) -> list[str]:
    return [*dict.fromkeys(ROUTES[after].values()), "finisher"]
