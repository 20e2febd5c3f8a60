import multiprocessing
import os
import signal
import stat
import subprocess
import sys
import threading

import pytest
import sqlalchemy as sa

from brakes import SetupError
from brakes.storage.database import Component, StorageError, home, open_database


def sql(statement):
    return lambda connection: connection.exec_driver_sql(statement)


NOTES = Component("notes", [sql("CREATE TABLE notes (body TEXT)")])
ADD = sql("INSERT INTO notes (body) VALUES ('x')")


def count():
    with open_database(NOTES).read() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM notes").scalar()


def in_children(work, number):
    children = [multiprocessing.get_context("fork").Process(target=work) for _ in range(number)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    return [child.exitcode for child in children]


def test_only_the_owner_can_read_the_files(monkeypatch, tmp_path):
    monkeypatch.setenv("BRAKES_HOME", str(tmp_path / "new folder?#%41"))
    open_database(NOTES).transact(ADD)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in home().iterdir()}
    assert modes == {"brakes.db": 0o600, "brakes.db-wal": 0o600, "brakes.db-shm": 0o600}
    assert stat.S_IMODE(home().stat().st_mode) == 0o700


@pytest.mark.parametrize("parent_opened_it", [False, True])
def test_processes_create_and_write_at_once(each_database, parent_opened_it):
    if parent_opened_it:
        assert count() == 0
    assert in_children(lambda: [open_database(NOTES).transact(ADD) for _ in range(25)], 8) == [0] * 8
    assert count() == 200


def test_kill_9_keeps_what_was_committed_and_nothing_else(each_database):
    def die_writing():
        open_database(NOTES).transact(ADD)
        with open_database(NOTES).write() as connection:
            ADD(connection)
            os.kill(os.getpid(), signal.SIGKILL)

    assert in_children(die_writing, 1) == [-signal.SIGKILL]
    open_database(NOTES).transact(ADD)
    assert count() == 2


def test_migrations_run_once_in_order_and_a_failed_one_changes_nothing(each_database):
    open_database(NOTES).transact(ADD)
    second = [*NOTES.migrations, sql("ALTER TABLE notes ADD COLUMN author TEXT")]
    with pytest.raises(ZeroDivisionError):
        open_database(Component("notes", [*second, lambda connection: 1 / 0]))
    with open_database(Component("notes", second)).read() as connection:
        assert connection.exec_driver_sql("SELECT body, author FROM notes").all() == [("x", None)]


def test_a_newer_format_is_refused(each_database):
    open_database(Component("notes", [*NOTES.migrations, ADD]))
    with pytest.raises(SetupError, match=r"notes data is in format 2, and this Brakes reads up to 1\. Upgrade"):
        open_database(NOTES)


def test_a_write_waits_out_a_postgres_crash(postgres):
    database = open_database(NOTES, postgres.url.replace("postgresql://", "postgres://"))
    database.transact(ADD)
    postgres.stop("immediate")
    restart = threading.Timer(0.3, postgres.start)
    restart.start()
    database.transact(ADD)
    restart.join()
    assert count() == 2


def test_a_full_disk_is_named_and_loses_nothing():
    database = open_database(NOTES)
    database.transact(ADD)
    with pytest.raises(StorageError, match=r"brakes\.db: the disk is full"), database.write() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count=1")
        connection.execute(sa.text("INSERT INTO notes VALUES (:body)"), {"body": "x" * 100_000})
    assert count() == 1


def test_a_file_that_is_not_a_database_is_named_and_kept():
    (home() / "brakes.db").write_text("my notes " * 100)
    with pytest.raises(StorageError, match=r"brakes\.db: file is not a database"):
        open_database(NOTES)
    assert (home() / "brakes.db").read_text() == "my notes " * 100


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://nobody:hunter2@127.0.0.1:{port}/missing",
        "postgresql://127.0.0.1:{port}/missing?password=hunter2",
        "postgresql://nobody:x@hunter2@127.0.0.1:{port}/missing",
        "postgresql://nobody:hunter2/missing",
        "mysql://nobody:hunter2@127.0.0.1:{port}/missing",
        "password=hunter2",
    ],
)
def test_no_error_shows_the_password(postgres, url):
    with pytest.raises((StorageError, SetupError), match="BRAKES_DATABASE_URL") as error:
        open_database(NOTES, url.format(port=postgres.port))
    assert "hunter2" not in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_driver_names_the_extra(postgres):
    script = "import sys; sys.modules['psycopg'] = None; from brakes.storage.database import *; "
    script += "open_database(Component('a', []))"
    assert "psycopg[binary]" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
