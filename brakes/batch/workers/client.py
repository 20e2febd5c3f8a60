"""Hand jobs to the workers, and collect their results."""

import time
from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from brakes.batch.jobs import Finished, Job
from brakes.batch.keys import code_version, digest
from brakes.batch.resume import find_kept
from brakes.batch.workers import crew
from brakes.batch.workers.queue import APPLICATION, ENDED, QUEUE, SCHEMA, WORKFLOW, Needs, Ticket
from brakes.errors import BrakesError, InputError, SetupError
from brakes.nodes.support.setup import Setup
from brakes.storage.batch_tables import CREW
from brakes.storage.database import StorageError, open_database

POLL = 0.2
LEAST_LIMIT = 32
# Enough that no worker idles, and few enough that a spent cap or an outage escalates few cases.
JOBS_PER_PLACE = 3


class Workers:
    """`tell` is given what the batch is waiting for, or None once it no longer is."""

    def __init__(self, url: str, setup: Setup, concurrency: int | None, tell: Callable[[str | None], object]) -> None:
        self.limit = concurrency or LEAST_LIMIT
        self._concurrency, self._needs, self._tell = concurrency, Needs.of(setup), tell
        DBOS.migrate(url, schema=SCHEMA)
        self._client = DBOSClient(
            system_database_url=url,
            dbos_system_schema=SCHEMA,
            application_name=APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
        )
        self._jobs: dict[str, Job] = {}
        self._next_poll = 0.0

    def start(self, job: Job) -> None:
        # A batch that is resumed gives a job the same id, and so joins the one that it left in the queue.
        self._jobs[digest(job.key, job.replaces, job.cap, job.context.as_of, job.previous is None)] = job

    def finished(self, seconds: float) -> list[Finished]:
        time.sleep(max(min(seconds, self._next_poll - time.monotonic()), 0))
        if time.monotonic() < self._next_poll:
            return []
        try:
            return self._poll()
        except (StorageError, sa.exc.OperationalError, sa.exc.InterfaceError) as error:
            if isinstance(error, StorageError) and not error.transient:
                raise
            self._tell("Waiting for the database, which does not answer.")
            return []
        finally:
            self._next_poll = time.monotonic() + POLL

    def _poll(self) -> list[Finished]:
        """Changes nothing here until the database has answered every query, so it can be repeated."""
        self._count_workers()
        listed = self._client.list_workflows(workflow_ids=list(self._jobs), load_input=False)
        queued = {each.workflow_id: each for each in listed}
        # One that is not in the queue is new, or another batch has collected it.
        unheard = {id: job for id, job in self._jobs.items() if id not in queued or queued[id].status in ENDED}
        kept = find_kept([job.key for job in unheard.values()])
        ended: dict[str, Finished] = {}
        for id, job in unheard.items():
            if job.key in kept and kept[job.key].run_id != job.replaces:
                ended[id] = (job.key, kept[job.key])
            elif id in queued:
                ended[id] = (job.key, _failure(queued[id]))
        self._enqueue([id for id in unheard if id not in ended])
        if ended:
            self._client.delete_workflows(list(ended))  # They hold the text of cases.
        for id in ended:
            del self._jobs[id]
        return list(ended.values())

    def _enqueue(self, ids: list[str]) -> None:
        if not ids:
            return
        options: EnqueueOptions = {"queue_name": QUEUE, "workflow_name": WORKFLOW, "app_version": code_version()}
        with open_database(CREW).write() as connection:
            for id in ids:
                ticket = Ticket.of(self._jobs[id], self._needs).model_dump_json(fallback=str)
                self._client.enqueue_in_transaction(connection, options | {"workflow_id": id}, ticket)

    def _count_workers(self) -> None:
        everyone = crew.alive()
        places = sum(member.concurrency for member in everyone if member.version == code_version())
        self.limit = self._concurrency or max(JOBS_PER_PLACE * places, LEAST_LIMIT)
        if places:
            self._tell(None)
        elif everyone:
            self._tell("Waiting for a worker with this version of Brakes. Those that are running have another.")
        else:
            self._tell("Waiting for a worker. Start one with `brakes worker`, or review here with --local.")

    def close(self) -> list[Finished]:
        """Cases that a worker has begun are finished and kept. The rest are withdrawn."""
        with suppress(sa.exc.DBAPIError):
            if self._jobs:
                waiting = self._client.list_workflows(
                    workflow_ids=list(self._jobs), status=["ENQUEUED", *ENDED], load_input=False
                )
                self._client.delete_workflows([each.workflow_id for each in waiting])
        self._client.destroy()
        return []


def _failure(workflow: WorkflowStatus) -> BrakesError:
    """Why a job ended with no result. An InputError spoils one case, and any other ends the batch."""
    if workflow.status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
        return InputError("every worker that took this case died; review it alone with --local")
    report = workflow.output or {}
    if "input" in report:
        return InputError(report["input"])
    return SetupError(f"worker {workflow.executor_id}: {report.get('setup') or 'a case failed; see its log'}")
