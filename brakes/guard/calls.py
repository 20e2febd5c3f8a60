"""One model call: reserve its worst case before it is sent, and settle it once."""

import asyncio
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple, Protocol, TypeVar

from brakes.errors import SetupError
from brakes.guard.deadline import off_loop, within_deadline
from brakes.guard.events import CallFinished, Charge, Exchange
from brakes.guard.meter import Meter, current_step, using
from brakes.guard.prices import MILLION, Price, Tariff, example
from brakes.guard.stop import Stop, Stopped, StopReason

T = TypeVar("T")

# A call that sets no output limit waits for this much room, and gets this much if its model's own limit is unknown.
USUAL_OUTPUT = 4096


class Gate(Protocol):
    """A limit that outlives the run. Its methods may block: an async run calls them on a thread."""

    def admit(self, call: "Call") -> Stop | float | None:
        """Return None to let the call go, a Stop to refuse it, or the seconds after which to ask again."""

    def settle(self, call: "Call", charge: Charge) -> None:
        """Called exactly once for each call that was let go."""


class Tokens(NamedTuple):
    """Usage as a model reported it."""

    input: int
    output: int
    cached: int = 0
    reasoning: int = 0
    cache_written: int = 0


class Outcome(NamedTuple):
    """What came of a call."""

    tokens: Tokens | None = None
    exchange: Exchange | None = None
    failed: bool = False
    truncated: bool = False
    received: int = 0
    """Stands in for the output of a call that had no limit and reported no usage."""


UNKNOWN = Outcome()
UNBILLED = Tokens(0, 0)


