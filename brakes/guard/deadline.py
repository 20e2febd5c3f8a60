"""Run work that may block, so that whoever waits for it is back at the deadline."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures.thread import _threads_queues
from contextvars import Context, copy_context
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from brakes.guard.meter import Meter, current_step
from brakes.guard.stop import Stopped

T = TypeVar("T")

# Work that notices the deadline by itself gets this long to unwind before it is left behind.
GRACE = 0.02
IDLE_SECONDS = 30


class Worker(threading.Thread):
    """A reusable daemon thread. The standard pools join their threads at exit, which a hung node would prevent."""

    def __init__(self) -> None:
        super().__init__(name="brakes-worker", daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], Any], SimpleQueue[Any]]] = SimpleQueue()
        self.meter: Meter | None = None
        """The meter whose deadline the current job's caller is watching."""

    def run(self) -> None:
        while self._serve():
            pass

    def _serve(self) -> bool:
        try:
            job, outcomes = self.jobs.get(timeout=IDLE_SECONDS)
        except Empty:
            return not _idle.pop(self, False)  # If it is no longer listed, a job is on its way.
        try:
            outcome: tuple[Any, BaseException | None] = (job(), None)
        except BaseException as error:
            outcome = (None, error)
        self.meter = None
        _idle[self] = True
        outcomes.put(outcome)
        return True


_idle: dict[Worker, bool] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def is_watched(meter: Meter) -> bool:
    """Whether the caller of this thread's work already holds the meter's deadline."""
    thread = threading.current_thread()
    return isinstance(thread, Worker) and thread.meter is meter


def disown_pools(meter: Meter) -> None:
    """Let the process exit without the threads that the run's pools started, which Python would otherwise join."""
    for pool in list(meter.pools):
        for thread in list(pool._threads):
            if thread.daemon:  # Inherited from the worker that started it.
                _threads_queues.pop(thread, None)  # type: ignore[attr-defined]


def within_deadline(work: Callable[[], T], *, grace: float = GRACE) -> T:
    """Return `work()`, or raise `Stopped` at the run's deadline and leave it behind on a daemon thread."""
    step = current_step.get()
    if step is None or step.finishing:
        return work()
    try:
        worker, _ = _idle.popitem()
    except KeyError:
        worker = Worker()
        worker.start()
    meter = worker.meter = step.meter
    outcomes: SimpleQueue[tuple[T, BaseException | None]] = SimpleQueue()
    context = copy_context()
    worker.jobs.put((lambda: context.run(work), outcomes))
    while True:
        try:
            result, error = outcomes.get(timeout=min(meter.seconds_left() + grace, threading.TIMEOUT_MAX))
        except Empty:
            if stop := meter.overdue():
                raise Stopped(stop) from None
            continue  # The clock was paused meanwhile.
        if error:
            raise error
        return result


async def awithin_deadline(work: Coroutine[Any, Any, T], *, grace: float = GRACE) -> T:
    """Await `work`, or cancel it and raise `Stopped` at the run's deadline, even if it ignores being cancelled."""
    step = current_step.get()
    if step is None or step.finishing:
        return await work
    meter, task = step.meter, asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=meter.seconds_left() + grace))[0]:
            if stop := meter.overdue():
                break
        else:
            return task.result()
    except asyncio.CancelledError:
        await _cancel(task, meter.seconds_left())
        raise
    await _cancel(task, GRACE)
    raise Stopped(stop)


async def _cancel(task: asyncio.Task[Any], patience: float) -> None:
    task.cancel()
    task.add_done_callback(_silence)
    await asyncio.wait([task], timeout=patience)


async def off_loop(work: Callable[[], T]) -> T:
    """Run the guard's own blocking work on a thread. Neither cancellation nor the deadline cuts it short."""
    context = copy_context()
    future = Context().run(asyncio.get_running_loop().run_in_executor, None, context.run, work)
    future.add_done_callback(_silence)
    return await asyncio.shield(future)


def _silence(future: asyncio.Future[Any]) -> None:
    """Its caller may have gone, and asyncio would then log its exception as never retrieved."""
    if not future.cancelled():
        future.exception()
