"""One execution of a graph or subgraph inside a guarded run. The guard's use of LangGraph's loop is kept here."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from typing import TYPE_CHECKING, Any

from langgraph._internal._config import patch_configurable
from langgraph._internal._constants import (
    CONF,
    CONFIG_KEY_CHECKPOINT_ID,
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_RESUMING,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_TASK_ID,
    INTERRUPT,
    PULL,
    TASKS,
)
from langgraph.errors import GraphInterrupt
from langgraph.pregel._io import read_channels
from langgraph.pregel._loop import PregelLoop
from langgraph.types import Command, PregelExecutableTask

from brakes.guard.loops.watcher import LoopWatcher
from brakes.guard.meter import Step
from brakes.guard.running.records import ANSWERS, RECORD, address_answers, record_of, records_in
from brakes.guard.stop import Stopped

if TYPE_CHECKING:
    from brakes.guard.running.run import Run

# LangGraph leaves keys with this prefix out of what it streams and saves.
FRAME = "__pregel_brakes"
# Supersteps beyond the steps cap: the input, the nodes on the way to a finisher, and the one that is refused.
SPARE_SUPERSTEPS = 10


def node_of(task: PregelExecutableTask) -> Any:
    """What was added to the graph as this node."""
    return getattr(task.proc, "steps", [None])[0]


def is_stop(error: BaseException | None) -> bool:
    """Whether the error is one of the two forms in which a stop unwinds. A person's interrupt has a value."""
    return isinstance(error, Stopped) or (isinstance(error, GraphInterrupt) and not error.args[0])


def watchers_of(step: Step | None) -> Iterator[tuple[LoopWatcher, str]]:
    """The watcher of each graph around this step, innermost first, with the node of it that is running."""
    while step and (frame := step.config.get(CONF, {}).get(FRAME)):
        if frame.watcher:
            yield frame.watcher, step.node or step.config["metadata"].get("langgraph_node", "")
        step = frame.caller


