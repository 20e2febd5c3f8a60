"""What the nodes share while they work on a case."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import WrapValidator

from brakes.guard.stop import Stop
from brakes.schemas.base import Frozen
from brakes.schemas.case import Case, Document
from brakes.schemas.decision import Evidence, Known, Missing
from brakes.schemas.handoffs import Feedback, Finding
from brakes.schemas.policy import Policy
from brakes.text.dates import DateOrder

Status = Literal[
    "decided",  # by the facts on record
    "reading",  # research has more of a long file to read
    "found",  # research has findings to check
    "checked",  # some passed the rules and await the validator
    "approved",  # the approved facts decide the case
    "rejected",  # research may try again
    "malformed",  # the agent broke its contract and may answer again
    "needs_input",
    "stopped",
]

# Pydantic runs a model's own checks again on an instance of it, and those of a policy or a case take time.
_CHECKED_ONCE = WrapValidator(lambda given, check: given if type(given) in (Policy, Case) else check(given))


class Brief(Frozen):
    """The checked input of a run."""

    run_id: str
    policy: Annotated[Policy, _CHECKED_ONCE]
    case: Annotated[Case, _CHECKED_ONCE]
    as_of: date
    given: tuple[Known, ...]  # by the case's fields or by a person
    lookups: tuple[Document, ...] = ()
    date_order: DateOrder | None = None
    model: str = ""
    attempts: int = 1
    patience: int = 1
    ask: bool = False
    follows: str | None = None

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.case.documents + self.lookups


class Progress(Frozen):
    """What the agents have established so far."""

    attempt: int = 0
    wanted: tuple[str, ...] = ()  # the facts that the next attempt should look for
    portion: int = 0  # of the lines, which research reads next
    findings: tuple[Finding, ...] = ()
    pointed: dict[str, tuple[int, ...]] = {}  # every line that research has pointed at, by fact
    claims: tuple[Evidence, ...] = ()  # passed the rules, not yet reviewed
    approved: tuple[Evidence, ...] = ()
    unsettled: dict[str, Missing] = {}  # facts that only a person can settle
    unread: dict[str, str] = {}  # facts on which not everything was read, and why
    feedback: tuple[Feedback, ...] = ()  # on the latest attempt only, so that prompts do not grow
    rejected: dict[str, Feedback] = {}  # every rejection so far, by the answer's fingerprint
    violations: int = 0  # in a row
    correction: str | None = None
    memory: tuple[str, ...] = ()  # of the loop and progress checks
    notes: tuple[str, ...] = ()
    stop: Stop | None = None

    def but(self, **changes: object) -> Self:
        """A changed copy. Unlike `model_copy`, it is validated, so a bad value fails in the node that made it."""
        return self.model_validate({**self.__dict__, **changes})
