"""A case that needs the graph, and running it. A batch's own threads and the workers both do so here."""

from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from brakes.batch.outage import OutageGate
from brakes.guard import Gate, SpendCap
from brakes.guard.events import CallFinished, Event, RunFinished, RunStarted
from brakes.guard.gates.breaker import Breaker
from brakes.guard.meter import Meter, current_meter
from brakes.nodes.support.setup import Setup
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision, Known
from brakes.schemas.policy import Policy

if TYPE_CHECKING:
    from brakes.graph.wiring import ReviewGraph

MOST_VIOLATIONS = 100  # unusable replies in a row, over all cases


class Cap(NamedTuple):
    """What a whole batch may spend, and the ledger account that counts it."""

    account: str
    usd: Decimal | None
    tokens: int | None


class Job(NamedTuple):
    key: str
    policy: Policy
    case: Case
    given: tuple[Known, ...]  # its fields and answers, as facts
    context: Context
    cap: Cap | None
    previous: Decision | None  # holds verified facts to continue from
    replaces: str | None  # the run that is stored under the key now


Finished = tuple[str, Decision | BaseException]


class Runner(Protocol):
    """Runs jobs side by side."""

    @property
    def limit(self) -> int:
        """How many jobs it should have at once."""

    def start(self, job: Job) -> None: ...

    def finished(self, seconds: float) -> list[Finished]:
        """The keys of jobs that have ended, and how. Waits up to `seconds` for the first."""

    def close(self) -> list[Finished]:
        """Give up the jobs that are left. Returns those that ended meanwhile."""


class Reviewer:
    """Safe to use from many threads."""

    def __init__(self, setup: Setup) -> None:
        self.setup = replace(setup, breaker=setup.breaker or Breaker(MOST_VIOLATIONS))
        self._outage = OutageGate()
        self._meters: dict[str, Meter] = {}
        self._cancelled = False
        self.graph = lru_cache(maxsize=32)(self._build)

    def review(self, job: Job) -> Decision:
        given: Any = {"policy": job.policy, "case": job.case, "previous": job.previous}
        decision: Decision = self.graph(job.cap).invoke(given, context=job.context)["decision"]
        return decision

    def cancel(self) -> None:
        """Stop every run, now and later. Each still goes through its finisher."""
        self._cancelled = True
        for meter in self._meters.copy().values():
            meter.halt("cancelled", "The batch was interrupted.")

    def _hear(self, event: Event) -> None:
        if isinstance(event, RunStarted) and (meter := current_meter()):
            self._meters[event.run_id] = meter
            if self._cancelled:
                self.cancel()
        elif isinstance(event, RunFinished):
            self._meters.pop(event.run_id, None)
        elif isinstance(event, CallFinished) and event.charge.failed and event.exchange.error:
            self._outage.last_fault = event.exchange.error

    def _build(self, cap: Cap | None) -> "ReviewGraph":
        from brakes.graph import build_graph

        gates: list[Gate] = [self._outage]
        if cap:
            gates.append(SpendCap(name=cap.account, usd=cap.usd, tokens=cap.tokens))
        return build_graph(self.setup, gates=gates, observers=[self._hear])
