"""Edit a tool's result on its way to the model: cut it on request, and say what it lacks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.types import Command

from brakes.guard.stop import Stop

MIN_CHARS = 200  # room for the note


def shorten(text: str, max_chars: int) -> str:
    """The start and the end of the text, with a note between them, in `max_chars` or fewer."""
    if len(text) <= max_chars:
        return text
    note = "\n[{:,} of {:,} characters were cut here, after character {:,}. Ask for a smaller part to see them.]\n"
    kept = max(max_chars - len(note.format(len(text), len(text), len(text))), 0)
    head = kept - kept // 4
    return text[:head] + note.format(len(text) - kept, len(text), head) + text[len(text) - kept // 4 :]


def shorten_messages(result: Any, call_id: str, max_chars: int) -> Any:
    """The result, with the message that answers `call_id` shortened. Artifacts and images stay whole."""
    return map_answer(result, call_id, lambda message: _shorten_message(message, max_chars))


def _shorten_message(message: ToolMessage, max_chars: int) -> ToolMessage:
    if isinstance(message.content, str):
        content: Any = shorten(message.content, max_chars)
    elif len(message.text) > max_chars:
        others = [block for block in message.content if isinstance(block, dict) and block.get("type") != "text"]
        content = [{"type": "text", "text": shorten(message.text, max_chars)}, *others]
    else:
        return message
    return message if content is message.content else message.model_copy(update={"content": content})


def mark_unfinished(result: Any, call_id: str, stop: Stop) -> Any:
    """The result of a tool whose agent was stopped, as an error that says so."""

    def mark(message: ToolMessage) -> ToolMessage:
        note = "" if str(stop) in message.text else f"This did not finish. {stop} Its result so far:\n"
        content = message.content
        if note:
            content = note + content if isinstance(content, str) else [{"type": "text", "text": note}, *content]
        return message.model_copy(update={"content": content, "status": "error"})

    return map_answer(result, call_id, mark)


def map_answer(result: Any, call_id: str | None, change: Callable[[ToolMessage], ToolMessage]) -> Any:
    """Applies `change` to the message that answers `call_id`, which a tool may have put inside a Command."""
    if isinstance(result, ToolMessage):
        return change(result) if result.tool_call_id == call_id else result
    if isinstance(result, Command):
        return replace(result, update=map_answer(result.update, call_id, change))
    if type(result) is dict:
        return {name: map_answer(value, call_id, change) for name, value in result.items()}
    if type(result) is list:
        return [map_answer(item, call_id, change) for item in result]
    return result
