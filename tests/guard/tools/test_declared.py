import asyncio
import multiprocessing
import os
import signal
import threading
import time
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from brakes import SetupError
from brakes.guard import Budget, NotDone, OutcomeUnknown, effectful, guard, idempotent, stop_of, usage_of
from brakes.guard.tools import declare
from brakes.testing import Call, Reply, ScriptedModel
from tests.guard.tools.graphs import ASK, THREAD, agent, answers, one_node, sync_and_async


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(declare, "FIRST_BACKOFF", 0)


def subclassed(function):
    class Custom(BaseTool):
        name: str = function.__name__
        description: str = "A tool."

        def _run(self, order: str, note: str = "") -> str:
            return function(order, note)

    return Custom()


every_form = pytest.mark.parametrize(
    "declared",
    [
        lambda declare, function: declare(function),
        lambda declare, function: tool(declare(function)),
        lambda declare, function: declare(tool(function)),
        lambda declare, function: declare(subclassed(function)),
    ],
    ids=["function", "under @tool", "over @tool", "subclass"],
)


@every_form
@sync_and_async
def test_an_idempotent_tool_is_retried_and_each_attempt_is_counted(declared, invoke):
    errors = [KeyError(), TimeoutError()]

    def find(order: str, note: str = "") -> str:
        """Find an order."""
        if errors:
            raise errors.pop()
        return "found"

    out = invoke(agent([Call("find", {"order": "7"}), "Done."], [declared(idempotent(retry_on=KeyError), find)]), ASK)
    assert (answers(out), usage_of(out).tool_calls) == (["found"], 3)


def test_retries_end_at_the_budget_or_the_attempts_and_skip_other_errors():
    tries = []

    @idempotent(attempts=5)
    def find(error):
        tries.append(error)
        raise error

    assert stop_of(one_node(lambda: find(TimeoutError), Budget(tool_calls=2)).invoke({})).reason == "tool_calls"
    for error in (ConnectionError, KeyError):
        with pytest.raises(error):
            find(error)
    assert tries == [TimeoutError] * 2 + [ConnectionError] * 5 + [KeyError]


def test_async_functions_are_retried_and_run_once():
    tries = []

    @idempotent
    async def find():
        tries.append("find")
        if len(tries) == 1:
            raise TimeoutError

    @effectful(key="order")
    async def pay(order):
        tries.append("pay")
        return "paid"

    async def main():
        return [await find(), await pay("7"), await pay(order="7")]

    assert (asyncio.run(main()), tries) == ([None, "paid", "paid"], ["find", "find", "pay"])


def test_a_plain_function_is_held_to_the_deadline():
    release = threading.Event()
    assert stop_of(one_node(idempotent(release.wait), Budget(seconds=0.1)).invoke({})).reason == "seconds"
    release.set()


@every_form
@sync_and_async
@pytest.mark.parametrize(("key", "paid"), [(None, ["7", "7 again", "8"] * 2), ("order", ["7", "8"])])
def test_an_effectful_tool_runs_once_in_a_run_or_once_ever_for_its_key(declared, invoke, key, paid):
    payments = []

    def pay(order: str, note: str = "") -> str:
        """Pay for an order."""
        payments.append(order + note)
        return f"receipt {len(payments)}"

    calls = [{"order": "7"}, {"note": "", "order": "7"}, {"order": "7", "note": " again"}, {"order": "8"}]
    app = agent([*(Call("pay", call) for call in calls), "Done."] * 2, [declared(effectful(key=key), pay)])
    assert answers(invoke(app, ASK))[:2] == ["receipt 1"] * 2
    invoke(app, ASK)
    assert payments == paid


def test_injected_arguments_are_not_part_of_the_key_and_a_stored_command_answers_the_new_call():
    payments = []

    @tool
    @effectful
    def pay(order: str, call_id: Annotated[str, InjectedToolCallId], runtime: ToolRuntime, config: RunnableConfig):
        """Pay for an order."""
        payments.append(order)
        return Command(update={"messages": [ToolMessage("paid", tool_call_id=call_id)]})

    replies = [Call("pay", {"order": "7"})] * 2 + ["Done."]
    out = agent(replies, [pay], checkpointer=InMemorySaver()).invoke(ASK, THREAD)
    assert (payments, answers(out)) == (["7"], ["paid", "paid"])


