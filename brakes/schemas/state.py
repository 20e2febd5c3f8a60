"""The graph's typed state."""

from typing import Annotated, Any, NotRequired

from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict

from brakes.schemas.case import Case
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief, Progress, Status


class Input(TypedDict):
    """A policy and a case, as objects or as plain data. `previous` and `answers` continue an earlier decision."""

    # Input lasts one step, so none of it reaches the next run on a thread. It is checked in the first
    # node, because input that fails a Pydantic state is checkpointed and breaks the thread.
    policy: Annotated[Policy | dict[str, Any], EphemeralValue]
    case: Annotated[Case | dict[str, Any], EphemeralValue]
    previous: NotRequired[Annotated[Decision | dict[str, Any], EphemeralValue]]
    answers: NotRequired[Annotated[dict[str, Any], EphemeralValue]]


class Output(TypedDict):
    decision: Decision


class Update(TypedDict, total=False):
    status: Status
    brief: Brief
    progress: Progress
    decision: Decision | None


class State(Input, Update):
    pass