class Frame:
    def __init__(self, run: "Run", loop: PregelLoop, caller: Step) -> None:
        self.run, self.loop, self.caller = run, loop, caller
        self.depth = caller.depth + 1
        self.is_top = run.top is None and not run.over
        self.stopped_inside: dict[str, Callable[[], Any]] = {}
        """For each unfinished node that is a graph, a way to read its state so far."""
        self.exited = False
        self._asked: set[str] = set()
        self._final_state: Any = None
        around = () if self.is_top else next(watchers_of(caller), ())
        self.watcher = LoopWatcher(run.options.loops, run.warn, *around) if run.options.loops else None
        conf = loop.config[CONF]
        if outer := conf.get(FRAME):
            task = outer.loop.tasks.get(conf.get(CONFIG_KEY_TASK_ID))
            if task and task.path[0] == PULL and getattr(node_of(task), "nodes", None) is loop.nodes:
                outer.stopped_inside[task.id] = self.state
        loop.config = patch_configurable(loop.config, {FRAME: self})
        # The recursion limit is an error, not a stop, so the steps cap has to come first.
        loop.stop = loop.step + run.meter.budget.steps + SPARE_SUPERSTEPS
        loop.stack.push(self._exit)  # type: ignore[attr-defined]
        if loop.checkpointer:
            self._resume()
            self._put_checkpoint, loop._put_checkpoint = loop._put_checkpoint, self._put_with_record  # type: ignore[method-assign]

    def _resume(self) -> None:
        loop, run, conf = self.loop, self.run, self.loop.config[CONF]
        same_job = loop.config.get("metadata", {}).get("run_id") == loop.checkpoint_metadata.get("run_id", object())
        if not conf.get(CONFIG_KEY_RESUMING, loop.input is None or isinstance(loop.input, Command) or same_job):
            return
        writes = loop.checkpoint_pending_writes
        records = records_in(loop.checkpoint_metadata, writes) + (run.earlier if self.is_top else [])
        record = max(records, key=lambda each: each.at, default=None)
        if not self.is_top:
            # After a crash, a subgraph's checkpoint can be newer than that of the graph around it.
            if record and record.run_id == run.meter.run_id:
                run.restore(record)
            return
        if record and record.status != "ended":
            run.restore(record)
        stopped, pending = bool(record and record.status == "stopped"), loop._pending_interrupts()
        if not loop.is_nested:
            kept = {id: value for _, channel, answers in writes if channel == ANSWERS for id, value in answers.items()}
            loop.input = address_answers(loop.input, pending, kept if stopped else {}, stopped=stopped)
        elif stopped and not pending:
            conf[CONFIG_KEY_SCRATCHPAD].get_null_resume(True)  # It answers the stop, and no question that comes later.

    def _put_with_record(self, metadata: Any) -> None:
        loop = self.loop
        updated = loop.updated_channels or set()
        ended = metadata["source"] == "loop" and TASKS not in updated and updated.isdisjoint(loop.trigger_to_nodes)
        if metadata is not loop.checkpoint_metadata:  # Otherwise it is the last checkpoint again, saved on exit.
            metadata[RECORD] = record_of(self.run.meter, "ended" if ended else "open")
        self._put_checkpoint(metadata)

    def _exit(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        """Runs as the loop exits, before LangGraph's own handling of an interrupt."""
        if self.exited:
            return
        loop, meter, self.exited = self.loop, self.run.meter, True
        if loop.status == "out_of_steps":  # Nodes answered from a cache go round without being counted.
            loop.status = "interrupt_before"
            error = Stopped(meter.halt("steps", f"Stopped at the limit of steps={meter.budget.steps}."))
        stop = meter.stop
        # These make cycles, which would keep the state in memory until the collector next runs.
        loop.config[CONF].pop(FRAME, None)
        vars(loop).pop("_put_checkpoint", None)
        if stop:
            self._final_state = self.state()
        if not self.is_top:
            # A node that calls a subgraph must not be able to swallow the stop with `except Exception`.
            if stop and is_stop(error):
                raise Stopped(stop) from None
            return
        if isinstance(error, GraphInterrupt):
            self._asked = {interrupt.id for interrupt in error.args[0]}
        self.run.leaving(ended=error is None and loop.status == "done")
        if loop.checkpointer and (error or loop.status != "done"):
            loop.put_writes(str(uuid.uuid4()), self._last_writes())

    def leave_behind(self) -> None:
        """Do what `_exit` would, for a loop that is stuck in a node on another thread."""
        loop, self.exited, self._final_state = self.loop, True, self.state()
        if loop.checkpointer and loop.checkpoint_config[CONF].get(CONFIG_KEY_CHECKPOINT_ID):
            wait([loop._put_checkpoint_fut] if hasattr(loop, "_put_checkpoint_fut") else [])
            loop.checkpointer.put_writes(loop.checkpoint_config, self._last_writes(), str(uuid.uuid4()))

    def _last_writes(self) -> list[tuple[str, Any]]:
        stop, answers = self.run.meter.stop, self.loop.config[CONF].get(CONFIG_KEY_RESUME_MAP)
        record = record_of(self.run.meter, "stopped" if stop else "open", last=True)
        return [(RECORD, record), (ANSWERS, answers)] if stop and answers else [(RECORD, record)]

    def output(self) -> dict[str, Any]:
        """What LangGraph's `invoke` returns: the state at the end, and any questions in the order they were asked."""
        writes = (value for _, channel, value in self.loop.checkpoint_pending_writes if channel == INTERRUPT)
        asked = {each.id: each for value in writes for each in value if each.id in self._asked} if self._asked else {}
        state: dict[str, Any] = self.loop.output or {}
        return {**state, INTERRUPT: list(asked.values())} if asked else state

    def state(self) -> Any:
        """The state so far, with the updates of the nodes that have finished in the current superstep."""
        if self._final_state is not None:
            return self._final_state
        loop, order = self.loop, {id: place for place, id in enumerate(getattr(self.loop, "tasks", ()))}
        keys = [loop.output_keys] if isinstance(loop.output_keys, str) else loop.output_keys
        updates = defaultdict(list)
        finished = [write for write in loop.checkpoint_pending_writes if write[0] in order and write[1] in keys]
        for _, key, value in sorted(finished, key=lambda write: order[write[0]]):
            updates[key].append(value)
        channels = {key: loop.channels[key].copy() for key in keys}
        for key, values in updates.items():
            channels[key].update(values)
        state = read_channels(channels, loop.output_keys)
        inside = [read() for read in list(self.stopped_inside.values())]
        if len(inside) == 1 and isinstance(state, dict) and isinstance(inside[0], dict):
            # A subgraph starts from this graph's values for the keys that they share, so its own are further on.
            state |= {key: value for key, value in inside[0].items() if key in keys and key not in updates}
        return state
