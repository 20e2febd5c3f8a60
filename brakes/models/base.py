"""What a node asks of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from brakes.guard.contracts import Contract, Reply
from brakes.guard.meter import Meter, current_meter
from brakes.rules.lines import Line
from brakes.rules.parts import Asked


@dataclass(frozen=True)
class Material:
    """What a task's JSON was made from, for a reader in this process, which can use the page as well as the words."""

    asked: Mapping[str, Asked]
    lines: Sequence[Line]


@dataclass(frozen=True)
class Request:
    agent: str
    instructions: str
    task: Contract
    reply_contract: type[Contract]
    output_tokens: int
    correction: str | None = None  # how the agent's last reply broke its contract
    material: Material | None = None


class Model(Protocol):
    """Answers under the current run's meter, and raises Stopped where that forbids the call."""

    @property
    def name(self) -> str: ...

    @property
    def reading_limit(self) -> int:
        """How many bytes of lines one task may carry."""

    def answer(self, request: Request) -> Reply: ...


def running_meter() -> Meter:
    meter = current_meter()
    assert meter, "agents run only inside a guarded graph"
    return meter
