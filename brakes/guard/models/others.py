"""Meter LangChain chat models that do not speak OpenAI's protocol. Their output limit is read, not lowered."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

from httpx2 import Response
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult

from brakes.guard.calls import Call
from brakes.guard.events import Exchange
from brakes.guard.limits import OutputLimit
from brakes.guard.meter import Meter, current_meter, using
from brakes.guard.models import wire
from brakes.guard.outcome import UNBILLED, Outcome, Tokens
from brakes.guard.prices import tariff_of

LIMITS = ("max_tokens", "max_output_tokens", "max_completion_tokens", "max_new_tokens", "num_predict")
NAMES = ("model_name", "model", "model_id")
NO_LIMIT = "it has no output limit. Set its max_tokens, or use chat_model(), whose limit the guard sets itself"

open_generation: ContextVar["Generation | None"] = ContextVar("brakes_generation", default=None)


class Generation:
    """One use of a model, which is one call unless its client sends several requests."""

    def __init__(self, meter: Meter, model: Any, prompt: Any, options: dict[str, Any]) -> None:
        self.meter, self.model = meter, model
        names = (getattr(model, name, None) for name in NAMES)
        self._name = next((name for name in names if isinstance(name, str)), model._llm_type)
        limits = [*(options.get(name) for name in LIMITS), *(getattr(model, name, None) for name in LIMITS)]
        self._limit = next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)
        messages = [
            {
                "role": message.type,
                "content": message.content,
                "tool_calls": getattr(message, "tool_calls", None) or None,
            }
            for message in model._convert_input(prompt).to_messages()
        ]
        tools = options.get("tools")
        self._preamble = wire.TOOL_PREAMBLE_TOKENS if tools else 0
        self._prompt, self._unseen = wire.prompt_of({"messages": messages, "functions": tools})
        self._last_status: int | None = None
        self._replies: list[Any] = []
        self.call = self._new_call()

    def _new_call(self) -> Call:
        meter, hidden = self.meter, (self._unseen and self.meter.hidden_tokens) or 0
        bound = partial(meter.prompts.bound, self._name, self._prompt, self._preamble)
        unseen = wire.UNSEEN if self._unseen and meter.hidden_tokens is None else None
        return Call(
            meter,
            endpoint=self.model._llm_type,
            model=self._name,
            input_tokens=lambda tight: bound(tight=tight) + hidden,
            limit=OutputLimit(self._limit, least=self._limit or 1),
            price=tariff_of(self._name, meter.prices),
            unbounded=unseen if self._limit else NO_LIMIT,
        )

    def send(self, request: Callable[[], Response]) -> Response:
        """Send one of the client's requests. Each after the first is a retry, and so a new call."""
        if self._last_status is not None:
            self.call.settle(self.outcome(failed=True))
            self.call = self._new_call()
            self.call.reserve()
        self._last_status = 0
        self._last_status = (response := request()).status_code
        return response

    async def asend(self, request: Callable[[], Awaitable[Response]]) -> Response:
        if self._last_status is not None:
            await self.call.asettle(self.outcome(failed=True))
            self.call = self._new_call()
            await self.call.areserve()
        self._last_status = 0
        self._last_status = (response := await request()).status_code
        return response

    def heard(self, result: Any) -> Any:
        """Keep a whole result or a chunk of a stream, for its usage."""
        if isinstance(result, ChatResult):
            self._replies += [each.message for each in result.generations]
        elif isinstance(result, BaseMessage):
            self._replies.append(result)
        return result

    def outcome(self, *, failed: bool = False, whole: bool = False) -> Outcome:
        text = "".join([reply.text for reply in self._replies]).encode(errors="replace")
        exchange = Exchange(self._prompt, text, cut=not whole)
        if (self._last_status or 0) >= 400:
            return Outcome(UNBILLED, exchange, failed)
        # LangChain reports a stream's usage in parts that add up.
        usages = [reply.usage_metadata for reply in self._replies if getattr(reply, "usage_metadata", None)]
        parts = [
            Tokens(
                usage["input_tokens"],
                max(usage["output_tokens"], usage["total_tokens"] - usage["input_tokens"]),
                usage.get("input_token_details", {}).get("cache_read") or 0,
                usage.get("output_token_details", {}).get("reasoning") or 0,
                usage.get("input_token_details", {}).get("cache_creation") or 0,
            )
            for usage in usages
        ]
        tokens = Tokens(*map(sum, zip(*parts, strict=True))) if whole and any(part.input for part in parts) else None
        if tokens and not self._unseen:
            self.meter.prompts.learn(self._name, self._prompt, self._preamble, tokens.input)
        return Outcome(tokens, exchange, failed, received=len(text))


def _begin(model: Any, prompt: Any, options: dict[str, Any]) -> tuple[Generation | None, Call | None]:
    """The generation to meter, if there is one, and the call of a model that turns out only to wrap this one."""
    meter, outer = current_meter(), open_generation.get()
    openai = sys.modules.get("langchain_openai.chat_models.base")
    if meter is None or (openai and isinstance(model, openai.BaseChatOpenAI)) or (outer and outer.model is model):
        return None, None
    return Generation(meter, model, prompt, options), outer.call if outer else None


def generate(original: Callable[..., Any], model: Any, messages: Any, *args: Any, **options: Any) -> Any:
    def result() -> Iterator[Any]:
        yield original(model, messages, *args, **options)

    generation, wrapper = _begin(model, messages, options)
    if generation is None:
        return original(model, messages, *args, **options)
    (only,) = _metered(generation, wrapper, result())
    return only


async def agenerate(original: Callable[..., Any], model: Any, messages: Any, *args: Any, **options: Any) -> Any:
    async def result() -> AsyncIterator[Any]:
        yield await original(model, messages, *args, **options)

    generation, wrapper = _begin(model, messages, options)
    if generation is None:
        return await original(model, messages, *args, **options)
    (only,) = [each async for each in _ametered(generation, wrapper, result())]
    return only


def stream(original: Callable[..., Any], model: Any, input: Any, *args: Any, **options: Any) -> Any:
    generation, wrapper = _begin(model, input, options)
    chunks = original(model, input, *args, **options)
    return _metered(generation, wrapper, chunks) if generation else chunks


def astream(original: Callable[..., Any], model: Any, input: Any, *args: Any, **options: Any) -> Any:
    generation, wrapper = _begin(model, input, options)
    chunks = original(model, input, *args, **options)
    return _ametered(generation, wrapper, chunks) if generation else chunks


def _metered(generation: Generation, wrapper: Call | None, chunks: Any) -> Iterator[Any]:
    if wrapper:
        wrapper.withdraw()
    generation.call.reserve()
    try:
        while True:
            with using(open_generation, generation):
                chunk = next(chunks, None)
            if chunk is None:
                break
            with generation.call.idle():
                yield generation.heard(chunk)
    except BaseException as error:
        generation.call.settle(generation.outcome(failed=isinstance(error, Exception)))
        raise
    generation.call.settle(generation.outcome(whole=True))


async def _ametered(generation: Generation, wrapper: Call | None, chunks: Any) -> AsyncIterator[Any]:
    if wrapper:
        await wrapper.awithdraw()
    await generation.call.areserve()
    try:
        while True:
            with using(open_generation, generation):
                chunk = await anext(chunks, None)
            if chunk is None:
                break
            with generation.call.idle():
                yield generation.heard(chunk)
    except BaseException as error:
        await generation.call.asettle(generation.outcome(failed=isinstance(error, Exception)))
        raise
    await generation.call.asettle(generation.outcome(whole=True))
