"""Tell one procedure over many items from a loop, when every item has the same result."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from brakes.guard.loops.noise import role_of, without_noise
from brakes.guard.loops.novelty import NEIGHBOURS, Recent, shortened, words_of
from brakes.guard.loops.writes import as_text
from brakes.guard.state import fields_of, is_message

KEPT_REQUESTS = 64  # of one node in one superstep
READ_CHARACTERS = 200_000
FREE_ROUNDS = 4  # No graph is stopped sooner, so a list of no more items needs no excuse.

_CALL_ID = re.compile(r'"(?:call_id|tool_call_id|tool_use_id)":"[^"]*"|"id":"(?:call|toolu|fc|rs|msg)_[^"]*"')


class Requests:
    """What nodes sent to models, tools and servers, or were given by a `Send`. It is read only if they look stuck."""

    def __init__(self) -> None:
        self.rounds: dict[str, deque[tuple[int, list[object]]]] = defaultdict(lambda: deque(maxlen=3))
        self.own_words: deque[str] = deque(maxlen=NEIGHBOURS)  # what the graph wrote, which comes back in its prompts
        self._seen = Recent()

    def add(self, node: str, request: object, superstep: int) -> None:
        rounds = self.rounds[node]
        if not rounds or rounds[-1][0] != superstep:
            rounds.append((superstep, []))
        if len(rounds[-1][1]) < KEPT_REQUESTS:
            rounds[-1][1].append(request)

    def name_another_item(self, nodes: Iterable[str], *, by_numbers: bool) -> bool | None:
        """A history only grows, and feedback is the graph's own words. An item takes the place of the last one.

        None means that it is too early to say, since a first prompt is often unlike the rest: "write", then "revise".
        """
        own = set(words_of(" ".join(self.own_words).lower().replace("\\n", " ")))
        found: bool | None = False
        for rounds in (self.rounds[node] for node in nodes if len(self.rounds.get(node, ())) > 1):
            before, now = _words(rounds[-2][1]), _words(rounds[-1][1])
            if before - now and any(word not in own and (by_numbers or not word.isdigit()) for word in now - before):
                if len(rounds) == 2:
                    found = None
                elif self._seen.learn([frozenset(now.items())]):
                    return True
        return found


def _words(requests: list[object]) -> Counter[str]:
    text = _CALL_ID.sub("", shortened(as_text(requests), READ_CHARACTERS)).replace('\\"', '"')
    return Counter(words_of(without_noise(text, "tool")[0]))


class Lists:
    """For nodes that send nothing, a list that stays as it is while a count or their results grow is their items."""

    def __init__(self) -> None:
        self.sizes: dict[str, dict[str, int]] = {}  # of the state's lists, after each node's last move
        self._rounds: Counter[str] = Counter()

    def have_an_item_left(self, state: Mapping[str, Any], node: str, counters: Iterable[str]) -> bool:
        lists, earlier = {key: value for key, value in state.items() if _holds_items(value)}, self.sizes.get(node, {})
        steady = [items for key, items in lists.items() if len(items) == earlier.get(key, len(items))]
        nested = [part for value in state.values() for part in (fields_of(value) or {}).values() if _holds_items(part)]
        items: Sequence[object] = max(steady + nested, key=len, default=())
        is_counted = len(steady) < len(lists) or any(role_of(key) in ("tally", "counter") for key in counters)
        if len(items) <= FREE_ROUNDS or not is_counted:
            return False
        self._rounds[name := repr(items[0])[:200]] += 1
        return self._rounds[name] < len(items)


def _holds_items(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and not is_message(value[-1])
