"""Follow one graph, or one run of a subgraph, and present each of its supersteps as a step for the detector."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from typing import Any

from brakes.guard.loops.messages import Talk, is_message
from brakes.guard.loops.novelty import STEP_LIMIT, Recent, Step
from brakes.guard.loops.state import Role, role_of
from brakes.guard.loops.text import read
from brakes.guard.loops.updates import CONTAINERS, PLAIN, Written, added_to, digest_of, is_prose

Values = Mapping[Any, Any]

_INDEXES = (Role.TALLY, Role.ROUND)
# Below one, so that rounding does not make equal steps look smaller.
SETTLING = 0.999


class Trend:
    """Tells a number that is being tuned from a measurement of the run itself, which only climbs or jitters."""

    def __init__(self) -> None:
        self._values: deque[float] = deque(maxlen=3)
        self._falls = self._settles = True

    def converges(self, value: float) -> bool:
        """Whether it has fallen at every step, or moved less each time."""
        self._values.append(float(max(-1e300, min(value, 1e300))))
        if len(self._values) < 3:
            return False
        first, second, third = self._values
        self._falls &= first > second > third
        self._settles &= abs(third - second) < SETTLING * abs(second - first)
        return self._falls or self._settles


class Scope:
    """`route`, `numbers` and `written` are those of the step in hand."""

    def __init__(self) -> None:
        self.route: list[str] = []
        self.numbers: list[int] = []
        self.known_nodes: set[str] = set()
        self.written = Written()
        self._seen = Recent(STEP_LIMIT)
        self._digests: dict[Hashable, int | None] = {}
        self._authors: dict[Hashable, str] = {}
        self._growing: set[Hashable] = set()
        self._counters: dict[str, tuple[float, int]] = {}
        """The last value of each, and the step that wrote it."""
        self._trends: dict[str, Trend] = defaultdict(Trend)
        self._steps = self._spoke_at = self._labelled_at = self._called_at = 0
        self._calls_tools = False

    def write(self, node: str, key: Hashable, value: object, before: object, length: int, *, whole: bool) -> None:
        """Take in one key of a node's update.

        `before` is the key's value in the node's input, and `length` its size then. `whole` says that the node returned
        every key. Passing a value on says nothing, but an author who hands in the same draft again does.
        """
        if isinstance(value, CONTAINERS):
            added = added_to(before, length, value)
            if added or (value and not length):
                self._growing.add(key)
                value = added or value
            elif added is not None and (value is before or self._authors.get(key) != node) and self._is_log(key, value):
                self._digests.setdefault(key, 0)
                return
            elif value is before or (whole and not (value or length)):
                # It may have been changed in place, which only a snapshot would show.
                self._digests[key] = None
                if len(value) != length:
                    self.written.add_size(key, value)
                return
        elif value is before and self._authors.get(key) != node and _is_passed_on(value, whole=whole):
            return
        self._authors[key] = node
        self._digests[key] = self.written.add(key, value)

    def _is_log(self, key: Hashable, items: Any) -> bool:
        """Entries are added to a log, and never changed."""
        return is_message(items[-1]) or (key in self._growing and isinstance(items[-1], str))

    def called_out(self) -> None:
        self._called_at = self._steps + 1

    @property
    def has_counted(self) -> bool:
        """A counter that could be an index has ticked in the last round."""
        recent = self._steps - len(self.known_nodes)
        return any(at > recent and role_of(key) in _INDEXES for key, (_, at) in self._counters.items())

    def is_complete(self, next_node: str) -> bool:
        """A tool call, its result and the silent nodes around them are one step, unless the graph comes round first."""
        talk = self.written.talk
        if talk.calls:
            self._calls_tools = True
        if not self._calls_tools or talk.results or next_node in self.route:
            return True
        return not talk.calls and bool(self.written.digest or talk.said)

    def close(self, values: Values) -> tuple[Step, bool]:
        """The finished step, and whether its data alone shows progress. `values` is the state after it."""
        written, talk = self.written, self.written.talk
        step = _step(self.route, self.numbers, talk, written.labels, written.digest)
        node = self.route[-1]
        # A node's first step is read as well, so that later ones can be compared with it.
        progress = self._seen.is_new(hash((node, written.digest))) and node in self.known_nodes
        self.known_nodes.update(self.route)
        self._steps += 1
        if talk.said or talk.calls:
            self._spoke_at = self._labelled_at = self._steps
        elif written.labels:
            self._labelled_at = self._steps
        if written.counters:
            progress |= self._counts_work(written.counters, values)
        if talk.asked:
            progress |= self.is_new(read(talk.asked[-1]).digest)
        self.route, self.numbers, self.written = [], [], Written()
        return step, progress

    def is_new(self, mark: Hashable) -> bool:
        return self._seen.is_new(hash(mark))

    def snapshot(self, values: Values) -> int:
        """A digest of all the data in a state, with what reducers made of it and what was changed in place."""
        parts = []
        for key, value in values.items():
            if type(value) in PLAIN and key in self._digests:
                parts.append(Written().add(key, value))
            elif (digest := self._digests.get(key)) is not None:
                parts.append(digest)
            elif key in self._digests or not (type(value) in PLAIN or isinstance(value, str)):
                parts.append(digest_of(value))
            elif not self._digests.keys() & values.keys():  # It is the argument of a Send.
                parts.append(hash(value))
        return hash(tuple(parts))

    def _counts_work(self, counters: dict[str, float], values: Values) -> bool:
        """A counter that ticks beside repeated words only counts the rounds. On its own, it is the work."""
        work = False
        for key, written in counters.items():
            value = values[key] if type(values.get(key)) is type(written) else written
            last, ticked_at = self._counters.get(key, (value - 1, 0))
            self._counters[key] = value, self._steps
            role = role_of(key)
            converges = role not in _INDEXES and self._trends[key].converges(value)
            if role is Role.TIMING:
                # A clock also moves less each time while a run warms up, so that cannot excuse repeated words.
                converges &= value < last or self._spoke_at <= ticked_at
                is_work = converges or max(self._labelled_at, self._called_at) <= ticked_at
            elif role is Role.ROUND:
                is_work = self._labelled_at <= ticked_at
            elif role is not Role.TALLY:  # A cost that falls is being minimised.
                is_work = converges or value < last or max(self._labelled_at, self._called_at) <= ticked_at
            else:
                # A label such as "working" is only a status, unless it may be a model's or a tool's answer.
                answered_at = max(self._spoke_at, min(self._labelled_at, self._called_at))
                is_work = answered_at <= ticked_at or value != last + 1
            work |= is_work and value != last and self.is_new((key, value))
        return work


def _is_passed_on(unchanged: object, *, whole: bool) -> bool:
    """Outside a whole state, a short value that is written again is meant, as `approved=False` is."""
    return (whole or is_prose(unchanged)) if isinstance(unchanged, str) else whole and type(unchanged) in PLAIN


def _step(route: list[str], numbers: list[int], talk: Talk, labels: list[str], data: int) -> Step:
    if not (talk.calls or talk.results):
        said = talk.said or labels or [""]
        return Step(route, numbers, "message", said[0] if len(said) == 1 else _joined(said), "", "", data)
    calls = talk.calls.values()
    action = _joined([*(call.text for call in calls), *talk.said])
    thought = _joined([call.thought for call in calls])
    return Step(route, numbers, "tool", action, _joined(list(talk.results.values())), thought, data)


def _joined(texts: list[str]) -> str:
    """The same whatever the order in which parallel branches finished, and however many said the same."""
    return "\n".join(sorted(set(texts)))
