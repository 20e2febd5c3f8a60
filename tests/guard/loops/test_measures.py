"""Numbers that are named like timings, compacted conversations, and large states."""

import itertools
import random
import tracemalloc
from decimal import Decimal
from typing import TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.graph import END, START, StateGraph

from brakes.guard import Loops, guard, stop_of, usage_of
from brakes.testing import Call, ScriptedModel


def rounds(count, update):
    """One node that writes `update(round)`, with nothing else in the state to tell its rounds apart."""
    done = []

    def work(state):
        done.append(None)
        return update(len(done))

    builder = StateGraph(TypedDict("State", dict.fromkeys(update(0), object))).add_node(work).add_edge(START, "work")
    return builder.add_conditional_edges("work", lambda state: END if len(done) == count else "work").compile()


@pytest.mark.parametrize(
    "key", ["latency", "duration", "elapsed", "time", "p95_latency_ms", "uptime", "cost", "attempt", "n"]
)
@pytest.mark.parametrize("value", [lambda n: 500 * 0.8**n, lambda n: 90 - n, lambda n: 9 - 0.8**n])
@pytest.mark.parametrize("beside", [{}, {"status": "tuning"}], ids=["alone", "labelled"])
def test_a_converging_number_is_progress_whatever_its_name(key, value, beside):
    assert stop_of(guard(rounds(20, lambda n: {key: value(n), **beside})).invoke({})) is None


@pytest.mark.parametrize("key", ["latency", "uptime", "tokens", "retries", "iteration"])
@pytest.mark.parametrize("value", [lambda n: 500 * 0.8**n, lambda n: 1e6 * (1 - 0.8**n)], ids=["falls", "rises"])
def test_a_converging_number_is_progress_beside_repeated_words_too(key, value):
    warnings = []
    graph = rounds(20, lambda n: {key: value(n), "note": "It is not close enough yet."})
    assert (stop_of(guard(graph, loops=Loops(on_warning=warnings.append)).invoke({})), warnings) == (None, [])


def test_a_number_that_converged_earlier_hides_no_loop():
    graph = rounds(50, lambda n: {"status": "tuning"} | ({"latency": 500 * 0.8**n} if n < 5 else {}))
    assert stop_of(guard(graph).invoke({})).reason == "loop"


@pytest.mark.parametrize("value", [float("inf"), Decimal("NaN"), 10**400], ids=["infinite", "no number", "huge"])
def test_a_total_that_no_float_holds_is_only_data(value):
    assert stop_of(guard(rounds(50, lambda n: {"cost": value})).invoke({})).reason == "loop"


@pytest.mark.parametrize("value", [lambda n: 0.3 * n, lambda n: random.Random(n).random()], ids=["climbs", "jitters"])
def test_a_measurement_of_the_run_hides_no_loop(value):
    out = guard(rounds(50, lambda n: {"latency": value(n), "status": "waiting"})).invoke({})
    assert stop_of(out).reason == "loop"
    assert usage_of(out).steps <= 8


def test_summaries_in_ever_new_words_hide_no_loop():
    pytest.importorskip("langchain", minversion="1.1")

    def read(path: str) -> str:
        """Read a file."""
        return {"a.md": "Four hives stand here.", "b.md": "Syrup is given in March.", "c.md": "Count mites."}[path]

    paths, dice = itertools.cycle(["a.md", "b.md", "c.md"]), random.Random(0)
    summaries = ScriptedModel(lambda request: " ".join("".join(dice.choices("klmnopqrstu", k=6)) for _ in range(20)))
    compacting = SummarizationMiddleware(summaries, trigger=("messages", 7), keep=("messages", 2))
    agent = create_agent(
        ScriptedModel(lambda request: Call("read", {"path": next(paths)})), [read], middleware=[compacting]
    )
    stop = stop_of(guard(agent).invoke({"messages": [("user", "Write a digest.")]}))
    assert stop.reason in ("loop", "no_progress")
    assert stop.used.calls <= 25


@pytest.mark.parametrize("filler", ["f0", "some words "])
@pytest.mark.parametrize("shape", [str, lambda text: {"pages": [text]}, str.encode], ids=["text", "nested", "bytes"])
def test_old_values_of_a_large_state_are_not_kept(filler, shape):
    size = 4_000_000
    text = filler * (size // len(filler))

    def peak(wrap):
        app = wrap(rounds(20, lambda n: {"index": n, "blob": shape(f"{n}{text}")}))
        tracemalloc.start()
        try:
            assert app.invoke({})["index"] == 20
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(guard) < peak(lambda graph: guard(graph, loops=False)) + size
