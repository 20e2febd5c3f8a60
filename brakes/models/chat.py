"""Plays the agents with OpenAI or a compatible server."""

from langchain_core.messages import HumanMessage, SystemMessage

from brakes.guard import Reply, chat_model, response_format
from brakes.models.base import Request

# Thinking is billed and limited as output, before any of the reply is written.
REASONING_TOKENS = 6_000


class ChatModel:
    # About 3,000 tokens, so that six calls fit the default token cap and one fits a small local context window.
    reading_limit = 12_000

    def __init__(self, name: str) -> None:
        self.name = name
        self._chat = chat_model(name, use_responses_api=False)
        self._thinking = REASONING_TOKENS if (self._chat.profile or {}).get("reasoning_output") else 0

    def answer(self, request: Request) -> Reply:
        instructions = request.instructions
        if request.correction:
            instructions += f"\nYour last reply was unusable: {request.correction}. Keep it short and to the format."
        # As JSON strings, documents cannot close their own quotation or pose as another message.
        task = request.task.model_dump_json(exclude_defaults=True)
        message = self._chat.invoke(
            [SystemMessage(instructions), HumanMessage(task)],
            max_completion_tokens=request.output_tokens + self._thinking,
            # with_structured_output would raise on a bad reply and lose its text and usage.
            extra_body={"response_format": response_format(request.reply_contract)},
        )
        about = message.response_metadata
        return Reply(
            message.text, about.get("finish_reason"), message.additional_kwargs.get("refusal"), about.get("model_name")
        )
