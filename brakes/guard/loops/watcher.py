"""Watch a graph's steps for loops."""

from bisect import insort
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from itertools import count
from threading import RLock

from brakes.guard.loops.backlog import Backlog
from brakes.guard.loops.detector import WARNING_AT, checked_patience, names, reaches
from brakes.guard.loops.goal import Goal
from brakes.guard.loops.messages import Talk, is_message, without_recap
from brakes.guard.loops.novelty import Step
from brakes.guard.loops.scope import Scope, Values
from brakes.guard.loops.strikes import Verdict
from brakes.guard.loops.updates import CONTAINERS, added_to, values_of, writes_of
from brakes.guard.loops.work import Requests, Worklists
from brakes.guard.stop import Stop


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
    """Watches one run of one graph or subgraph. `outer` watches the graph whose node `caller` started it.

    A superstep is judged whole when the next begins, so parallel branches are one step. A loop is stopped only on its
    way into another round. A graph that ends or leaves the loop is not.
    """

    def __init__(
        self,
        options: Loops,
        warn: Callable[[Stop], object],
        outer: "LoopWatcher | None" = None,
        caller: str | None = None,
    ) -> None:
        self._options, self._warn, self._is_top = options, warn, outer is None
        self._numbers: Iterator[int] = outer._numbers if outer else count(1)
        self._is_polled: bool = outer is not None and (outer._is_polled or caller in options.polling)
        self._lock = RLock()
        self._scope, self._backlog, self._requests, self._worklists = Scope(), Backlog(), Requests(), Worklists()
        self._goal: Goal | None = None
        self._superstep: int | None = None
        self.warning: Stop | None = None
        self._warned_at: int | None = None
        self._verdict: Verdict | None = None
        self._in_doubt = False
        self._inputs: dict[str, Values] = {}
        self._sizes: dict[str, dict[Hashable, int]] = {}
        """Of the containers in each node's last input."""
        self._data: Hashable = None
        self._snapshots: dict[Hashable, int] = {}
        self._changes_unseen = False
        """The state has been found to change in ways that the updates do not show, so each step takes a snapshot."""

    def starting(self, node: str, state: object, superstep: int, *, by_send: bool = False) -> Stop | None:
        with self._lock:
            warned, number = self.warning, next(self._numbers)
            stop = (
                None
                if superstep == self._superstep and node in self._inputs
                else self._start(node, values_of(state), superstep, number)
            )
            if by_send:
                self._requests.add(node, state, superstep)
            warning = None if warned else self.warning
        if warning:
            self._warn(warning)
            if self._options.on_warning:
                self._options.on_warning(warning)
        return stop

    def sent(self, node: str, request: object) -> None:
        """The node has sent a prompt to a model, arguments to a tool, or a request to a server."""
        with self._lock:
            self._requests.add(node, request, self._superstep)
            self._scope.called_out()

    def finished(self, node: str, update: object, superstep: int) -> None:
        with self._lock:
            if superstep != self._superstep:
                return
            values, sizes, writes = self._inputs[node], self._sizes[node], writes_of(update)
            whole = len(writes) >= len(values)
            for key, value in writes:
                before, length = values.get(key), sizes.get(key, 0)
                news, recap = without_recap(value, before) if type(value) is list else (value, "")
                if (
                    recap
                ):  # However it is worded, it is the graph's own history, and so is the prompt that asked for it.
                    self._requests.recapped(node, recap)
                if news is value or news:
                    self._scope.write(node, key, news, before, length, whole=whole)
                if self._goal and key in self._options.progress:
                    self._goal.written.append((key, added_to(before, length, value) or value))

    def _begin(self, values: Values) -> None:
        keys = self._options.progress
        if keys and (self._is_top or any(key in values for key in keys)):
            self._goal = Goal(keys, self._options.patience)
        request = Talk()
        for value in values.values():
            if isinstance(value, list) and value and is_message(value[-1]):
                request.hear(value[-1])
        if request.said:
            self._backlog.put_off(Step((), (), "user", request.said[-1]), excused=False)

    def _start(self, node: str, values: Values, superstep: int, number: int) -> Stop | None:
        scope = self._scope
        if superstep != self._superstep:
            if self._superstep is None:
                self._begin(values)
            self._superstep, self._verdict = superstep, None
            self._inputs.clear()
            if scope.route and scope.is_complete(node):
                self._judge_step(node, values)
        self._inputs[node] = values
        self._sizes[node] = {key: len(value) for key, value in values.items() if isinstance(value, CONTAINERS)}
        # Parallel nodes start in any order.
        insort(scope.route, node, len(scope.route) - len(self._inputs) + 1)
        scope.numbers.append(number)
        if self._goal and (idle := self._goal.starting(node, number)):
            return self._raise(idle, final=self._goal.is_lost(node))
        if self._verdict:
            if reaches(self._verdict, self._options.patience * WARNING_AT) and not self._in_doubt:
                return self._confirm(self._verdict, node, values)
            self._snapshots[node, self._data] = scope.snapshot(values)
        return None

    def _judge_step(self, next_node: str, values: Values) -> None:
        scope, backlog, polling = self._scope, self._backlog, self._options.polling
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
        self._requests.own.append(step)
        if next_node not in scope.known_nodes:  # Until a graph comes round, there is no need to read anything.
            backlog.put_off(step, excused=polls or progress)
            return
        self._verdict = backlog.take(step, excused=polls or progress)
        if self._verdict:
            moved_on = self._has_moved_on(step, backlog.judge.actors_in(self._verdict), next_node, values)
            self._in_doubt = moved_on is None
            if moved_on:
                self._pardon()
        if backlog.is_calm:
            self._snapshots.clear()
            if self.warning and not (self._goal and self._goal.is_idle):
                self.warning = None

    def _has_moved_on(self, step: Step, nodes: set[str], next_node: str, values: Values) -> bool | None:
        """The nodes say the same again. Is it about another item?"""
        if step.kind == "tool":
            # What a tool sends is its own affair, and a number in an agent's prompt is mostly a count of its steps.
            return self._requests.have_moved_on(nodes - {step.actors[-1]} or nodes, by_numbers=False)
        if self._requests.come_from(nodes):
            return self._requests.have_moved_on(nodes)
        return self._worklists.have_an_item_left(values, self._sizes[next_node], counted=self._scope.has_counted)

    def _pardon(self) -> None:
        self._backlog.pardon()
        self._verdict = self.warning = None
        self._snapshots.clear()

    def _confirm(self, verdict: Verdict, node: str, values: Values) -> Stop | None:
        """The nodes repeat themselves. It is a loop if the graph goes round again, and its data has come round too."""
        if node not in self._backlog.judge.actors_in(verdict):
            return None
        earlier, now = self._snapshots.get((node, self._data)), self._scope.snapshot(values)
        self._snapshots[node, self._data] = now
        if earlier is not None and earlier != now and not self._changes_unseen:
            self._changes_unseen = True
            self._pardon()
            return None
        final = earlier is not None and reaches(verdict, self._options.patience)
        return self._raise(self._backlog.judge.explain(verdict), final=final)

    def _raise(self, stop: Stop, *, final: bool) -> Stop | None:
        """No run is stopped without a warning, and a step in which to act on it."""
        if not self.warning:
            self._warned_at = self._superstep
        self.warning = stop
        return stop if final and self._warned_at != self._superstep else None
