"""Take a model call through the limits that outlive its run."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from brakes.guard.deadline import within_deadline
from brakes.guard.events import Charge
from brakes.guard.meter import current_step, using
from brakes.guard.stop import Stop, Stopped

if TYPE_CHECKING:
    from brakes.guard.calls import Call

T = TypeVar("T")


class Gate(Protocol):
    """A limit that outlives the run. Its methods may block, as they are called on a thread of their own."""

    def admit(self, call: "Call") -> Stop | float | None:
        """Return None to let the call go, a Stop to refuse it, or the seconds after which to ask again."""

    def settle(self, call: "Call", charge: Charge) -> None:
        """Called exactly once for each call that was let go."""


def admit(call: "Call") -> float | None:
    """Ask each gate in turn. Returns the seconds after which to start again, or None once all have let the call go."""
    return _in_time(call, partial(_admit, call))


def report(call: "Call", charge: Charge) -> None:
    with suppress(Stopped):  # The gates are still told, but the run no longer waits for them.
        _in_time(call, partial(_release, call, charge))


def _in_time(call: "Call", work: Callable[[], T]) -> T:
    """A gate whose database has stalled must not hold the run past its deadline."""
    with using(current_step, call.step):
        return within_deadline(work)


def _admit(call: "Call") -> float | None:
    meter = call.meter
    for gate in meter.gates:
        answer = gate.admit(call)
        if isinstance(answer, Stop):
            raise Stopped(meter.halt(answer.reason, answer.message))
        if answer is not None:
            # Waiting at one gate while holding another could deadlock with a process that has them in reverse.
            _release(call, Charge(sent=False))
            return answer
        with meter.lock:
            if call in meter.open_calls:
                call.passed.append(gate)
                continue
        gate.settle(call, Charge(sent=False))  # The call was given up while the gate was deciding.
        break
    return None


def _release(call: "Call", charge: Charge) -> None:
    with call.meter.lock:
        gates, call.passed = call.passed, []
    with ExitStack() as stack:  # Every gate is told, even if one of them raises.
        for gate in gates:
            stack.callback(gate.settle, call, charge)
