"""Answer the agents' tasks with Flan-T5, under the run's meter."""

import threading
from contextlib import nullcontext
from typing import TYPE_CHECKING

from brakes.errors import SetupError
from brakes.guard.contracts import Contract, Reply
from brakes.guard.deadline import within_deadline
from brakes.guard.meter import current_meter
from brakes.guard.models.local import local_call
from brakes.models.base import Request
from brakes.models.embedded.prompts import Plan
from brakes.models.embedded.research import plan_research
from brakes.models.embedded.validation import plan_validation
from brakes.schemas.handoffs import Report, ResearchTask, ValidationTask

if TYPE_CHECKING:
    from brakes.models.embedded.engine import Engine


class EmbeddedModel:
    """Flan-T5 cannot write JSON, so code puts short questions to it and writes the report from its answers."""

    # Only a few statements for each question reach the model, so a longer file costs no more tokens.
    reading_limit = 100_000

    def __init__(self, name: str = "google/flan-t5-base") -> None:
        self.name = name
        self._engine: Engine | None = None
        self._loading = threading.Lock()

    def answer(self, request: Request) -> Reply:
        plan = within_deadline(lambda: self._plan(request.task))
        engine = self._load() if plan.prompts else None  # a form that code can read needs no weights
        tokens = {prompt: engine.encode(prompt.text) for prompt in plan.prompts} if engine else {}
        read, most = sum(map(len, tokens.values())), sum(prompt.length for prompt in tokens)
        with local_call(self.name, read, most, min_output=most) as call:
            answers = engine.run(tokens) if engine else {}
            text = plan.finish(answers).model_dump_json(exclude={"version"})
            written = sum(answer.length for answer in answers.values())
            call.report(read, written, request=request.task.model_dump_json().encode(), reply=text.encode())
        return Reply(text, model=self.name)

    def _plan(self, task: Contract) -> Plan[Report]:
        if isinstance(task, ResearchTask):
            return plan_research(task)
        if isinstance(task, ValidationTask):
            return plan_validation(task)
        raise SetupError(f"{self.name} can only read cases; name a larger model with --model openai:NAME")

    def _load(self) -> "Engine":
        if self._engine is None:
            meter = current_meter()
            with meter.paused() if meter else nullcontext(), self._loading:
                from brakes.models.embedded.engine import Engine
                from brakes.models.embedded.weights import model_folder

                self._engine = self._engine or Engine(model_folder(self.name))
        return self._engine
