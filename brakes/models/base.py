"""What a node asks of a model."""

from dataclasses import dataclass
from typing import Protocol

from brakes.guard.contracts import Contract, Reply
from brakes.guard.meter import Meter, current_meter


@dataclass(frozen=True)
class Request:
    agent: str
    instructions: str
    task: Contract
    reply_contract: type[Contract]
    output_tokens: int
    correction: str | None = None  # how the agent's last reply broke its contract


class Model(Protocol):
    """Answers under the current run's meter, and raises Stopped where that forbids the call."""

    @property
    def name(self) -> str: ...

    @property
    def reading_limit(self) -> int:
        """How many characters of passages one task may carry."""

    def answer(self, request: Request) -> Reply: ...


def running_meter() -> Meter:
    meter = current_meter()
    assert meter, "agents run only inside a guarded graph"
    return meter
