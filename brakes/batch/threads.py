"""Run jobs on threads of this process."""

import time
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from threading import Thread

from brakes.batch.jobs import Finished, Job, Reviewer
from brakes.models.names import is_hosted
from brakes.schemas.context import Context
from brakes.traces.results import keep_result

FIRST_LIMIT = 4
MOST_HOSTED = 64
MOST_EMBEDDED = 16
GRACE = 2.0  # seconds in which a case that is nearly paid for can still finish


class Threads:
    """With no `concurrency` it finds its own. A server that answers one request at a time would time out 64."""

    def __init__(self, reviewer: Reviewer, context: Context, concurrency: int | None) -> None:
        self.limit = concurrency or FIRST_LIMIT
        self._least = concurrency or 1
        self._most = concurrency or (MOST_HOSTED if is_hosted(context.model or "") else MOST_EMBEDDED)
        self._deadline = context.budget.seconds
        self._reviewer = reviewer
        self._ended: SimpleQueue[Finished] = SimpleQueue()
        self._running = 0

    def start(self, job: Job) -> None:
        self._reviewer.graph(job.cap)  # Built here, or each of the first threads would build its own.
        self._running += 1
        # A pool's threads are joined at exit, so a server that hangs would hold up Ctrl-C.
        Thread(target=copy_context().run, args=(self._run, job), name="brakes-case", daemon=True).start()

    def _run(self, job: Job) -> None:
        try:
            decision = self._reviewer.review(job)
            keep_result(job.key, decision, replaces=job.replaces)
        except BaseException as error:
            self._ended.put((job.key, error))
        else:
            self._ended.put((job.key, decision))

    def finished(self, seconds: float) -> list[Finished]:
        ended: list[Finished] = []
        with suppress(Empty):
            while True:
                ended.append(self._ended.get(timeout=0 if ended else seconds))
        self._running -= len(ended)
        for _, result in ended:
            if not isinstance(result, BaseException) and result.used.calls:
                self._adapt(result.used.seconds, stopped=result.partial)
        return ended

    def _adapt(self, took: float, stopped: bool) -> None:
        if took > self._deadline / 2:
            self.limit = max(self.limit - 1, self._least)
        elif took < self._deadline / 3 and not stopped:
            # At worst the wait grows as the limit does, so a round multiplies both by what the deadline has room for.
            room = int(self._deadline / 3 / max(took, 0.001))
            self.limit = min(self.limit + max(room - 1, 1), self._most)

    def close(self) -> list[Finished]:
        try:
            ended = self._wait(GRACE)
        finally:
            self._reviewer.cancel()
        return ended + self._wait(GRACE / 4)  # for the cases that this stops to store what they have verified

    def _wait(self, seconds: float) -> list[Finished]:
        ended, until = [], time.monotonic() + seconds
        while self._running and (left := until - time.monotonic()) > 0:
            ended += self.finished(left)
        return ended
