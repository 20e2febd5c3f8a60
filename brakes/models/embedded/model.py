"""Answer the agents' tasks with Flan-T5, under the run's meter."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from brakes.errors import SetupError
from brakes.guard.contracts import Reply
from brakes.guard.meter import Meter
from brakes.guard.models.local import local_call
from brakes.models.base import Material, Request, running_meter
from brakes.models.embedded.items import ListReading, in_doubt
from brakes.models.embedded.loading import Loaded, load, turn
from brakes.models.embedded.prompts import Answer, Prompt
from brakes.models.embedded.reading import Reading
from brakes.models.embedded.research import considered, slot_of
from brakes.models.embedded.score import fitted
from brakes.models.embedded.seeker import Seeker
from brakes.models.embedded.statements import read_statements
from brakes.models.embedded.validation import Judging
from brakes.rules.lines import Line
from brakes.rules.parts import Asked
from brakes.schemas.handoffs import ResearchTask, ValidationTask

SLICE = 1_500  # tokens that are run before the clock is looked at again
# The share of what is left of the tokens and the time that further reading may take. The rest is the validator's.
SHARE = 0.75

Answers = dict[Prompt, Answer]


class EmbeddedModel:
    """Flan-T5 cannot write JSON, so code puts short questions to it and writes the report from its answers."""

    # Code picks the statements that bear on each fact, so a longer file costs few more tokens.
    reading_limit = 500_000

    def __init__(self, name: str, instead: str | None = None) -> None:
        self.name, self._instead = name, instead

    def answer(self, request: Request) -> Reply:
        meter, task, material = running_meter(), request.task, request.material
        if not material or not isinstance(task, ResearchTask | ValidationTask):
            raise SetupError(f"{self.name} can only read cases; name a larger model with --model openai:NAME")
        with meter.paused():
            loaded = load(self.name, self._instead)
        self.name = loaded.name
        with turn(meter):
            plan = self._research if isinstance(task, ResearchTask) else self._validate
            return self._call(request, loaded, meter, *plan(task, material, loaded, meter))  # type: ignore[arg-type]

    def _research(
        self, task: ResearchTask, material: Material, loaded: Loaded, meter: Meter
    ) -> tuple[Sequence[Reading], Callable[[Answers], dict[str, Any]]]:
        # All that could be found was reported the first time, so a rejected fact is left to a person.
        rejected, score = {each.fact for each in task.rejected}, fitted(loaded.scores)
        statements = read_statements(material.lines)
        readings = {
            name: Reading(_seeker(material.asked[name], loaded, meter), statements, score)
            for name in material.asked
            if name not in rejected and not material.asked[name].fact.of
        }

        def read(asked: Asked, lines: Sequence[Line]) -> Reading:
            return Reading(_seeker(asked, loaded, meter), read_statements(lines), score)

        lists = {name: ListReading(each, material.lines, read) for name, each in material.asked.items() if each.fact.of}
        work = [*readings.values(), *chain.from_iterable(lists.values())]

        def report(answers: Answers) -> dict[str, Any]:
            for each in work:
                each.hear(answers)
                each.weigh()
            meter.note(considered=[entry for each in readings.values() for entry in considered(each)])
            slots = {name: in_doubt(slot_of(each)) if "." in name else slot_of(each) for name, each in readings.items()}
            slots |= {name: each.slot(answers) for name, each in lists.items()}
            return {
                "facts": {name: slots.get(name, []) for name in material.asked},
                "unread": [name for name, each in readings.items() if not answers.keys() >= set(each.further)],
            }

        return work, report

    def _validate(
        self, task: ValidationTask, material: Material, loaded: Loaded, meter: Meter
    ) -> tuple[Sequence[Judging], Callable[[Answers], dict[str, Any]]]:
        statements = read_statements(material.lines)
        claims = [Judging(each, _seeker(material.asked[each.fact], loaded, meter), statements) for each in task.claims]
        return claims, lambda answers: {"reviews": {each.claim.id: each.review(answers) for each in claims}}

    def _call(
        self,
        request: Request,
        loaded: Loaded,
        meter: Meter,
        work: Sequence[Reading | Judging],
        report: Callable[[Answers], dict[str, Any]],
    ) -> Reply:
        """One metered call: what every fact needs, then as much of the further reading as the budget has room for."""
        engine = loaded.engine
        first = {prompt: engine.size(prompt) for each in work for prompt in each.first}
        room = SHARE * (meter.budget.tokens - meter.used().tokens) if meter.budget.tokens is not None else float("inf")
        room -= sum(size + prompt.length for prompt, size in first.items())
        further: dict[Prompt, int] = {}
        for each in sorted(work, key=lambda each: len(each.further)):
            sizes = {prompt: engine.size(prompt) for prompt in each.further if prompt not in first}
            if (room := room - sum(sizes.values()) - len(sizes)) >= 0:
                further |= sizes
        sizes, spare = first | further, (1 - SHARE) * meter.seconds_left()
        most = sum(prompt.length for prompt in sizes)
        with local_call(self.name, sum(sizes.values()), most, min_output=most) as call:
            answers: Answers = {}
            for prompts in _slices(first):
                answers |= engine.run(prompts, meter.sleep)
            for prompts in _slices(further):
                answers |= engine.run(prompts, meter.sleep) if meter.seconds_left() > spare else {}
            text = json.dumps(report(answers) | {"escalate": "no"})
            read, written = sum(map(sizes.__getitem__, answers)), sum(each.length for each in answers.values())
            call.report(read, written, request=request.task.model_dump_json().encode(), reply=text.encode())
        return Reply(text, model=self.name)


def _seeker(asked: Asked, loaded: Loaded, meter: Meter) -> Seeker:
    def vector(text: str) -> Any:
        meter.check()  # Ranking a long file takes seconds.
        return loaded.meaning.vector(text)

    return Seeker(replace(asked, name=asked.name.rpartition(".")[2]), vector)


def _slices(sizes: dict[Prompt, int]) -> Iterator[list[Prompt]]:
    prompts: list[Prompt] = []
    for prompt in sizes:
        prompts.append(prompt)
        if sum(map(sizes.__getitem__, prompts)) >= SLICE:
            yield prompts
            prompts = []
    yield prompts
