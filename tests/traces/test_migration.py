"""What was stored when agents copied quotes still opens and replays. That code wrote the two data files here."""

import html
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from brakes import Decision, InputError
from brakes.replay import read_fixture, replay
from brakes.traces import load_run
from tests.traces.helpers import brakes, lines

STORED = [json.loads(line) for line in Path(__file__).with_name("version_1.jsonl").read_text().splitlines()]
*SOUND, MISREAD = STORED


@pytest.fixture
def replayed(tmp_path):
    def run(content):
        (tmp_path / "fixture.json").write_text(json.dumps(content))
        return replay(read_fixture(tmp_path / "fixture.json"))

    return run


@pytest.mark.parametrize("stored", SOUND, ids=lambda stored: stored["origin"])
def test_a_fixture_of_version_1_comes_to_the_same_decision(replayed, stored):
    again, before = replayed(stored), Decision.model_validate(stored["decision"])
    assert again.difference is None, str(again.difference)
    assert (again.decision.outcome, set(again.decision.facts)) == (before.outcome, set(before.facts))
    assert [bool(each.conflict) for each in again.decision.missing] == [bool(each.conflict) for each in before.missing]


def test_a_value_that_the_old_rules_let_through_wrongly_is_a_difference(replayed):
    assert MISREAD["decision"]["outcome"] == "ineligible"
    assert replayed(MISREAD).difference is not None
    assert replayed(MISREAD).decision.evidence[0].value == 48000


def test_todays_rules_still_check_an_old_finding(replayed, monkeypatch):
    monkeypatch.setattr("brakes.rules.evidence.is_instruction", lambda line: "salary" in line)
    assert replayed(SOUND[1]).difference.node == "rules"


def test_a_fixture_whose_replies_are_of_another_version_is_refused(replayed):
    newer = json.loads(Path(__file__).parents[1].joinpath("contract", "summed.json").read_text())
    with pytest.raises(InputError, match="not those of version 1"):
        replayed(newer | {"version": 1})


def test_every_command_works_on_a_run_of_version_1(tmp_path):
    with closing(sqlite3.connect(Path(os.environ["BRAKES_HOME"], "brakes.db"))) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))

    shown, page = brakes("show").stdout, html.unescape(load_run("last").to_html())
    assert 'pointed at annual_income = 90000: "My brother earns $90,000." (letter, confidence 0.95)' in shown
    assert "not stated" not in shown  # It recorded no reason.
    assert [each for each in ("annual_income rejected, V2", "rejected V2", "the same again") if each not in page] == []
    assert lines("stats")[0]["outcomes"] == {"escalated": 1}
    assert lines("replay", "last")[0]["result"] == "same"
    brakes("export", "last", tmp_path)
    assert replay(read_fixture(tmp_path / "a1.json")).difference is None
