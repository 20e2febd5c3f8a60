"""What a batch has come to so far."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from brakes.files.items import BadRow
from brakes.guard.budget import Usage
from brakes.guard.stop import Stop
from brakes.schemas.decision import Decision

# These say nothing about the case itself, so a later run may get further.
PASSING = frozenset({"ledger", "provider", "breaker", "cancelled", "seconds", "tool"})


def is_cut_short(decision: Decision) -> bool:
    return decision.stop is not None and decision.stop.reason in PASSING and not decision.is_overridden


@dataclass
class Summary:
    outcomes: Counter[str] = field(default_factory=Counter)  # a bad row counts as "error"
    reused: int = 0  # results of earlier runs
    cut_short: int = 0  # escalations that the same batch tries again
    halt: Stop | None = None  # why no more cases were started
    waiting_for: str | None = None  # what the user must do for the batch to go on
    # What this run has spent, which leaves out the results that it reused.
    calls: int = 0
    tokens: int = 0
    usd: Decimal | None = Decimal(0)

    def count(self, result: Decision | BadRow) -> None:
        if isinstance(result, BadRow):
            self.outcomes["error"] += 1
        else:
            self.outcomes[result.outcome] += 1
            self.cut_short += is_cut_short(result)

    def wait_for(self, what: str | None) -> None:
        self.waiting_for = what

    def spend(self, used: Usage) -> None:
        self.calls += used.calls
        self.tokens += used.tokens
        self.usd = None if self.usd is None or used.usd is None else self.usd + used.usd
