"""An agent is a prompt and a contract. Put a task to one, and check its reply."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from typing import Any, Generic, TypeVar

from brakes.guard import Breaker, Contract, ContractViolation, Stopped, parse_reply
from brakes.models.base import Material, Model, Request, running_meter
from brakes.nodes.support.lists.questions import questions_for
from brakes.redaction import Redactor
from brakes.rules.lines import Line
from brakes.rules.parts import Asked
from brakes.schemas.fact import Fact
from brakes.schemas.handoffs import Question
from brakes.schemas.state import State, Update
from brakes.schemas.work import Brief, Violation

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
        task: Contract,
        contract: type[R] | None = None,
        *,
        items: int,
        violation: Violation | None = None,
        material: Material | None = None,
        breaker: Breaker | None = None,
    ) -> R:
        """The agent's report on a task of `items` questions or claims. Raises ContractViolation or Stopped.

        `contract` is its report as narrowed to this task, and `violation` is what was wrong with its last reply.
        """
        meter, contract = running_meter(), contract or self.report
        output_tokens = BASE_OUTPUT_TOKENS + OUTPUT_TOKENS_PER_ITEM * items
        correction = violation.message if violation else None
        request = Request(self.name, self.instructions, task, contract, output_tokens, correction, material)
        with _counting_violations(breaker, f"The {self.name} agent on {model.name}") if breaker else nullcontext():
            version = self.report.model_fields["version"].default
            meter.note(task=task, prompt_version=self.prompt_version, schema_version=version)
            reply = model.answer(request)
            reply = replace(reply, text=Redactor().text(reply.text))  # An agent's words reach people and the webhook.
            meter.note(reply=reply)
            report = parse_reply(contract, reply, agent=self.name)
        meter.note(parsed=report.model_dump(mode="json"))  # by alias, as the agent wrote it
        return report


@contextmanager
def _counting_violations(breaker: Breaker, circuit: str) -> Iterator[None]:
    """Count them across cases, and stop a case at once while the agent's circuit is open."""
    if stop := breaker.check(circuit):
        raise Stopped(running_meter().halt(stop.reason, stop.message))
    try:
        yield
    except ContractViolation as violation:
        if violation.kind != "refused":  # a refusal is about one case, not about the agent
            breaker.record(circuit, ok=False)
        raise
    breaker.record(circuit, ok=True)


def malformed(state: State, error: ContractViolation) -> Update:
    """The update for a reply that broke its contract."""
    running_meter().note(violation=error.kind, field=error.field, reason=str(error))
    in_a_row = state["violation"].in_a_row + 1 if state["violation"] else 1
    return {"status": "malformed", "violation": Violation(kind=error.kind, message=str(error), in_a_row=in_a_row)}


def escalated(agent: str, cause: str) -> Update:
    """The update for an agent that hands the case to a person."""
    stop = running_meter().halt("agent", f"The {agent} agent handed the case to a person.", node=agent)
    return {"status": "stopped", "stop": stop, "notes": [f"The {agent} agent escalated: a document looks {cause}."]}


def questions_about(state: State, facts: Iterable[str]) -> tuple[Question, ...]:
    """The agents never see the criteria, so they cannot read towards an outcome."""
    brief, worded = state["brief"], questions_for(state)
    return tuple(_question(brief, name, brief.policy.fact(name), worded(name)) for name in facts)


def _question(brief: Brief, name: str, fact: Fact, question: str) -> Question:
    parts = tuple(_question(brief, each, part, part.question) for each, part in fact.of.items() if not part.of)
    shown: dict[str, Any] = {key: value for key, value in fact if key in Question.model_fields} | {
        "question": question,
        "of": parts,
    }
    return Question(fact=name, date_order=brief.date_order if fact.type == "date" else None, **shown)


def asked_of(brief: Brief, fact: str) -> Asked:
    return Asked(fact, brief.policy.fact(fact), brief.as_of, brief.date_order)


def material_of(brief: Brief, facts: Iterable[str], lines: Sequence[Line]) -> Material:
    return Material({fact: asked_of(brief, fact) for fact in facts}, lines)
