import asyncio
import gc
import logging
import operator
import pickle
import weakref
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import CachePolicy, Command, RetryPolicy
from pydantic import BaseModel

from brakes import SetupError
from brakes.guard import (
    Budget,
    Loops,
    Stopped,
    StoppedError,
    chat_model,
    current_meter,
    guard,
    loop_warning,
    run_id_of,
    stop_of,
    usage_of,
)
from brakes.testing import Call, ScriptedModel
from tests.guard.graphs import Notes, asking, chain, every_way, fan_out, forever, note, sync_and_async

THREAD = {"configurable": {"thread_id": "1"}}


def counting(state):
    return {"notes": [len(state["notes"])]}


@sync_and_async
def test_a_run_within_budget_returns_exactly_the_graphs_state(run):
    graph = chain(note(1), note(2))
    out = run(guard(graph), {"notes": []})
    assert out == graph.invoke({"notes": []})
    assert stop_of(out) is None
    assert (usage_of(out).steps, usage_of(out).depth) == (2, 1)


@every_way
def test_the_steps_cap_returns_the_state_so_far_with_no_noise(run, caplog):
    with caplog.at_level(logging.WARNING):
        out = run(guard(forever(counting), Budget(steps=3)), {"notes": []})
    stop = stop_of(out)
    assert out == {"notes": [0, 1, 2], "__stop__": stop.model_dump(mode="json")}
    assert (stop.reason, stop.node, stop.used.steps, stop.allowed.steps) == ("steps", "work", 3, 3)
    assert str(stop) == "Stopped at the limit of steps=3."
    assert not caplog.records


def test_using_the_whole_budget_is_a_success_and_needing_one_more_step_is_not():
    graph = chain(note(1), note(2))
    assert stop_of(guard(graph, Budget(steps=2)).invoke({})) is None
    assert stop_of(guard(graph, Budget(steps=1)).invoke({})).node == "b"
    assert guard(graph, Budget(steps=0)).invoke({"notes": ["given"]})["notes"] == ["given"]


def test_a_loop_of_cached_nodes_is_stopped_too():
    builder = StateGraph(Notes).add_node("work", lambda state: {"item": 1}, cache_policy=CachePolicy())
    graph = builder.add_edge(START, "work").add_edge("work", "work").compile(cache=InMemoryCache())
    assert stop_of(guard(graph, Budget(steps=5)).invoke({})).reason == "steps"


@sync_and_async
def test_each_retry_of_a_node_is_a_step(run):
    tries = []
    policy = RetryPolicy(initial_interval=0, jitter=False, max_attempts=50, retry_on=Exception)
    out = run(guard(chain(lambda state: tries.append(1) or 1 / 0, retry_policy=policy), Budget(steps=3)), {})
    assert (stop_of(out).reason, len(tries)) == ("steps", 3)


def test_a_graph_that_a_node_leaves_running_in_the_background_still_works():
    async def main():
        background, go = [], asyncio.Event()

        async def later():
            await go.wait()
            return await chain(note("remembered")).ainvoke({})

        async def spawn(state):
            background.append(asyncio.create_task(later()))

        await guard(chain(spawn)).ainvoke({})
        go.set()
        return await background[0]

    assert asyncio.run(main()) == {"notes": ["remembered"]}


def test_findings_are_kept_when_the_calls_run_out(server):
    billing = server(["first finding", "second finding", "third finding"])
    out = guard(forever(asking(chat_model("openai:gpt-6-luna"))), Budget(calls=2)).invoke({})
    assert out["notes"] == ["first finding", "second finding"]
    stop = stop_of(out)
    assert (stop.reason, stop.used.calls, stop.used.tokens) == ("calls", 2, billing.bill.tokens)


@sync_and_async
def test_a_stop_in_a_fan_out_keeps_the_branches_that_finished(run, server, caplog):
    billing = server("found")
    out = run(guard(fan_out(asking(chat_model("openai:m")), 20), Budget(calls=5)), {})
    assert out["notes"] == ["found"] * 5
    assert billing.bill.requests == 5
    assert "__interrupt__" not in out
    assert not caplog.records


def test_steps_that_were_let_in_finish_their_work(server):
    server("found")
    out = guard(fan_out(asking(chat_model("openai:m")), 9), Budget(steps=4)).invoke({})
    assert (out["notes"], stop_of(out).reason) == (["found"] * 4, "steps")


@pytest.mark.parametrize("catches", [Exception, BaseException])
def test_a_node_cannot_swallow_the_stop(catches):
    model = ScriptedModel()

    def stubborn(state):
        for _ in range(5):
            try:  # noqa: SIM105
                model.invoke("hi")
            except catches:
                pass
        return {"notes": ["all is well"]}

    out = guard(chain(stubborn), Budget(calls=2)).invoke({})
    assert stop_of(out).reason == "calls"
    assert len(model.requests) == 2
    assert out["notes"] == ([] if catches is Exception else ["all is well"])


