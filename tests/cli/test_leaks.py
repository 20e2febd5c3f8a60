"""What a batch leaves on the disk and the screen."""

import errno
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from brakes.storage.database import home
from brakes.testing import Reply
from tests.agents import AGE, MODEL, found, honest, reject, reviewed, task_of
from tests.batch.helpers import case_of, letters, wait_until, write_batch

COMMAND = [sys.executable, "-m", "brakes"]


@pytest.fixture(autouse=True)
def people(brakes):
    Path("people.csv").write_text("id,age\nŁukasz,17\n", encoding="utf-8")
    usual = os.umask(0o022)
    yield
    os.umask(usual)


def mode(name):
    return Path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(("name", "ending"), [("out.csv", signal.SIGKILL), ("out.xlsx", signal.SIGHUP)])
def test_a_kill_leaves_no_draft(server, tmp_path, name, ending):
    server(lambda request: Reply(hang=True) if case_of(request) == "c1" else honest(request))
    Path("out").mkdir()
    command = [*COMMAND, *write_batch(tmp_path, letters(2)), "--out", f"out/{name}"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": "out"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(ending)
        wait_until(lambda: process.poll() is not None)
    assert list(Path("out").iterdir()) == []


def test_results_are_whole_where_a_nameless_file_cannot_be_linked_and_leftovers_go(brakes, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "This disk has no links")

    monkeypatch.setattr(os, "link", refuse)
    Path("out.unfinished-0123abcd.csv").write_text("left by a kill")
    brakes("review", "policy.yaml", "people.csv", "--out", "out.csv")
    assert [(path.name, mode(path)) for path in Path().glob("out*")] == [("out.csv", 0o600)]
    assert "Łukasz,ineligible" in Path("out.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o644, 0o600), (0o640, 0o640)])
def test_results_and_fixtures_are_private_unless_shared_with_a_group(brakes, before, after):
    if before:
        Path("out.xlsx").touch(before)
    brakes("review", "policy.yaml", "people.csv", "--out", "out.xlsx")
    brakes("export", "last", "--name", "a")
    assert (mode("out.xlsx"), mode("tests/a.json")) == (after, 0o600)


def test_a_key_in_a_reply_reaches_no_output(brakes, server, monkeypatch):
    key = "lab0123456789/keyABCDEF"
    doubt = json.dumps(reviewed(reject(1, "unsure", f"The gateway refused {key}."))).replace("/", "\\/")
    server(lambda request: Reply(doubt) if "claims" in task_of(request) else found(AGE)(request))
    monkeypatch.setenv("OPENAI_API_KEY", key)
    Path("a.txt").write_text(AGE["line"])
    result = brakes("review", "policy.yaml", "a.txt", "-m", MODEL, "--json", "--out", "out.jsonl")
    for output in (result.output, Path("out.jsonl").read_text()):
        assert "The gateway refused ***" in output and "keyABCDEF" not in output


@pytest.mark.parametrize("command", [["runs"], ["show"], ["stats"], ["history", "Łukasz"]])
def test_reading_needs_no_write_lock_and_no_code_page(brakes, command):
    brakes("review", "policy.yaml", "people.csv")
    brakes("answer", "Łukasz", "missed_payment=no", "--by", "Łukasz")
    with closing(sqlite3.connect(home() / "brakes.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run([*COMMAND, *command], env=windows, capture_output=True, timeout=25, check=True)
    assert ("ineligible" if command == ["stats"] else "Łukasz") in done.stdout.decode()
