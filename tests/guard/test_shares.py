"""How much of a cap one call may hold."""

import itertools
import threading

import pytest
from langchain.agents import create_agent

from brakes.guard import Budget, Price, SpendCap, chat_model, guard, stop_of, usage_of
from brakes.testing import Call, Reply
from tests.guard.graphs import asking, chain, fan_out, forever, sync_and_async

LARGE = Budget(tokens=100_000)
KNOWN = "openai:gpt-6-luna"
limits = pytest.mark.parametrize(
    "limit",
    [
        lambda: {"budget": LARGE},
        lambda: {"budget": Budget(usd="0.1"), "prices": {"gpt-6-luna": Price(input=1, output=1)}},
        lambda: {"gates": [SpendCap(tokens=100_000)]},
    ],
    ids=["tokens", "usd", "ledger"],
)


@limits
@pytest.mark.parametrize("lost", [Reply(drop=True), Reply(usage=False)], ids=["dropped", "no usage"])
def test_a_lost_reply_does_not_end_a_large_run(limit, lost, server):
    server([lost, "ok", "ok"])
    ask = asking(chat_model(KNOWN))
    out = guard(chain(ask, ask), **limit()).invoke({})
    assert (stop_of(out), len(out["notes"])) == (None, 2)
    assert usage_of(out).tokens < 26_000


def test_a_stream_that_is_left_or_held_open_leaves_room_for_other_calls(server):
    server("one two three")
    model = chat_model(KNOWN)

    def impatient(state):
        for _ in model.stream("hi"):
            model.invoke("meanwhile")
            break
        return {"notes": [model.invoke("after").text]}

    assert guard(chain(impatient), LARGE).invoke({}) == {"notes": ["one two three"]}


@pytest.mark.parametrize("how", ["batch", "subgraphs"])
def test_calls_with_no_limit_run_side_by_side(how, server):
    together = threading.Barrier(5, timeout=30)
    billing, model = server(lambda request: str(together.wait())), chat_model(KNOWN)
    batch = chain(lambda state: {"notes": model.batch(["hi"] * 5, {"max_concurrency": 5})})
    subgraph = chain(asking(model))
    graph = batch if how == "batch" else fan_out(lambda state: subgraph.invoke({}), 5)
    assert stop_of(guard(graph, LARGE).invoke({}, {"max_concurrency": 5})) is None
    assert billing.peak_concurrency == 5


@limits
@sync_and_async
def test_a_reply_that_outgrows_its_share_is_asked_for_again(run, limit, server):
    billing = server(Reply("long", output_tokens=30_000))
    out = run(guard(chain(asking(chat_model(KNOWN))), **limit()), {})
    assert (stop_of(out), out["notes"]) == (None, ["long"])
    assert usage_of(out).tokens == billing.bill.tokens <= 100_000


def test_a_model_whose_limit_is_unknown_gets_more_once_it_needs_it(server):
    billing = server(Reply("long", output_tokens=6000))
    assert guard(chain(asking(chat_model("openai:m"))), LARGE).invoke({}) == {"notes": ["long"]}
    assert [request.output_limit for request in billing.requests] == [4096, 16_384]


def test_a_reply_that_the_server_cut_for_its_own_reasons_is_passed_on(server):
    server([Reply("short", finish_reason="length")])
    assert guard(chain(asking(chat_model(KNOWN))), LARGE).invoke({}) == {"notes": ["short"]}


def test_a_stream_that_outgrows_its_share_is_a_stop_that_names_the_fix(server):
    server(Reply("long", output_tokens=30_000))
    assert "max_tokens" in str(stop_of(guard(chain(asking(chat_model(KNOWN, streaming=True))), LARGE).invoke({})))
    assert stop_of(guard(chain(asking(chat_model(KNOWN, streaming=True, max_tokens=40_000))), LARGE).invoke({})) is None


@pytest.mark.parametrize("size", [3000, 30_000, 10**6])
def test_long_replies_use_most_of_a_cap_and_no_more(size, server):
    billing = server(Reply("long", output_tokens=size))
    assert stop_of(guard(forever(asking(chat_model(KNOWN))), LARGE, loops=False).invoke({})).reason == "tokens"
    assert 80_000 <= billing.bill.tokens <= 100_000


@sync_and_async
@pytest.mark.parametrize("cap", [2000, 8000])
def test_a_server_that_adds_to_every_prompt_is_heard_before_parallel_calls_go(run, cap, server):
    billing = server(Reply("ok", input_tokens=500, delay=0.05))
    graph = fan_out(asking(chat_model("openai:m", max_tokens=50)), 20)
    assert stop_of(run(guard(graph, Budget(tokens=cap)), {}, {"max_concurrency": 20})).reason == "tokens"
    assert 0.75 * cap <= billing.bill.tokens <= cap


def test_what_a_server_adds_is_allowed_for_when_the_next_prompt_is_shorter(server):
    billing = server(lambda request: Reply("ok", input_tokens=900 + len(request.text) // 4))
    model = chat_model("openai:m", max_tokens=5)
    guard(chain(asking(model, lambda _: "long " * 160), asking(model)), Budget(tokens=1800)).invoke({})
    assert billing.bill.tokens <= 1800


def test_an_agent_uses_most_of_a_small_cap(server):
    pages = itertools.count()
    billing = server(lambda request: Reply(tool_calls=[Call("look", {"page": next(pages)})], output_tokens=50))

    def look(page: int) -> str:
        """Read a page."""
        return f"row {page}"

    app = guard(create_agent(chat_model("openai:m"), [look]), Budget(tokens=2000), loops=False)
    assert stop_of(app.invoke({"messages": ["Do the job."]})).reason == "tokens"
    assert 1600 <= billing.bill.tokens <= 2000


def test_a_long_conversation_fits_a_cap_when_it_gets_both_a_new_start_and_a_new_end(server):
    billing, model = server(), chat_model("openai:m", max_tokens=5)
    talk = [("user", " ".join(map(str, range(page, page + 800)))) for page in (1000, 2000)]
    first = asking(model, lambda _: [("system", "Help."), *talk])
    second = asking(model, lambda _: [("system", "Answer now."), *talk, ("user", "Well?")])
    assert stop_of(guard(chain(first, second), Budget(tokens=9000)).invoke({})) is None
    assert billing.bill.requests == 2
