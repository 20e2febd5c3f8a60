"""What a model said, taken from the body of a Chat Completions or Responses reply."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def answered_by(model: str | None, provider: str | None) -> str:
    """The model, and its provider where a gateway names one."""
    return " via ".join(str(each) for each in (model, provider) if each)


def reply_text(body: str, streamed: bool) -> str:
    """Its text, refusal and tool calls. A body of any other shape is returned as it is."""
    if streamed:
        return "".join(_pieces(body)) or body
    with suppress(*_UNREADABLE):
        reply = orjson.loads(body)
        if "choices" in reply:
            return _of_message(reply["choices"][0]["message"])
        return "".join(map(_of_item, reply["output"]))
    return body


def _pieces(body: str) -> Iterator[str]:
    for line in body.split("\n"):
        with suppress(*_UNREADABLE):  # The last event of a cut stream is incomplete.
            event = orjson.loads(line.removeprefix("data:"))
            if "choices" in event:
                yield _of_message(event["choices"][0]["delta"])
            elif event["type"] == "response.output_item.added":
                yield _of_item(event["item"])
            elif event["type"].endswith(("output_text.delta", "refusal.delta", "arguments.delta")):
                yield str(event["delta"])


def _of_message(message: dict[str, Any]) -> str:
    calls = (_of_call(call["function"]) for call in message.get("tool_calls") or ())
    return "".join((message.get("content") or "", message.get("refusal") or "", *calls))


def _of_item(item: dict[str, Any]) -> str:
    if item["type"] == "function_call":
        return _of_call(item)
    return "".join(part.get("text") or part.get("refusal") or "" for part in item.get("content") or ())


def _of_call(function: dict[str, Any]) -> str:
    return (f"\n{function['name']} " if function.get("name") else "") + (function.get("arguments") or "")


def pretty(value: object) -> str:
    """Data, or text that holds JSON, laid out for reading."""
    if isinstance(value, str):
        try:
            value = orjson.loads(value)
        except orjson.JSONDecodeError:
            return str(value)
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
    except orjson.JSONEncodeError:  # It reads deeper nesting than it writes.
        return "(nested too deeply to show)"