class Call:
    """`input_tokens` is an upper bound. `output_tokens` is the limit to send, and None while there is none."""

    def __init__(
        self,
        meter: Meter,
        *,
        endpoint: str,
        model: str,
        input_tokens: int | Callable[[], int],
        output_tokens: int | None,
        price: Price | Tariff | None,
        min_output: int = 1,
        max_output: int = USUAL_OUTPUT,
        unbounded: str | None = None,
    ) -> None:
        self.meter, self.step = meter, meter.step
        self.run_id, self.node, self.config = meter.run_id, self.step.node, self.step.config
        self.endpoint, self.model = endpoint, model
        self._bound, self.output_tokens = input_tokens, output_tokens
        self._tariff: Tariff | None = (lambda _: price) if isinstance(price, Price) else price
        self._min_output = min_output if output_tokens is None else min(min_output, output_tokens)
        self._max_output = max_output
        self._unbounded = unbounded  # Why the worst case is unknown, and the fix.
        self.request = b""
        self._capped = False
        self._squeezed_by: tuple[Meter, StopReason] | None = None
        self._gates: list[Gate] = []
        self._owner: object = None
        self._sent_at: float | None = None

    @cached_property
    def id(self) -> str:
        return uuid.uuid4().hex

    @cached_property
    def input_tokens(self) -> int:
        return self._bound() if callable(self._bound) else self._bound

    @cached_property
    def _price(self) -> Price | None:
        return self._tariff(self.input_tokens) if self._tariff else None

    @property
    def tokens(self) -> int:
        return self.input_tokens + (self.output_tokens or 0)

    @property
    def usd(self) -> Decimal | None:
        return self._price.worst(self.input_tokens, self.output_tokens or 0) if self._price else None

    def fit(self, tokens: int | None = None, usd: Decimal | None = None) -> bool:
        """Lower the output limit until the worst case fits. If it cannot, change nothing and return False."""
        room = self._room(tokens, usd)
        if room < self._min_output:
            return False
        if room < (self.output_tokens or self._max_output):
            self._squeezed_by = (self.meter, "ledger")
        self.output_tokens = min(room, self.output_tokens or self._max_output)
        return True

    def _room(self, tokens: int | None, usd: Decimal | None) -> int:
        """How many output tokens these amounts pay for, after the input."""
        if usd is not None and self._price is None:
            raise SetupError(
                f"model {self.model!r} has no known price, so a dollar cap cannot be held. Check its name, or give "
                f"dollars per million tokens in BRAKES_PRICES or guard(..., prices=): {example(self.model)}"
            )
        if self._unbounded:
            raise SetupError(f"a token or dollar cap cannot be held on model {self.model!r}: {self._unbounded}")
        self._capped = True
        room = 2**62 if tokens is None else tokens - self.input_tokens
        if usd is not None and self._price:
            left = usd - self._price.worst(self.input_tokens, 0)
            if left < 0:
                return 0
            if self._price.output:
                room = min(room, int(left * MILLION / self._price.output))
        return room

    def reserve(self, *, gated: bool = True) -> None:
        """Wait for the call's turn and hold its worst case, or raise `Stopped`."""
        self._owner = threading.get_ident()
        turn = threading.Event()
        while not self._hold(turn.set):
            turn.wait(min(self.meter.seconds_left(), threading.TIMEOUT_MAX))
            turn.clear()
        try:
            while gated and self.meter.gates and (wait := self._in_time(self._pass_gates)) is not None:
                self.meter.sleep(wait)
            self._leave()
        except BaseException:
            self.settle()
            raise

    async def areserve(self) -> None:
        self._owner = asyncio.current_task()
        turn, loop = asyncio.Event(), asyncio.get_running_loop()
        while not self._hold(lambda: loop.is_closed() or loop.call_soon_threadsafe(turn.set)):
            with suppress(TimeoutError):
                await asyncio.wait_for(turn.wait(), self.meter.seconds_left())
            turn.clear()
        try:
            while self.meter.gates and (wait := await off_loop(partial(self._in_time, self._pass_gates))) is not None:
                await self.meter.asleep(wait)
            self._leave()
        except BaseException:
            await self.asettle()
            raise

    def _hold(self, wake: Callable[[], object]) -> bool:
        """Take the reservation. If it must wait for other calls to settle, arrange to be woken and return False."""
        meter = self.meter
        with meter.lock:
            if self.step.finishing:
                raise Stopped(meter.halt("agent", "The finisher may not call a model."))
            meter.check()
            if stop := meter.exhausted("calls"):
                raise Stopped(stop)
            if rooms := list(self._rooms()):
                room, tightest, limit = min(rooms, key=lambda entry: entry[0])
                wanted = self.output_tokens or min(self._max_output, max(USUAL_OUTPUT, room // self.step.width))
                # A stream that this very thread or task holds open would never settle while it waited.
                if room < wanted and any(call._owner != self._owner for call in tightest.open_calls):
                    meter.waiters.append(wake)
                    return False
                if room < self._min_output:
                    raise Stopped(tightest.halt(limit, _no_room(tightest, limit, "the next model call might not fit")))
                if room <= wanted and room < (self.output_tokens or self._max_output):
                    self._squeezed_by = (tightest, limit)
                self.output_tokens = min(room, wanted)
            for each in meter.chain:
                each.open_calls.add(self)
            for tally in meter.tallies(self.step):
                tally.calls += 1
            return True

    def _rooms(self) -> Iterator[tuple[int, Meter, StopReason]]:
        for meter in self.meter.chain:
            budget, tally, others = meter.budget, meter.tally, meter.open_calls
            if budget.tokens is not None:
                yield self._room(budget.tokens - tally.tokens - sum(c.tokens for c in others), None), meter, "tokens"
            if budget.usd is not None:
                if tally.usd is None:
                    raise SetupError("this run has already called an unpriced model, so it cannot take a dollar cap")
                yield self._room(None, budget.usd - tally.usd - sum(c.usd or 0 for c in others)), meter, "usd"

    def _pass_gates(self) -> float | None:
        for gate in self.meter.gates[len(self._gates) :]:
            answer = gate.admit(self)
            if isinstance(answer, Stop):
                raise Stopped(self.meter.halt(answer.reason, answer.message))
            if answer is not None:
                # Waiting at one gate while holding another could deadlock with a process that has them in reverse.
                self._tell_gates(Charge(sent=False))
                return answer
            with self.meter.lock:
                if self in self.meter.open_calls:
                    self._gates.append(gate)
                    continue
            gate.settle(self, Charge(sent=False))  # The call was given up while the gate was deciding.
            break
        return None

    def _leave(self) -> None:
        with self.meter.lock:
            if stop := self.meter.overdue() or (self not in self.meter.open_calls and self.meter.stop):
                raise Stopped(stop)
            self._sent_at = time.monotonic()

    def settle(self, outcome: Outcome = UNKNOWN) -> None:
        """Charge what was reported, or the worst case if nothing was. Only the first settlement counts."""
        if (charge := self._book(outcome)) and self._gates:
            self._report(charge)

    async def asettle(self, outcome: Outcome = UNKNOWN) -> None:
        if (charge := self._book(outcome)) and self._gates:
            await off_loop(partial(self._report, charge))

    def withdraw(self) -> None:
        """Give the reservation back, because the model only passed the work on to another, which is metered."""
        self._sent_at = None
        self.settle()

    async def awithdraw(self) -> None:
        self._sent_at = None
        await self.asettle()

    def _in_time(self, work: Callable[[], T]) -> T:
        """A gate whose database has stalled must not hold the run past its deadline."""
        with using(current_step, self.step):
            return within_deadline(work)

    def _report(self, charge: Charge) -> None:
        with suppress(Stopped):  # The gates are still told, but the run no longer waits for them.
            self._in_time(partial(self._tell_gates, charge))

    def _tell_gates(self, charge: Charge) -> None:
        with self.meter.lock:
            gates, self._gates = self._gates, []
        with ExitStack() as stack:  # Every gate is told, even if one of them raises.
            for gate in gates:
                stack.callback(gate.settle, self, charge)

    def _book(self, outcome: Outcome) -> Charge | None:
        meter = self.meter
        with meter.lock:
            if self not in meter.open_calls:
                return None
            charge = self._charge(outcome)
            for each in meter.chain:
                each.open_calls.remove(self)
            for tally in meter.tallies(self.step):
                tally.add(charge)
                tally.calls -= not charge.sent
            if self._capped and charge.sent:
                self._judge(charge, outcome.truncated)
            meter.wake()
        if meter.observers and self._sent_at is not None:
            where = (self.run_id, self.step.number, self.node, self.endpoint, self.model)
            exchange = outcome.exchange or Exchange(self.request, cut=True, error="abandoned")
            meter.emit(CallFinished(*where, time.monotonic() - self._sent_at, charge, exchange))
        return charge

    def _charge(self, outcome: Outcome) -> Charge:
        tokens, failed = outcome.tokens, outcome.failed
        if self._sent_at is None:
            return Charge(sent=False)
        if tokens is None:
            output = self.output_tokens or outcome.received
            usd = self._price.worst(self.input_tokens, output) if self._price else None
            return Charge(self.input_tokens, output, usd=usd, estimated=True, failed=failed)
        if tokens == UNBILLED:
            return Charge(failed=failed)
        price = self._tariff(tokens.input) if self._tariff else None
        usd = price.cost(tokens.input, tokens.output, tokens.cached, tokens.cache_written) if price else None
        return Charge(tokens.input, tokens.output, tokens.cached, tokens.reasoning, usd, failed=failed)

    def _judge(self, charge: Charge, truncated: bool) -> None:
        """Stop the run if the server broke its bounds, or if the reply was cut short for lack of budget."""
        ignored = charge.output_tokens > (self.output_tokens or 0)
        for meter in self.meter.chain:
            for limit in ("tokens", "usd"):
                cap = getattr(meter.budget, limit)
                if cap is not None and (ignored or getattr(meter.tally, limit) > cap):
                    cause = (
                        f"model {self.model!r} billed {charge.input_tokens} input and {charge.output_tokens} output "
                        f"tokens where {self.input_tokens} and {self.output_tokens} were allowed"
                    )
                    meter.halt(limit, _no_room(meter, limit, cause), node=self.node)
        if self._squeezed_by and (truncated or ignored):
            meter, reason = self._squeezed_by
            meter.halt(reason, _no_room(meter, reason, "too little was left for a whole reply"), node=self.node)


def _no_room(meter: Meter, limit: StopReason, cause: str) -> str:
    if limit == "ledger":
        return f"Stopped at a spend cap: {cause}."
    cap, used = getattr(meter.budget, limit), getattr(meter.tally, limit)
    return f"Stopped at the limit of {limit}={cap}, with {Decimal(used).normalize():f} used: {cause}."
