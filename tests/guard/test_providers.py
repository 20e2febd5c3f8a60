"""What chat_model sends, and what a run makes of a provider that fails."""

import asyncio
import socket

import httpx
import httpx2
import openai
import pytest
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.types import RetryPolicy
from pydantic import BaseModel

from brakes import SetupError
from brakes.guard import Budget, ProviderError, Stopped, chat_model, current_meter, guard, stop_of, usage_of
from brakes.guard.events import CallFinished, RunFinished, RunStarted, StepFinished, StepStarted, ToolFinished
from brakes.testing import Call, Reply
from tests.guard.graphs import asking, chain, every_way, note, sooner_than, sync_and_async

BUSY = Reply(status=503, retry_after=0)


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@pytest.mark.parametrize("reply", ["text", Call("add", {"a": 1, "b": 2}), Reply(refusal="no")], ids=repr)
def test_chat_model_sends_and_returns_what_chatopenai_does(reply, server):
    billing = server(reply)
    options = {"temperature": 0, "default_headers": {"X-Team": "a"}, "default_query": {"v": "1"}, "organization": "org"}
    messages = [
        model.bind_tools([add]).invoke([("system", "é"), ("user", "hi")], stop=["x"], extra_body={"seed": 1})
        for model in (chat_model("openai:m", **options), ChatOpenAI(model="m", **options))
    ]
    ours, theirs = billing.requests
    assert (ours.body, ours.path) == (theirs.body, theirs.path)
    assert {("authorization", "Bearer test-key"), ("x-team", "a"), ("openai-organization", "org")} <= {
        (name.lower(), value) for name, value in ours.headers.items()
    }
    parts = [
        (
            m.text,
            [c["args"] for c in m.tool_calls],
            m.additional_kwargs,
            m.usage_metadata,
            m.response_metadata["finish_reason"],
        )
        for m in messages
    ]
    assert parts[0] == parts[1]


def test_structured_output_works_and_is_charged_even_if_it_does_not_parse(server):
    class Answer(BaseModel):
        value: int

    billing, model = server([{"value": 3}, "not JSON"]), chat_model("openai:m").with_structured_output(Answer)

    def ask(state):
        first = model.invoke("hi")
        with pytest.raises(ValueError, match="JSON"):
            model.invoke("hi")
        return {"item": first.value}

    out = guard(chain(ask), Budget(tokens=9000)).invoke({})
    assert (out["item"], usage_of(out).tokens) == (3, billing.bill.tokens)


def test_one_model_serves_one_event_loop_after_another(server):
    server()
    model = chat_model("openai:m", max_retries=0)
    assert [asyncio.run(model.ainvoke("hi")).text for _ in range(3)] == ["ok"] * 3


@sync_and_async
def test_retries_are_counted_and_errors_are_not_charged(run, server):
    billing = server([BUSY, Reply(status=429, retry_after=0.2), "ok"])
    usage = usage_of(run(guard(chain(asking(chat_model("openai:m"))), Budget(tokens=500)), {}))
    assert (usage.calls, usage.tokens, usage.estimated) == (3, billing.bill.tokens, False)
    assert usage.seconds >= 0.2


@sync_and_async
@pytest.mark.parametrize("model", [lambda: chat_model("openai:m"), lambda: ChatOpenAI(model="m")])
def test_no_layer_of_retries_gets_past_the_calls_cap(run, model, server):
    billing = server(Reply(status=503, retry_after=0.01))
    policy = RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)
    out = run(guard(chain(asking(model()), retry_policy=policy), Budget(calls=4)), {})
    assert (stop_of(out).reason, billing.bill.requests) == ("calls", 4)


