"""Loop and progress checks for a graph that knows what its own progress is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brakes.guard.loops.explain import explain
from brakes.guard.loops.state import fingerprint
from brakes.guard.stop import Stop
from brakes.wording import counted


@dataclass(frozen=True)
class ProgressTracker:
    """Checks each round of a cycle, such as `("writer", "reviewer")`. Its memory lives in the graph's own state."""

    cycle: Sequence[str]
    patience: int = 2

    def check(
        self, memory: Sequence[str], state: object, *, progress: Iterable[object] = (), repeated: str = ""
    ) -> tuple[list[str], Stop | None]:
        """The memory to keep for the next round, and a Stop if this round should be the last.

        A state that was seen before is a `loop`, and `patience` rounds in a row with no new item in `progress` are
        `no_progress`. `repeated` is what the Stop should show of this round.
        """
        rounds = [line.split()[1:] for line in memory]
        states = [marks[0] for marks in rounds]
        known = {mark for marks in rounds for mark in marks[1:]}
        now, gained = fingerprint(state), sorted(set(map(fingerprint, progress)) - known)
        kept = [*memory, " ".join(["v1", now, *gained])]
        last_gain = max((number for number, marks in enumerate(rounds, 1) if marks[1:]), default=0)
        if now in states:
            first = states.index(now)
            cause = f"round {len(kept)} ended in the same state as round {first + 1}"
            return kept, explain("loop", cause, actors=self.cycle, steps=self._steps(first, kept), repeated=repeated)
        if not gained and len(kept) - last_gain >= self.patience:
            cause, steps = f"nothing new in {counted(len(kept) - last_gain, 'round')}", self._steps(last_gain, kept)
            return kept, explain("no_progress", cause, actors=self.cycle, steps=steps, repeated=repeated)
        return kept, None

    def _steps(self, rounds_before: int, memory: Sequence[str]) -> range:
        return range(rounds_before * len(self.cycle) + 1, len(memory) * len(self.cycle) + 1)
