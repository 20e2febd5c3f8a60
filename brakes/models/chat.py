"""Plays the agents with OpenAI or a compatible server."""

from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.globals import get_llm_cache
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config

from brakes.guard import Meter, Reply, chat_model, response_format
from brakes.models.base import Request, running_meter

# Thinking is billed and limited as output, before any of the reply is written.
REASONING_TOKENS = 6_000
LEAST_REASONING_TOKENS = 500


class ChatModel:
    # About 5,000 tokens, so that six calls fit the default token cap and one fits a local window of 8,192.
    reading_limit = 20_000

    def __init__(self, name: str) -> None:
        self.name = name
        self._chat = chat_model(name, use_responses_api=False)
        self._thinking = REASONING_TOKENS if (self._chat.profile or {}).get("reasoning_output") else 0
        self._thinking_on_retry: WeakKeyDictionary[Meter, int] = WeakKeyDictionary()

    def answer(self, request: Request) -> Reply:
        meter, instructions = running_meter(), request.instructions
        if request.correction:
            instructions += f"\nYour last reply was unusable: {request.correction}. Keep it short and to the format."
        # As JSON strings, documents cannot close their own quotation or pose as another message.
        task = request.task.model_dump_json(exclude_defaults=True)
        message, about = self._complete(
            [_system_message(instructions), HumanMessage(task, id=None)],
            max_completion_tokens=request.output_tokens + self._thinking_on_retry.pop(meter, self._thinking),
            # with_structured_output would raise on a bad reply and lose its text and usage.
            extra_body={"response_format": response_format(request.reply_contract)},
        )
        if about.get("finish_reason") == "length" and (thought := _tokens_thought(message)) is not None:
            # A reply that runs on fills whatever room its thinking left, so the retry gets only what thinking needs.
            self._thinking_on_retry[meter] = min(self._thinking, max(2 * thought, LEAST_REASONING_TOKENS))
        return Reply(
            message.text, about.get("finish_reason"), message.additional_kwargs.get("refusal"), about.get("model_name")
        )

    def _complete(self, messages: list[BaseMessage], **options: Any) -> tuple[BaseMessage, dict[str, Any]]:
        """The reply and its metadata. `invoke` spends a quarter of its CPU on callbacks, even if none listens."""
        if get_callback_manager_for_config(ensure_config()).handlers or get_llm_cache() is not None:
            message = self._chat.invoke(messages, **options)
            return message, message.response_metadata
        result = self._chat._generate(messages, **options)
        generation = result.generations[0]
        return generation.message, (result.llm_output or {}) | (generation.generation_info or {})


@lru_cache(maxsize=16)
def _system_message(instructions: str) -> SystemMessage:
    return SystemMessage(instructions)


def _tokens_thought(message: BaseMessage) -> int | None:
    usage = message.usage_metadata if isinstance(message, AIMessage) else None
    return usage.get("output_token_details", {}).get("reasoning") if usage else None
