"""The state hash, and loop checks for a graph that knows what its own progress is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from xxhash import xxh3_64_hexdigest

from brakes.guard.loops.explain import explain
from brakes.guard.loops.noise import UUID_PATTERN, is_noise, names_an_item
from brakes.guard.state import fields_of
from brakes.guard.stop import Stop
from brakes.wording import counted

_UUID = re.compile(rf"{UUID_PATTERN}|\A[0-9a-f]{{12}}4[0-9a-f]{{19}}\Z", re.IGNORECASE)


def fingerprint(state: object) -> str:
    """16 hex digits, equal in any process for states that differ only in counters, ids, timestamps and key order.

    Counters, ids and timestamps are known by their keys, such as `attempt`, `run_id` and `updated_at`. UUIDs are also
    left out of texts. Every other value counts.
    """
    return xxh3_64_hexdigest(_canonical(state, "").encode(errors="replace"))


def _canonical(value: object, key: str) -> str:
    if isinstance(value, str | UUID):
        return repr(str(value) if names_an_item(key) else _UUID.sub("#", str(value)))
    if (fields := fields_of(value)) is not None:
        kept = {name: part for name, part in fields.items() if not is_noise(str(name), part)}
        return f"{{{','.join(sorted(f'{name!r}:{_canonical(part, str(name))}' for name, part in kept.items()))}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(_canonical(part, key) for part in value)}]"
    if isinstance(value, set | frozenset):
        return f"<{','.join(sorted(_canonical(part, key) for part in value))}>"
    return repr(value.tolist() if hasattr(value, "tolist") else value)  # An array's repr leaves out its middle.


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
