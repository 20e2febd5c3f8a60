"""Tell one procedure over many items from a loop, when every item has the same result."""

import re
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from brakes.guard.loops.messages import as_text, is_message
from brakes.guard.loops.novelty import STEP_LIMIT, Recent, Step
from brakes.guard.loops.scope import Values
from brakes.guard.loops.state import fields_of
from brakes.guard.loops.text import plain_words, read

REQUEST_LIMIT = 64
REQUEST_BYTES = 200_000
OWN_STEPS = 8
# A graph is never stopped within this many rounds, so a list of no more items needs no excuse.
FREE_ROUNDS = 4

_CALL_ID = re.compile(r'"(?:call_id|tool_call_id|tool_use_id)":"[^"]*"|"id":"(?:call|toolu|fc|rs|msg)_[^"]*"')


@dataclass
class _Round:
    """What one node sent in one superstep."""

    superstep: int | None
    number: int
    requests: list[object] = field(default_factory=list)
    is_spent: bool = False

    @cached_property
    def words(self) -> Counter[bytes]:
        words: Counter[bytes] = Counter()
        for request in self.requests:
            text = _CALL_ID.sub("", _text_of(request)).replace('\\"', '"')
            reading = read(text, is_call=True, limit=REQUEST_BYTES)
            words.update(reading.words)
            words.update(plain_words(b" ".join(found for found, is_item in reading.ids.items() if is_item)))
        return words


class Requests:
    """What nodes sent to models, tools and servers, and were given by a `Send`. It is read only if they look stuck."""

    def __init__(self) -> None:
        self._rounds: dict[str, tuple[_Round | None, _Round]] = {}
        self._seen = Recent(STEP_LIMIT)
        self.own: deque[Step] = deque(maxlen=OWN_STEPS)
        """The graph's latest steps, whose words may come back in its prompts."""

    def add(self, node: str, request: object, superstep: int | None) -> None:
        last = self._rounds[node][1] if node in self._rounds else None
        if last is None or last.superstep != superstep:
            self._rounds[node] = last, (last := _Round(superstep, last.number + 1 if last else 1))
        if len(last.requests) < REQUEST_LIMIT:
            last.requests.append(request)

    def recapped(self, node: str, summary: str) -> None:
        self._rounds.pop(node, None)
        self.own.append(Step((node,), (), "message", summary))

    def come_from(self, nodes: Iterable[str]) -> bool:
        return any(node in self._rounds for node in nodes)

    def have_moved_on(self, nodes: Iterable[str], *, by_numbers: bool = True) -> bool | None:
        """Whether one of the nodes has turned to another item, or None if it is too early to say."""
        moved_on: bool | None = False
        for before, last in (self._rounds[node] for node in nodes if node in self._rounds):
            if before is None or last.is_spent or not self._replaces(before.words, last.words, by_numbers):
                continue
            if before.number == 1:  # A first prompt is often unlike the rest: "write", then "revise".
                moved_on = None
                continue
            last.is_spent = True
            if self._seen.is_new(hash(frozenset(last.words.items()))):
                return True
        return moved_on

    def _replaces(self, before: Counter[bytes], now: Counter[bytes], by_numbers: bool) -> bool:
        """A history only grows, and feedback is the graph's own words. An item takes the place of the last one."""
        new = set(now - before) if before - now else set()
        for step in reversed(self.own):
            if new:
                new.difference_update(
                    plain_words(f"{step.action} {step.observation} {step.thought}".encode(errors="replace"))
                )
        return any(by_numbers or not word.isdigit() for word in new)


def _text_of(request: object) -> str:
    if isinstance(request, bytes):
        return request.decode(errors="replace")
    if isinstance(request, list | tuple):
        return " ".join(map(_text_of, request))
    return as_text(request)


class Worklists:
    """For nodes that send nothing, a list that stays as it is while a count goes up is taken for their items."""

    def __init__(self) -> None:
        self._left: dict[int, int] = {}

    def have_an_item_left(self, values: Values, sizes: Mapping[Hashable, int], *, counted: bool) -> bool:
        """`sizes` are those of a round ago, and `counted` says that a counter has ticked since."""
        lists = {key: value for key, value in values.items() if _holds_items(value)}
        if not (counted or any(len(items) > sizes.get(key, 0) for key, items in lists.items())):
            return False
        steady = [items for key, items in lists.items() if len(items) == sizes.get(key, len(items))]
        nested = [part for value in values.values() for part in (fields_of(value) or {}).values() if _holds_items(part)]
        items: Sequence[object] = max(steady + nested, key=len, default=())
        if len(items) <= FREE_ROUNDS:
            return False
        name = hash(repr(items[0]))
        self._left = {name: self._left.get(name, len(items)) - 1}
        return self._left[name] > 0


def _holds_items(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and not is_message(value[-1])
