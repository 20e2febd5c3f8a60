import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from brakes import InputError
from brakes.graph import graph
from brakes.schemas.context import Context
from brakes.schemas.policy import Policy
from brakes.testing import Reply
from brakes.traces import load_review, load_run
from brakes.traces.results import find_results, keep_result, record_rows
from tests.agents import AGE, MODEL, POLICY, case, found, honest, review
from tests.traces.helpers import ON_RECORD, brakes, chain, lines

ROOT = Path(__file__).parents[2]
PRELUDE = "import os, sys\nfrom tests.agents import *\nfrom tests.traces.helpers import *\n"


def python(source):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + source], cwd=ROOT, stdout=-1, stderr=-1, text=True)


def database():
    return closing(sqlite3.connect(Path(os.environ["BRAKES_HOME"], "brakes.db"), isolation_level=None))


@pytest.mark.parametrize("how", ["invoke", "ainvoke", "stream", "invoke in a notebook"])
def test_a_run_is_on_disk_when_it_returns(how):
    inputs = {"policy": POLICY, "case": case(ON_RECORD)}

    async def in_a_loop():
        await graph.ainvoke(inputs) if how == "ainvoke" else graph.invoke(inputs)

    for count in (1, 2, 3):
        list(getattr(graph, how)(inputs)) if how in ("invoke", "stream") else asyncio.run(in_a_loop())
        with database() as other:
            assert other.execute("SELECT outcome FROM brakes_runs").fetchall() == [("eligible",)] * count


@pytest.mark.skipif(os.name != "posix", reason="File modes are POSIX.")
def test_only_the_owner_can_read_the_store_or_a_page(tmp_path, monkeypatch):
    monkeypatch.setenv("BRAKES_HOME", str(tmp_path / "new"))
    review(case(ON_RECORD))
    review(case(ON_RECORD))
    brakes("show", "--html", tmp_path / "run.html")

    paths = list(tmp_path.rglob("*"))
    assert len(paths) >= 4
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_a_reply_that_was_paid_for_survives_kill_9(server):
    def answer(request):
        if request.number == 4:
            child.kill()
        return honest(request)

    server(answer)
    child = python("review(case())\nreview(case())")
    assert child.communicate() and child.returncode == -signal.SIGKILL

    assert [row["outcome"] for row in lines("runs")] == ["unfinished", "eligible"]
    run = load_run("last")
    assert '"value": 48000' in run.steps[0].said
    assert run.summary.endswith("it is still running, or its process died.")
    assert run.used.calls == 1
    assert "My brother" in run.to_html()


def test_each_step_of_your_own_graph_survives_kill_9():
    child = python(
        "def first(state): return {'count': 1}\n"
        "def second(state): os.kill(os.getpid(), 9)\n"
        "chain(first).invoke({'count': 0})\n"
        "chain(first, second).invoke({'count': 0})"
    )
    child.communicate()

    steps = load_run("last").steps
    assert [(step.node, step.status, step.update) for step in steps] == [
        ("first", "ok", {"count": 1}),
        ("second", "unfinished", None),
    ]


def test_a_run_in_progress_can_be_watched(server):
    seen = threading.Event()
    server(lambda request: seen.wait(60) and found()(request))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(review, case())
        while not lines("runs"):
            time.sleep(0.02)
        summary = load_run("last").summary
        seen.set()

    assert summary.startswith("Unfinished")
    assert load_run("last").decision == running.result()


def test_processes_threads_and_forks_share_one_store(each_database):
    source = """
import warnings
from concurrent.futures import ThreadPoolExecutor
warnings.filterwarnings("ignore", ".*use of fork")  # Python's own notice, since 3.12, about the fork under test
review(case(ON_RECORD))
child = os.fork()
with ThreadPoolExecutor(4) as pool:
    list(pool.map(review, [case(ON_RECORD)] * 12))
os.wait() if child else os._exit(0)
"""
    children = [python(source) for _ in range(2)]
    assert [child.communicate()[1] for child in children] == ["", ""]

    rows = lines("runs", "-n", 0)
    assert [row["outcome"] for row in rows] == ["eligible"] * 50
    assert {len(load_run(row["run_id"]).steps) for row in rows} == {2}


def test_a_locked_store_holds_up_neither_an_event_loop_nor_a_deadline(server):
    server([found(AGE), Reply(hang=True)])
    review(case(ON_RECORD))

    async def main():
        context = {"model": MODEL, "budget": {"seconds": 3}}
        with database() as other:
            other.execute("BEGIN IMMEDIATE")
            # The lock is let go only once the last step has run, which a blocked loop or run would never reach.
            async for update in graph.astream({"policy": POLICY, "case": case()}, context=context):
                if "finisher" in update:
                    other.execute("ROLLBACK")

    asyncio.run(main())

    run = load_run("last")
    assert (run.stop.reason, run.caveats) == ("seconds", [])
    assert run.used.seconds < 20


