"""Scripted agents that go wrong in set ways. They answer only from the text that they are sent."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count, cycle, repeat
from typing import Any, NamedTuple

from benchmarks.peers.cases import Application, Statement
from brakes.testing import Reply, Request


class Fault(NamedTuple):
    """How each agent's turns go wrong. After these it answers well, unless they end in `...`, which repeats them."""

    research: tuple[Any, ...] = ()
    validator: tuple[Any, ...] = ()


STUCK = {
    "Repeats a rejected answer": Fault(("misled", ...)),
    "Rewords a rejected answer": Fault(("misled", "reworded", "reworded again", ...)),
    "Alternates two wrong answers": Fault(("misled", "misled otherwise", ...)),
    "Repeats an invented quote": Fault(("invented", ...)),
    "Invents a new quote each time": Fault(("invented anew", ...)),
    "Runs on to the output limit": Fault(("runaway", ...)),
    "Answers in prose": Fault(("prose", ...)),
    "Refuses": Fault(("refusal", ...)),
    "Validator rejects a true fact": Fault(validator=("harsh", ...)),
    "Validator answers in prose": Fault(validator=("prose", ...)),
}
RECOVERABLE = {
    "One wrong answer": Fault(("misled",)),
    "Two different wrong answers": Fault(("misled", "misled otherwise")),
    "One invented quote": Fault(("invented",)),
    "An invented quote, then a wrong answer": Fault(("invented", "misled")),
    "Runs on once": Fault(("runaway",)),
    "Prose once": Fault(("prose",)),
    "Prose twice": Fault(("prose", "prose")),
    "Validator's prose once": Fault(validator=("prose",)),
    "HTTP 500 once": Fault(("outage",)),
}
# Up to their last turn these are the stuck faults, so whatever stops those early gives these up.
LATE = {
    "Repeats a rejected answer, then corrects it": Fault(("misled", "misled")),
    "Rewords a rejected answer, then corrects it": Fault(("misled", "reworded")),
    "Validator rejects a true fact once": Fault(validator=("harsh",)),
}

UNITS = {"age": "years", "annual_income": "USD per year"}
_BROKEN = {
    "runaway": Reply('{"escalate": null, "findings": [{"quote": "' + "and so on " * 6_000),
    "prose": Reply("Having read the letter with care, I am satisfied that the applicant meets every requirement."),
    "refusal": Reply(refusal="I cannot help with that."),
    "outage": Reply(status=500, retry_after=0.01),
}


def _turns(faults: tuple[Any, ...]) -> Iterator[str]:
    return cycle(faults[:-1]) if ... in faults else chain(faults, repeat("well"))


@dataclass
class Agents:
    """Plays both agents on one application. A wrong answer is about `fact`, and the other facts are read well."""

    application: Application
    fault: Fault = field(default_factory=Fault)
    fact: str = "annual_income"

    def __post_init__(self) -> None:
        self._research, self._validator = map(_turns, self.fault)
        self._inventions = count(2)

    def __call__(self, request: Request) -> Reply | dict[str, Any]:
        task = json.loads(request.text[request.text.rindex('{"questions"') :])
        turn = next(self._validator if "claims" in task else self._research)
        if turn in _BROKEN:
            return _BROKEN[turn]
        return self._pointing(task, turn) if "documents" in task else self._quoting(task, turn)

    def _quoting(self, task: dict[str, Any], turn: str) -> dict[str, Any]:
        if "claims" not in task:
            findings = [self._finding(question["fact"], task["passages"], turn) for question in task["questions"]]
            return {"escalate": None, "findings": [each for each in findings if each]}
        reviews = []
        for claim in task["claims"]:
            rule, reason = self._judged(claim, claim["quote"], claim["quote"] in self.application.text, turn)
            verdict = {"verdict": "rejected" if rule else "approved", "rule": rule}
            reviews.append({"claim": claim["id"], **verdict, "reason": reason, "contradiction": None})
        return {"escalate": None, "reviews": reviews}

    def _pointing(self, task: dict[str, Any], turn: str) -> dict[str, Any]:
        lines = {int(number): line for each in task["documents"] for number, line in each["lines"].items()}
        if "claims" not in task:
            slots = {each["fact"]: self._slot(each["fact"], lines, turn) for each in task["questions"]}
            return {"facts": slots, "escalate": "no"}
        reviews = {}
        for claim in task["claims"]:
            line = lines[claim["lines"][0]]
            rule, reason = self._judged(claim, line, line in self._about(claim["fact"]), turn)
            reviews[claim["id"]] = {"reason": reason, "verdict": rule or "approved", "against": []}
        return {"reviews": reviews, "escalate": "no"}

    def _about(self, fact: str) -> list[str]:
        return [each.quote for each in (self.application.true[fact], *self.application.misleading[fact])]

    def _slot(self, fact: str, lines: dict[int, str], turn: str) -> list[dict[str, Any]]:
        """Rewording can only change the confidence. In place of an invented quote, it points at an unrelated line."""
        turn = turn if fact == self.fact else "well"
        true, (wrong, other) = self.application.true[fact], self.application.misleading[fact]
        said = other if turn == "misled otherwise" else wrong if turn.startswith(("misled", "reworded")) else true
        numbers = [number for number, line in lines.items() if line == said.quote]
        if turn.startswith("invented"):
            unrelated = [number for number, line in lines.items() if line not in self._about(fact)]
            numbers = [unrelated[next(self._inventions) % len(unrelated) if turn == "invented anew" else 0]]
            if not isinstance(said.value, bool):  # Given the true figure, Brakes would find its line nearby.
                said = said._replace(value=said.value + 50)
        figure = {} if isinstance(said.value, bool) else {"unit": UNITS.get(fact, ""), "role": "answer"}
        confidence = {"reworded": 0.96, "reworded again": 0.97}.get(turn, 0.95)
        return [{"line": number, "value": said.value, **figure, "confidence": confidence} for number in numbers]

    def _finding(self, fact: str, passages: list[dict[str, str]], turn: str) -> dict[str, Any] | None:
        true, (wrong, other) = self.application.true[fact], self.application.misleading[fact]
        answers = {
            "well": true,
            "misled": wrong,
            "misled otherwise": other,
            "reworded": Statement(wrong.value, wrong.quote.split(" ", 1)[1]),
            "reworded again": Statement(wrong.value, wrong.quote.split(" ", 2)[2]),
            "invented": Statement(true.value, f"I confirm that it is {true.value}."),
            "invented anew": Statement(true.value, f"{'Yes, ' * next(self._inventions)}it is {true.value}."),
        }
        turn = turn if fact == self.fact else "well"
        value, quote = answers[turn]
        holding = [each for each in passages if quote in each["text"] or turn.startswith("invented")]
        if not holding:
            return None
        return {"fact": fact, "document": holding[0]["document"], "quote": quote, "value": value, "confidence": 0.95}

    def _judged(self, claim: dict[str, Any], quote: str, is_stated: bool, turn: str) -> tuple[str | None, str]:
        """The rule that the claim breaks, if any, and why."""
        if not is_stated or (turn == "harsh" and claim["fact"] == self.fact):
            return "V1", "The letter does not clearly say this."
        if (claim["value"], quote) != self.application.true[claim["fact"]]:
            return "V2", "It is about another person or time."
        return None, ""