@sync_and_async
def test_an_outage_is_a_stop_that_names_cause_and_node(run, server):
    billing = server(BUSY)
    out = run(guard(chain(note("kept"), asking(chat_model("openai:m")))), {})
    assert (out["notes"], stop_of(out).reason, stop_of(out).node) == (["kept"], "provider", "b")
    assert str(stop_of(out)).startswith(f"Model 'm' at {billing.url} failed in node 'b': HTTP 503")
    assert str(stop_of(out)).endswith("after 3 requests.")


def test_a_fallback_gets_its_chance_before_an_outage_stops_the_run(server):
    server(lambda request: BUSY if request.body["model"] == "m" else "spare")
    model = chat_model("openai:m").with_fallbacks([chat_model("openai:other")])
    assert guard(chain(asking(model))).invoke({}) == {"notes": ["spare"]}
    with pytest.raises(ProviderError, match="HTTP 503"):
        chat_model("openai:m").invoke("outside any run")


@pytest.mark.parametrize(
    "reply", [Reply(status=429, retry_after=3600), Reply(status=429, error_code="insufficient_quota")]
)
def test_a_retry_with_no_prospect_is_not_waited_for(reply, server):
    billing = server(reply)
    with sooner_than(10):
        assert stop_of(guard(chain(asking(chat_model("openai:m")))).invoke({})).reason == "provider"
    assert billing.bill.requests == 1


