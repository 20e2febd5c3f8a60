import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import httpx2
import openai
import pytest
from langchain_openai import ChatOpenAI

from brakes.testing import BillingServer, Call, Reply, ScriptError

HELLO = [{"role": "user", "content": "hello"}]
every_format = pytest.mark.parametrize(
    "wire", [{"use_responses_api": r, "streaming": s} for r in (False, True) for s in (False, True)], ids=str
)


def model(**options):
    return ChatOpenAI(model="m", max_retries=0, stream_usage=True, **options)


def ask(timeout=30, **options):
    return openai.OpenAI(max_retries=0, timeout=timeout).chat.completions.create(model="m", messages=HELLO, **options)


@every_format
def test_text_tool_calls_and_usage_reach_langchain(server, wire):
    text = "A reply that is longer than one event, in café."
    billing = server(Reply(text, [Call("add", {"a": 1})], cached_tokens=2, reasoning_tokens=7))
    message = model(**wire).invoke("hello")
    assert message.text == text
    assert [(call["name"], call["args"]) for call in message.tool_calls] == [("add", {"a": 1})]
    assert message.usage_metadata["total_tokens"] == billing.bill.tokens == 5 + 15 + 7
    assert message.usage_metadata["input_token_details"]["cache_read"] == 2
    assert message.usage_metadata["output_token_details"]["reasoning"] == 7
    assert billing.requests[0].text == "hello"


@every_format
def test_the_output_limit_truncates(server, wire):
    billing = server("word" * 100)
    assert model(max_tokens=20, **wire).invoke("hello").text == "word" * 20
    assert billing.bill.output_tokens == billing.requests[0].output_limit == 20


@pytest.mark.parametrize(
    ("honours", "name", "finish_reason"),
    [
        ("all", "max_completion_tokens", "length"),
        ("max_tokens", "max_tokens", "length"),
        ("max_tokens", "max_completion_tokens", "stop"),
        ("none", "max_tokens", "stop"),
    ],
)
def test_limits_can_be_ignored(server, honours, name, finish_reason):
    server("word" * 100, honours=honours)
    assert ask(**{name: 5}).choices[0].finish_reason == finish_reason


def test_the_bill_prices_cached_tokens_and_the_answering_model(server):
    billing = server(Reply(input_tokens=10_000, cached_tokens=8_000, model="big"), price={"big": (1, 5, "0.10")})
    assert ask().model == "big"
    assert billing.bill.usd == Decimal("0.0028")


def test_an_error_status_is_counted_but_not_billed(server):
    billing = server(Reply(status=429, retry_after=3))
    with pytest.raises(openai.RateLimitError) as error:
        ask()
    assert error.value.response.headers["retry-after"] == "3"
    assert (billing.bill.requests, billing.bill.tokens) == (1, 0)


@every_format
@pytest.mark.parametrize("fault", ["drop", "cut", "hang"])
def test_a_lost_reply_is_still_billed(server, wire, fault):
    billing = server(Reply("word" * 50, **{fault: True}))
    with pytest.raises((openai.APIConnectionError, httpx2.TransportError)):
        model(timeout=0.3 if fault == "hang" else 30, **wire).invoke("hello")
    assert billing.bill.output_tokens == 50


def test_odd_replies(server):
    billing = server([Reply("hi", usage=False), Reply(choices=False), Reply(refusal="No."), Reply(overshoot=9)])
    assert ask().usage is None
    assert ask().choices == []
    assert ask().choices[0].message.refusal == "No."
    assert ask(max_tokens=10).usage.completion_tokens == 19
    billing.assert_done()


def test_a_drip_takes_its_time_and_arrives_whole(server):
    server(Reply("hi", drip=0.001))
    started = time.monotonic()
    assert ask().choices[0].message.content == "hi"
    assert time.monotonic() - started > 0.3


def test_a_request_past_the_script_is_reported(server):
    billing = server([])
    with pytest.raises(openai.BadRequestError, match="not expected"):
        ask()
    with pytest.raises(ScriptError, match="1 of 1 calls"):
        billing.assert_done()


def test_a_failing_reply_function_fails_the_test():
    with pytest.raises(ZeroDivisionError), BillingServer(lambda request: 1 / 0) as billing:
        httpx2.post(f"{billing.url}/chat/completions", json={})


def test_250_hung_requests_end_with_the_server():
    async def flood(url):
        async with httpx2.AsyncClient(limits=httpx2.Limits(max_connections=None), timeout=120) as client:
            return await asyncio.gather(*(client.post(url, json={}) for _ in range(250)), return_exceptions=True)

    with ThreadPoolExecutor() as pool, BillingServer(Reply(hang=True)) as billing:
        results = pool.submit(asyncio.run, flood(f"{billing.url}/chat/completions"))
        while billing.in_flight < 250 and not results.done():
            time.sleep(0.01)
    assert billing.peak_concurrency == 250
    assert {type(result) for result in results.result()} == {httpx2.RemoteProtocolError}
