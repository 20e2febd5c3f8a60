"""Split what a graph's nodes write into words, which the detector reads, and data, which is only compared."""

import pickle
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from types import SimpleNamespace
from typing import Any
from uuid import UUID

import orjson
from xxhash import xxh3_64

from brakes.guard.loops.noise import is_noise, is_now, role_of, without_noise
from brakes.guard.loops.novelty import Move, shortened
from brakes.guard.state import fields_of, is_conversation, is_message

PARTS = 100  # A value with more is not read. It is compared only once a run looks stuck.
LARGEST = 10**300
SCALARS = (str, int, float, Decimal, date, UUID, Enum, type(None))
# These blocks carry ids and signatures that always change, and tool calls are read from their own field.
_TEXT_BLOCKS = ("text", "thinking", "reasoning", "tool_use", "tool_call", "function_call")


class Writes:
    """What the nodes of one step wrote."""

    def __init__(self) -> None:
        self.data = 0  # a sum of hashes, so that the order in which parallel nodes finish does not matter
        self.counters: dict[str, float] = {}
        self.labels: list[str] = []  # texts too short to be prose, which are part of the data
        self.said: list[str] = []
        self.asked: list[str] = []  # what was said in a person's name
        self.tools: list[str] = []
        self.calls: list[str] = []
        self.thoughts: list[str] = []
        self.results: list[str] = []

    def add(self, key: str, value: object) -> bool:
        """Whether the value could be read. If not, only its size counts."""
        self._parts: list[object] = []
        spoken, is_read = len(self.said), self._walk(key, value)
        if not is_read:
            del self.said[spoken:]
            self._parts = [len(value) if isinstance(value, list | dict | set) else 0]
        self.data += hash((key, *self._parts)) if self._parts else 0
        return is_read

    def as_move(self, route: Sequence[str], numbers: Sequence[int]) -> Move:
        if not (self.calls or self.results):
            return Move(route, numbers, "message", _joined(self.said or self.labels), data=self.data)
        action = _joined(self.calls + self.said)
        return Move(route, numbers, "tool", action, _joined(self.results), _joined(self.thoughts), self.data)

    def _walk(self, key: str, value: Any) -> bool:
        if isinstance(value, SCALARS):
            self._scalar(key, value)
        elif is_message(value):
            self._message({"role": value[0], "content": value[1]} if type(value) is tuple else fields_of(value))
        elif is_conversation(value):
            return all(self._walk("", message) for message in value[-PARTS:] if is_message(message))
        elif isinstance(value, list | tuple | set | frozenset):
            self._parts += [len(value)] if value else []  # A queue gets shorter, though nothing new is said.
            return len(self._parts) + len(value) <= PARTS and all(self._walk("", part) for part in value)
        elif (fields := fields_of(value)) is not None and len(self._parts) + len(fields) <= PARTS:
            self._parts += fields
            suffix = f"_{key}" if role_of(key) == "total" else ""  # Every number under `usage` is usage.
            return all(self._walk(f"{name}{suffix}", part) for name, part in fields.items())
        else:
            return False
        return True

    def _scalar(self, key: str, value: Any) -> None:
        if is_prose(value):
            self.said.append(shortened(value))
        elif is_now(value):
            pass
        elif role_of(key) != "data" and is_real(value):
            self.counters[key] = value
        elif not is_noise(key, value):
            if isinstance(value, str):
                self.labels.append(value := shortened(value))
                # Alone, a hash or a date is a value. After a word, as in "attempt 3", a number may be noise.
                value = without_noise(value, "message")[0] if " " in value and value[0].isalpha() else value
            self._parts.append(value)

    def _message(self, fields: Any) -> None:
        role, text = fields.get("role") or fields.get("type"), shortened(_content(fields["content"]))
        if role == "tool":
            self.results.append(text)
        elif isinstance(calls := fields.get("tool_calls"), list) and calls:
            self.thoughts.append(text)
            for call in filter(None, map(fields_of, calls)):
                function = fields_of(call.get("function")) or call
                self.tools.append(name := str(function.get("name")))
                self.calls.append(f"{name}({shortened(as_text(function.get('args', function.get('arguments'))))})")
        elif role != "remove":
            self.said.append(text)
            if role in ("user", "human") and not fields.get("name"):
                self.asked.append(text)


def is_prose(value: object) -> bool:
    return isinstance(value, str) and len(value[:200].split(maxsplit=2)) > 2


def is_real(value: Any) -> bool:
    """Whether it is a number that a float can hold."""
    return type(value) in (int, float, Decimal) and value == value and abs(value) < LARGEST


def split_summary(messages: list[Any], before: Any) -> tuple[list[Any], str]:
    """An update that compacts a conversation as what it adds, and its summary of what it removes."""
    if not any(getattr(each, "type", None) == "remove" for each in messages):
        return messages, ""
    known = {getattr(each, "id", None) for each in before or ()} - {None}
    new = [(getattr(each, "type", None), each) for each in messages if getattr(each, "id", None) not in known]
    summary = [_content(each.content) for kind, each in new if kind in ("human", "system")]
    return [each for kind, each in new if kind not in ("human", "system", "remove")], " ".join(summary)


def _content(content: Any) -> str:
    if isinstance(content, list):
        return " ".join(map(_content, content))
    if isinstance(content, dict) and content.get("type") in _TEXT_BLOCKS:
        content = content.get("text") or content.get("thinking")
    return as_text(content or "")


def as_text(value: Any) -> str:
    """The words of a request, or of a tool's arguments."""
    if isinstance(value, str | bytes):
        return value if isinstance(value, str) else value.decode(errors="replace")
    if isinstance(value, list | tuple):
        return " ".join(map(as_text, value))
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS).decode()
    except TypeError:  # Integers past 64 bits, and broken Unicode.
        return repr(value)


def _plain(value: Any) -> object:
    return value.content if is_message(value) else fields_of(value) or repr(value)


def digest_of(value: object) -> int:
    """A hash of all of a value, however large."""
    digest = xxh3_64()
    try:
        pickle.dump(value, SimpleNamespace(write=digest.update))  # In pieces, so that no copy of it is made.
        return digest.intdigest()
    except Exception:  # What cannot be pickled, such as a connection, raises whatever it likes.
        return hash(repr(getattr(value, "__dict__", value)))


def _joined(texts: list[str]) -> str:
    """The same whatever the order in which parallel branches finished, and however many said the same."""
    return "\n".join(sorted(set(texts)))
