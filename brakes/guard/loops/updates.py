"""Split what a graph's nodes write into words, which the detector reads, and data, which it only compares."""

import pickle
import re
from collections.abc import Collection, Hashable, Mapping, Sized
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

from xxhash import xxh3_64

from brakes.guard.loops.messages import Talk, is_message
from brakes.guard.loops.state import Role, fields_of, is_noise, is_now, role_of
from brakes.guard.loops.text import TIMESTAMP, clipped, read

# A value with more parts than this is bulk. Only its size is compared, until a run looks stuck.
PART_LIMIT = 100

PLAIN = frozenset({int, float, bool, type(None)})
CONTAINERS = (list, dict, set)
_COLLECTIONS = (list, tuple, set, frozenset)
_NUMBERS = (int, float, Decimal)
_COUNTED = {Role.TALLY: (int,), Role.ROUND: _NUMBERS, Role.TOTAL: _NUMBERS, Role.TIMING: _NUMBERS}
_MOMENT = re.compile(TIMESTAMP, re.IGNORECASE)


class _Bulk(Exception):
    pass


class Written:
    """What the nodes of one step wrote."""

    __slots__ = ("_data", "_left", "counters", "digest", "labels", "talk")

    def __init__(self) -> None:
        self.talk = Talk()
        self.digest = 0
        """Of the data. It is a sum, so that the order in which parallel nodes finish does not matter."""
        self.counters: dict[str, float] = {}
        self.labels: list[str] = []
        """Texts too short to be prose, which are part of the data."""

    def add(self, key: Hashable, value: object) -> int | None:
        """The digest of the value's data, or None if it is bulk."""
        if isinstance(value, list) and len(value) > PART_LIMIT and is_message(value[-1]):
            value = value[-PART_LIMIT:]
        self._data: list[Hashable] = [key]
        self._left, spoken = PART_LIMIT, len(self.talk.said)
        try:
            self._walk(value, key)
        except _Bulk:
            del self.talk.said[spoken:]
            self.add_size(key, value)
            return None
        digest = hash(tuple(self._data)) if len(self._data) > 1 else 0
        self.digest += digest
        return digest

    def add_size(self, key: Hashable, value: object) -> None:
        self.digest += hash((key, len(value) if isinstance(value, (*CONTAINERS, tuple)) else 0))

    def _walk(self, value: Any, key: object) -> None:
        role = role_of(key) if isinstance(key, str) else Role.DATA
        if role in _COUNTED and type(value) in _COUNTED[role]:
            if not (role is Role.TIMING and 1e9 < value < 1e10 and is_now(float(value))):
                self.counters[str(key)] = value
        elif type(value) in PLAIN:
            if role is not Role.NOISE and not (value and value > 1e9 and role is not Role.ITEM and is_now(value)):
                self._data.append(value)
        elif isinstance(value, str):
            self._text(clipped(value), role)
        elif is_message(value):
            self.talk.hear(value)
        elif isinstance(value, _COLLECTIONS):
            # The length shows a queue getting shorter, though nothing new is said.
            self._open(value, len(value))
            for part in value:
                self._walk(part, None if role is Role.TOTAL else key)
        elif (fields := fields_of(value)) is not None:
            self._open(fields, tuple(fields))
            for name, part in fields.items():
                self._walk(part, f"{name}_{key}" if role is Role.TALLY else name)
        elif not (is_noise(role, value) or (isinstance(value, datetime) and is_now(value))):
            self._data.append(_hash_by_value(value))

    def _open(self, container: Sized, shape: Hashable) -> None:
        self._left -= len(container)
        if self._left < 0:
            raise _Bulk
        self._data.append(shape)

    def _text(self, text: str, role: Role) -> None:
        if is_prose(text):
            self.talk.said.append(text)
        elif text.isalpha():
            self._data.append(text)
            self.labels.append(text)
        elif role is Role.ITEM:
            self._data.append(text)
        elif not (is_noise(role, text) or (_MOMENT.match(text) and is_now(text))):
            # Alone, a hash or a date is a value. After a word, as in "attempt 3", a number may be noise.
            self._data.append(read(text).digest if " " in text and text[0].isalpha() else text)
            self.labels.append(text)


def _hash_by_value(value: object) -> int:
    with suppress(TypeError):
        if (digest := hash(value)) != object.__hash__(value):
            return digest
    raise _Bulk  # It can change without becoming another object.


def is_prose(text: str) -> bool:
    return len(text[:200].split(maxsplit=2)) > 2


def values_of(state: object) -> Mapping[Any, Any]:
    """A node's input by key. A state that is a bare list or value has one key."""
    if type(state) is dict and "content" not in state:
        return state
    fields = fields_of(state)
    return {"__root__": state} if fields is None or is_message(state) else fields


def writes_of(update: Any) -> Collection[tuple[Hashable, object]]:
    """The keys and values in whatever a node may return."""
    if update is None:
        return ()
    if type(update) is dict:
        return values_of(update).items()
    if _is_command(update):
        targets = update.goto if isinstance(update.goto, list | tuple) else [update.goto]
        sent = [target.arg for target in targets if hasattr(target, "arg")]
        return [*writes_of(update.update), *([("__sent__", sent)] if sent else [])]
    if isinstance(update, list | tuple) and any(map(_is_command, update)):
        return [write for part in update for write in writes_of(part)]
    return values_of(update).items()


def _is_command(value: object) -> bool:
    return type(value) is not dict and hasattr(value, "goto") and hasattr(value, "resume")


def added_to(before: object, length: int, value: object) -> list[Any] | None:
    """What a node added, if it returned the whole of a list. `length` is how long the list was when it started."""
    if not (isinstance(value, list) and isinstance(before, list) and 0 < length <= min(len(value), len(before))):
        return None
    # Comparing the ends is enough to tell a list that was added to from one that was replaced.
    try:
        return value[length:] if [value[0], value[length - 1]] == [before[0], before[length - 1]] else None
    except (TypeError, ValueError, RuntimeError):  # Arrays have no single answer to ==.
        return None


def digest_of(bulk: object) -> int:
    digest = xxh3_64()
    try:
        pickle.dump(bulk, SimpleNamespace(write=digest.update))  # In pieces, so that no copy of it is made.
        return digest.intdigest()
    except Exception:  # What cannot be pickled, such as a connection, raises whatever it likes.
        return hash(repr(getattr(bulk, "__dict__", bulk)))
