"""A completion in OpenAI's two wire formats, whole or as a stream of events."""

import json
from collections.abc import Iterator
from typing import Any

from brakes.testing.completion import Completion
from brakes.testing.script import Request

Json = dict[str, Any]
CHARACTERS_PER_EVENT = 16


def render(request: Request, completion: Completion) -> list[bytes]:
    """The reply's body: one piece, or one for each server-sent event."""
    responses = request.path.endswith("/responses")
    if not request.body.get("stream"):
        return [json.dumps(_response(completion) if responses else _chat(completion)).encode()]
    if responses:
        return [
            sse(event | {"sequence_number": i}, event["type"]) for i, event in enumerate(_response_events(completion))
        ]
    wants_usage = (request.body.get("stream_options") or {}).get("include_usage", False)
    chunks = [sse(chunk) for chunk in _chat_chunks(completion, wants_usage)]
    return [*chunks, b"data: [DONE]\n\n"]


def sse(event: Json, name: str | None = None) -> bytes:
    return ((f"event: {name}\n" if name else "") + f"data: {json.dumps(event)}\n\n").encode()


def pieces(text: str) -> list[str]:
    return [text[i : i + CHARACTERS_PER_EVENT] for i in range(0, len(text), CHARACTERS_PER_EVENT)]


def _usage(completion: Completion, prompt: str, output: str) -> Json:
    if not completion.reply.usage:
        return {}
    usage = {
        f"{prompt}_tokens": completion.input_tokens,
        f"{output}_tokens": completion.output_tokens,
        "total_tokens": completion.input_tokens + completion.output_tokens,
        f"{prompt}_tokens_details": {"cached_tokens": completion.cached_tokens},
        f"{output}_tokens_details": {"reasoning_tokens": completion.reasoning_tokens},
    }
    return {"usage": usage}


def _chat_head(completion: Completion, kind: str) -> Json:
    return {"id": f"chatcmpl-{completion.number}", "object": kind, "created": 0, "model": completion.model}


def _chat_calls(completion: Completion) -> list[Json]:
    return [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        for call_id, name, arguments in completion.tool_calls
    ]


def _chat(completion: Completion) -> Json:
    message: Json = {"role": "assistant", "content": completion.text, "refusal": completion.reply.refusal}
    if completion.tool_calls:
        message["tool_calls"] = _chat_calls(completion)
    if completion.tool_calls or completion.reply.refusal:
        message["content"] = completion.text or None
    choice = {"index": 0, "message": message, "finish_reason": completion.finish_reason}
    return {
        **_chat_head(completion, "chat.completion"),
        "choices": [choice] if completion.reply.choices else [],
        **_usage(completion, "prompt", "completion"),
    }


def _chat_chunks(completion: Completion, wants_usage: bool) -> Iterator[Json]:
    head = _chat_head(completion, "chat.completion.chunk")
    deltas: list[Json] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": piece} for piece in pieces(completion.text)]
    deltas += [{"refusal": piece} for piece in pieces(completion.reply.refusal or "")]
    deltas += [{"tool_calls": [{"index": i, **call}]} for i, call in enumerate(_chat_calls(completion))]
    if completion.reply.choices:
        for delta in deltas:
            yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": completion.finish_reason}]}
    if wants_usage and completion.reply.usage:
        yield head | {"choices": []} | _usage(completion, "prompt", "completion")


def _response(completion: Completion) -> Json:
    output: list[Json] = []
    if completion.text or not completion.tool_calls:
        part: Json = {"type": "output_text", "text": completion.text, "annotations": []}
        if completion.reply.refusal:
            part = {"type": "refusal", "refusal": completion.reply.refusal}
        output.append({"type": "message", "id": f"msg_{completion.number}", "role": "assistant", "content": [part]})
    output += [
        {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": arguments}
        for call_id, name, arguments in completion.tool_calls
    ]
    cut_short = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(completion.finish_reason)
    return {
        "id": f"resp_{completion.number}",
        "object": "response",
        "created_at": 0,
        "model": completion.model,
        "status": "incomplete" if cut_short else "completed",
        "incomplete_details": {"reason": cut_short} if cut_short else None,
        "error": None,
        "output": [item | {"status": "completed"} for item in output] if completion.reply.choices else [],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        **_usage(completion, "input", "output"),
    }


def _response_events(completion: Completion) -> Iterator[Json]:
    response = _response(completion)
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty: Json = {"content": []} if item["type"] == "message" else {"arguments": ""}
        yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
        if item["type"] == "message":
            yield from _part_events(item["content"][0], place | {"content_index": 0})
        else:
            yield {"type": "response.function_call_arguments.delta", "delta": item["arguments"], **place}
            yield {"type": "response.function_call_arguments.done", "arguments": item["arguments"], **place}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}


def _part_events(part: Json, place: Json) -> Iterator[Json]:
    key = "refusal" if part["type"] == "refusal" else "text"
    yield {"type": "response.content_part.added", "part": part | {key: ""}, **place}
    for piece in pieces(part[key]):
        yield {"type": f"response.{part['type']}.delta", "delta": piece, "logprobs": [], **place}
    yield {"type": f"response.{part['type']}.done", key: part[key], "logprobs": [], **place}
    yield {"type": "response.content_part.done", "part": part, **place}
