"""A ChatOpenAI whose retries the guard can see, and whose plain calls skip the SDK's costly request building."""

import os
from functools import cached_property
from typing import Any

import httpx2
import openai
import orjson
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import _handle_openai_api_error, _handle_openai_bad_request
from openai._models import FinalRequestOptions

from brakes.errors import SetupError
from brakes.guard.models import wire
from brakes.guard.models.attempt import with_body
from brakes.guard.models.clients import clients
from brakes.guard.models.failures import provider_failure
from brakes.guard.prices import has_price

DEFAULT_TIMEOUT = 600
# The SDK gives these a meaning of its own, so a call that has one goes through it.
SDK_OPTIONS = frozenset({"response_format", "extra_headers", "extra_query", "timeout"})


def chat_model(model: str, *, max_retries: int = 2, **options: Any) -> ChatOpenAI:
    """The model `openai:NAME`, at OpenAI or the server in OPENAI_BASE_URL. `options` are those of ChatOpenAI."""
    provider, _, name = model.partition(":")
    if provider != "openai" or not name:
        raise SetupError(
            f"model {model!r}: write it as openai:NAME. For another OpenAI-compatible server, set OPENAI_BASE_URL too"
        )
    has_price(name)  # Loads the price list now, and not on the clock of the first run.
    url = options.pop("base_url", None) or os.getenv("OPENAI_API_BASE") or os.getenv("OPENAI_BASE_URL") or None
    if url and not url.startswith(("http://", "https://")):
        raise SetupError("OPENAI_BASE_URL must start with http:// or https://, as in http://localhost:8080/v1")
    key = options.pop("api_key", None) or os.getenv("OPENAI_API_KEY", "").strip()
    if not key and not url:
        raise SetupError(f"model {model!r} needs a key: set OPENAI_API_KEY")
    if isinstance(key, str) and not (key.isascii() and key.isprintable()):
        raise SetupError("OPENAI_API_KEY has a line break or a character that no key has: copy it again")
    sync, asynchronous = clients(max_retries, options.pop("openai_proxy", None) or os.getenv("OPENAI_PROXY") or None)
    defaults = {
        "timeout": DEFAULT_TIMEOUT,
        "stream_usage": True,
        "http_client": sync,
        "http_async_client": asynchronous,
    }
    return ChatModel(
        model=name, base_url=url, api_key=key or "none", max_retries=0, openai_proxy=None, **defaults | options
    )


class ChatModel(ChatOpenAI):
    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        if request := self._direct_request(messages, stop, kwargs):
            return self._result(self.root_client._client.send(request))
        return super()._generate(messages, stop, run_manager, **kwargs)

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        if request := self._direct_request(messages, stop, kwargs):
            return self._result(await self.root_async_client._client.send(request))
        return await super()._agenerate(messages, stop, run_manager, **kwargs)

    @cached_property
    def _template(self) -> httpx2.Request | None:
        """The URL, headers and timeouts that the SDK would send, if they are the same for every call."""
        if callable(self.openai_api_key) or self.include_response_headers or self._uses_gateway:
            return None
        options = FinalRequestOptions.construct(method="post", url="/chat/completions", security={"bearer_auth": True})
        template: httpx2.Request = self.root_client._build_request(options)
        # Each header costs about a hundredth of a call, and these only describe the client's platform.
        for name in ("arch", "async", "os", "package-version", "retry-count", "runtime", "runtime-version"):
            template.headers.pop(f"x-stainless-{name}", None)
        return template

    def _direct_request(
        self, messages: list[BaseMessage], stop: list[str] | None, options: dict[str, Any]
    ) -> httpx2.Request | None:
        payload, template = self._get_request_payload(messages, stop=stop, **options), self._template
        if template is None or "messages" not in payload or payload.get("stream") or SDK_OPTIONS & payload.keys():
            return None
        payload.update(payload.pop("extra_body", None) or {})
        try:
            content = orjson.dumps(payload)
        except orjson.JSONEncodeError:
            return None
        return with_body(template, content)

    def _result(self, response: httpx2.Response) -> ChatResult:
        if not response.is_success:
            error = self.root_client._make_status_error_from_response(response)
            if isinstance(error, openai.BadRequestError):
                _handle_openai_bad_request(error)
            _handle_openai_api_error(error)
        reply = wire.parse(response.content)
        try:
            result = self._create_chat_result(reply)
            result.generations[0].message.additional_kwargs["refusal"] = reply["choices"][0]["message"].get("refusal")
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise provider_failure(response.request, "a malformed reply") from error
        return result