def test_a_stop_gets_out_of_a_task_group():
    model = ScriptedModel()

    async def grouped(state):
        async with asyncio.TaskGroup() as group:
            for _ in range(3):
                group.create_task(model.ainvoke("hi"))

    assert stop_of(asyncio.run(guard(chain(grouped), Budget(calls=1)).ainvoke({}))).reason == "calls"


@every_way
def test_raising_is_an_option(run):
    with pytest.raises(StoppedError, match="steps=2") as raised:
        run(guard(forever(counting), Budget(steps=2), raises=True), {"notes": []})
    assert raised.value.state["notes"] == [0, 1]
    assert raised.value.stop.reason == "steps"


@every_way
def test_a_graph_that_ends_short_of_its_goal_is_stopped(run):
    graph = chain(note("sorry"))
    assert stop_of(run(guard(graph, done=lambda state: "answer" in state["notes"]), {})).reason == "goal"
    assert stop_of(run(guard(graph, done=lambda state: "sorry" in state["notes"]), {})) is None


@every_way
def test_a_nodes_own_error_passes_through(run):
    with pytest.raises(ZeroDivisionError):
        run(guard(chain(lambda state: 1 / 0)), {})


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("subgraphs", [False, True])
@pytest.mark.parametrize("mode", ["values", "updates", "custom", "messages", ["updates", "messages"]], ids=str)
def test_every_kind_of_stream_ends_with_the_stop(mode, subgraphs, version):
    app = guard(forever(counting), Budget(steps=2))
    *before, last = app.stream({"notes": []}, stream_mode=mode, subgraphs=subgraphs, version=version)
    assert stop_of(last).reason == "steps"
    assert not any(map(stop_of, before))
    assert "__interrupt__" not in str(before)
    if before and not isinstance(last, dict):
        assert len(last) == len(before[0])


def test_the_result_is_a_compiled_graph_that_stays_guarded():
    graph = forever(counting)
    app = guard(graph, Budget(steps=2))
    assert isinstance(app, CompiledStateGraph)
    assert app.get_graph().draw_mermaid() == graph.get_graph().draw_mermaid()
    for copy in (app.with_config(tags=["x"]), app.copy({"checkpointer": InMemorySaver()})):
        assert stop_of(copy.invoke({"notes": []}, THREAD)).used.steps == 2
    outs = app.batch([{"notes": []}] * 3)
    assert [out["notes"] for out in outs] == [[0, 1]] * 3
    assert len(set(map(run_id_of, outs))) == 3
    assert stop_of(app.invoke({"notes": []}, version="v2")).reason == "steps"
    assert stop_of(pickle.loads(pickle.dumps(outs[0]))).reason == "steps"


def test_the_original_graph_and_code_outside_a_run_are_untouched():
    graph = forever(counting, until=lambda state: len(state["notes"]) == 5)
    for _ in guard(graph, Budget(steps=2)).stream({"notes": []}):
        assert current_meter() is None
    assert graph.invoke({"notes": []}) == {"notes": [0, 1, 2, 3, 4]}


def test_a_finished_run_lets_go_of_its_state():
    class Document:
        pass

    given = Document()
    kept = weakref.ref(given)
    gc.disable()
    try:
        guard(chain(chain(note(1)), note(2)), finisher="b").invoke({"item": given})
        del given
        assert kept() is None
    finally:
        gc.enable()


def test_the_budget_can_come_from_the_context():
    app = guard(forever(counting), lambda context: Budget(steps=context["steps"]))
    assert app.invoke({"notes": []}, context={"steps": 3})["notes"] == [0, 1, 2]


def test_the_run_id_is_the_callers_and_goes_with_each_request(server):
    billing = server()
    out = guard(chain(asking(chat_model("openai:m")))).invoke({}, {"metadata": {"run_id": "mine"}})
    headers = {name.lower(): value for name, value in billing.requests[0].headers.items()}
    assert run_id_of(out) == headers["x-brakes-run-id"] == "mine"


@sync_and_async
def test_create_agent_is_held_to_its_tool_calls(run):
    pages = []

    @tool
    def read(page: int) -> str:
        """Read a page."""
        pages.append(page)
        return f"text of page {page}"

    model = ScriptedModel(lambda request: Call("read", {"page": request.number}))
    out = run(guard(create_agent(model, [read]), Budget(tool_calls=3)), {"messages": [("user", "go")]})
    assert (stop_of(out).reason, len(pages)) == ("tool_calls", 3)


def test_the_functional_api_is_guarded():
    ran = []

    @task
    def work(number):
        ran.append(number)

    @entrypoint()
    def main(count):
        for number in range(count):
            work(number).result()
        return "finished"

    assert guard(main).invoke(2) == "finished"
    ran.clear()
    assert stop_of(guard(main, Budget(steps=4)).invoke(100)).reason == "steps"
    assert ran == [0, 1, 2]