def test_a_server_that_cannot_be_reached_is_not_charged():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = chat_model("openai:m", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", max_retries=0)
        stop = stop_of(guard(chain(asking(model)), Budget(tokens=500)).invoke({}))
    assert (stop.reason, stop.used.calls, stop.used.tokens, stop.used.usd) == ("provider", 1, 0, 0)
    assert "ConnectError" in str(stop)


@pytest.mark.parametrize("model", [lambda: chat_model("openai:m"), lambda: ChatOpenAI(model="m", max_retries=0)])
@pytest.mark.parametrize("reply", [Reply(choices=False), Reply(body=b"<html>gateway</html>")], ids=["empty", "html"])
def test_a_reply_with_no_choices_is_a_provider_stop(reply, model, server):
    server(reply)
    stop = stop_of(guard(chain(asking(model()))).invoke({}))
    assert (stop.reason, stop.used.calls) == ("provider", 1)
    assert "in node 'a': a reply with no choices" in str(stop)


@sync_and_async
@pytest.mark.parametrize("streaming", [False, True])
def test_a_cut_reply_is_charged_its_worst_case(run, streaming, server):
    billing = server(Reply("word " * 50, cut=True))
    model = chat_model("openai:m", streaming=streaming, max_retries=0, max_tokens=100)
    stop = stop_of(run(guard(chain(asking(model))), {}))
    assert (stop.reason, stop.used.estimated, stop.used.output_tokens) == ("provider", True, 100)
    assert stop.used.tokens >= billing.bill.tokens


@pytest.mark.parametrize("ending", [b"", b'data: {"error": {"message": "overloaded"}}\n\n'], ids=["silence", "error"])
def test_a_stream_that_ends_badly_on_a_sound_connection_is_a_stop(ending):
    events = b'data: {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "half"}}]}\n\n' + ending
    http = httpx2 if issubclass(openai.DefaultHttpxClient, httpx2.Client) else httpx
    client = http.Client(transport=http.MockTransport(lambda _: http.Response(200, content=iter([events]))))
    model = ChatOpenAI(model="m", api_key="k", base_url="http://127.0.0.1/v1", streaming=True, http_client=client)
    stop = stop_of(guard(chain(asking(model))).invoke({}))
    assert (stop.reason, stop.used.estimated) == ("provider", True)


@pytest.mark.usefixtures("no_collector_pauses")
def test_a_stream_is_passed_on_as_it_comes(server):
    server(Reply("word " * 9000, drip=0.02))
    app = guard(chain(asking(chat_model("openai:m"))), Budget(seconds=1.5))
    *before, last = app.stream({}, stream_mode="messages")
    assert stop_of(last).reason == "seconds"
    assert "word" in "".join(message.text for message, _ in before)


@sync_and_async
@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_bad_key_or_model_is_a_setup_error_without_the_key(run, status, server):
    billing, events = server(Reply(status=status, body=b'{"error": {"message": "Bad key test-key"}}')), []
    with pytest.raises(SetupError, match=f"HTTP {status}") as raised:
        run(guard(chain(asking(chat_model("openai:m"))), observers=[events.append]), {})
    assert "test-key" not in f"{raised.value}{events}"
    assert billing.bill.requests == 1


@pytest.mark.parametrize(
    ("name", "environment", "message"),
    [
        ("openai:m", {}, "set OPENAI_API_KEY"),
        ("gpt-4o", {}, "openai:NAME"),
        ("openai:m", {"OPENAI_API_KEY": "sk-a\nb"}, "line break"),
        ("openai:m", {"OPENAI_BASE_URL": "localhost:1"}, "must start with http"),
    ],
)
def test_bad_settings_are_named(name, environment, message, monkeypatch):
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(SetupError, match=message):
        chat_model(name)


@pytest.mark.parametrize("model", [lambda: chat_model("openai:m"), lambda: ChatOpenAI(model="m", max_retries=0)])
def test_an_sdk_error_that_no_node_handles_is_a_stop_with_the_servers_words_kept_out_of_logs(model, server):
    server(Reply(status=400, body=b'{"error": {"message": "too long: my secret", "code": "too_long"}}'))
    out = guard(chain(note("kept"), asking(model()))).invoke({})
    stop = stop_of(out)
    assert (out["notes"], stop.reason) == (["kept"], "provider")
    assert str(stop).endswith("in node 'b': HTTP 400 (too_long).")
    assert "my secret" in stop.detail
    assert "secret" not in repr(stop) + stop.model_dump_json()


def test_a_rejected_request_is_the_sdks_error_unless_a_finisher_has_to_run(server):
    server(Reply(status=400, error_code="context_length_exceeded"))
    model = chat_model("openai:m")

    def expecting(state):
        with pytest.raises(openai.BadRequestError):
            model.invoke("hi")

    assert stop_of(guard(chain(expecting)).invoke({})) is None

    def careful(state):
        with pytest.raises(Stopped, match=r"HTTP 400 \(context_length_exceeded\)"):
            model.invoke("hi")

    out = guard(chain(careful, note("finished")), finisher="b").invoke({})
    assert (out["notes"], stop_of(out).reason) == (["finished"], "provider")


@sync_and_async
def test_proxy_settings_are_honoured(run, server, monkeypatch):
    proxy, target = server("by proxy"), server("direct")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    assert run(guard(chain(asking(chat_model("openai:m")))), {})["notes"] == ["by proxy"]
    assert target.bill.requests == 0


@every_way
def test_observers_hear_the_whole_run(run, server):
    billing, events = server([BUSY, Reply("raw text", model="m-2")]), []

    def work(state):
        current_meter().note(attempt=2)
        return {"notes": [chat_model("openai:m").invoke("hi").text, add.invoke({"a": 1, "b": 2})]}

    run(guard(chain(work), observers=[events.append]), {"item": 7})
    kinds = [RunStarted, StepStarted, CallFinished, CallFinished, ToolFinished, StepFinished, RunFinished]
    assert list(map(type, events)) == kinds
    started, entered, failed, answered, used, step, finished = events
    assert len({event.run_id for event in events}) == 1
    assert (started.input, entered.input["item"], failed.exchange.status, used.result) == ({"item": 7}, 7, 503, 3)
    assert (answered.model, answered.exchange.model, answered.step) == ("m", "m-2", step.step)
    assert b"raw text" in answered.exchange.reply
    assert (step.update, step.notes, step.usage.calls) == ({"notes": ["raw text", 3]}, {"attempt": 2}, 2)
    assert (finished.output["notes"], finished.usage.tokens) == (["raw text", 3], billing.bill.tokens)
