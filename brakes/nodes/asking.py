"""Put a task to an agent, and check its reply against the contract."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Generic, TypeVar

from brakes.guard.contracts import Contract, ContractViolation, parse_reply
from brakes.guard.gates.breaker import Breaker
from brakes.guard.meter import Meter
from brakes.guard.stop import Stopped
from brakes.models.base import Material, Model, Request
from brakes.redaction import Redactor
from brakes.rules.lines import Line
from brakes.rules.parts import Asked
from brakes.schemas.fact import Fact
from brakes.schemas.handoffs import Question
from brakes.schemas.work import Brief
from brakes.text.dates import DateOrder

R = TypeVar("R", bound=Contract)

BASE_OUTPUT_TOKENS = 400
OUTPUT_TOKENS_PER_ITEM = 200


@dataclass(frozen=True)
class Agent(Generic[R]):
    name: str
    report: type[R]
    package: str = "brakes.nodes"  # holds prompts/NAME.md

    @cached_property
    def instructions(self) -> str:
        return files(self.package).joinpath("prompts", f"{self.name}.md").read_text(encoding="utf-8")

    @cached_property
    def prompt_version(self) -> str:
        return hashlib.sha256(self.instructions.encode()).hexdigest()[:12]

    def ask(
        self,
        model: Model,
        meter: Meter,
        task: Contract,
        items: int,
        correction: str | None,
        contract: type[R] | None = None,
        material: Material | None = None,
    ) -> R:
        """The agent's report on a task of `items` questions or claims. Raises ContractViolation or Stopped."""
        meter.note(prompt_version=self.prompt_version, schema_version=self.report.model_fields["version"].default)
        meter.note(task=task)
        output_tokens = BASE_OUTPUT_TOKENS + OUTPUT_TOKENS_PER_ITEM * items
        contract = contract or self.report
        reply = model.answer(Request(self.name, self.instructions, task, contract, output_tokens, correction, material))
        reply = replace(reply, text=Redactor().text(reply.text))  # An agent's words reach people and the webhook.
        meter.note(reply=reply)
        report = parse_reply(contract, reply, agent=self.name)
        meter.note(parsed=report.model_dump(mode="json"))  # by alias, as the agent wrote it
        return report

    @contextmanager
    def behind(self, breaker: Breaker | None, model: Model, meter: Meter) -> Iterator[None]:
        """Count contract violations across cases, and stop a case at once while the agent's circuit is open."""
        if breaker is None:
            yield
            return
        circuit = f"The {self.name} agent on {model.name}"
        if stop := breaker.check(circuit):
            raise Stopped(meter.halt(stop.reason, stop.message))
        try:
            yield
        except ContractViolation as violation:
            if violation.kind != "refused":  # a refusal is about one case, not about the agent
                breaker.record(circuit, ok=False)
            raise
        breaker.record(circuit, ok=True)


def asked_of(brief: Brief, fact: str) -> Asked:
    return Asked(fact, brief.policy.facts[fact], brief.as_of, brief.date_order)


def material_of(brief: Brief, facts: Iterable[str], lines: Sequence[Line]) -> Material:
    return Material({fact: asked_of(brief, fact) for fact in facts}, lines)


def questions_about(brief: Brief, facts: Iterable[str]) -> tuple[Question, ...]:
    """The agents never see the criteria, so they cannot read towards an outcome."""
    return tuple(_question(name, brief.policy.facts[name], brief.date_order) for name in facts)


@lru_cache(maxsize=1024)
def _question(name: str, fact: Fact, date_order: DateOrder | None) -> Question:
    shown = {key: value for key, value in fact if key in Question.model_fields}
    return Question(fact=name, date_order=date_order if fact.type == "date" else None, **shown)
