"""One HTTP request to a model: its worst case, the request to send in its place, and what came of it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from httpx2 import Request, Response

from brakes.guard.calls import Call
from brakes.guard.events import Exchange
from brakes.guard.limits import OutputLimit
from brakes.guard.meter import Meter
from brakes.guard.models import wire
from brakes.guard.outcome import UNBILLED, Outcome, Tokens
from brakes.guard.prices import tariff_of

RUN_ID_HEADER = "X-Brakes-Run-Id"
OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")
# Matched by name, because httpx and httpx2 each have their own classes.
NEVER_SENT = (
    "ConnectError",
    "ConnectTimeout",
    "PoolTimeout",
    "ProxyError",
    "UnsupportedProtocol",
    "LocalProtocolError",
)
# The gateway gave up waiting, so the model behind it may have answered and billed.
GATEWAY_TIMEOUTS = (504, 524)
SHORTEST_KEY = 8
LONGEST_TIMEOUT = 86_400

_rejected_limits: dict[tuple[str, str], str] = {}


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


class Route(NamedTuple):
    endpoint: str
    """The base URL, without credentials or query."""
    api: str
    limit_names: tuple[str, ...]


def route_of(request: Request) -> Route | None:
    """Where the request goes, if that is an OpenAI-style model."""
    return _route(request.url._uri_reference)


@lru_cache(maxsize=256)
def _route(url: Any) -> Route | None:
    # Many servers silently ignore one of the two names for a chat's limit, so both are sent until one is rejected.
    chat_limits = wire.CHAT_LIMITS[:1] if url.host.endswith(OPENAI_HOSTS) else wire.CHAT_LIMITS
    apis = {"/chat/completions": chat_limits, "/completions": ("max_tokens",), "/responses": ("max_output_tokens",)}
    for api, names in apis.items():
        if url.path.endswith(api):
            return Route(f"{url.scheme}://{url.netloc}{url.path.removesuffix(api)}", api, names)
    return None


def with_body(request: Request, content: bytes, headers: Mapping[str, str] = {}) -> Request:
    """A copy with another body and some headers replaced, at a fifth of the cost of building a request."""
    given = [
        (name.encode(), value.encode()) for name, value in {**headers, "Content-Length": str(len(content))}.items()
    ]
    added = [(name, name.lower(), value) for name, value in given]
    replaced = {lower for _, lower, _ in added}
    new = object.__new__(type(request))
    new.__dict__ = request.__dict__ | {"_content": content, "stream": type(request.stream)(content)}  # type: ignore[call-arg]
    new.headers = type(request.headers)()
    new.headers._list = [header for header in request.headers._list if header[1] not in replaced] + added
    return new


def model_request(request: Request) -> tuple[Route, dict[str, Any]] | None:
    """The route and the body, if this is a request to an OpenAI-style model."""
    route = route_of(request)
    body = wire.parse(getattr(request, "_content", b"")) if route else {}
    return (route, body) if route and ("model" in body or "messages" in body) else None


class Attempt:
    def __init__(self, meter: Meter, request: Request, route: Route, body: dict[str, Any], cut_at: int = 0) -> None:
        self.meter, self.request, self.body, self._route = meter, request, body, route
        self._limit_names: list[str] = []
        self._responses = route.api == "/responses"
        self._choices = body.get("n") or 1
        self._prompt, self._unseen = wire.prompt_of(body)
        self.adds_usage = bool(
            body.get("stream") and not self._responses and not (body.get("stream_options") or {}).get("include_usage")
        )
        endpoint, model, limit = route.endpoint, str(body.get("model", "")), wire.output_limit(body)
        preamble = self._preamble = wire.TOOL_PREAMBLE_TOKENS if body.get("tools") else 0
        prompt, hidden = self._prompt, (meter.hidden_tokens or 0) if self._unseen else 0
        least, most = (
            wire.MIN_RESPONSES_OUTPUT if self._responses else self._choices,
            wire.model_limit(model, len(prompt)),
        )
        self.call = Call(
            meter,
            endpoint=endpoint,
            model=model,
            input_tokens=lambda tight: meter.prompts.bound(model, prompt, preamble, tight=tight) + hidden,
            limit=OutputLimit(limit and limit * self._choices, least, most and most * self._choices, cut_at),
            price=tariff_of(model, meter.prices, endpoint, body.get("service_tier")),
            unbounded=wire.UNSEEN if self._unseen and meter.hidden_tokens is None else None,
        )

    def outgoing(self) -> Request:
        """The request with the reserved output limit, a timeout inside the deadline, and the run's id."""
        request, body = self.request, self.body
        if self.call.output_tokens:
            rejected = _rejected_limits.get((self.call.endpoint, self.call.model))
            self._limit_names = [name for name in self._route.limit_names if name != rejected]
            body = body | dict.fromkeys(self._limit_names, self.call.output_tokens // self._choices)
            for name in wire.CHAT_LIMITS:
                if name not in self._limit_names:
                    body.pop(name, None)
        if self.adds_usage:
            body = {**body, "stream_options": {**(body.get("stream_options") or {}), "include_usage": True}}
        left, asked = min(self.meter.seconds_left() + 0.001, LONGEST_TIMEOUT), request.extensions.get("timeout", {})
        timeouts = {phase: min(asked.get(phase) or left, left) for phase in ("connect", "read", "write", "pool")}
        # The OpenAI SDK's way to tell a server how long the client will wait.
        headers = {
            RUN_ID_HEADER: self.meter.run_id.encode("unicode_escape").decode().strip(),
            "X-Stainless-Read-Timeout": f"{timeouts['read']:.2f}",
        }
        self.call.request = request.content if body is self.body else orjson.dumps(body)
        request = with_body(request, self.call.request, headers)
        request.extensions = {**request.extensions, "timeout": timeouts}
        return request

    def again(self, response: Response) -> "Attempt | None":
        """The attempt to make next, if only the guard's output limit stood in this one's way."""
        if self.call.resend:
            return Attempt(self.meter, self.request, self._route, self.body, self.call.output_tokens or 0)
        return Attempt(self.meter, self.request, self._route, self.body) if self._learns_from(response) else None

    def _learns_from(self, response: Response) -> bool:
        """Whether the server only rejected one name for the output limit, so that the request can go again."""
        if response.status_code not in (400, 422) or len(self._limit_names) < 2:
            return False
        if name := wire.rejected_limit(response.content):
            _rejected_limits[self.call.endpoint, self.call.model] = name
        return bool(name)

    def answered(self, response: Response) -> Outcome:
        status, content = response.status_code, response.content
        if not response.is_success:
            key = self.request.headers.get("authorization", "").removeprefix("Bearer ").encode()
            if len(key) >= SHORTEST_KEY:  # Servers echo a bad key, and the SDK would put it in its error.
                content = response._content = content.replace(key, b"[redacted]")
            exchange = Exchange(self.call.request, content, status, error=f"HTTP {status}")
            return Outcome(None if status in GATEWAY_TIMEOUTS else UNBILLED, exchange, failed=is_transient(status))
        reply = wire.parse(content)
        usable = isinstance(reply.get("output"), list) if self._responses else bool(reply.get("choices"))
        error = None if usable else "a reply with no choices"
        exchange = Exchange(
            self.call.request, content, status, False, False, reply.get("model"), reply.get("provider"), error
        )
        tokens = self._tokens(reply)
        return Outcome(tokens, exchange, not usable, wire.is_truncated(reply) and self._ran_out(tokens), len(content))

    def streamed(self, reader: wire.EventReader, content: bytes, error: BaseException | None) -> Outcome:
        """`error` is what ended the stream early, which is `GeneratorExit` if its reader walked away."""
        summary, cause = reader.summary, type(error).__name__ if error else None
        whole = reader.ended or (error is None and "usage" in summary)
        exchange = Exchange(
            self.call.request,
            content,
            200,
            True,
            not whole,
            summary.get("model"),
            summary.get("provider"),
            None if whole else cause,
        )
        failed = not whole and (error is None or isinstance(error, Exception))
        tokens = self._tokens(summary) if whole else None
        return Outcome(tokens, exchange, failed, reader.truncated and self._ran_out(tokens), reader.events)

    def _ran_out(self, tokens: Tokens | None) -> bool:
        """A reply that ended far short of its limit was cut by something else, such as the context window."""
        return tokens is None or 2 * tokens.output * self._choices >= (self.call.output_tokens or 0)

    def broken(self, error: BaseException) -> Outcome:
        cause = type(error).__name__
        never_sent = cause in NEVER_SENT
        exchange = Exchange(self.call.request, cut=not never_sent, error=cause)
        return Outcome(UNBILLED if never_sent else None, exchange, failed=isinstance(error, Exception))

    def _tokens(self, reply: dict[str, Any]) -> Tokens | None:
        tokens = wire.tokens_of(reply)
        if tokens and not self._unseen:
            self.meter.prompts.learn(self.call.model, self._prompt, self._preamble, tokens.input, tokens.reasoning)
        return tokens
