"""Plain LangChain tools, with nothing added but guard()."""

import multiprocessing
import os
import signal
import threading

import httpx2
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, interrupt

from brakes.guard import Budget, OutcomeUnknown, chat_model, guard, stop_of
from brakes.storage.database import home, open_database
from brakes.storage.guard_tables import EFFECTS
from brakes.testing import Call, Reply, ScriptedModel
from tests.guard.tools.graphs import ASK, THREAD, agent, answers, one_node, sync_and_async

SEND = Call("send", {"to": "ann"})
AT_ONCE = RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)


class Outbox(list):
    def __init__(self, then=lambda: None):
        @tool
        def send(to: str) -> str:
            """Send a letter."""
            self.append(to)
            then()
            return f"sent {len(self)}"

        self.send = send


def raising(error):
    def fail():
        raise error

    return fail


@sync_and_async
@pytest.mark.parametrize("error", [TimeoutError(), httpx2.ReadTimeout("late"), ConnectionResetError()], ids=repr)
def test_a_send_that_timed_out_is_not_repeated_even_under_a_new_id(invoke, error):
    outbox = Outbox(then=raising(error))
    replies = [SEND, SEND, Call("send", {"to": "bob"}), "Done."]
    out = invoke(agent(replies, [outbox.send], middleware=[ToolRetryMiddleware(initial_delay=0)]), ASK)
    assert outbox == ["ann", "bob"]
    assert all(answer.startswith("send: outcome unknown.") for answer in answers(out))


def test_retry_middleware_does_not_repeat_a_send_that_raised():
    outbox = Outbox(then=raising(KeyError("receipt")))
    out = agent([SEND, "Done."], [outbox.send], middleware=[ToolRetryMiddleware(initial_delay=0)]).invoke(ASK)
    assert outbox == ["ann"]
    assert "It failed with KeyError" in answers(out)[0]


def test_code_gets_an_error_and_a_node_retry_sends_nothing():
    outbox = Outbox(then=raising(TimeoutError()))
    with pytest.raises(OutcomeUnknown):
        one_node(lambda: outbox.send.invoke({"to": "ann"}), retry_policy=AT_ONCE).invoke({})
    assert outbox == ["ann"]


def test_code_gets_the_tools_own_timeout_and_cannot_send_again():
    outbox = Outbox(then=raising(TimeoutError()))

    def careful():
        with pytest.raises(TimeoutError, match="outcome unknown"):
            outbox.send.invoke({"to": "ann"})
        with pytest.raises(OutcomeUnknown):
            outbox.send.invoke({"to": "ann"})

    one_node(careful).invoke({})
    assert outbox == ["ann"]


@sync_and_async
def test_a_resumed_node_reuses_its_results_and_then_leaves_none_stored(invoke, each_database):
    outbox = Outbox()

    def work():
        return [outbox.send.invoke({"to": "ann"}), outbox.send.invoke({"to": "ann"}), interrupt("ok?")]

    app = one_node(work, checkpointer=InMemorySaver())
    invoke(app, {}, THREAD)
    assert invoke(app, Command(resume="yes"), THREAD)["result"] == ["sent 1", "sent 2", "yes"]
    with open_database(EFFECTS).read() as connection:
        assert connection.exec_driver_sql("SELECT * FROM brakes_effects").all() == []


def test_a_send_beside_a_tool_that_interrupts_runs_once():
    @tool
    def approve() -> str:
        """Ask a person."""
        return interrupt("ok?")

    outbox = Outbox()
    builder = StateGraph(MessagesState).add_node(ToolNode([outbox.send, approve])).add_edge(START, "tools")
    app = guard(builder.compile(checkpointer=InMemorySaver()))
    app.invoke({"messages": [ScriptedModel(Reply(tool_calls=[SEND, Call("approve")])).invoke("Go.")]}, THREAD)
    assert answers(app.invoke(Command(resume="yes"), THREAD)) == ["sent 1", "yes"]
    assert outbox == ["ann"]


@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()], ids=["plain", "checkpointed"])
def test_retrying_a_node_does_not_repeat_the_tools_of_agents_inside_it(checkpointer):
    outbox, attempts = Outbox(), []
    inner = create_agent(ScriptedModel(lambda request: "Done." if "sent" in request.text else SEND), [outbox.send])

    def work():
        attempts.append(answers(inner.invoke(ASK)) + answers(inner.invoke(ASK)))
        if len(attempts) < 3:
            raise ValueError("flaky")

    one_node(work, retry_policy=AT_ONCE, checkpointer=checkpointer).invoke({}, THREAD)
    assert attempts == [["sent 1", "sent 2"]] * 3