def test_bad_arguments_are_named():
    with pytest.raises(SetupError, match=r"compile\(\)"):
        guard(StateGraph(Notes))
    with pytest.raises(SetupError, match="takes a Budget"):
        guard(chain(note(1)), {"calls": 1})
    with pytest.raises(SetupError, match="not a node"):
        guard(chain(note(1)), finisher="missing")
    with pytest.raises(SetupError, match=r"'ntoes' is not a key.*notes"):
        guard(chain(note(1)), loops=Loops(progress=["ntoes"]))


class TestLoops:
    def test_a_rejected_draft_that_never_changes_is_stopped_early_and_kept(self):
        class Review(Notes):
            draft: str
            objection: str

        builder = StateGraph(Review).add_edge(START, "writer").add_edge("writer", "validator")
        builder.add_node("writer", lambda state: {"draft": "the same draft"})
        builder.add_node("validator", lambda state: {"objection": "too short"}).add_edge("validator", "writer")
        out = guard(builder.compile()).invoke({})
        stop = stop_of(out)
        assert (out["draft"], out["objection"], stop.reason) == ("the same draft", "too short", "loop")
        assert {"writer", "validator"} == set(stop.loop.shape.split(" -> "))
        assert stop.used.steps <= 8

    def test_a_warning_comes_first_as_an_event_and_a_graph_can_act_on_it(self):
        graph = forever(lambda state: {"item": 1})
        *warnings, last = guard(graph).stream({}, stream_mode="custom")
        assert [chunk["loop_warning"].reason for chunk in warnings] == [stop_of(last).reason] == ["loop"]
        heedful = forever(lambda state: {"item": 1}, until=lambda state: loop_warning())
        assert stop_of(guard(heedful).invoke({})) is None

    def test_work_that_is_always_new_is_ended_by_the_budget(self):
        model = ScriptedModel(lambda request: f"line {request.number * 37} of module_{request.number}.py")
        assert stop_of(guard(forever(asking(model)), Budget(calls=30)).invoke({})).reason == "calls"


class TestInvalidUpdates:
    class Typed(BaseModel):
        names: list[str] = []
        log: Annotated[list[str], operator.add] = []

    def mutating(state):
        state.names.append(None)
        return state

    @pytest.mark.parametrize(
        ("node", "field"),
        [
            (lambda state: {"names": ["kept", None]}, "names[1]"),
            (mutating, "names[1]"),
            (lambda state: Command(update={"log": [None]}), "log[0]"),
        ],
    )
    def test_an_invalid_update_stops_at_its_node_and_is_never_saved(self, node, field):
        builder = StateGraph(self.Typed).add_node("last", node).add_edge(START, "last")
        app = guard(builder.compile(InMemorySaver()))
        out = app.invoke({"names": ["kept"]}, THREAD)
        assert str(stop_of(out)) == f"Node 'last' wrote an invalid value to {field} (string_type)."
        assert out["names"] == app.get_state(THREAD).values["names"] == ["kept"]
        assert len(list(app.get_state_history(THREAD))) == 2


class TestFinisher:
    def graph(self, work, finish=None, heeds=True):
        def careful(state):
            try:
                return {} if current_meter().stop else work(state)
            except Stopped:
                return {}

        builder = StateGraph(Notes).add_node("work", careful).add_edge(START, "work").add_edge("finish", END)
        builder.add_node("finish", finish or (lambda state: {"notes": [f"partial: {current_meter().stop.reason}"]}))
        builder.add_conditional_edges("work", lambda _: "work" if current_meter().may_step() or not heeds else "finish")
        return builder.compile()

    @every_way
    @pytest.mark.parametrize("limit", ["steps", "calls"])
    def test_a_stop_goes_through_the_finisher(self, run, limit):
        graph = self.graph(asking(ScriptedModel(["one", "two"])).invoke)
        out = run(guard(graph, Budget(**{limit: 2}), finisher="finish"), {})
        assert out["notes"] == ["one", "two", f"partial: {limit}"]
        assert getattr(stop_of(out).used, limit) == 2

    def test_the_finisher_may_run_a_tool_but_not_a_model(self):
        model, posted = ScriptedModel(), []

        @tool
        def post(text: str) -> None:
            """Post an escalation."""
            posted.append(text)

        def finish(state):
            post.invoke({"text": "help"})
            model.invoke("one last answer")

        out = guard(self.graph(counting, finish), Budget(seconds=0, tool_calls=0), finisher="finish").invoke({})
        assert (stop_of(out).reason, posted, model.requests) == ("seconds", ["help"], [])

    def test_a_graph_that_ignores_the_stop_is_interrupted(self):
        out = guard(self.graph(counting, heeds=False), Budget(steps=2), finisher="finish").invoke({"notes": []})
        assert (out["notes"], stop_of(out).used.steps) == ([0, 1], 2)
