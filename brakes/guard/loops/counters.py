"""Tell a number that only counts a loop's rounds from one that is the work."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from brakes.guard.loops.noise import role_of
from brakes.guard.loops.writes import Writes, is_real

SETTLING = 0.999  # Below one, so that rounding does not make equal steps look smaller.


@dataclass
class Trend:
    """The course of a number that is named like a counter. A real one climbs or jitters, and never converges."""

    values: list[float] = field(default_factory=list)  # the last three
    written_at: int = 0
    falls: bool = True
    settles: bool = True

    def add(self, value: float) -> None:
        self.falls &= not self.values or value < self.values[-1]
        self.values = [*self.values[-2:], value]
        if len(self.values) == 3:
            first, second, third = self.values
            self.settles &= 0 < abs(third - second) < SETTLING * abs(second - first)

    @property
    def converges(self) -> bool:
        return (self.falls and len(self.values) > 1) or (self.settles and len(self.values) > 2)


class Counters:
    def __init__(self) -> None:
        self._trends: dict[str, Trend] = defaultdict(Trend)
        self._began = time.monotonic()
        # The numbers of this move, and of the last with words, with a label and with a request.
        self._move = self._spoke_at = self._labelled_at = self._sent_at = 0

    def sent(self) -> None:
        self._sent_at = self._move + 1

    def work_in(self, writes: Writes, state: Mapping[str, Any]) -> list[tuple[str, float]]:
        """A counter that ticks beside words or a request only counts the rounds. On its own, it is the work."""
        self._move += 1
        self._spoke_at = self._move if writes.said or writes.calls else self._spoke_at
        self._labelled_at = self._move if writes.labels else self._labelled_at
        work = []
        for key, written in writes.counters.items():
            # The state has what a reducer made of it.
            value = float(state[key] if type(state.get(key)) is type(written) and is_real(state[key]) else written)
            role, trend = role_of(key), self._trends[key]
            rise, since = value - trend.values[-1] if trend.values else 1, trend.written_at
            trend.add(value)
            trend.written_at = self._move
            if role == "counter" and self._spoke_at > since and len(trend.values) == 3:
                trend.settles &= not 0 < rise < time.monotonic() - self._began  # A clock slows as a run warms up.
            if role == "tally":  # It may stand beside a status such as "working", unless that is a model's answer.
                is_work = rise != 1 or max(self._spoke_at, min(self._labelled_at, self._sent_at)) <= since
            else:
                is_work = role != "noise" and max(self._spoke_at, self._labelled_at, self._sent_at) <= since
            work += [(key, value)] if is_work else []
        return work

    def latest(self, moves: int) -> dict[str, Trend]:
        """Those that were written in the last moves."""
        return {key: trend for key, trend in self._trends.items() if trend.written_at > self._move - moves}
