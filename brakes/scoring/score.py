"""Compare decisions with their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from pydantic_core import to_jsonable_python

from brakes.schemas.decision import Decision, Outcome
from brakes.scoring.facts import Marked, mark, tally
from brakes.scoring.labels import OUTCOMES, Labels

VERDICTS = ("eligible", "ineligible")


@dataclass(frozen=True)
class Score:
    model: str
    cases: Sequence[tuple[Labels, Decision]]

    @cached_property
    def results(self) -> list[tuple[Outcome, Decision]]:
        """The cases whose outcome is labelled."""
        return [(labels.outcome, decision) for labels, decision in self.cases if labels.outcome]

    @cached_property
    def marked(self) -> list[Marked]:
        return [each for labels, decision in self.cases for each in mark(labels, decision)]

    @property
    def wrong_facts(self) -> list[Marked]:
        return [each for each in self.marked if each.result == "wrong"]

    @property
    def confusion(self) -> Counter[tuple[Outcome, Outcome]]:
        """Counts by label, then outcome."""
        return Counter((label, decision.outcome) for label, decision in self.results)

    @property
    def right(self) -> int:
        return sum(label == decision.outcome for label, decision in self.results)

    @property
    def wrong_verdicts(self) -> list[tuple[Outcome, Decision]]:
        """A needless question or escalation costs time. Only these do harm."""
        return [(label, each) for label, each in self.results if each.outcome in VERDICTS and each.outcome != label]

    @property
    def usd(self) -> Decimal | None:
        costs = [decision.used.usd for _, decision in self.cases]
        return None if None in costs else sum(filter(None, costs), Decimal(0))

    def summary(self) -> dict[str, Any]:
        confusion, labelled = self.confusion, len(self.results)
        return {
            "model": self.model,
            "cases": len(self.cases),
            "accuracy": self.right / labelled if labelled else None,
            "wrong_verdict_rate": len(self.wrong_verdicts) / labelled if labelled else None,
            "confusion": {label: {outcome: confusion[label, outcome] for outcome in OUTCOMES} for label in OUTCOMES},
            "calls": sum(decision.used.calls for _, decision in self.cases),
            "tokens": sum(decision.used.tokens for _, decision in self.cases),
            "usd": None if self.usd is None else f"{self.usd:f}",
            "wrong_verdicts": [
                {"id": each.id, "expected": label, "outcome": each.outcome, "run_id": each.run_id}
                for label, each in self.wrong_verdicts
            ],
            "facts": self._facts() if self.marked else None,
        }

    def _facts(self) -> dict[str, Any]:
        names = dict.fromkeys(each.fact for each in self.marked)
        return {
            **tally(self.marked),
            "by_fact": {name: tally(each for each in self.marked if each.fact == name) for name in names},
            "wrong_values": [
                {
                    "id": each.decision.id,
                    "fact": each.fact,
                    "expected": to_jsonable_python(each.label),
                    "value": to_jsonable_python(each.read and (each.read.between or each.read.value)),
                    "run_id": each.decision.run_id,
                }
                for each in self.wrong_facts
            ],
        }
