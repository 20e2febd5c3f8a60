"""Review cases side by side, and give their results in input order."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import Field

from brakes.batch.accounts import close_account, open_account
from brakes.batch.direct import Direct, Entry, GivenCase
from brakes.batch.jobs import Cap, Job, Reviewer, Runner
from brakes.batch.keys import Keys, digest
from brakes.batch.resume import Earlier, Resume
from brakes.batch.summary import Summary, is_cut_short
from brakes.batch.threads import Threads
from brakes.errors import BrakesError, InputError
from brakes.files.items import BadRow
from brakes.guard.stop import Stop
from brakes.models.names import model_name
from brakes.nodes.support.goal import assess
from brakes.nodes.support.setup import Setup
from brakes.nodes.support.starting import follow
from brakes.schemas.base import Frozen, parse
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.storage.queue import last_run_number, put_last
from brakes.traces.detail import detail
from brakes.traces.reviews import Review

if TYPE_CHECKING:
    from brakes.graph.wiring import ReviewGraph

T = TypeVar("T")

CHUNK = 500  # cases that are looked up, recorded and written together
TICK = 0.1  # seconds
WINDOW = 10_000  # results that may wait behind a slow case
MOST_CUT_SHORT = 25  # cases in a row
MOST_TURNED_AWAY = 100  # in an outage; a short batch still has a result for every case


class OutageError(BrakesError):
    """The batch ended early, because every further case would have been escalated for the same cause."""


class Options(Frozen):
    concurrency: int | None = Field(default=None, ge=1, le=1024)
    usd: Decimal | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)
    name: str | None = None
    fresh: bool = False
    workers: bool = False
    records: bool = True


class Batch:
    """One run over some cases. See `review_cases` for the options."""

    def __init__(
        self, policy: Policy, context: Context | Mapping[str, Any] | None, setup: Setup | None, **options: Any
    ) -> None:
        self.policy = policy = parse(Policy, policy, "policy")
        self.options = parse(Options, options, "batch")
        self.summary = Summary()
        setup, today = setup or Setup.from_settings(), date.today()
        given = parse(Context, context or {}, "context")
        given = given.model_copy(update={"model": model_name(given.model), "ask": False})
        given = given if self.options.records else given.model_copy(update={"trial": True})
        # One date for the whole batch, even if it runs past midnight.
        self.context = given.model_copy(update={"as_of": given.as_of or today})
        self._keys = Keys(policy, given, setup, today, self.options.fresh)
        is_possible, fresh = self.options.workers or detail() == "full", self.options.fresh
        self._direct = Direct(policy, self.context, setup, self._keys, self.options.records)
        self._reviewer = Reviewer(setup)
        self.resume = Resume(policy, given, setup, is_possible=is_possible, fresh=fresh)
        self._name = digest(self.options.name or self._keys.setting)
        self._window: deque[Entry] = deque()
        self._running: dict[str, tuple[Job, list[Entry]]] = {}
        self._cut_in_a_row = self._turned_away = 0
        self._since = 0  # the last run from before this batch

    def run(self, items: Iterable[GivenCase]) -> Generator[list[Entry], None, None]:
        """Yields the entries that are next in order and have their result. While it waits, it yields empty lists."""
        if self.options.fresh:
            self._close_account()
        if self.options.records and detail() == "full":
            self._since = last_run_number()
        try:
            for chunk in _chunks(enumerate(items, 1)):
                yield from self._admit(self._direct.take(chunk))
                yield from self._release(while_over=WINDOW)
            yield from self._release(while_over=0)
        finally:
            if "_runner" in vars(self):
                for _, result in self._runner.close():
                    if isinstance(result, Decision):
                        self.summary.spend(result.used)
        if not self.summary.cut_short:
            self._close_account()

    def _admit(self, chunk: list[Entry]) -> Iterator[list[Entry]]:
        undecided = [(entry.follow_up, entry.brief) for entry in chunk if entry.brief and not entry.result]
        stored = self.resume.look_up([(key or self._keys.result(brief), brief) for key, brief in undecided])
        for entry in chunk:
            if entry.result:
                self.summary.count(entry.result)
            elif (earlier := next(stored)).finished:
                self.summary.reused += 1
                self._end(entry, earlier.finished)
            elif entry.follow_up and self._direct.decide(entry) and entry.result:
                self.summary.count(entry.result)
            else:
                yield from self._wait_for_room()
                self._start(entry, earlier)
            self._window.append(entry)

    def _wait_for_room(self) -> Iterator[list[Entry]]:
        while not self.summary.halt and len(self._running) >= self._runner.limit:
            self._collect(TICK)
            yield self._ready()
        if self._turned_away >= MOST_TURNED_AWAY:
            yield from self._release(while_over=0)
            raise OutageError(f"The batch was stopped. {self.summary.halt}")

    def _start(self, entry: Entry, earlier: Earlier) -> None:
        brief, (key, replaces, _, previous, unchecked) = entry.brief, earlier
        assert brief, "a bad row already has its result"
        if unchecked:
            self.summary.count(self._direct.turn_away(entry, brief, None, unchecked))
        elif (halt := self.summary.halt) and (not previous or assess(follow(previous, brief)).wanted):
            self.summary.count(self._direct.turn_away(entry, brief, previous, halt))
            self._turned_away += halt.reason != "ledger"  # A spent cap is an answer, and an outage is none.
        elif key in self._running:
            self._running[key][1].append(entry)
        else:
            job = Job(key, self.policy, brief.case, brief.given, self.context, self._cap, previous, replaces)
            self._running[key] = (job, [entry])
            self._runner.start(job)

    def _collect(self, seconds: float) -> None:
        for key, result in self._runner.finished(seconds) if self._running else ():
            job, entries = self._running.pop(key)
            if isinstance(result, Decision):
                self.summary.spend(result.used)
                self._watch(job, result)
            elif not isinstance(result, InputError):
                raise result
            for entry in entries:
                self._end(
                    entry, result if isinstance(result, Decision) else BadRow(job.case.id, entry.place, str(result))
                )

    def _watch(self, job: Job, decision: Decision) -> None:
        """Start no more cases once they would all be cut short."""
        if not decision.stop or not is_cut_short(decision):
            self._cut_in_a_row = 0
            return
        # Cases that fail on every run do not count, or they would keep the batch from ever getting past them.
        self._cut_in_a_row += job.previous is None
        if decision.stop.reason in ("ledger", "breaker"):
            self.summary.halt = self.summary.halt or decision.stop
        elif self._cut_in_a_row >= MOST_CUT_SHORT:
            message = f"{MOST_CUT_SHORT} cases in a row were cut short. {decision.stop.message}"
            self.summary.halt = self.summary.halt or Stop(reason="breaker", message=message)

    def _end(self, entry: Entry, result: Decision | BadRow) -> None:
        entry.end(result)
        self.summary.count(result)

    def _release(self, while_over: int) -> Iterator[list[Entry]]:
        self._collect(0)
        yield self._ready()
        while len(self._window) > while_over:
            self._collect(TICK)
            yield self._ready()

    def _ready(self) -> list[Entry]:
        ready = []
        while self._window and self._window[0].result:
            ready.append(self._window.popleft())
        self._direct.record()  # first, so that every run id that a reader sees can be looked up
        if self._since and (run_ids := [each.result.run_id for each in ready if isinstance(each.result, Decision)]):
            for start in range(0, len(run_ids), CHUNK):
                put_last(run_ids[start : start + CHUNK], self._since)
        return ready

    def follow_up(self, entry: Entry, ask: "Callable[[ReviewGraph, Review], Decision]") -> None:
        """Let a person answer a case that needs input. A batch that is resumed does not ask them again."""
        brief, before = entry.brief, entry.result
        if not (brief and isinstance(before, Decision) and before.outcome == "needs_input"):
            return
        decision = ask(self._reviewer.graph(self._cap), Review(self.policy, brief.case, self.context, before))
        if decision is not before:
            self.summary.spend(decision.used)
            self.summary.outcomes[before.outcome] -= 1
            self._end(entry, decision)

    def _close_account(self) -> None:
        if self._is_capped or self.resume.is_possible:  # An earlier run may have had a cap, even if this one has none.
            close_account(self._name)

    @property
    def _is_capped(self) -> bool:
        return self.options.usd is not None or self.options.tokens is not None

    @cached_property
    def _cap(self) -> Cap | None:
        return Cap(open_account(self._name), self.options.usd, self.options.tokens) if self._is_capped else None

    @cached_property
    def _runner(self) -> Runner:
        if not self.options.workers:
            return Threads(self._reviewer, self.context, self.options.concurrency)
        from brakes.batch.workers.queue import queue_url

        url = queue_url()  # first, as it says how to install what the next import needs
        from brakes.batch.workers.client import Workers

        return Workers(url, self._reviewer.setup, self.options.concurrency, self.summary.wait_for)


def _chunks(items: Iterator[T]) -> Iterator[list[T]]:
    """Cases that are slow to read come in small chunks, which starts them soon and bounds their memory."""
    chunk: list[T] = []
    due = time.monotonic() + TICK
    for item in items:
        chunk.append(item)
        if len(chunk) >= CHUNK or time.monotonic() > due:
            yield chunk
            chunk, due = [], time.monotonic() + TICK
    yield chunk


def review_cases(
    policy: Policy,
    cases: Iterable[GivenCase],
    context: Context | Mapping[str, Any] | None = None,
    *,
    setup: Setup | None = None,
    concurrency: int | None = None,
    usd: Decimal | str | float | None = None,
    tokens: int | None = None,
    name: str | None = None,
    fresh: bool = False,
    workers: bool = False,
    records: bool = True,
) -> Iterator[Decision | BadRow]:
    """One result for each case, in input order. Cases that an earlier run finished are reused, unless `fresh`.

    `context` is as for `graph.invoke`. `usd` and `tokens` cap the whole batch, counting what earlier runs of the same
    `name` spent without finishing it. With `workers`, `brakes worker` processes run the cases that need a model.
    Each case gets what people have told it, unless `records` is false, as it should be for a measurement.
    Raises SetupError for a bad key, and OutageError if the model stays down.
    """
    options = {"concurrency": concurrency, "usd": usd, "tokens": tokens, "name": name, "records": records}
    with closing(Batch(policy, context, setup, fresh=fresh, workers=workers, **options).run(cases)) as run:
        for entries in run:
            yield from (entry.result for entry in entries if entry.result)
