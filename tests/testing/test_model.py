import asyncio

import pytest
from langchain.agents import create_agent

from brakes.testing import Call, Reply, ScriptedModel, ScriptError


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def test_it_drives_an_agent_through_a_tool():
    model = ScriptedModel([Call("add", {"a": 2, "b": 3}), "Five."])
    out = create_agent(model, [add]).invoke({"messages": [("user", "2 + 3?")]})
    assert [message.text for message in out["messages"]] == ["2 + 3?", "", "5", "Five."]
    assert model.requests[0].body["tools"][0]["function"]["name"] == "add"
    model.assert_done()


def test_it_reports_usage_and_keeps_to_its_output_limit():
    message = asyncio.run(ScriptedModel(Reply("word" * 10, input_tokens=7), max_tokens=4).ainvoke("hi"))
    assert (message.text, message.response_metadata["finish_reason"]) == ("word" * 4, "length")
    assert message.usage_metadata["total_tokens"] == 11


def test_a_function_sees_the_request_and_a_dict_becomes_json():
    assert ScriptedModel(lambda request: {"echo": request.text}).invoke("hi").text == '{"echo": "hi"}'


def test_unused_replies_and_unexpected_calls_are_reported():
    model = ScriptedModel(["only"])
    with pytest.raises(ScriptError, match="1 of 1 replies were not used, from 'only'"):
        model.assert_done()
    model.invoke("first")
    with pytest.raises(ScriptError, match="Call 2 was not expected"):
        model.invoke("second")
    with pytest.raises(ScriptError, match="1 of 2 calls came after"):
        model.assert_done()