def test_a_run_goes_on_past_a_locked_store_and_loses_nothing():
    review(case(ON_RECORD))
    other = sqlite3.connect(Path(os.environ["BRAKES_HOME"], "brakes.db"), isolation_level=None, check_same_thread=False)

    def lock(state):
        other.execute("BEGIN IMMEDIATE")

    def unlock(state):
        other.close()

    chain(lock, unlock).invoke({"count": 0})

    run = load_run("last")
    assert ([step.status for step in run.steps], run.caveats) == (["ok", "ok"], [])


def test_a_full_disk_is_reported_and_the_gap_is_marked():
    child = python("""
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
def fill(state):
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, -1))
    return {"count": 1}
def free(state):
    from brakes.traces.writer import writer
    writer.flush(60)
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    return {"count": 2}
review(case(ON_RECORD))
print(chain(fill, free).invoke({"count": 0})["count"])
""")
    out, warning = child.communicate()

    run = load_run("last")
    assert out == "2\n"
    assert f"The trace of run {run.id} is incomplete" in warning
    assert "free space" in warning
    assert run.outcome == "finished"
    assert "Part of this trace could not be written" in brakes("show").stdout


def test_a_store_that_cannot_be_made_costs_a_warning_and_not_the_result(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BRAKES_HOME", str(tmp_path / "file" / "home"))

    assert review(case(ON_RECORD)).outcome == "eligible"
    [warning] = caplog.messages
    assert "is incomplete" in warning
    assert "Set BRAKES_HOME" in warning


def test_a_run_is_recorded_through_a_restart_of_postgres(postgres):
    def crash(state):
        postgres.restart("immediate")
        return {"count": 1}

    review(case(ON_RECORD))
    chain(crash).invoke({"count": 0})

    assert (load_run("last").steps[0].update, load_run("last").caveats) == ({"count": 1}, [])


def test_a_store_of_a_later_format_is_refused():
    review(case(ON_RECORD))
    with database() as other:
        other.execute("UPDATE brakes_versions SET version = 99 WHERE component = 'traces'")

    done = subprocess.run([sys.executable, "-m", "brakes", "runs"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "format 99" in done.stderr


def test_a_store_of_the_first_format_opens():
    with database() as other:
        other.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))

    assert load_run("last").summary.startswith("Validator rejected annual_income under V2")
    assert "<mark" in load_run("last").to_html()
    assert load_review("last").decision.outcome == "escalated"
    assert review(case(ON_RECORD)).run_id == load_run("last").id


def test_table_rows_are_stored_once_and_read_like_runs(each_database):
    decision = review(case(ON_RECORD, text="")).model_copy(update={"run_id": "row-1"})
    content = b'{"id": "a1", "fields": {"age": "34", "annual_income": "48000", "missed_payment": false}}'
    row = ("row-1", "a1", "eligible", None, content, decision.model_dump_json().encode())
    for _ in range(2):
        record_rows(Policy(**POLICY), Context(), [row])

    assert len(lines("runs")) == 2
    assert load_review("row-1").decision == decision
    assert load_run("row-1").caveats == []
    assert brakes("show", "row-1").stdout.startswith("Eligible on the facts on record: adult, earns_enough and good")
    assert lines("replay", "row-1")[0]["result"] == "same"


def test_a_key_has_one_result_until_it_is_replaced_or_pruned(each_database):
    first, second = review(case(ON_RECORD)), review(case(ON_RECORD))

    def kept():
        return {key: first.model_validate_json(each.decision) for key, each in find_results(["other", "key"]).items()}

    keep_result("key", first)
    keep_result("key", second)
    keep_result("key", second, replaces="another run")
    assert kept() == {"key": first}
    keep_result("key", second, replaces=first.run_id)
    assert kept() == {"key": second}
    brakes("prune", "--case", "a1")
    assert kept() == {}
    keep_result("key", first)
    assert kept() == {"key": first}


def test_without_payloads_a_result_is_kept_only_if_it_is_required(monkeypatch):
    monkeypatch.setenv("BRAKES_TRACES", "no-payloads")
    decision = review(case(ON_RECORD))
    keep_result("optional", decision)
    keep_result("required", decision, required=True)

    assert list(find_results(["optional", "required"])) == ["required"]
    with pytest.raises(InputError, match="no-payloads"):
        load_review("last")