def test_an_error_is_unknown_until_forgotten_but_not_done_may_be_tried_again(each_database):
    outcomes = [NotDone("refused"), ValueError("bad receipt"), None]

    @effectful(key="order")
    def pay(order):
        if error := outcomes.pop(0):
            raise error
        return "paid", {"order": order}

    with pytest.raises(NotDone):
        pay("7")
    for _ in range(2):
        with pytest.raises(OutcomeUnknown, match=r"pay: outcome unknown\. It failed with ValueError") as unknown:
            pay("7")
    unknown.value.forget()
    assert pay("7") == pay("7") == ("paid", {"order": "7"})


def test_a_result_that_cannot_be_stored_is_returned_and_not_repeated():
    connect = effectful(key="order")(lambda order: threading.Lock())
    assert not connect("7").locked()
    with pytest.raises(OutcomeUnknown, match="could not be stored"):
        connect("7")


@sync_and_async
@pytest.mark.parametrize("key", [None, "to"])
def test_the_twin_of_a_running_call_waits_for_its_result(invoke, key):
    sent = []

    @effectful(key=key)
    def text(to: str) -> str:
        """Send a text."""
        time.sleep(0.1)
        sent.append(to)
        return "sent"

    out = invoke(agent([Reply(tool_calls=[Call("text", {"to": "Ola"})] * 2), "Done."], [text]), ASK)
    assert (sent, answers(out)) == (["Ola"], ["sent", "sent"])


@sync_and_async
def test_tools_can_be_declared_by_name_or_pattern(invoke):
    ran = []

    def get_rate() -> str:
        """Read a rate."""
        ran.append("get")
        if len(ran) == 1:
            raise TimeoutError
        return "4%"

    def pay(invoice: str, memo: str) -> str:
        """Pay an invoice."""
        ran.append("pay")
        return f"paid with {memo}"

    replies = [Call("get_rate"), *(Call("pay", {"invoice": "7", "memo": memo}) for memo in "ab"), "Done."]
    graph = create_agent(ScriptedModel(replies), [get_rate, pay])
    out = invoke(guard(graph, tools={"*": idempotent, "pay": effectful(key="invoice")}), ASK)
    assert (ran, answers(out)) == (["get", "get", "pay"], ["4%", "paid with a", "paid with a"])
    with pytest.raises(SetupError, match="'pay' needs idempotent or effectful"):
        guard(graph, tools={"pay": "safe"})


def test_a_tool_may_ask_a_person_before_it_acts():
    pay = effectful(lambda order: interrupt("Pay?"))
    app = one_node(lambda: pay("7"), checkpointer=InMemorySaver())
    app.invoke({}, THREAD)
    assert app.invoke(Command(resume="yes"), THREAD)["result"] == "yes"


def test_racing_processes_act_once_even_if_the_winner_is_killed(tmp_path, each_database):
    payments = tmp_path / "payments"

    @effectful(key="order")
    def pay(order):
        with payments.open("a") as file:
            file.write(order)
        os.kill(os.getpid(), signal.SIGKILL)

    workers = [multiprocessing.get_context("fork").Process(target=pay, args=("7",)) for _ in range(6)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert payments.read_text() == "7"
    assert sorted(worker.exitcode for worker in workers) == [-signal.SIGKILL] + [1] * 5


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (effectful(key="ordr"), "must name some of its arguments: order"),
        (effectful(key=[]), "must name some"),
        (idempotent(attempts=0), "would never run it"),
        (idempotent(max_chars=5), "leaves no room"),
    ],
)
def test_a_wrong_declaration_is_refused_at_once(declaration, message):
    with pytest.raises(SetupError, match=message):
        declaration(lambda order: None)
