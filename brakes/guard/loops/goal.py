"""Progress as the user has defined it."""

from collections import Counter
from collections.abc import Collection, Hashable
from math import ceil

from brakes.guard.loops.explain import explain, one_round
from brakes.guard.loops.scope import Scope, Values
from brakes.guard.loops.state import fingerprint
from brakes.guard.loops.updates import PLAIN
from brakes.guard.stop import Stop
from brakes.wording import counted

IDLE_ROUNDS = 5


class Goal:
    """Counts the rounds since the keys that the user named last had a new value."""

    def __init__(self, keys: Collection[str], patience: float) -> None:
        self._keys = " or ".join(sorted(keys))
        self._allowed = ceil(IDLE_ROUNDS * patience)
        self.written: list[tuple[Hashable, object]] = []
        self._runs: Counter[str] = Counter()
        self._route: list[str] = []
        self._numbers: list[int] = []

    @property
    def is_idle(self) -> bool:
        return max(self._runs.values(), default=0) >= self._allowed

    def is_lost(self, node: str) -> bool:
        return self._runs[node] > self._allowed

    def advances(self, scope: Scope, values: Values, *, excused: bool) -> bool:
        # A number is taken from the state, as a reducer may have added to it.
        now = [(key, values.get(key, value) if type(value) in PLAIN else value) for key, value in self.written]
        gains = [scope.is_new((key, fingerprint(value))) for key, value in now]
        self.written.clear()
        if any(gains) or excused:
            self._runs, self._route, self._numbers = Counter(), [], []
        return any(gains)

    def starting(self, node: str, number: int) -> Stop | None:
        """The Stop that the run is heading for, from its last round on."""
        self._runs[node] += 1
        stop = None
        if self._runs[node] >= self._allowed and self._route:
            cause = f"no new value for {self._keys} in {counted(self._runs[node] - 1, 'round')}"
            actors = one_round(self._route[self._route.index(node) if node in self._route else 0 :])
            stop = explain("no_progress", cause, actors=actors, steps=self._numbers, repeated=self._keys)
        self._route.append(node)
        self._numbers.append(number)
        return stop
