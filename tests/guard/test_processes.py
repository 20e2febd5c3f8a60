"""Forks and threads share nothing that they should not."""

import subprocess
import sys
import time

import pytest

from brakes.testing import Reply
from brakes.traces.finding import list_runs
from tests.agents import honest

FORKED_CALLS = """
import multiprocessing, sys
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from brakes.guard import Budget, chat_model, guard

model = ChatOpenAI(model="m") if sys.argv[1] == "ChatOpenAI" else chat_model("openai:m")
builder = StateGraph(MessagesState).add_node("talk", lambda state: {"messages": model.invoke(state["messages"])})
app = builder.add_edge(START, "talk").compile()
app = app if sys.argv[1] == "unguarded" else guard(app, Budget(seconds=10))

def ask(text):
    return app.invoke({"messages": [text]})["messages"][-1].content

for _ in range(4):
    assert ask("parent") == "parent"
    with multiprocessing.get_context("fork").Pool(4) as pool:
        texts = [f"child {number}" for number in range(12)]
        assert pool.map_async(ask, texts, 1).get(30) == texts
"""
FORKED_REVIEW = """
import asyncio, multiprocessing
from brakes.graph import graph
from tests.agents import MODEL, POLICY, case

def review(_):
    return asyncio.run(graph.ainvoke({"policy": POLICY, "case": case()}, context={"model": MODEL}))["decision"].outcome

review(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(review, range(4), 1).get(30) == ["eligible"] * 4
"""
RACE = """
import random, threading, time
from concurrent.futures import ThreadPoolExecutor
from brakes.guard import Contract, response_format

def dawdle(frame, event, _):
    if frame.f_code.co_name == "model_json_schema":
        time.sleep(random.random() / 200)
        return dawdle

threading.settrace(dawdle)
with ThreadPoolExecutor(8) as pool:
    for _ in range(30):
        class Report(Contract):
            value: int
        list(pool.map(response_format, [Report] * 8))
"""


def run(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("client", ["chat_model", "ChatOpenAI", "unguarded"])
def test_forked_processes_get_their_own_replies(server, client):
    def echo(request):
        time.sleep(request.number % 3 / 50)  # Replies that take equally long could reach the right process by luck.
        return Reply(request.body["messages"][-1]["content"])

    server(echo)
    run(FORKED_CALLS, client)


def test_a_forked_process_can_review_and_record(server, each_database):
    server(honest)
    run(FORKED_REVIEW)
    assert [each.outcome for each in list_runs()] == ["eligible"] * 5


def test_threads_may_all_be_the_first_to_ask_for_a_response_format():
    run(RACE)
