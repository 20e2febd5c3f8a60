"""Counts a request's tokens and fits a reply to its output limit, as a provider would."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from brakes.testing.script import Reply, Request

TOKENS_PER_MESSAGE = 3


@dataclass(frozen=True)
class Completion:
    """A reply as it is sent and billed."""

    number: int
    model: str
    reply: Reply
    text: str
    tool_calls: list[tuple[str, str, str]]  # id, name, arguments
    finish_reason: str
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    reasoning_tokens: int


def complete(request: Request, reply: Reply, limit: int | None = None, bytes_per_token: int = 4) -> Completion:
    def count(text: str) -> int:
        return math.ceil(len(text.encode(errors="replace")) / bytes_per_token)

    text = reply.text
    calls = [(f"call_{request.number}_{i}", c.name, json.dumps(c.args)) for i, c in enumerate(reply.tool_calls)]
    visible = count(text + (reply.refusal or "") + "".join(name + arguments for _, name, arguments in calls))
    visible = visible if reply.output_tokens is None else reply.output_tokens
    output = 0 if request.embeds else visible + reply.reasoning_tokens
    finish_reason = "tool_calls" if calls else "stop"
    if reply.overshoot:
        output = (output if limit is None else limit) + reply.overshoot
    elif limit is not None and output > limit:
        encoded = text.encode()
        kept = len(encoded) * max(limit - reply.reasoning_tokens, 0) // max(visible, 1)
        text, calls, output, finish_reason = encoded[:kept].decode(errors="ignore"), [], limit, "length"
    prompt = reply.input_tokens
    if prompt is None:
        prompt = count(request.text + _structure(request)) + TOKENS_PER_MESSAGE * len(request.messages)
    named = re.search(r"/(?:models?|deployments)/([^/:]+)", request.path)
    return Completion(
        number=request.number,
        model=reply.model or request.body.get("model") or (unquote(named[1]) if named else "scripted"),
        reply=reply,
        text=text,
        tool_calls=calls,
        finish_reason=reply.finish_reason or finish_reason,
        input_tokens=prompt,
        cached_tokens=min(reply.cached_tokens, prompt),
        output_tokens=output,
        reasoning_tokens=min(reply.reasoning_tokens, output),
    )


def _structure(request: Request) -> str:
    """What a provider bills besides text: tool and output schemas, and earlier tool calls."""
    parts: list[Any] = [request.body.get(name) for name in ("tools", "toolConfig", "response_format", "text")]
    parts += [item.get("tool_calls") or item.get("arguments") for item in request.messages]
    return "".join(json.dumps(part, ensure_ascii=False, separators=(",", ":")) for part in parts if part)
