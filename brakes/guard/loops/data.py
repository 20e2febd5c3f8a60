"""Follow a graph's state, to tell whether its data moves while its words repeat."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from brakes.guard.loops.novelty import Recent
from brakes.guard.loops.writes import SCALARS, Writes, digest_of, is_prose
from brakes.guard.state import fields_of, is_conversation, is_message

Snapshot = dict[str, tuple[int, int]]  # the length and the hash of each value


class Data:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}  # as the nodes were last given them
        self.sizes: dict[str, int] = {}  # of the lists then, since a node may add to one in place
        self._authors: dict[str, str] = {}
        self._readable: dict[str, bool] = {}
        self.snapshots: dict[Hashable, Snapshot] = {}
        self._seen = Recent()

    def see(self, state: object) -> None:
        fields = None if is_message(state) else fields_of(state)
        self.values.update({"__root__": state} if fields is None else fields)
        self.sizes = {key: len(value) for key, value in self.values.items() if isinstance(value, list)}

    def added(self, key: str, value: Any) -> list[Any] | None:
        """What a node added to a list, if it returned the whole of it."""
        size, before = self.sizes.get(key, 0), self.values.get(key)
        if isinstance(value, list) and isinstance(before, list) and 0 < size <= min(len(value), len(before)):
            with suppress(TypeError, ValueError, RuntimeError):  # Arrays have no single answer to ==.
                return value[size:] if [value[0], value[size - 1]] == [before[0], before[size - 1]] else None
        return None

    def write(self, writes: Writes, node: str, key: str, value: Any, *, whole: bool) -> None:
        """Passing a value on says nothing, but an author who hands in the same draft again does.

        `whole` says that the node returned every key.
        """
        added, is_same = self.added(key, value), value is self.values.get(key)
        is_author = self._authors.get(key) == node
        is_kept = is_same and not (added or isinstance(value, SCALARS) or self.sizes.get(key) == 0)
        if is_kept or (added == [] and (is_conversation(value) or not is_author)):
            self._readable[key] = False  # It may have been changed inside, which only a snapshot would show.
        elif added or is_author or not (is_same and isinstance(value, SCALARS) and (whole or is_prose(value))):
            self._authors[key] = node
            self._readable[key] = writes.add(key, added or value)

    def has_changed(self, place: Hashable) -> bool | None:
        """Whether the state has a new value since the graph was last at this place, or None if it never was.

        This sees what the writes do not show: what reducers made of them, large values, and changes made in place.
        """
        now = {
            key: (self.sizes.get(key, 0), self._hash(key, value))
            for key, value in self.values.items()
            if not is_conversation(value)
        }
        earlier, self.snapshots[place] = self.snapshots.get(place), now
        if earlier is None:
            return None
        # What nodes add to a list has been read already.
        grown = {key for key in self._authors if now.get(key, (0,))[0] > earlier.get(key, (0,))[0]}
        return bool(self._seen.learn(part for part in now.items() - earlier.items() if part[0] not in grown))

    def _hash(self, key: str, value: object) -> int:
        if self._readable.get(key) and (writes := Writes()).add(key, value):
            return writes.data
        return 0 if isinstance(value, SCALARS) else digest_of(value)
