"""Read chat messages in each form that LangGraph accepts: objects, dicts and (role, text) pairs."""

from typing import Any, NamedTuple

import orjson

from brakes.guard.loops.state import fields_of
from brakes.guard.loops.text import clipped

_ROLES = ("user", "human", "assistant", "ai", "system")
# These blocks carry ids and signatures that always change, and tool calls are read from their own field.
_TEXT_BLOCKS = ("text", "thinking", "reasoning", "tool_use", "tool_call", "function_call")


class ToolCall(NamedTuple):
    name: str
    text: str
    thought: str


class Talk:
    """The words of a step."""

    __slots__ = ("asked", "calls", "results", "said")

    def __init__(self) -> None:
        self.said: list[str] = []
        self.asked: list[str] = []
        """What was said in a person's name."""
        self.calls: dict[str, ToolCall] = {}
        self.results: dict[str, str] = {}
        """By the id of the call, as `calls` is."""

    def hear(self, message: Any) -> None:
        if type(message) is tuple:
            message = {"role": message[0], "content": message[1]}
        fields = message if type(message) is dict else vars(message)
        role, text = fields.get("role") or fields.get("type"), clipped(_text_of(fields["content"]))
        if role == "tool":
            self.results[str(fields.get("tool_call_id"))] = text
        elif isinstance(calls := fields.get("tool_calls"), list) and calls:
            for call in filter(None, map(fields_of, calls)):
                function = fields_of(call.get("function")) or call
                name, arguments = function.get("name", ""), function.get("args", function.get("arguments"))
                self.calls[str(call.get("id"))] = ToolCall(str(name), f"{name}({clipped(as_text(arguments))})", text)
        elif role != "remove":
            self.said.append(text)
            if role in ("user", "human") and not fields.get("name"):
                self.asked.append(text)


def without_recap(update: list[Any], before: object) -> tuple[Any, str]:
    """Split an update that compacts a conversation into what it adds, and the summary of what it removes."""
    if not any(getattr(each, "type", None) == "remove" for each in update):
        return update, ""
    known = {getattr(each, "id", None) for each in before} - {None} if isinstance(before, list) else set()
    new = [each for each in update if getattr(each, "id", None) not in known]
    recap = [each for each in new if getattr(each, "type", None) in ("human", "system")]
    added = [each for each in new if getattr(each, "type", None) not in ("human", "system", "remove")]
    return added, " ".join(_text_of(each.content) for each in recap)


def is_message(value: object) -> bool:
    if type(value) is dict:
        return "content" in value and isinstance(value.get("role"), str)
    if type(value) is tuple:
        return len(value) == 2 and type(value[0]) is str and value[0] in _ROLES
    # Known by its fields, so that using the detector does not import LangChain.
    return "additional_kwargs" in (fields := getattr(value, "__dict__", ())) and "content" in fields


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return as_text(content or "")
    return " ".join(
        as_text(block.get("text") or block.get("thinking") or "")
        if isinstance(block, dict) and block.get("type") in _TEXT_BLOCKS
        else as_text(block)
        for block in content
    )


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS).decode()
    except TypeError:  # Integers past 64 bits, and broken Unicode.
        return repr(value)


def _plain(value: Any) -> object:
    """A message is its content, without its id and its usage."""
    return value.content if is_message(value) else fields_of(value) or repr(value)
