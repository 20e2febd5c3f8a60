"""Records any guarded graph. It knows nothing of cases or policies."""

import asyncio
import logging
import threading
import time
from collections.abc import Mapping
from typing import Any

import orjson

from brakes.guard import events
from brakes.traces import entries
from brakes.traces.encoding import Packer, plain, to_json
from brakes.traces.redaction import Redactor
from brakes.traces.replies import answered_by
from brakes.traces.settings import detail
from brakes.traces.tables import EventRow, RunRow
from brakes.traces.writer import log, writer
from brakes.wording import printable

# How long a run waits for its rows, in seconds. Past that they are still written, but the run goes on.
WAIT_MIDWAY = 0.05
WAIT_AT_END = 5.0


class Recording:
    """One run, from its start or resumption until it returns. A subclass chooses what is kept of its own graph."""

    # After these, the run waits for the disk. Other events follow within the writer's interval.
    saved_at_once: tuple[type, ...] = (events.StepStarted, events.CallFinished, events.ToolFinished)

    def __init__(self, start: events.RunStarted) -> None:
        self.detail = detail()
        self.row = RunRow(start.run_id, time.time(), printable(start.graph))
        self.redact = Redactor()
        self._pack = Packer()
        self._lock = threading.Lock()
        self._count = self._at = 0
        self._models: dict[int, str] = {}  # by step
        self._replies: list[bytes] = []
        self._dumps: dict[int, tuple[object, object]] = {}

    def begin(self, event: events.RunStarted) -> None:
        self.save_row()
        entry = entries.run_started(event, self.input_of(event))
        entry.data["payloads"] = self.detail == "full"
        self._add(entry)

    def hear(self, event: events.Event) -> None:
        match event:
            case events.StepStarted():
                place = {
                    "step": event.step,
                    "node": event.node,
                    "parent_step": event.parent_step,
                    "superstep": event.superstep,
                }
                size = len(to_json(event.input, self._dump_once))
                self._add(entries.Entry({"event": "step_started", **place, "input_bytes": size}))
            case events.StepFinished():
                entry = entries.step_finished(event, self.notes_of(event), self.update_of(event))
                model, violation = self._models.pop(event.step, None), entry.data.get("violation")
                if model or violation:
                    self._replies.append(to_json([event.node, model, violation, entry.data.get("field")]) + b"\n")
                self._add(entry)
            case events.CallFinished():
                if not event.charge.failed and (event.exchange.status or 200) < 400:
                    self._models[event.step] = answered_by(event.exchange.model or event.model, event.exchange.provider)
                self.row = self.row._replace(model=printable(event.model))
                self._add(entries.call_finished(event))
            case events.ToolFinished():
                self._add(entries.tool_finished(event))
            case events.LoopWarning():
                self._add(entries.loop_warning(event))
        if isinstance(event, self.saved_at_once):
            _flush(WAIT_MIDWAY)

    def end(self, event: events.RunFinished) -> None:
        stop, used = event.stop, event.usage
        self.row = self.row._replace(
            outcome="stopped" if stop else "error" if event.error else "waiting" if event.interrupted else "finished",
            stop_reason=stop.reason if stop else None,
            calls=used.calls,
            tokens=used.tokens,
            usd=None if used.usd is None else float(used.usd),
            seconds=used.seconds,
            replies=self.redact(b"".join(self._replies)).decode(),
        )
        output = self.output_of(event)
        self._add(entries.run_finished(event, self.row.outcome, output))
        self.save_row()
        if not _flush(WAIT_AT_END):
            log.warning("The trace of run %s is not saved yet: the database is busy or unreachable.", self.row.id)

    def input_of(self, event: events.RunStarted) -> object:
        return event.input

    def notes_of(self, event: events.StepFinished) -> Mapping[str, Any]:
        return event.notes

    def update_of(self, event: events.StepFinished) -> object:
        return event.update

    def output_of(self, event: events.RunFinished) -> object:
        return event.output

    def save_row(self) -> None:
        if self.detail != "off":
            writer.put(self.row)

    def payload(self, value: object) -> bytes | None:
        if value is None or self.detail != "full":
            return None
        return self.redact(value if isinstance(value, bytes) else to_json(value))

    def _dump_once(self, value: object) -> object:
        """For sizes alone: a state holds the same messages at every step, and each is measured only the first time."""
        if id(value) not in self._dumps:
            self._dumps[id(value)] = (value, plain(value))
        return self._dumps[id(value)][1]

    def _add(self, entry: entries.Entry) -> None:
        private, given, returned = map(self.payload, (entry.private or None, entry.input, entry.output))
        with self._lock:
            # The count lets a reader tell that events were lost.
            self._count += 1
            self._at = max(self._at + 1, time.time_ns() // 1_000)
            data = self.redact(to_json({"n": self._count, **entry.data}))
            if self.detail != "off":
                writer.put(EventRow(self.row.id, self._at, data, *map(self._pack, (private, given, returned))))
        if log.isEnabledFor(logging.INFO):
            fields = {"run_id": self.row.id, **orjson.loads(data)}
            words = [fields[name] for name in ("event", "node", "tool", "status", "outcome") if fields.get(name)]
            log.info("run %s: %s", self.row.id, printable(" ".join(map(str, words))), extra={"brakes": fields})


class Recorder:
    """An observer that stores each run: `guard(graph, observers=[Recorder()])`."""

    def __init__(self, recording: type[Recording] = Recording) -> None:
        self._recording = recording
        self._open: dict[str | None, Recording] = {}

    def __call__(self, event: events.Event) -> None:
        # A guard that runs inside the recorded one adds its steps to the same trace.
        if isinstance(event, events.RunStarted):
            if (recording := self._open.get(event.parent_run_id)) is None:
                recording = self._recording(event)
                recording.begin(event)
            self._open[event.run_id] = recording
        elif isinstance(event, events.RunFinished):
            if (recording := self._open.pop(event.run_id, None)) and recording.row.id == event.run_id:
                recording.end(event)
        elif recording := self._open.get(event.run_id):
            recording.hear(event)


def _flush(seconds: float) -> bool:
    """An event loop is never made to wait."""
    return asyncio._get_running_loop() is not None or writer.flush(seconds)