@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()], ids=["plain", "checkpointed"])
def test_an_agent_reads_again_after_an_edit_and_in_a_later_run(checkpointer):
    files = {}

    def read() -> str:
        """Read the file."""
        return files["a"]

    def write(text: str) -> None:
        """Write the file."""
        files["a"] = text

    replies = [Call("read"), Call("write", {"text": "one"}), Call("read"), Call("write", {"text": "two"})]
    replies += [Call("read"), "Done.", Call("read"), "Done."]
    tell_model = ToolRetryMiddleware(max_retries=0)
    app = agent(replies, [read, write], checkpointer=checkpointer, middleware=[tell_model])
    missing, _, first, _, second = answers(app.invoke(ASK, THREAD))
    assert ("KeyError" in missing, first, second) == (True, "one", "two")
    files["a"] = "three"
    assert answers(app.invoke(ASK, THREAD))[-1] == "three"


def test_a_run_without_a_checkpointer_writes_nothing_to_disk():
    outbox = Outbox()
    agent([SEND, "Done."], [outbox.send]).invoke(ASK)
    assert (outbox, list(home().iterdir())) == (["ann"], [])


def test_a_refused_connection_is_an_ordinary_error():
    outbox = Outbox(then=raising(ConnectionRefusedError()))
    with pytest.raises(ConnectionRefusedError):
        agent([SEND], [outbox.send]).invoke(ASK)


@pytest.mark.parametrize("durability", ["sync", "async"])
def test_a_send_cut_off_by_kill_9_is_not_repeated(tmp_path, each_database, durability):
    letters = tmp_path / "letters"

    def send(to: str) -> None:
        """Send a letter."""
        with letters.open("a") as file:
            file.write(to)
        if multiprocessing.parent_process():
            os.kill(os.getpid(), signal.SIGKILL)

    def run(inputs):
        with SqliteSaver.from_conn_string(str(tmp_path / "checkpoints")) as saver:
            app = agent(lambda request: SEND if len(request.messages) < 5 else "Done.", [send], checkpointer=saver)
            return app.invoke(inputs, THREAD, durability=durability)

    worker = multiprocessing.get_context("fork").Process(target=run, args=(ASK,))
    worker.start()
    worker.join()
    assert ["outcome unknown" in answer for answer in answers(run(None))] == [True, True]
    assert letters.read_text() == "ann"


@pytest.mark.usefixtures("no_collector_pauses")
def test_a_send_that_outlives_the_deadline_is_unknown_when_the_run_continues():
    release = threading.Event()
    outbox, saver = Outbox(then=release.wait), InMemorySaver()
    open_database(EFFECTS)
    assert stop_of(agent(SEND, [outbox.send], Budget(seconds=2), checkpointer=saver).invoke(ASK, THREAD))
    out = agent("Done.", [outbox.send], checkpointer=saver).invoke(None, THREAD)
    release.set()
    assert (outbox, "outcome unknown" in answers(out)[0]) == (["ann"], True)


def test_a_polling_tool_finishes_and_the_deadline_still_applies():
    states = iter(["pending"] * 5 + ["done"])

    def status() -> str:
        """Check the job."""
        return next(states, "pending")

    def poll(request):
        return "Finished." if request.text.endswith("done") else Reply(tool_calls=[Call("status")], delay=0.02)

    out = agent(poll, [status], polling=["status"]).invoke(ASK)
    assert (stop_of(out), answers(out)) == (None, ["pending"] * 5 + ["done"])
    assert stop_of(agent(poll, [status], Budget(seconds=0.4), polling=["status"]).invoke(ASK)).reason == "seconds"


def test_tasks_of_the_functional_api_each_send_once():
    outbox = Outbox()

    @task
    def notify():
        return [outbox.send.invoke({"to": "ann"}), interrupt("ok?")]

    @entrypoint(checkpointer=InMemorySaver())
    def flow(_):
        return {"result": notify().result() + notify().result()}

    app = guard(flow)
    for inputs in ({}, Command(resume="first"), Command(resume="second")):
        out = app.invoke(inputs, THREAD)
    assert out["result"] == ["sent 1", "first", "sent 2", "second"]


def test_two_agents_in_one_node_keep_their_own_results_across_a_resume():
    outbox = Outbox()
    inner = create_agent(ScriptedModel(lambda request: "Done." if "sent" in request.text else SEND), [outbox.send])

    def work():
        return [answers(inner.invoke(ASK)), interrupt("ok?"), answers(inner.invoke(ASK))]

    app = one_node(work, checkpointer=InMemorySaver())
    app.invoke({}, THREAD)
    assert app.invoke(Command(resume="yes"), THREAD)["result"] == [["sent 1"], "yes", ["sent 2"]]


def test_a_tool_whose_model_is_down_stops_the_run_and_starts_again_when_it_continues(server):
    server(lambda request: Reply(drop=True) if down else "advice")
    model, down = chat_model("openai:m", max_retries=0), True

    def consult() -> str:
        """Ask another model."""
        return model.invoke("Advise.").text

    app = agent([Call("consult"), "Done."], [consult], checkpointer=InMemorySaver())
    assert stop_of(app.invoke(ASK, THREAD)).reason == "provider"
    down = False
    assert answers(app.invoke(None, THREAD)) == ["advice"]
