"""Stop calling what keeps failing, and find out when it has recovered."""

import math
import threading
import time
from dataclasses import dataclass

from brakes.errors import SetupError
from brakes.guard.calls import Call
from brakes.guard.events import Charge
from brakes.guard.stop import Stop

_PROBE_POLL = 0.05


@dataclass
class _Circuit:
    failures: int = 0
    retry_at: float = 0
    probe: str | None = None  # the call that is testing a half-open circuit


class Breaker:
    """Opens after `failures` failures in a row, and lets one attempt through every `cooldown` seconds.

    As a gate it keeps one circuit for each endpoint and model. `check` and `record` keep one for any
    other name, such as an agent that breaks its contract. Runs that share the object share its circuits.
    """

    def __init__(self, failures: int = 5, cooldown: float = 30) -> None:
        if failures < 1 or not 0 <= cooldown < math.inf:
            raise SetupError(f"Breaker({failures=}, {cooldown=}): needs at least 1 failure and 0 or more seconds.")
        self.failures = failures
        self.cooldown = cooldown
        self._circuits: dict[str, _Circuit] = {}
        self._lock = threading.RLock()

    def check(self, name: str) -> Stop | None:
        """None if `name` may be tried now. Tell `record` how it went."""
        with self._lock:
            circuit = self._open_circuit(name)
            if circuit is None:
                return None
            wait = circuit.retry_at - time.monotonic()
            if wait <= 0:
                circuit.retry_at = time.monotonic() + self.cooldown
                return None
            message = (
                f"{name} failed {circuit.failures} times in a row, and will be tried again in {math.ceil(wait)} s."
            )
            return Stop(reason="breaker", message=message)

    def record(self, name: str, *, ok: bool) -> None:
        with self._lock:
            if ok:
                self._circuits.pop(name, None)
            else:
                failures = self._circuits.get(name, _Circuit()).failures + 1
                self._circuits[name] = _Circuit(failures, retry_at=time.monotonic() + self.cooldown)

    def admit(self, call: Call) -> Stop | float | None:
        with self._lock:
            circuit = self._open_circuit(_name(call))
            if circuit is None:
                return None
            if circuit.probe and time.monotonic() < circuit.retry_at:
                return _PROBE_POLL
            stop = self.check(_name(call))
            if stop is None:
                circuit.probe = call.id
            return stop

    def settle(self, call: Call, charge: Charge) -> None:
        with self._lock:
            if charge.sent:
                self.record(_name(call), ok=not charge.failed)
            elif (circuit := self._open_circuit(_name(call))) and circuit.probe == call.id:
                circuit.probe, circuit.retry_at = None, 0

    def _open_circuit(self, name: str) -> _Circuit | None:
        circuit = self._circuits.get(name)
        return circuit if circuit and circuit.failures >= self.failures else None


def _name(call: Call) -> str:
    return f"{call.model} at {call.endpoint}"
