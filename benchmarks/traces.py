"""What recording costs, and how fast a large store is read. Run: python benchmarks/traces.py [RUNS]"""

import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

import brakes
from brakes import load_policy
from brakes.graph import build_graph
from brakes.guard import Budget, guard
from brakes.guard.events import RunFinished
from brakes.schemas.context import Context
from brakes.testing import BillingServer
from brakes.traces import Recorder
from brakes.traces.results import record_rows
from brakes.traces.review_recording import ReviewRecording

SAMPLE = Path(brakes.__file__).parent / "samples" / "loan"
POLICY = load_policy(SAMPLE / "policy.yaml")
LETTER = (SAMPLE / "letters" / "maya-okafor" / "application.txt").read_text()
INPUT = {"policy": POLICY, "case": {"id": "maya", "documents": [{"name": "letter", "text": LETTER}]}}
CONTEXT = {"model": "openai:gpt-6-luna"}
FIGURE = {"unit": "", "role": "answer"}
FOUND = {
    "age": ("I am 34 years old", {"value": 34, **FIGURE}),
    "annual_income": ("My annual income is $52,000.", {"value": 52000, **FIGURE}),
    "missed_payment": ("I have never missed a payment.", {"value": False}),
}


def answer(request):
    task = json.loads(request.body["messages"][-1]["content"])
    if claims := task.get("claims"):
        review = {"reason": "", "verdict": "approved", "against": []}
        return {"reviews": {each["id"]: review for each in claims}, "escalate": "no"}
    lines = task["documents"][0]["lines"].items()
    slots = {
        fact: [{"line": int(number), **said, "confidence": 0.9} for number, line in lines if words in line]
        for fact, (words, said) in FOUND.items()
    }
    return {"facts": slots, "escalate": "no"}


def serve(pipe):
    """In its own process, so that its CPU is not counted."""
    with BillingServer(answer) as server:
        pipe.send(server.url)
        pipe.recv()


def cpu(work, times):
    began = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - began) / times


def recording_cost():
    """Short alternating rounds, so that other load falls on both alike."""

    def review(graph):
        assert graph.invoke(INPUT, context=CONTEXT)["decision"].outcome == "eligible"

    on, off = build_graph(), build_graph(record=False)
    rounds = [(cpu(lambda: review(on), 20), cpu(lambda: review(off), 20)) for _ in range(41)][1:]
    extra, bare = statistics.median(a - b for a, b in rounds), statistics.median(b for _, b in rounds)
    print(f"recording a two-call review: {extra * 1e3:.2f} ms of CPU, on top of {bare * 1e3:.2f} ms")


def large_state():
    class State(TypedDict):
        lines: list[str]
        count: int

    builder = StateGraph(State).add_node("step", lambda state: state | {"count": state["count"] + 1})
    builder.add_edge(START, "step").add_conditional_edges("step", lambda state: END if state["count"] == 50 else "step")
    graph = guard(builder.compile(), Budget(), loops=False, observers=[Recorder()])
    state = {"lines": [os.urandom(50).hex() for _ in range(10_000)], "count": 0}
    before, spent = stored_bytes(), cpu(lambda: graph.invoke(state), 1)
    grown = (stored_bytes() - before) / 1e6
    print(f"50 steps that each return a 1 MB state: {grown:.2f} MB stored, {spent / 50 * 1e3:.1f} ms of CPU a step")


def stored_bytes():
    import sqlite3

    with sqlite3.connect(Path(os.environ["BRAKES_HOME"], "brakes.db")) as connection:
        return connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[
            0
        ]


def fill(runs):
    """A tenth are copies of one real two-call run, and the rest are table rows."""
    events, recorder = [], Recorder(ReviewRecording)
    build_graph(record=False, observers=[events.append]).invoke(INPUT, context=CONTEXT)
    before = stored_bytes()
    for _ in range(runs // 10):
        run_id = str(uuid.uuid4())
        for event in events:
            if isinstance(event, RunFinished):
                decision = event.output["decision"].model_copy(update={"run_id": run_id})
                event = replace(event, output={"decision": decision})
            recorder(replace(event, run_id=run_id))
    print(f"a two-call review: {(stored_bytes() - before) / (runs // 10) / 1e3:.1f} kB stored")

    case = {"id": "row", "fields": {"age": 34, "annual_income": 42_000, "missed_payment": False}}
    decision = build_graph(record=False).invoke({"policy": POLICY, "case": case})["decision"]
    content = (json.dumps(case).encode(), decision.model_dump_json().encode())
    rows = [(uuid.uuid4().hex, f"row-{number}", "eligible", None, *content) for number in range(runs - runs // 10)]
    before, began = stored_bytes(), time.process_time()
    for start in range(0, len(rows), 2_000):
        record_rows(POLICY, Context(), rows[start : start + 2_000])
    spent, grown = time.process_time() - began, stored_bytes() - before
    print(f"a table row: {spent / len(rows) * 1e6:.0f} µs of CPU, {grown / len(rows) / 1e3:.1f} kB stored")
    return run_id


def command(*arguments):
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "brakes", *arguments], check=True, capture_output=True)
    after, took = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - began
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"brakes {' '.join(arguments)}: {spent:.2f} s of CPU, {took:.2f} s")


def main(runs):
    here, there = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(there,), daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        for name in ("BRAKES_DATABASE_URL", "BRAKES_TRACES", "BRAKES_LOOKUPS", "BRAKES_WEBHOOK_URL"):
            os.environ.pop(name, None)
        os.environ.update(BRAKES_HOME=home, OPENAI_BASE_URL=here.recv(), OPENAI_API_KEY="test-key")
        recording_cost()
        large_state()
        if runs:
            run_id = fill(runs)
            stricter = Path(home, "policy.yaml")
            stricter.write_text((SAMPLE / "policy.yaml").read_text().replace("40000", "45000"))
            command("runs")
            command("runs", "--case", "row-1")
            command("show", run_id)
            command("show", run_id, "--html", f"{home}/run.html")
            command("stats")
            command("replay", run_id)
            command("replay", "--policy", str(stricter))
            command("prune", "--case", "row-1")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
