"""Sit out a short outage, and give up on a long one."""

import time

from brakes.guard.calls import Call
from brakes.guard.events import Charge
from brakes.guard.gates.breaker import Breaker
from brakes.guard.stop import Stop

PATIENCE = 30.0
FIRST_PATIENCE = 4.0  # An endpoint that has never answered is more likely a wrong address.
_POLL = 0.1


class OutageGate(Breaker):
    """A breaker that holds calls back for a while before it refuses them."""

    def __init__(self) -> None:
        super().__init__(failures=5, cooldown=2)
        self.last_fault = "no reply"
        self._patience = FIRST_PATIENCE
        self._refuse_from: float | None = None

    def admit(self, call: Call) -> Stop | float | None:
        verdict = super().admit(call)
        if not isinstance(verdict, Stop):
            return verdict
        refuse_from = self._refuse_from = self._refuse_from or time.monotonic() + self._patience
        # Left to run out of time, the case would not say that the endpoint was the cause.
        if time.monotonic() < refuse_from and call.meter.seconds_left() > 5 * _POLL:
            return _POLL
        return Stop(reason="breaker", message=f"{call.model} at {call.endpoint} keeps failing ({self.last_fault}).")

    def settle(self, call: Call, charge: Charge) -> None:
        super().settle(call, charge)
        if charge.sent and not charge.failed:
            self._patience, self._refuse_from = PATIENCE, None
