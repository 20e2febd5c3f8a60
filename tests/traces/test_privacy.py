import json
import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from pydantic import BaseModel, SecretStr

from brakes import SetupError
from brakes.batch import review_cases
from brakes.guard import chat_model
from brakes.schemas.policy import Policy
from brakes.testing import Reply
from brakes.traces import load_review, load_run
from tests.agents import LETTER, MODEL, POLICY, case, honest, review
from tests.receiver import receiver
from tests.traces.helpers import DRIFTED, ON_RECORD, STUBBORN, brakes, chain, lines, on_disk

KEY = "hunter2-Hunter2"


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_a_server_echoes_is_not_stored(server, monkeypatch, status):
    server(Reply(status=status, body=json.dumps({"error": {"message": f"Bad key {KEY}."}}).encode()))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with suppress(SetupError):
        review(case(), budget={"calls": 1})

    assert "Bad key" in load_run("last").steps[0].calls[0].reply
    assert KEY.encode() not in on_disk()


def test_a_key_that_was_passed_as_an_argument_is_not_stored(server):
    server(Reply(status=400, body=json.dumps({"error": {"message": f"Bad key {KEY}."}}).encode()))

    def ask(state):
        chat_model(MODEL, api_key=KEY).invoke("hi")

    chain(ask).invoke({"count": 0})

    assert 'HTTP 400 {"error": {"message": "Bad key' in brakes("show").stdout
    assert KEY.encode() not in on_disk()


def test_keys_in_a_state_or_an_error_are_not_stored(monkeypatch):
    class Settings(BaseModel):
        password: SecretStr

    shaped, token = "sk-proj-" + "aB3" * 12, "ghp_0123456789abcdef"
    monkeypatch.setenv("GITHUB_TOKEN", token)

    def fail(state):
        raise ValueError(f"sent\n{shaped} and Bearer {'t0k' * 9}")

    with pytest.raises(ValueError, match="sent"):
        chain(fail).invoke({"value": [token, Settings(password=KEY)]})

    assert "ValueError: sent" in load_run("last").summary
    assert [key for key in (shaped, token, KEY, "t0k" * 9) if key.encode() in on_disk()] == []


def test_the_secret_in_a_webhook_url_is_not_stored(server, monkeypatch):
    server(Reply(refusal="No."))
    with receiver(*[500] * 9) as webhook:
        monkeypatch.setenv("BRAKES_WEBHOOK_URL", f"{webhook.url}/hooks/{KEY}")
        review(case())

    assert webhook.posts
    assert load_run("last").outcome == "escalated"
    assert KEY.encode() not in on_disk()


def test_words_that_only_look_like_keys_are_left_alone(server, monkeypatch):
    server(honest)
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    monkeypatch.setenv("SORT_KEY", "annual_income")
    text = f"{LETTER} Ask anything about task-0123456789012345678901 or sk-2024-000017."
    decision = review(case(text=text))

    assert (load_review("last").case.documents[0].text, load_review("last").decision) == (text, decision)


def test_evidence_keeps_its_place_behind_a_masked_key(server):
    server(honest)
    review(case(text=f"My key is sk-{'aB3' * 12}. {LETTER}"))

    assert lines("replay", "last")[0]["result"] == "same"


def test_without_payloads_no_text_is_stored_and_the_run_is_still_explained(server, monkeypatch):
    monkeypatch.setenv("BRAKES_TRACES", "no-payloads")
    server([DRIFTED, *STUBBORN])
    cases = [case(), {"id": "row", "fields": ON_RECORD | {"name": "Wilhelmina"}}]
    list(review_cases(Policy(**POLICY), cases, {"model": MODEL}))

    stored = on_disk()
    assert [
        text for text in ("brother", "= 90000", "someone else", "34 years", "Wilhelmina") if text.encode() in stored
    ] == []
    [row] = lines("runs", "--case", "a1")
    shown = brakes("show", row["run_id"]).stdout
    assert shown.startswith(
        "Validator rejected annual_income under V2 on attempt 2 of 3; stopped: the same answer came"
    )
    assert "No text was recorded" in load_run(row["run_id"]).to_html()
    assert lines("stats")[0]["outcomes"] == {"eligible": 1, "escalated": 1}
    assert "no-payloads" in brakes("replay", row["run_id"], code=2).stderr


def test_pruning_a_case_removes_its_text_from_the_disk(server):
    server(honest)
    cases = [case(text=f"{LETTER} Signed, person-{number}.") | {"id": f"c{number}"} for number in range(12)]
    cases.append({"id": "c5x", "fields": ON_RECORD | {"name": "person-row"}})
    list(review_cases(Policy(**POLICY), cases, {"model": MODEL}))
    assert b"person-5." in on_disk()

    assert brakes("prune", "--case", "c5", "--case", "c5x").stdout.startswith("Deleted 2 runs")

    stored = on_disk()
    assert (b"person-5." in stored, b"person-row" in stored, b"person-6." in stored) == (False, False, True)
    assert len(lines("replay", "--all")) == 11
    brakes("prune", "--all")
    assert b"34 years" not in on_disk()


def test_pruning_by_age_keeps_newer_runs(each_database, monkeypatch):
    with monkeypatch.context() as past:
        then = time.time() - 40 * 86_400
        past.setattr(time, "time", lambda: then)
        old = review(case(ON_RECORD))
    new = review(case(ON_RECORD))

    assert [row["run_id"] for row in lines("runs", "--since", "30d")] == [new.run_id]
    assert brakes("prune", "--older-than", "30d", "--case", "other").stdout.startswith("Deleted 0 runs")
    assert brakes("prune", "--older-than", "30d").stdout.startswith("Deleted 1 run ")
    assert [row["run_id"] for row in lines("runs")] == [new.run_id]
    assert len(load_run(new.run_id).steps) == 2
    assert "was pruned" in brakes("show", old.run_id, code=2).stderr


@pytest.mark.parametrize("arguments", [(), ("--all", "--case", "a1"), ("--older-than", "30"), ("--older-than", "-1d")])
def test_an_unclear_prune_deletes_nothing(arguments):
    review(case(ON_RECORD))

    brakes("prune", *arguments, code=2)
    assert len(lines("runs")) == 1


def test_prune_says_so_if_a_reader_keeps_the_text_on_disk(monkeypatch):
    monkeypatch.setattr("brakes.storage.database.PATIENCE", 0.2)
    review(case(ON_RECORD))
    with closing(sqlite3.connect(Path(os.environ["BRAKES_HOME"], "brakes.db"))) as reader:
        reader.executescript("BEGIN; SELECT * FROM brakes_runs")
        assert "prune again" in brakes("prune", "--all", code=2).stderr

    brakes("prune", "--all")
    assert b"brother" not in on_disk()
