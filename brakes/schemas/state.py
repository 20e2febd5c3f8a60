"""The graph's state: what comes in, what the agents have found, and where the run stands."""

from typing import Annotated, Any, Literal, NotRequired

from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict

from brakes.guard.stop import Stop
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision, Evidence, Missing
from brakes.schemas.handoffs import Finding
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief, Reading, Rejection, Snapshot, Violation

Status = Literal[
    "decided",  # by the facts on record, with no model
    "reading",  # research has more of a long file to read
    "found",  # research has findings to check
    "checked",  # some findings passed the rules
    "approved",  # the approved facts decide the case
    "rejected",  # a fact that matters has no good answer yet
    "malformed",  # the agent's reply broke its contract
    "needs_input",  # only a person can supply what is missing
    "stopped",
]


class Input(TypedDict):
    """A policy and a case, as objects or as plain data. `previous` and `answers` continue an earlier decision."""

    # Input lasts one step, so none of it reaches the next run on a thread. Intake checks it, because
    # input that fails a Pydantic state is checkpointed and breaks the thread.
    policy: Annotated[Policy | dict[str, Any], EphemeralValue]
    case: Annotated[Case | dict[str, Any], EphemeralValue]
    previous: NotRequired[Annotated[Decision | dict[str, Any], EphemeralValue]]
    answers: NotRequired[Annotated[dict[str, Any], EphemeralValue]]


class Found(TypedDict, total=False):
    """What the agents have found. An answer moves down the first three, or drops out into one of the next two."""

    findings: list[Finding]  # the lines that research points at
    claims: list[Evidence]  # passed the rules
    approved: list[Evidence]  # passed the validator too
    rejections: list[Rejection]  # broke a rule
    unsettled: dict[str, Missing]  # by fact: in conflict or in doubt, and so left to a person
    notes: list[str]  # what else a person should know


class Position(TypedDict, total=False):
    """Where the run stands."""

    status: Status  # of the last step
    wanted: list[str]  # the facts that research is to look for
    attempt: int  # of research, from 1
    reading: Reading
    violation: Violation | None  # of the last reply
    history: list[Snapshot]  # one for each attempt that ended in a rejection
    stop: Stop | None


class State(Found, Position, total=False):
    brief: Brief  # the input, once intake has checked it
    decision: Decision | None


Update = State  # A node returns only the keys that it changed.


class StateWithInput(Input, State):
    """What research is given, since it is the first node and so runs intake."""


class Output(TypedDict):
    decision: Decision
