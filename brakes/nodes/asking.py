"""Put a task to an agent, and check its reply against the contract."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Generic, TypeVar

from brakes.guard.contracts import Contract, parse_reply
from brakes.guard.meter import Meter
from brakes.models.base import Model, Request
from brakes.schemas.handoffs import Question, Report
from brakes.schemas.policy import Policy

R = TypeVar("R", bound=Report)

BASE_OUTPUT_TOKENS = 400
OUTPUT_TOKENS_PER_ITEM = 200


@dataclass(frozen=True)
class Agent(Generic[R]):
    name: str
    report: type[R]

    @cached_property
    def instructions(self) -> str:
        return files("brakes.nodes").joinpath("prompts", f"{self.name}.md").read_text(encoding="utf-8")

    @cached_property
    def prompt_version(self) -> str:
        return hashlib.sha256(self.instructions.encode()).hexdigest()[:12]

    def ask(self, model: Model, meter: Meter, task: Contract, items: int, correction: str | None) -> R:
        """The agent's report on a task of `items` questions or claims. Raises ContractViolation or Stopped."""
        meter.note(prompt_version=self.prompt_version, schema_version=self.report.model_fields["version"].default)
        output_tokens = BASE_OUTPUT_TOKENS + OUTPUT_TOKENS_PER_ITEM * items
        reply = model.answer(Request(self.name, self.instructions, task, self.report, output_tokens, correction))
        return parse_reply(self.report, reply, agent=self.name)


def questions_about(policy: Policy, facts: Iterable[str]) -> tuple[Question, ...]:
    """The agents never see the criteria, so they cannot read towards an outcome."""
    shown = Question.model_fields.keys() - {"fact"}
    return tuple(Question(fact=fact, **{key: getattr(policy.facts[fact], key) for key in shown}) for fact in facts)
