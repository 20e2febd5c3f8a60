"""A LangChain chat model that answers from a script, with no server."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import PrivateAttr

from brakes.testing.completion import Completion, complete
from brakes.testing.script import Replies, Request, Script


class ScriptedModel(BaseChatModel):
    """Gives one reply for ever, a list of replies in order, or what a function makes of each request."""

    model: str = "scripted"
    max_tokens: int | None = None
    _script: Script = PrivateAttr()

    def __init__(self, replies: Replies = "ok", **fields: Any) -> None:
        super().__init__(**fields)
        self._script = Script(replies)

    @property
    def requests(self) -> list[Request]:
        return self._script.requests

    def assert_done(self) -> None:
        """Raises ScriptError if a call came after the last reply of a list, or replies are left."""
        self._script.assert_done()

    def bind_tools(
        self, tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool], **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **kwargs)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model": self.model, "max_tokens": self.max_tokens}

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        completion = self._complete(messages, kwargs)
        if completion.reply.delay:
            time.sleep(completion.reply.delay)
        return _result(completion)

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        completion = self._complete(messages, kwargs)
        await asyncio.sleep(completion.reply.delay)
        return _result(completion)

    def _complete(self, messages: list[BaseMessage], options: dict[str, Any]) -> Completion:
        body = self._identifying_params | options | {"messages": convert_to_openai_messages(messages)}
        request = self._script.record(body)
        return complete(request, self._script.answer(request), request.output_limit)


def _result(completion: Completion) -> ChatResult:
    message = AIMessage(
        completion.text,
        tool_calls=[{"id": id_, "name": name, "args": json.loads(args)} for id_, name, args in completion.tool_calls],
        response_metadata={"model_name": completion.model, "finish_reason": completion.finish_reason},
        additional_kwargs={"refusal": completion.reply.refusal} if completion.reply.refusal else {},
    )
    if completion.reply.usage:
        message.usage_metadata = {
            "input_tokens": completion.input_tokens,
            "output_tokens": completion.output_tokens,
            "total_tokens": completion.input_tokens + completion.output_tokens,
            "input_token_details": {"cache_read": completion.cached_tokens},
            "output_token_details": {"reasoning": completion.reasoning_tokens},
        }
    return ChatResult(generations=[ChatGeneration(message=message)])
