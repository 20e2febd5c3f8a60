import sqlite3
from contextlib import closing

import pytest

from brakes import Lookup, Setup, SetupError, sqlite_lookup
from brakes.graph import build_graph, graph
from brakes.guard import Breaker
from brakes.testing import Reply
from tests.agents import MODEL, POLICY, approve, case, finding, found, honest, reviewed, task_of
from tests.receiver import receiver

QUERY = 'select missed as "Missed a payment" from history where applicant = :id'
ON_RECORD = {"age": 34, "annual_income": 50000}
FROM_BUREAU = [found(finding("missed_payment", True, "Missed a payment: yes")), reviewed(approve(1))]


def run(app, case):
    return app.invoke({"policy": POLICY, "case": case}, context={"model": MODEL})["decision"]


@pytest.fixture
def bureau(tmp_path):
    path = tmp_path / "credit bureau?.db"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("create table history (applicant, missed)")
        connection.executemany("insert into history values (?, ?)", [("a1", "yes"), ("b2", "no")])
    return path


def test_a_lookups_result_is_cited_as_evidence(server, bureau, monkeypatch):
    (bureau.parent / "lookups.yaml").write_text(
        f"lookups:\n  bureau:\n    database: {bureau.name}\n    query: {QUERY}\n"
    )
    monkeypatch.setenv("BRAKES_LOOKUPS", str(bureau.parent / "lookups.yaml"))
    billing = server(FROM_BUREAU)
    decision = run(graph, case(ON_RECORD, text=None))
    [evidence], [result] = decision.evidence, decision.lookups
    assert (decision.outcome, decision.used.tool_calls, evidence.document) == ("ineligible", 1, result.name)
    assert result.text[evidence.start : evidence.end] == evidence.quote
    assert task_of(billing.requests[0])["documents"] == [{"name": "lookup:bureau", "lines": {"1": result.text}}]


def test_a_case_id_stays_text_in_the_query(bureau):
    app = build_graph(Setup(lookups=[sqlite_lookup("bureau", bureau, QUERY)]))
    decision = run(app, {"id": "x' or '1'='1", "fields": ON_RECORD})
    assert (decision.outcome, decision.lookups) == ("needs_input", ())


def test_a_lookup_cannot_write_and_a_bad_query_fails_at_once(bureau):
    with pytest.raises(SetupError, match="no such column: mised"):
        sqlite_lookup("bureau", bureau, "select mised from history")
    app = build_graph(Setup(lookups=[sqlite_lookup("bureau", bureau, "delete from history")]))
    assert run(app, case(ON_RECORD)).stop.reason == "tool"
    with closing(sqlite3.connect(bureau)) as connection:
        assert connection.execute("select count(*) from history").fetchone() == (2,)


def test_a_lookup_runs_only_for_a_needed_fact_and_retries_within_the_budget(server):
    answers = iter([TimeoutError(), "Missed a payment: yes"])

    def flaky(case):
        if isinstance(answer := next(answers), Exception):
            raise answer
        return answer

    server(FROM_BUREAU)
    lookups = [Lookup("bureau", flaky, ["missed_payment"]), Lookup("register", lambda case: "Age: 3", ["age"])]
    decision = run(build_graph(Setup(lookups=lookups)), case(ON_RECORD, text=None))
    assert (decision.outcome, decision.used.tool_calls, len(decision.lookups)) == ("ineligible", 2, 1)


def test_an_escalation_is_posted_once_with_no_case_text(server):
    server([Reply(refusal="No."), Reply(refusal="No."), *FROM_BUREAU])
    with receiver() as webhook:
        app = build_graph(Setup(webhook=webhook.url + "/secret"))
        first, again = run(app, case()), run(app, case())
        run(app, case({"age": 3}))
    [post] = webhook.posts
    assert (post.body["id"], post.body["run_id"], post.body["stop"]["reason"]) == ("a1", first.run_id, "refused")
    assert "brother" not in str(post.body)
    assert again.notes == (f"The escalation was posted to the webhook by run {first.run_id}.",)


@pytest.mark.parametrize(("status", "posts", "note"), [(None, 1, "unknown"), (500, 1, "unknown"), (404, 2, "HTTP 404")])
def test_a_post_is_repeated_only_if_it_surely_had_no_effect(server, status, posts, note):
    server(Reply(refusal="No."))
    with receiver(status) as webhook:
        app = build_graph(Setup(webhook=webhook.url + "/secret"))
        first, _ = run(app, case()), run(app, case())
    assert (first.outcome, len(webhook.posts)) == ("escalated", posts)
    assert note in first.notes[0]
    assert "secret" not in first.model_dump_json()


def test_an_agent_that_keeps_breaking_its_contract_is_cut_off_across_cases(server):
    billing = server(lambda request: "junk" if request.number <= 4 else honest(request))
    app = build_graph(Setup(breaker=Breaker(failures=4, cooldown=600)))
    assert [run(app, case()).stop.reason for _ in range(3)] == ["contract", "breaker", "breaker"]
    assert billing.bill.requests == 4
