"""Gets every run's rows into the store. A thread writes them, so a slow database holds up no deadline or event loop."""

import atexit
import logging
import os
import threading
from collections import deque
from contextvars import Context
from functools import partial

from brakes.storage.database import PATIENCE
from brakes.storage.trace_tables import Row, SettingRow, save, store
from brakes.wording import excerpt

log = logging.getLogger("brakes.traces")

# In seconds.
INTERVAL = 0.05  # within which rows that nobody waits for are written
WAIT_MIDWAY = 0.25


class Writer:
    def __init__(self) -> None:
        self._reset()
        atexit.register(self.flush, PATIENCE)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._queue: deque[Row | threading.Event] = deque()  # An event is set once the rows before it are written.
        self._has_work, self._is_urgent = threading.Event(), threading.Event()
        self._started = threading.Lock()  # taken for good by whoever starts the thread
        self._is_behind = False
        self._warned: deque[str] = deque(maxlen=1_000)

    def add(self, *rows: Row) -> None:
        self._queue.extend(rows)
        self._has_work.set()
        if self._started.acquire(blocking=False):
            # In an empty context, the thread is no part of the run that happened to start it.
            Context().run(threading.Thread(target=self._work, name="brakes-traces", daemon=True).start)

    def flush(self, seconds: float) -> bool:
        """Wait for the rows so far. False if that took more than `seconds`; the writing then goes on."""
        if not self._started.locked():
            return True
        self._queue.append(written := threading.Event())
        self._is_urgent.set()
        self._has_work.set()
        return written.wait(seconds)

    def catch_up(self) -> None:
        """Wait for the rows so far, unless the database has shown itself to be slow."""
        if not self._is_behind:
            self._is_behind = not self.flush(WAIT_MIDWAY)

    def _work(self) -> None:
        while self._has_work.wait():
            self._is_urgent.wait(INTERVAL)
            self._has_work.clear()
            self._is_urgent.clear()
            taken = [self._queue.popleft() for _ in range(len(self._queue))]
            if rows := [each for each in taken if not isinstance(each, threading.Event)]:
                self._write(rows)
            self._is_behind = False
            for each in taken:
                if isinstance(each, threading.Event):
                    each.set()

    def _write(self, rows: list[Row]) -> None:
        try:
            store().transact(partial(save, rows))
        except Exception as error:  # A run's result is worth more than its trace, and later rows may fare better.
            lost = dict.fromkeys(row[0] for row in rows if not isinstance(row, SettingRow))
            if unheard := [run_id for run_id in lost if run_id not in self._warned]:
                self._warned.extend(unheard)
                log.warning("The trace of run %s is incomplete: %s", ", ".join(unheard), excerpt(str(error), 400))


writer = Writer()
