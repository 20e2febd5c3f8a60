"""A process that takes cases from the queue."""

import logging
import secrets
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from threading import Event, Thread

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer

from brakes.batch.jobs import Reviewer
from brakes.batch.keys import code_version
from brakes.batch.resume import find_kept
from brakes.batch.workers import crew
from brakes.batch.workers.queue import APPLICATION, ENDED, QUEUE, SCHEMA, WORKFLOW, Ticket
from brakes.errors import BrakesError, InputError
from brakes.nodes.support.setup import Setup
from brakes.storage.database import StorageError
from brakes.traces.results import keep_result

BEAT = 1.0
POLL = 0.1
MOST_DEATHS = 5  # of the workers that one case is given to
UNCOLLECTED = timedelta(minutes=1)  # how long a finished job waits for its batch; its result stays
DRAIN = 70  # seconds, a little over a case's default deadline

logger = logging.getLogger("brakes.worker")


class Worker:
    """Takes cases for as long as it is entered. On leaving, it first finishes those that it has."""

    def __init__(self, url: str, setup: Setup, concurrency: int) -> None:
        self.member = crew.Member(f"{socket.gethostname()}-{secrets.token_hex(4)}", code_version(), concurrency)
        self._url = url
        self._reviewer = Reviewer(setup)
        self._left = Event()
        self._heart = Thread(target=self._beat, name="brakes-heartbeat", daemon=True)

    def __enter__(self) -> None:
        self._reviewer.graph(None)  # Imports LangGraph before any case is claimed.
        config: DBOSConfig = {
            "name": APPLICATION,
            "system_database_url": self._url,
            "dbos_system_schema": SCHEMA,
            "executor_id": self.member.id,
            "application_version": self.member.version,
            "serializer": DBOSPortableJSONSerializer(),  # The default would unpickle whatever the database holds.
            "sys_db_pool_size": 6,
            "enable_otlp": False,
            "log_level": "ERROR",
        }
        DBOS(config=config)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MOST_DEATHS)
        def review(ticket: str) -> dict[str, str]:
            return self._take(ticket)

        crew.report_alive(self.member)
        DBOS.launch()
        DBOS.register_queue(
            QUEUE, worker_concurrency=self.member.concurrency, polling_interval_sec=POLL, on_conflict="always_update"
        )
        self._heart.start()

    def __exit__(self, *_: object) -> None:
        DBOS.destroy(workflow_completion_timeout_sec=DRAIN, destroy_registry=True)
        self._left.set()
        self._heart.join()
        with suppress(StorageError):
            crew.remove(self.member.id)

    def _take(self, content: str) -> dict[str, str]:
        """Stores the case's result, or returns why there is none. DBOS may run this more than once for a job."""
        ticket = Ticket.model_validate_json(content)
        try:
            ticket.needs.check(self._reviewer.setup)
            kept = find_kept([ticket.key]).get(ticket.key)
            if kept is None or kept.run_id == ticket.replaces:
                decision = self._reviewer.review(ticket.job())
                keep_result(ticket.key, decision, required=True, replaces=ticket.replaces)
        except InputError as error:
            return {"input": str(error)}
        except BrakesError as error:
            logger.error("%s", error)
            return {"setup": str(error)}
        return {}

    def _beat(self) -> None:
        in_touch_since = time.monotonic()
        while not self._left.wait(BEAT):
            try:
                crew.report_alive(self.member)
                # After an outage of the database, the others need a whole lease to be heard from.
                if time.monotonic() - in_touch_since > crew.LEASE:
                    self._tidy()
            except (StorageError, sa.exc.DBAPIError):
                in_touch_since = time.monotonic()
            except Exception:
                logger.exception("The queue could not be tidied.")

    def _tidy(self) -> None:
        """Give the cases of dead workers back to the queue, and delete the jobs of batches that went away."""
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        if dead := {each.executor_id for each in running if each.executor_id} - {each.id for each in crew.alive()}:
            logger.warning("Taking over the cases of %s.", ", ".join(sorted(dead)))
            DBOS.recover_workflows(sorted(dead))
            crew.remove()
        before = (datetime.now(UTC) - UNCOLLECTED).isoformat()
        if old := DBOS.list_workflows(status=ENDED, completed_before=before, load_input=False, load_output=False):
            DBOS.delete_workflows([each.workflow_id for each in old])
