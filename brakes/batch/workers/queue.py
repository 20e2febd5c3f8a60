"""What a batch and its workers agree on: the queue, and how a job is written in it."""

from functools import lru_cache
from importlib.util import find_spec
from typing import Literal, Self

from brakes.batch.jobs import Cap, Job
from brakes.errors import SetupError
from brakes.nodes.support.setup import Setup
from brakes.schemas.base import Frozen
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.decision import Decision, Known
from brakes.schemas.lists import typed_fields
from brakes.schemas.policy import Policy, name_key
from brakes.storage.batch_tables import CREW
from brakes.storage.database import open_database

APPLICATION = "brakes"
SCHEMA = "brakes_dbos"  # apart from any DBOS application of the user's own
QUEUE = "cases"
WORKFLOW = "review"
ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def queue_url() -> str:
    """The URL of a Postgres that has just been reached."""
    database = open_database(CREW)
    if database.is_sqlite:
        raise SetupError("workers share a Postgres; set BRAKES_DATABASE_URL=postgresql://USER:PASSWORD@HOST/DATABASE")
    if find_spec("dbos") is None:
        raise SetupError("workers need DBOS. Run: pip install dbos 'psycopg[binary]', or review with --local")
    return database.url.render_as_string(hide_password=False)


class Needs(Frozen):
    """A worker reads its own lookups and webhook, so no path or secret goes through the queue."""

    lookups: tuple[str, ...]
    webhook: bool

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(lookups=tuple(sorted(lookup.name for lookup in setup.lookups)), webhook=bool(setup.webhook))

    def check(self, setup: Setup) -> None:
        has = self.of(setup)
        if has.lookups != self.lookups:
            raise SetupError(
                f"it has the lookups {list(has.lookups)} and the batch has {list(self.lookups)}; "
                "give both the same --lookups"
            )
        if self.webhook and not has.webhook:
            raise SetupError("the batch has a webhook and the worker has none; give both the same --webhook")


class Ticket(Frozen):
    """A job as JSON. Only a worker with the same code takes it."""

    version: Literal[1] = 1
    key: str
    policy: str
    case: Case
    given: tuple[Known, ...]  # In JSON, the case's field 1.234 is text that could be read two ways.
    context: Context
    cap: Cap | None
    previous: Decision | None
    replaces: str | None
    needs: Needs

    @classmethod
    def of(cls, job: Job, needs: Needs) -> Self:
        return cls(**job._asdict() | {"policy": job.policy.model_dump_json(exclude_defaults=True)}, needs=needs)

    def job(self) -> Job:
        policy = _read_policy(self.policy)
        values = {each.fact: each.value for each in self.given if each.source == "field"}
        facts = {name: policy.fact_by_key.get(name_key(name)) for name in self.case.fields}
        fields = {name: values.get(fact) if (fact := facts[name]) else raw for name, raw in self.case.fields.items()}
        fields = typed_fields(policy, self.case.fields, values) if policy.lists else fields
        case = self.case.model_copy(update={"fields": fields})
        return Job(self.key, policy, case, self.given, self.context, self.cap, self.previous, self.replaces)


_read_policy = lru_cache(maxsize=32)(Policy.model_validate_json)
