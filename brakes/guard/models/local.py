"""Meter a model that runs in this process."""

from collections.abc import Iterator
from contextlib import contextmanager

from brakes.guard.blocking import run_blocking
from brakes.guard.budget import Budget
from brakes.guard.calls import Call, Outcome
from brakes.guard.events import Exchange
from brakes.guard.meter import Meter, current_meter
from brakes.guard.prices import FREE, Tokens
from brakes.guard.reservation import OutputLimit


class LocalCall:
    """A call to a model in this process, which costs nothing."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.output_tokens = call.output_tokens or 0

    def report(self, input_tokens: int, output_tokens: int, *, request: bytes = b"", reply: bytes = b"") -> None:
        exchange = Exchange(request, reply, model=self._call.model)
        run_blocking(self._call.settle(Outcome(Tokens(input_tokens, output_tokens), exchange)))


@contextmanager
def local_call(model: str, input_tokens: int, max_output_tokens: int, *, min_output: int = 1) -> Iterator[LocalCall]:
    """Meter one call to a local model. Generate at most `.output_tokens`, then `.report()` what was used."""
    limit = OutputLimit(max_output_tokens, min_output)
    call = Call(current_meter() or Meter(Budget()), "local", model, input_tokens, limit, lambda _: FREE)
    run_blocking(call.reserve(gated=False))
    try:
        yield LocalCall(call)
    finally:
        run_blocking(call.settle())
