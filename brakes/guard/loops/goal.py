"""Progress as the user has defined it, with `Loops(progress=...)`."""

from collections import Counter
from collections.abc import Collection
from math import ceil

from brakes.guard.loops.explain import explain, one_round
from brakes.guard.stop import Stop
from brakes.wording import counted

IDLE_ROUNDS = 5


class Goal:
    """Counts the rounds since the keys that the user named last had a new value."""

    def __init__(self, keys: Collection[str], patience: float) -> None:
        self._keys, self._allowed = " or ".join(sorted(keys)), ceil(IDLE_ROUNDS * patience)
        self.restart()

    def restart(self) -> None:
        self._runs: Counter[str] = Counter()
        self._route: list[str] = []
        self._numbers: list[int] = []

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

    def is_lost(self, node: str) -> bool:
        return self._runs[node] > self._allowed

    @property
    def is_idle(self) -> bool:
        return max(self._runs.values(), default=0) >= self._allowed
