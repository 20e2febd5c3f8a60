"""Compare decisions with their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, get_args

from brakes.errors import InputError
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision, Outcome
from brakes.schemas.policy import name_key
from brakes.wording import excerpt, suggest

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
VERDICTS = ("eligible", "ineligible")
_LABELS: dict[str, Outcome] = {"noteligible": "ineligible", **{name_key(outcome): outcome for outcome in OUTCOMES}}


def label_of(case: Case, column: str, place: str) -> Outcome:
    given = next((value for name, value in case.fields.items() if name_key(name) == name_key(column)), None)
    if given is None or not str(given).strip():
        raise InputError(f"{place}: has no {column!r} label; add one, or name the column with --label")
    if (key := name_key(str(given))) not in _LABELS:
        raise InputError(f"{place}: {excerpt(str(given))!r} is not an outcome" + suggest(str(given), OUTCOMES))
    return _LABELS[key]


@dataclass(frozen=True)
class Score:
    model: str
    results: Sequence[tuple[Outcome, Decision]]  # each label with its decision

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
        costs = [decision.used.usd for _, decision in self.results]
        return None if None in costs else sum(filter(None, costs), Decimal(0))

    def summary(self) -> dict[str, Any]:
        confusion, cases = self.confusion, len(self.results)
        return {
            "model": self.model,
            "cases": cases,
            "accuracy": self.right / cases,
            "wrong_verdict_rate": len(self.wrong_verdicts) / cases,
            "confusion": {label: {outcome: confusion[label, outcome] for outcome in OUTCOMES} for label in OUTCOMES},
            "calls": sum(decision.used.calls for _, decision in self.results),
            "tokens": sum(decision.used.tokens for _, decision in self.results),
            "usd": None if self.usd is None else f"{self.usd:f}",
            "wrong_verdicts": [
                {"id": each.id, "expected": label, "outcome": each.outcome, "run_id": each.run_id}
                for label, each in self.wrong_verdicts
            ],
        }
