"""Watch a graph's steps for loops."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from math import ceil
from threading import RLock

from brakes.guard.loops.detector import WARNING_AT, Judge, checked_patience, names, reaches
from brakes.guard.loops.explain import explain, one_round
from brakes.guard.loops.messages import Talk, is_message
from brakes.guard.loops.novelty import Step
from brakes.guard.loops.scope import Scope, Values
from brakes.guard.loops.state import fingerprint
from brakes.guard.loops.strikes import Verdict
from brakes.guard.loops.updates import CONTAINERS, PLAIN, added_to, values_of, writes_of
from brakes.guard.stop import Stop
from brakes.wording import counted

IDLE_ROUNDS = 5


@dataclass(frozen=True, kw_only=True)
class Loops:
    """How `guard()` looks for loops.

    Attributes:
        progress: State keys in which a new value means progress. Five rounds without one stop the run.
        polling: Nodes and tools that are meant to repeat. The budget still applies to them.
        patience: Multiplies how much repetition is allowed.
        on_warning: Is given the coming Stop while the graph can still change course.
    """

    progress: Collection[str] = ()
    polling: Collection[str] = ()
    patience: float = 1
    on_warning: Callable[[Stop], object] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "progress", names(self.progress))
        object.__setattr__(self, "polling", names(self.polling))
        checked_patience(self.patience)


class LoopWatcher:
    """Watches one run. A superstep is judged whole when the next begins, so parallel branches are one step.

    A loop is stopped only on its way into another round. A graph that ends or leaves the loop is not.
    """

    def __init__(self, options: Loops, warn: Callable[[Stop], object]) -> None:
        self._options, self._warn = options, warn
        self._lock = RLock()
        self._graphs: dict[str, _Graph] = {}
        self._count = 0

    @property
    def warning(self) -> Stop | None:
        with self._lock:
            return next((graph.warning for graph in reversed(self._graphs.values()) if graph.warning), None)

    def starting(self, node: str, state: object, *, superstep: int, namespace: str = "") -> Stop | None:
        with self._lock:
            graph = self._graphs.get(namespace)
            if graph is None:
                graph = self._graphs[namespace] = _Graph(self._options, namespace, values_of(state))
            elif not namespace and len(self._graphs) > 1 and superstep != graph.superstep:
                self._graphs = {namespace: graph}  # The subgraphs of the last superstep have ended.
            self._count += 1
            warned = graph.warning
            stop = graph.starting(node, values_of(state), superstep, self._count)
            warning = None if warned else graph.warning
        if warning:
            self._warn(warning)
            if self._options.on_warning:
                self._options.on_warning(warning)
        return stop

    def finished(self, node: str, update: object, *, superstep: int, namespace: str = "") -> None:
        with self._lock:
            graph = self._graphs.get(namespace)
            if graph and graph.superstep == superstep:
                graph.finished(node, update)


class _Graph:
    """The verdict on one graph, or on one run of a subgraph."""

    def __init__(self, options: Loops, namespace: str, values: Values) -> None:
        self._options = options
        self._scope, self._judge = Scope(), Judge()
        self._is_polled = any(part.partition(":")[0] in options.polling for part in namespace.split("|"))
        has_keys = options.progress and (not namespace or any(key in values for key in options.progress))
        self._goal = _Goal(options) if has_keys else None
        self.superstep: int | None = None
        self.warning: Stop | None = None
        self._warned_at: int | None = None
        self._verdict: Verdict | None = None
        self._inputs: dict[str, tuple[Values, dict[Hashable, int]]] = {}
        self._backlog: list[tuple[Step, bool]] = []
        self._data: Hashable = None
        self._snapshots: dict[Hashable, int] = {}
        self._changes_unseen = False
        """The state has been found to change in ways that the updates do not show, so each step takes a snapshot."""
        request = Talk()
        for value in values.values():
            if isinstance(value, list) and value and is_message(value[-1]):
                request.hear(value[-1])
        if request.said:
            self._backlog.append((Step((), (), "user", request.said[-1]), False))

    def starting(self, node: str, values: Values, superstep: int, number: int) -> Stop | None:
        scope, begins = self._scope, superstep != self.superstep
        if begins:
            self.superstep, self._verdict = superstep, None
            self._inputs.clear()
            if scope.route and scope.is_complete(node):
                self._judge_step(node, values)
        if node not in self._inputs:
            self._inputs[node] = (
                values,
                {key: len(value) for key, value in values.items() if isinstance(value, CONTAINERS)},
            )
            # Parallel nodes start in any order.
            insort(scope.route, node, lo=len(scope.route) - len(self._inputs) + 1)
            scope.numbers.append(number)
            if self._goal and (idle := self._goal.starting(node, number)):
                return self._raise(idle, final=self._goal.is_lost(node))
            if self._verdict and reaches(self._verdict, self._options.patience * WARNING_AT):
                return self._confirm(self._verdict, node, values)
            if self._verdict:
                self._snapshots[node, self._data] = scope.snapshot(values)
        return None

    def finished(self, node: str, update: object) -> None:
        values, lengths = self._inputs[node]
        writes = writes_of(update)
        for key, value in writes:
            before, length = values.get(key), lengths.get(key, 0)
            self._scope.write(node, key, value, before, length, whole=len(writes) >= len(values))
            if self._goal and key in self._options.progress:
                self._goal.written.append((key, added_to(before, length, value) or value))

    def _judge_step(self, next_node: str, values: Values) -> None:
        scope, polling = self._scope, self._options.polling
        polls = bool(polling) and (
            self._is_polled
            or any(node in polling for node in scope.route)
            or any(call.name in polling for call in scope.written.talk.calls.values())
        )
        step, progress = scope.close(values)
        if self._goal:
            progress |= self._goal.advances(scope, values, excused=polls)
        if self._changes_unseen and not progress:
            progress = scope.is_new((next_node, scope.snapshot(values)))
        self._data = step.context
        self._backlog.append((step, polls or progress))
        if next_node not in scope.known_nodes:  # Until a graph comes round, there is no need to read anything.
            return
        for step, excused in self._backlog:
            self._verdict = self._judge.take(step, excused=excused)
        self._backlog.clear()
        if self._snapshots and not (self._verdict or self._judge.is_suspicious):
            self._snapshots.clear()
        if self.warning and not (self._verdict or self._judge.is_suspicious or (self._goal and self._goal.is_idle)):
            self.warning = None

    def _confirm(self, verdict: Verdict, node: str, values: Values) -> Stop | None:
        """The nodes repeat themselves. It is a loop if the graph goes round again, and its data has come round too."""
        if not self._judge.involves(verdict, node):
            return None
        earlier, now = self._snapshots.get((node, self._data)), self._scope.snapshot(values)
        self._snapshots[node, self._data] = now
        if earlier is not None and earlier != now and not self._changes_unseen:
            self._judge.pardon()
            self._changes_unseen, self._verdict, self.warning = True, None, None
            self._snapshots.clear()
            return None
        final = earlier is not None and reaches(verdict, self._options.patience)
        return self._raise(self._judge.explain(verdict), final=final)

    def _raise(self, stop: Stop, *, final: bool) -> Stop | None:
        """No run is stopped without a warning, and a step in which to act on it."""
        if not self.warning:
            self._warned_at = self.superstep
        self.warning = stop
        return stop if final and self._warned_at != self.superstep else None


class _Goal:
    """Counts the rounds since the keys that the user named last had a new value."""

    def __init__(self, options: Loops) -> None:
        self._keys = " or ".join(sorted(options.progress))
        self._allowed = ceil(IDLE_ROUNDS * options.patience)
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
