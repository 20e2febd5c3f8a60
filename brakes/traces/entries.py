"""What is kept of each event. Whatever could quote the case is set apart from what is safe to log."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brakes.guard.contracts import ContractViolation
from brakes.guard.events import CallFinished, LoopWarning, RunFinished, RunStarted, StepFinished, ToolFinished
from brakes.guard.stop import Stop, Stopped

# Any other note may quote the case.
SAFE_NOTES = ("attempt", "status", "violation", "field", "prompt_version", "schema_version", "policy_version", "rules")


class Entry(NamedTuple):
    """Bytes in `input` and `output` are stored as they are, and anything else as JSON."""

    data: dict[str, Any]
    private: Mapping[str, Any] | None = None
    input: object = None
    output: object = None


def run_started(event: RunStarted, given: object) -> Entry:
    data = {"graph": event.graph, "parent_run_id": event.parent_run_id, "budget": event.budget}
    return Entry({"event": "run_started", **data, "resumed": event.resumed}, input=given)


def run_finished(event: RunFinished, outcome: str, output: object) -> Entry:
    data = {"event": "run_finished", "outcome": outcome, "used": event.usage, "stop": _unquoted(event.stop)}
    quoting = {"stop": event.stop} if event.stop and event.stop.loop else {}
    return _with_error(Entry(data, quoting, output=output), event.error)


def step_finished(event: StepFinished, notes: Mapping[str, Any], update: object) -> Entry:
    error = event.error
    if isinstance(error, ContractViolation):
        notes = {"violation": error.kind, "field": error.field, "reason": str(error), **notes}
    data = {"event": "step_finished", "step": event.step, "node": event.node, "seconds": event.seconds}
    data |= {"status": _status(error), **{name: notes[name] for name in SAFE_NOTES if name in notes}}
    others = {name: note for name, note in notes.items() if name not in SAFE_NOTES}
    entry = Entry(data, {"notes": others} if others else None, output=update)
    return _with_error(entry, error if _status(error) == "error" else None)


def call_finished(event: CallFinished) -> Entry:
    exchange = event.exchange
    data = {
        "event": "call",
        "step": event.step,
        "node": event.node,
        "endpoint": event.endpoint,
        "model": event.model,
        "answered_by": exchange.model,
        "provider": exchange.provider,
        "seconds": event.seconds,
        "charge": event.charge,
        "http_status": exchange.status,
        "streamed": exchange.streamed,
        "cut": exchange.cut,
    }
    private = {"error_message": exchange.error} if exchange.error else None
    return Entry(data, private, exchange.request, exchange.reply)


def tool_finished(event: ToolFinished) -> Entry:
    data = {"event": "tool", "step": event.step, "node": event.node, "tool": event.tool, "seconds": event.seconds}
    return _with_error(Entry(data, None, {"args": event.args}, {"result": event.result}), event.error)


def loop_warning(event: LoopWarning) -> Entry:
    return Entry({"event": "loop_warning", "stop": _unquoted(event.warning)}, {"stop": event.warning})


def _status(error: BaseException | None) -> str:
    if error is None:
        return "ok"
    if isinstance(error, Stopped):
        return "stopped"
    # By name, as importing LangGraph to ask would slow down every command that reads traces.
    return {"GraphInterrupt": "interrupted", "ParentCommand": "ok"}.get(type(error).__name__, "error")


def _with_error(entry: Entry, error: BaseException | None) -> Entry:
    if error is None:
        return entry
    private = {**(entry.private or {}), "error_message": str(error)}
    return entry._replace(data=entry.data | {"error": type(error).__name__}, private=private)


def _unquoted(stop: Stop | None) -> Stop | None:
    if stop is None or stop.loop is None:
        return stop
    return stop.model_copy(update={"loop": stop.loop.model_copy(update={"repeated": ""})})
