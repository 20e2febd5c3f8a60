"""Gets every run's rows into the store, without letting a slow database hold up a deadline or an event loop."""

import atexit
import logging
import os
import sqlite3
import threading
from collections import deque
from collections.abc import Callable
from contextvars import Context

from brakes.storage.database import PATIENCE
from brakes.storage.trace_tables import SettingRow, store
from brakes.traces.saving import Row, save, statements
from brakes.wording import excerpt

log = logging.getLogger("brakes.traces")

# Rows that nobody waits for are written within this many seconds.
INTERVAL = 0.05

Source = Callable[[], list[Row]]


class Shortcut:
    """A SQLite connection that never waits. Waking a thread and borrowing a pooled one costs five times the CPU."""

    def __init__(self) -> None:
        self._connection: sqlite3.Connection | None = None
        self._place: object = None

    def write(self, rows: list[Row]) -> bool:
        if self._connection is None or self._place != _place():
            return False
        try:
            with self._connection as connection:
                for statement, some in statements(rows):
                    connection.executemany(statement, some)
        except Exception:  # The long way tries again, and reports what is wrong.
            return False
        return True

    def open(self) -> None:
        """For the database that the settings now name, if that is SQLite."""
        if self._place != (place := _place()):
            self.close()
            if (database := store()).is_sqlite:
                self._connection = sqlite3.connect(
                    database.name, timeout=0, isolation_level="IMMEDIATE", check_same_thread=False
                )
                self._connection.execute("PRAGMA synchronous=NORMAL")
            self._place = place

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._place = None


def _place() -> object:
    """Changes whenever the store's location may have."""
    setting = os.environ.get
    return setting("BRAKES_DATABASE_URL"), setting("BRAKES_HOME") or (setting("XDG_DATA_HOME"), setting("HOME"))


class Writer:
    """A run writes for itself where that needs no wait. A thread of the writer's own does the rest."""

    def __init__(self) -> None:
        self._reset()
        atexit.register(self.flush, PATIENCE)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._before_fork, after_in_parent=self._after_fork, after_in_child=self._reset)

    def _reset(self) -> None:
        self._sources: deque[Source] = deque()
        self._rows: list[Row] = []
        self._waiting: deque[threading.Event] = deque()
        self._turn = threading.Lock()  # guards the rows and the shortcut
        self._shortcut = Shortcut()
        self._busy, self._urgent = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._started = False
        self._warned: deque[str] = deque(maxlen=1_000)

    def _before_fork(self) -> None:
        # A child that inherits an open SQLite file believes it holds locks that it does not.
        self._turn.acquire()
        self._shortcut.close()

    def _after_fork(self) -> None:
        self._turn.release()

    def expect(self, source: Source) -> None:
        """Call `source` soon, and write the rows that it returns."""
        self._sources.append(source)
        if not self._busy.is_set():
            self._start()
            self._busy.set()

    def flush(self, seconds: float) -> bool:
        """Write what is expected so far. False if that took more than `seconds`; the writing then goes on."""
        if not self._started:
            return True
        if self._turn.acquire(blocking=False):
            try:
                if self._took_shortcut():
                    return True
            finally:
                self._turn.release()
        done = threading.Event()
        self._waiting.append(done)
        self._urgent.set()
        self._busy.set()
        return done.wait(seconds)

    def _took_shortcut(self) -> bool:
        for _ in range(len(self._sources)):
            self._rows += self._sources.popleft()()
        if self._rows and self._shortcut.write(self._rows):
            self._rows = []
        return not self._rows

    def _start(self) -> None:
        with self._starting:
            if not self._started:
                # In an empty context, the thread is no part of the run that happened to start it.
                Context().run(threading.Thread(target=self._work, name="brakes-traces", daemon=True).start)
                self._started = True

    def _work(self) -> None:
        while True:
            self._busy.wait()
            self._busy.clear()
            self._urgent.wait(INTERVAL)
            self._urgent.clear()
            waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
            with self._turn:
                self._write()
            for each in waiting:
                each.set()

    def _write(self) -> None:
        try:
            if not self._took_shortcut():
                store().transact(lambda connection: save(connection, self._rows))
                self._rows = []
                self._shortcut.open()
        except Exception as error:  # A run's result is worth more than its trace, and later rows may fare better.
            lost = dict.fromkeys(row[0] for row in self._rows if not isinstance(row, SettingRow))
            if unheard := [run_id for run_id in lost if run_id not in self._warned]:
                self._warned.extend(unheard)
                log.warning("The trace of run %s is incomplete: %s", ", ".join(unheard), excerpt(str(error), 400))
            self._rows = []


writer = Writer()
