"""One thread writes every run's rows, so that a slow database holds up neither a deadline nor an event loop."""

import atexit
import logging
import os
import threading
from collections import deque
from contextvars import Context

from brakes.guard.database import PATIENCE
from brakes.traces.saving import Row, save
from brakes.traces.tables import SettingRow, store
from brakes.wording import excerpt

log = logging.getLogger("brakes.traces")

# Rows that nobody waits for are written within this many seconds.
INTERVAL = 0.02


class Writer:
    def __init__(self) -> None:
        self._reset()
        atexit.register(self.flush, PATIENCE)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._queue: deque[Row | threading.Event] = deque()
        self._wake = threading.Event()
        self._starting = threading.Lock()
        self._started = False
        self._asleep = True
        self._warned: deque[str] = deque(maxlen=1_000)

    def put(self, *rows: Row) -> None:
        self._queue.extend(rows)
        if self._asleep:
            self._start()
            self._wake.set()

    def flush(self, seconds: float) -> bool:
        """Write what was put so far. False if that took more than `seconds`; the writing then goes on."""
        if not self._started:
            return True
        done = threading.Event()
        self._queue.append(done)
        self._wake.set()
        return done.wait(seconds)

    def _start(self) -> None:
        with self._starting:
            if not self._started:
                # In an empty context, the thread is no part of the run that happened to start it.
                Context().run(threading.Thread(target=self._work, name="brakes-traces", daemon=True).start)
                self._started = True

    def _work(self) -> None:
        while True:
            woken = self._wake.wait(None if self._asleep and not self._queue else INTERVAL)
            self._wake.clear()
            self._asleep = not woken and not self._queue
            taken = [self._queue.popleft() for _ in range(len(self._queue))]
            if rows := [each for each in taken if not isinstance(each, threading.Event)]:
                self._write(rows)
            for each in taken:
                if isinstance(each, threading.Event):
                    each.set()

    def _write(self, rows: list[Row]) -> None:
        try:
            store().transact(lambda connection: save(connection, rows))
        except Exception as error:  # A run's result is worth more than its trace, and later rows may fare better.
            lost = dict.fromkeys(row[0] for row in rows if not isinstance(row, SettingRow))
            if unheard := [run_id for run_id in lost if run_id not in self._warned]:
                self._warned.extend(unheard)
                log.warning("The trace of run %s is incomplete: %s", ", ".join(unheard), excerpt(str(error), 400))


writer = Writer()
