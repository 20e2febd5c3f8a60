"""Workers, on a real Postgres."""

import json
import signal
from collections import Counter
from decimal import Decimal
from threading import Event

import psycopg
import pytest

from brakes import Case, SetupError
from brakes.batch import review_cases
from brakes.batch.workers.queue import SCHEMA
from brakes.connectors.lookups import Lookup
from brakes.nodes.support.setup import Setup
from brakes.testing import Reply
from tests.agents import case, finding, found, honest, task_of, trusting
from tests.batch.helpers import CONTEXT, LOAN, case_of, letters, true_price, wait_until, write_batch
from tests.graph.test_households import POLICY as HOUSEHOLD


def query(postgres, sql):
    with psycopg.connect(postgres.url) as connection:
        return connection.execute(sql).fetchall()


def is_ready(worker):
    assert worker.poll() is None, worker.said()
    return "is ready" in worker.said()


def test_a_killed_worker_and_a_crashed_database_lose_nothing_and_pass_no_cap(server, postgres, processes, tmp_path):
    hold, release = Event(), Event()

    def reply(request):
        if hold.is_set():
            release.wait(120)
        # Most letters answer nothing, which takes one call where the others take two.
        agent = honest if "claims" in task_of(request) or case_of(request).endswith("0") else found()
        # Dear enough that the cap has room for the worst case of every worker's calls at once.
        return Reply(json.dumps(agent(request)), output_tokens=300)

    billing, cases = server(reply, price=true_price()), letters(2_000)
    workers = [processes.start("worker") for _ in range(3)]
    samples = list(review_cases(LOAN, letters(2_010)[-10:], CONTEXT))
    sampled = billing.bill.usd
    cap = sampled * 180  # nine tenths of what the batch needs
    assert Counter(each.outcome for each in samples) == {"eligible": 1, "needs_input": 9}
    wait_until(lambda: all(map(is_ready, workers)))

    command = write_batch(tmp_path, cases)
    review = processes.start(*command, "--batch-usd", str(cap))
    wait_until(lambda: billing.bill.requests > 300)
    hold.set()
    wait_until(lambda: billing.in_flight == 3 * 8)  # so the worker dies with a full hand of calls that are billed
    workers[0].kill()
    release.set()
    wait_until(lambda: billing.bill.requests > 1_000)
    postgres.restart("immediate")

    assert review.wait(480) == 3, review.said()
    results = review.results()
    assert [each["id"] for each in results] == [each["id"] for each in cases]
    # The dead worker's calls stay charged at their worst case, so the bill ends well short of the cap.
    assert cap / 2 < billing.bill.usd - sampled <= cap
    assert {each["stop"]["reason"] for each in results if each["stop"]} == {"ledger"}
    assert any("Taking over" in worker.said() for worker in workers[1:])

    finished = {each["run_id"] for each in results if not each["stop"]}
    rest = processes.run(*command, "--batch-usd", str(cap * 2))
    assert rest.returncode == 0, rest.said()
    results = rest.results()
    assert [each["outcome"] for each in results] == (["eligible"] + ["needs_input"] * 9) * 200
    assert finished <= {each["run_id"] for each in results}
    stored = query(postgres, "SELECT id FROM brakes_results JOIN brakes_runs ON id = run_id")
    assert sorted(id for [id] in stored) == sorted([each["run_id"] for each in results] + [s.run_id for s in samples])
    assert query(postgres, f"SELECT 1 FROM {SCHEMA}.workflow_status") == []


def test_a_batch_waits_for_a_worker_which_finishes_its_cases_before_it_stops(server, postgres, processes, tmp_path):
    release = Event()
    billing = server(lambda request: release.wait(120) and honest(request))
    command = write_batch(tmp_path, [*letters(2), {"id": "free", "fields": {"age": 17}}])
    withdrawn = processes.start(*command)
    wait_until(lambda: "Waiting for a worker" in withdrawn.said())
    withdrawn.send_signal(signal.SIGINT)
    assert withdrawn.wait(60) == 130
    assert query(postgres, f"SELECT 1 FROM {SCHEMA}.workflow_status") == []

    killed, worker = processes.start(*command), processes.start("worker")
    wait_until(lambda: billing.in_flight == 2)
    killed.kill()
    resumed = processes.start(*command)
    worker.terminate()
    wait_until(lambda: "Finishing" in worker.said())
    release.set()
    assert (worker.wait(60), resumed.wait(60)) == (0, 0)
    assert [each["outcome"] for each in resumed.results()] == ["eligible", "eligible", "ineligible"]
    assert billing.bill.requests == 4
    assert query(postgres, "SELECT 1 FROM brakes_workers") == []


def test_what_goes_wrong_on_a_worker_reaches_the_batch(server, postgres, processes):
    server(lambda request: Reply(status=401) if case_of(request) == "c1" else honest(request))
    processes.start("worker")
    with pytest.raises(SetupError, match=r"worker .*: it has the lookups \[\] and the batch has \['bureau'\]"):
        setup = Setup(lookups=[Lookup("bureau", lambda case: None)])
        list(review_cases(LOAN, letters(1), CONTEXT, setup=setup, workers=True))
    with pytest.raises(SetupError, match=r"worker .*OPENAI_API_KEY"):
        list(review_cases(LOAN, letters(2), CONTEXT, workers=True))

    # As JSON, this amount is text that could be read two ways.
    exact = Case.model_validate(letters(1)[0] | {"fields": {"Annual Income": Decimal("41.234") * 1000, "age": 30}})
    [decision] = review_cases(LOAN, [exact], CONTEXT, workers=True)
    assert (decision.outcome, str(decision.facts[0].value)) == ("eligible", "41234.000")


def test_a_worker_gets_a_cases_answers(server, postgres, processes, tmp_path):
    server(honest)
    processes.start("worker")
    command = write_batch(tmp_path, [letters(1)[0] | {"fields": {"annual_income": None}}])
    processes.run(*command)
    processes.run("answer", "c0", "annual_income=39999.125", "--decimal-mark", ".")
    [decision] = processes.run(*command, "--fresh").results()
    assert {"fact": "annual_income", "type": "money", "value": "39999.125", "source": "person"} in decision["facts"]
    assert decision["outcome"] == "ineligible"


def test_a_worker_gets_the_items_of_a_list(server, postgres, processes, tmp_path):
    server(trusting(finding("members.2.income", 1500, "I am Ana")))
    processes.start("worker")
    members = [{"age": 2, "income": 1.125}, {"name": "Ana", "age": 34}]
    command = write_batch(tmp_path, [case({"members": members}, "I am Ana, and I earn £1,500.")])
    (tmp_path / "policy.yaml").write_text(json.dumps(HOUSEHOLD))
    [decision] = processes.run(*command).results()
    assert (decision["outcome"], decision["values"]["total"]) == ("eligible", "1501.125")


def test_a_worker_needs_postgres(processes):
    worker = processes.run("worker")
    assert (worker.returncode, worker.said().count("\n")) == (2, 1)
    assert "set BRAKES_DATABASE_URL=postgresql://" in worker.said()


def test_local_uses_postgres_for_storage_alone(server, postgres, processes, tmp_path):
    server(honest)
    review = processes.run(*write_batch(tmp_path, letters(1)), "--local")
    assert query(postgres, "SELECT run_id FROM brakes_results") == [(review.results()[0]["run_id"],)]
