"""Meter LangChain models that no wire format covers, from what they tell callbacks. Their limit is not lowered."""

import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from brakes.guard.calls import Call
from brakes.guard.events import Charge, Exchange
from brakes.guard.limits import OutputLimit
from brakes.guard.meter import Meter, current_meter
from brakes.guard.models.formats import CHAT, number
from brakes.guard.models.request import prompt_of
from brakes.guard.outcome import UNBILLED, Outcome, Tokens
from brakes.guard.prices import tariff_of
from brakes.guard.prompts import Prompt

LIMITS = ("max_tokens", "max_output_tokens", "max_completion_tokens", "max_new_tokens", "num_predict", "ls_max_tokens")
NO_LIMIT = "it has no output limit, and the guard cannot set one in its protocol. Set its max_tokens"
# By the names that they give LangSmith. Any other that turns out to speak a known format is metered at the wire too.
AT_THE_WIRE = {
    *("openai", "azure", "anthropic", "google_genai", "ollama", "amazon_bedrock", "anthropic-bedrock", "deepseek"),
    *("fireworks", "groq", "mistral", "openrouter", "perplexity", "together", "xai"),
}

_open: ContextVar[Sequence["Generation"]] = ContextVar("brakes_generations", default=())


class Generation(BaseCallbackHandler):
    """One use of a model. It holds a call of its own unless its requests are expected at the wire."""

    run_inline = raise_error = True

    def __init__(self, meter: Meter, prompt: Any, about: dict[str, Any]) -> None:
        self.meter, self.step = meter, meter.step
        self.waiting, self.passed_on = True, False
        self._about, self.posted = (prompt, about), False
        self.rejected = False
        """The last request that its client sent got an error status."""
        provider = about.get("ls_provider")
        grpc = provider == "google_genai" and "google.ai.generativelanguage_v1beta" in sys.modules
        self.call = None if provider in AT_THE_WIRE and not grpc else self._call(prompt, about)

    def _call(self, prompt: Any, about: dict[str, Any]) -> Call:
        meter, limit, tools = self.meter, number(about, *LIMITS) or None, about.get("tools")
        name = str(about.get("ls_model_name") or about.get("model") or about.get("_type"))
        if not isinstance(prompt, str):
            prompt = [[each.type, each.content, getattr(each, "tool_calls", None) or None] for each in prompt]
        text, unseen = prompt_of({"messages": prompt, "functions": tools})
        self._prompt = Prompt(
            meter.prompts, name, text, CHAT.tool_preamble if tools else 0, unseen, meter.hidden_tokens
        )
        return Call(
            meter,
            endpoint=str(about.get("_type")),
            model=name,
            input_tokens=self._prompt,
            limit=OutputLimit(limit, least=limit or 1),
            price=tariff_of(name, meter.prices),
            unbounded=self._prompt.unbounded if limit else NO_LIMIT,
        )

    def retry(self) -> tuple[Call, Outcome, Call] | None:
        """Its client is sending. After the first time, this gives the call that failed, its outcome and a new call."""
        last, again, self.posted = self.call, self.posted, True
        if not (last and again):
            return None
        outcome, self.rejected = Outcome(UNBILLED if self.rejected else None, Exchange(), failed=True), False
        self.call = self._call(*self._about)
        return last, outcome, self.call

    def on_llm_new_token(self, *_: Any, **__: Any) -> None:
        self.waiting = False  # From here on, a request may be one that the stream's reader makes.
        if self.call:
            self.call.mark_idle()

    def on_llm_end(self, response: Any, **_: Any) -> Any:
        if (outcome := self._outcome(response)) and self.call:
            self.call.settle(outcome)

    def on_llm_error(self, error: BaseException, **_: Any) -> Any:
        return self.on_llm_end(error)

    def _outcome(self, result: LLMResult | BaseException) -> Outcome | None:
        self.waiting = False
        if self.passed_on:
            return None
        if isinstance(result, BaseException):
            exchange = Exchange(cut=True, error=type(result).__name__)
            return Outcome(UNBILLED if self.rejected else None, exchange, isinstance(result, Exception))
        replies = [each for choices in result.generations for each in choices]
        usage = getattr(getattr(replies[0], "message", None), "usage_metadata", None) if replies else None
        given = number(usage, "input_tokens")
        made = max(number(usage, "output_tokens"), number(usage, "total_tokens") - given)
        if self.call is None:
            if usage and usage.get("total_cost") != 0:  # Not from LangChain's cache, so it went round the wire.
                with self.meter.lock:
                    for tally in self.meter.tallies(self.step):
                        tally.calls += 1
                        tally.add(Charge(given, made, usd=None, estimated=True))
            return None
        details = (
            "input_token_details.cache_read",
            "output_token_details.reasoning",
            "input_token_details.cache_creation",
        )
        tokens = Tokens(given, made, *(number(usage, path) for path in details)) if given else None
        if tokens:
            self._prompt.learn(given)
        text = "".join([reply.text for reply in replies]).encode(errors="replace")
        return Outcome(tokens, Exchange(self._prompt.text, text), received=len(text))


class AsyncGeneration(Generation):
    async def on_llm_end(self, response: Any, **_: Any) -> None:
        if (outcome := self._outcome(response)) and self.call:
            await self.call.asettle(outcome)

    async def on_llm_error(self, error: BaseException, **_: Any) -> None:
        await self.on_llm_end(error)


def holder() -> Generation | None:
    """The model that is being used here, if it holds a call of its own."""
    return next((each for each in _open.get() if each.call and each.waiting and not each.passed_on), None)


def open_calls_above() -> list[Call]:
    """The calls of models that turn out only to pass their work on, to the wire or to another model."""
    above = [each for each in _open.get() if each.waiting and not each.passed_on]
    for each in above:
        each.passed_on = True
    return [each.call for each in above if each.call]


def _generations(kind: type[Generation], manager: Any, prompts: Any, options: dict[str, Any]) -> list[Generation]:
    meter, about = current_meter(), manager.metadata | (options.get("invocation_params") or {})
    return [kind(meter, prompt, about) for prompt in prompts] if meter else []


def _follow(generations: list[Generation], runs: Any) -> Any:
    if generations:
        _open.set(generations)
    for generation, run in zip(generations, runs, strict=False):
        run.handlers = [*run.handlers, generation]
    return runs


def start(
    original: Callable[..., Any], manager: Any, /, serialized: Any, messages: Any, *args: Any, **options: Any
) -> Any:
    generations = _generations(Generation, manager, messages, options)
    for call in open_calls_above():
        call.withdraw()
    for call in filter(None, (each.call for each in generations)):
        call.reserve()
    return _follow(generations, original(manager, serialized, messages, *args, **options))


async def astart(
    original: Callable[..., Any], manager: Any, /, serialized: Any, messages: Any, *args: Any, **options: Any
) -> Any:
    generations = _generations(AsyncGeneration, manager, messages, options)
    for call in open_calls_above():
        await call.awithdraw()
    for call in filter(None, (each.call for each in generations)):
        await call.areserve()
        if len(generations) > 1:
            call.mark_idle()  # The next must not wait for this one, which is sent only with it.
    return _follow(generations, await original(manager, serialized, messages, *args, **options))
