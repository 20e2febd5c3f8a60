"""One model call: reserve its worst case before it is sent, and settle it once."""

import asyncio
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, partial
from operator import itemgetter
from queue import Empty, SimpleQueue

from brakes.errors import SetupError
from brakes.guard.deadline import off_loop
from brakes.guard.events import CallFinished, Charge, Exchange
from brakes.guard.gating import Gate, admit, report
from brakes.guard.limits import GATE_SHARES, RUN_SHARES, USUAL_OUTPUT, OutputLimit
from brakes.guard.meter import Meter
from brakes.guard.outcome import UNBILLED, UNKNOWN, Outcome
from brakes.guard.prices import MILLION, NO_EXTRAS, Extras, Price, Tariff, example
from brakes.guard.prompts import Prompt
from brakes.guard.stop import Stopped, StopReason

# A server may add text of its own to a prompt. Until it has reported usage, calls side by side leave this much each.
UNHEARD_TOKENS = 2000
# With room for this many prompts, a rough bound on one does as well as a tight one.
AMPLE_PROMPTS = 100
# A stream in no known wire format settles only once it is read. One that is quiet for this long is not waited for.
IDLE_STREAM = 1.0


class Call:
    """`input_tokens` is a count, or gives an upper bound. `output_tokens` is the limit to send, if there is one."""

    def __init__(
        self,
        meter: Meter,
        *,
        endpoint: str,
        model: str,
        input_tokens: int | Prompt,
        limit: OutputLimit,
        price: Price | Tariff | None,
        extras: Extras = NO_EXTRAS,
        unbounded: str | None = None,
    ) -> None:
        self.meter, self.step = meter, meter.step
        self.run_id, self.node, self.config = meter.run_id, self.step.node, self.step.config
        self.endpoint, self.model = endpoint, model
        self._input, self._limit, self.output_tokens = input_tokens, limit, limit.asked
        self._bound: int | None = None
        self._tight, self._counted, self._extras = True, False, extras
        self._unheard = False
        self._tariff: Tariff | None = (lambda _: price) if isinstance(price, Price) else price
        self._unbounded = unbounded  # Why the worst case is unknown, and the fix.
        self.request = b""
        self._idle_since: float | None = None
        self.capped = False
        self._lowered_by: tuple[Meter, StopReason] | None = None
        self._has_spare = False
        self.resend = False
        """Its share of a cap cut the reply, and there is room to ask again."""
        self.passed: list[Gate] = []
        self.thread = threading.current_thread()
        """The thread that has to run for the call to settle."""
        self._sent_at: float | None = None

    @cached_property
    def id(self) -> str:
        return uuid.uuid4().hex

    @property
    def input_tokens(self) -> int:
        if self._bound is None:  # Worked out on demand, since a run with no cap seldom needs it.
            given = self._input
            self._bound = given if isinstance(given, int) else given.bound(tight=self._tight, counted=self._counted)
        return self._bound

    @property
    def tokens(self) -> int:
        return self.input_tokens + (self.output_tokens or 0)

    @property
    def usd(self) -> Decimal | None:
        return self._worst(self.output_tokens or 0)

    def _worst(self, output_tokens: int) -> Decimal | None:
        return (
            self._tariff(self.input_tokens).worst(self.input_tokens, output_tokens, self._extras)
            if self._tariff
            else None
        )

    def fit(self, tokens: int | None = None, usd: Decimal | None = None) -> bool:
        """Lower the output limit until the worst case fits. If it cannot, change nothing and return False."""
        if self._count_if_short(self._room(tokens, usd)):
            return self.fit(tokens, usd)
        room = self._room(tokens, usd)
        if useful := self._limit.is_useful(room):
            self._lower(self._limit.wanted(room, GATE_SHARES), room, self.meter, "ledger")
        return useful

    def _count_if_short(self, room: int) -> bool:
        """Count the prompt's tokens if its bytes alone would refuse the call. True if that was done just now."""
        if self._counted or self._limit.is_useful(room):
            return False
        self._bound, self._counted = None, True
        return True

    def shortfall(self, limit: str, left: int | Decimal) -> str:
        """What the call needs of `tokens` or `usd`, and what is left."""
        output = min(self._limit.least, self._limit.asked or self._limit.least)
        if limit == "tokens":
            return f"the next model call may need {self.input_tokens + output:,} tokens, and {max(left, 0):,} are left"
        return f"the next model call may cost ${(self._worst(output) or 0):.6f}, and ${max(left, 0):.6f} is left"

    def _lower(self, wanted: int, room: int, meter: Meter, reason: StopReason) -> None:
        limit = min(wanted, room)
        if self.output_tokens is None or limit < self.output_tokens:
            self.output_tokens, self._has_spare = limit, room > 2 * limit
            self._lowered_by = (meter, reason) if self._limit.is_lowered(limit) else None

    def _room(self, tokens: int | None, usd: Decimal | None) -> int:
        """How many output tokens these amounts pay for, after the input."""
        if self._unbounded:
            raise SetupError(f"a token or dollar cap cannot be held on model {self.model!r}: {self._unbounded}")
        if usd is not None and self._tariff is None:
            raise SetupError(
                f"model {self.model!r} has no known price, so a dollar cap cannot be held. Check its name, or give "
                f"dollars per million tokens in BRAKES_PRICES or guard(..., prices=): {example(self.model)}"
            )
        self.capped = True
        given = self.input_tokens
        room = sys.maxsize if tokens is None else tokens - given
        if usd is not None and self._tariff:
            price = self._tariff(given)
            if (left := usd - price.worst(given, 0, self._extras)) < 0:
                return -1
            if rate := price.output:
                room = min(room, int(left * MILLION / rate))
        return room

    def reserve(self, *, gated: bool = True) -> None:
        """Wait for the call's turn and hold its worst case, or raise `Stopped`."""
        turn: SimpleQueue[None] = SimpleQueue()
        while not self._hold(partial(turn.put, None), blocking=True):
            with suppress(Empty):
                turn.get(timeout=min(self.meter.seconds_left(), IDLE_STREAM))
        try:
            while gated and self.meter.gates and (wait := admit(self)) is not None:
                self.meter.sleep(wait)
            self._leave()
        except BaseException:
            self.settle()
            raise

    async def areserve(self) -> None:
        turn, loop = asyncio.Event(), asyncio.get_running_loop()
        while not self._hold(lambda: loop.is_closed() or loop.call_soon_threadsafe(turn.set), blocking=False):
            with suppress(TimeoutError):
                await asyncio.wait_for(turn.wait(), min(self.meter.seconds_left(), IDLE_STREAM))
            turn.clear()
        try:
            while self.meter.gates and (wait := await off_loop(partial(admit, self))) is not None:
                await self.meter.asleep(wait)
            self._leave()
        except BaseException:
            await self.asettle()
            raise

    def _hold(self, wake: Callable[[], object], *, blocking: bool) -> bool:
        """Take the reservation. If it must wait for other calls to settle, arrange to be woken and return False."""
        meter = self.meter
        with meter.lock:
            if self.step.finishing:
                raise Stopped(meter.halt("agent", "The finisher may not call a model."))
            meter.check()
            if stop := meter.exhausted("calls"):
                raise Stopped(stop)
            self._unheard = isinstance(self._input, Prompt) and not meter.prompts.has_heard(self.model)
            if not self._take_share(blocking):
                meter.waiters.append(wake)
                return False
            for each in meter.chain:
                each.open_calls.add(self)
            for tally in meter.tallies(self.step):
                tally.calls += 1
            return True

    def _take_share(self, blocking: bool) -> bool:
        """Set the output limit within the run's caps. False if other calls should settle first."""
        # Calls that settled while this one waited may have moved its bound.
        self._bound, self._tight = None, bool(self.meter.gates)
        if not (rooms := self._rooms()):
            self._tight = True
            return True
        if not self._tight and not all(AMPLE_PROMPTS * self.input_tokens < room < sys.maxsize for room, _, _ in rooms):
            self._bound, self._tight = None, True
            rooms = self._rooms()
        room, tightest, reason = min(rooms, key=itemgetter(0))
        safe, crowded = room, tightest
        if others := self.meter.chain[0].open_calls:
            unheard = sum(call._unheard for call in (self, *others))
            safe, crowded, _ = min(self._rooms(unheard * UNHEARD_TOKENS), key=itemgetter(0))
        wanted = self._limit.wanted(safe, max(RUN_SHARES + len(tightest.open_calls), self.step.width))
        if safe < wanted and any(self._can_wait_for(other, blocking) for other in crowded.open_calls):
            return False
        if not self._limit.is_useful(room):
            if self._count_if_short(room):
                return self._take_share(blocking)
            held = sum(getattr(call, reason) or 0 for call in tightest.open_calls)
            left = getattr(tightest.budget, reason) - getattr(tightest.tally, reason) - held
            cause = f"{self.shortfall(reason, left)}. Raise {reason}, or send a shorter prompt"
            raise Stopped(tightest.halt(reason, _no_room(tightest, reason, cause)))
        self._lower(wanted, room, tightest, reason)
        self._has_spare |= bool(tightest.open_calls)
        return True

    def _can_wait_for(self, other: "Call", blocking: bool) -> bool:
        """False if the other call may need this one to go first: it is on this thread, or is a stream left unread."""
        idle_since = other._idle_since
        return not (blocking and other.thread is self.thread) and not (
            idle_since and time.monotonic() - idle_since > IDLE_STREAM
        )

    def _rooms(self, margin: int = 0) -> list[tuple[int, Meter, StopReason]]:
        """The output that each cap leaves room for, after what is spent, what other calls hold and `margin` input."""
        rooms: list[tuple[int, Meter, StopReason]] = []
        for meter in self.meter.chain:
            if (tokens := meter.budget.tokens) is not None:
                for other in meter.open_calls:
                    tokens -= other.tokens
                rooms.append((self._room(tokens - meter.tally.tokens - margin, None), meter, "tokens"))
            if (usd := meter.budget.usd) is not None:
                if meter.tally.usd is None:
                    raise SetupError(
                        "this run has already made a call whose price is not known, so it cannot take a dollar cap"
                    )
                for other in meter.open_calls:
                    usd -= other.usd or 0
                if margin and self._tariff:
                    usd -= self._tariff(self.input_tokens).worst(margin, 0)
                rooms.append((self._room(None, usd - meter.tally.usd), meter, "usd"))
        return rooms

    def _leave(self) -> None:
        with self.meter.lock:
            if stop := self.meter.overdue() or (self not in self.meter.open_calls and self.meter.stop):
                raise Stopped(stop)
            self._sent_at = time.monotonic()

    def settle(self, outcome: Outcome = UNKNOWN) -> None:
        """Charge what was reported, or the worst case if nothing was. Only the first settlement counts."""
        if (charge := self._book(outcome)) and self.passed:
            report(self, charge)

    async def asettle(self, outcome: Outcome = UNKNOWN) -> None:
        if (charge := self._book(outcome)) and self.passed:
            await off_loop(partial(report, self, charge))

    def mark_idle(self) -> None:
        self._idle_since = time.monotonic()

    def withdraw(self) -> None:
        """Give the reservation back, because the model only passed the work on to another, which is metered."""
        self._sent_at = None
        self.settle()

    async def awithdraw(self) -> None:
        self._sent_at = None
        await self.asettle()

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
            if self.capped and charge.sent:
                self._judge(charge, outcome)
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
            output = (outcome.received or USUAL_OUTPUT) if self.output_tokens is None else self.output_tokens
            return Charge(self.input_tokens, output, usd=self._worst(output), estimated=True, failed=failed)
        if tokens == UNBILLED:
            return Charge(failed=failed)
        given, made, cached, reasoning, *extras = tokens
        tariff = outcome.price or self._tariff
        usd = tariff(given).cost(given, made, cached, *extras) if tariff else None
        return Charge(given, made, cached, reasoning, usd, failed=failed)

    def _judge(self, charge: Charge, outcome: Outcome) -> None:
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
        if not (self._lowered_by and (outcome.truncated or ignored)):
            return
        (meter, reason), cause = self._lowered_by, "too little was left for a whole reply"
        if self._has_spare and not self._limit.asked and not ignored:
            self.resend = not (outcome.exchange and outcome.exchange.streamed)
            cause = f"a streamed reply outgrew its share of {self.output_tokens} tokens, so give the model a max_tokens"
        if not self.resend:
            meter.halt(reason, _no_room(meter, reason, cause), node=self.node)


def _no_room(meter: Meter, limit: StopReason, cause: str) -> str:
    if limit == "ledger":
        return f"Stopped at a spend cap: {cause}."
    cap, used = getattr(meter.budget, limit), getattr(meter.tally, limit)
    return f"Stopped at the limit of {limit}={cap}, with {Decimal(used).normalize():f} used: {cause}."
