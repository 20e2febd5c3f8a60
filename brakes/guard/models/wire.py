"""Read and amend the bodies of OpenAI-style requests and replies."""

import re
import sys
from typing import Any

import orjson

from brakes.guard.limits import USUAL_OUTPUT
from brakes.guard.outcome import Tokens

CHAT_LIMITS = ("max_completion_tokens", "max_tokens")
PROMPT_FIELDS = ("tools", "functions", "response_format", "text", "instructions", "prompt", "input", "messages")
MIN_RESPONSES_OUTPUT = 16
# Chat templates explain tools to the model in words of their own.
TOOL_PREAMBLE_TOKENS = 256
UNSEEN = (
    "the request has images, files, a stored conversation or hosted tools, whose tokens cannot be counted from here. "
    "Give the most that they add to one request: guard(..., hidden_tokens=N)"
)

# A quote inside a JSON string is escaped, so these match the structure and never the user's text.
_MEDIA = re.compile(rb'"type":"(?:(?:input_)?(?:image|audio|video|file)|image_url|document|item_reference)"')
_INLINE_DATA = re.compile(rb'"(?:url|image_url|data|file_data|base64)":"(?:data:[^",]*,)?[A-Za-z0-9+/=]{64,}"')
_REJECTION = re.compile(rb"unsupported|not supported|unknown|unrecogni|extra|not permitted|same time|both", re.I)
_FINISH = re.compile(rb'"finish_reason": ?"\w')
_NOTABLE = re.compile(rb'_tokens"|"error"|"response\.(?:completed|incomplete|failed)"|' + _FINISH.pattern)
_LIMIT_NAME = re.compile(rb"max_completion_tokens|max_tokens")


def parse(body: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def prompt_of(body: dict[str, Any]) -> tuple[bytes, bool]:
    """The part of a request that is billed as input, and whether the server adds tokens that are not in it."""
    prompt = b"".join([orjson.dumps(body[name], default=repr) for name in PROMPT_FIELDS if body.get(name)])
    if _MEDIA.search(prompt):
        return _INLINE_DATA.sub(b"", prompt), True
    hosted = any(tool.get("type") not in ("function", "custom") for tool in body.get("tools") or ())
    stored = body.get("previous_response_id") or body.get("conversation") or isinstance(body.get("prompt"), dict)
    return prompt, bool(hosted or stored or "web_search_options" in body)


def output_limit(body: dict[str, Any]) -> int | None:
    limits = [body.get(name) for name in (*CHAT_LIMITS, "max_output_tokens")]
    return min((limit for limit in limits if isinstance(limit, int) and limit > 0), default=None)


def model_limit(model: str, input_tokens: int) -> int | None:
    """The largest output limit to send, if known, since servers reject one that is above the model's own."""
    profiles = sys.modules.get("langchain_openai.data._profiles")
    if profile := profiles and profiles._PROFILES.get(model):
        window_left = max(profile.get("max_input_tokens", 0) - input_tokens, USUAL_OUTPUT)
        return int(min(profile.get("max_output_tokens") or USUAL_OUTPUT, window_left))
    return None


def rejected_limit(reply: bytes) -> str | None:
    """The name for the output limit that an error reply says the server does not take."""
    name = _LIMIT_NAME.search(reply)
    return name[0].decode() if name and _REJECTION.search(reply) else None


def tokens_of(reply: dict[str, Any]) -> Tokens | None:
    """The usage in a reply of either API, or None if it is missing or cannot be true."""
    usage = reply.get("usage")
    if not isinstance(usage, dict):
        return None
    given, made = (
        ("prompt_tokens", "completion_tokens") if "prompt_tokens" in usage else ("input_tokens", "output_tokens")
    )
    read, details = _count(usage, given), usage.get(f"{given}_details")
    if not read or not isinstance(usage.get(made), int | float) or usage[made] < 0:
        return None
    output = _count(usage, made)
    reasoning = _count(usage.get(f"{made}_details"), "reasoning_tokens") or _count(usage, "reasoning_tokens")
    # Some providers report reasoning apart from the output. It then exceeds the output, or shows in the total.
    output = max(output + reasoning if reasoning > output else output, _count(usage, "total_tokens") - read)
    cached = min(_count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"), read)
    return Tokens(read, output, cached, reasoning, min(_count(details, "cache_write_tokens"), read - cached))


def _count(usage: Any, name: str) -> int:
    value = usage.get(name) if isinstance(usage, dict) else None
    return max(int(value), 0) if isinstance(value, int | float) else 0


def is_truncated(reply: dict[str, Any]) -> bool:
    if isinstance(details := reply.get("incomplete_details"), dict):
        return details.get("reason") == "max_output_tokens"
    choices = reply.get("choices")
    return isinstance(choices, list) and any(
        isinstance(c, dict) and c.get("finish_reason") == "length" for c in choices
    )


def error_code(reply: bytes) -> str | None:
    """The server's name for an error. Its message is left out, as that can quote the prompt or the key."""
    error = parse(reply).get("error")
    codes = (error.get("code"), error.get("type")) if isinstance(error, dict) else ()
    return next((code for code in codes if isinstance(code, str) and re.fullmatch(r"[a-z_]{1,40}", code)), None)


class EventReader:
    """Follows a stream of server-sent events as it passes, and parses only the few that matter to the bill."""

    def __init__(self, *, hide_usage: bool) -> None:
        self.summary: dict[str, Any] = {}
        self.events = 0
        self.truncated = False
        self.finished = self.ended = self.failed = False
        self.rest = b""
        self._hide_usage = hide_usage

    def feed(self, data: bytes) -> bytes:
        """Return the whole lines so far, less any usage event that the caller did not ask for."""
        lines = (self.rest + data).splitlines(keepends=True)
        self.rest = b"" if not lines or lines[-1].endswith((b"\n", b"\r")) else lines.pop()
        return b"".join([line for line in lines if not line.startswith(b"data:") or self._read(line[5:].strip())])

    def _read(self, data: bytes) -> bool:
        self.events += 1
        if data == b"[DONE]":
            self.ended = True
        elif self.events == 1 or _NOTABLE.search(data):
            event = parse(data)
            self.ended |= event.get("type") in ("response.completed", "response.incomplete", "response.failed")
            reply = event["response"] if isinstance(event.get("response"), dict) else event
            self.summary.update((name, reply[name]) for name in ("model", "provider", "usage") if reply.get(name))
            self.finished |= bool(_FINISH.search(data))
            self.failed |= bool(reply.get("error")) or event.get("type") == "error"
            self.truncated |= is_truncated(reply)
            return not (self._hide_usage and event.get("usage") and not event.get("choices"))
        return True
