"""A recorded review, read back as the policy, case and decision that it was."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson
import sqlalchemy as sa

from brakes.errors import InputError
from brakes.pages.notebook import Decision
from brakes.schemas.case import Case
from brakes.schemas.context import Context
from brakes.schemas.lists import typed_fields
from brakes.schemas.policy import Policy
from brakes.storage.trace_tables import RunRow, SettingRow, settings, store
from brakes.traces.encoding import setting_row, to_json
from brakes.traces.finding import find_run

GRAPH = "brakes"


@dataclass(frozen=True)
class Review:
    policy: Policy
    case: Case
    context: Context
    decision: Decision


def load_review(name: str) -> Review:
    """The review with this run id, or unique start of one. `last` is the latest run."""
    return read_review(find_run(name))


def read_review(row: RunRow) -> Review:
    if row.setting is None:
        raise InputError(f"run {row.id}: is a run of the graph {row.graph!r}, not a review of a case")
    if row.case_json is None:
        raise InputError(f"run {row.id}: its case was not recorded (BRAKES_TRACES=no-payloads); review the case again")
    if row.decision is None:
        raise InputError(f"run {row.id}: reached no decision (it is {row.outcome}); review the case again")
    (policy, context), decision = load_setting(row.setting), Decision.model_validate_json(row.decision)
    if decision.model:
        context = context.model_copy(update={"model": decision.model})
    return Review(policy, typed_case(orjson.loads(row.case_json), policy, decision), context, decision)


def typed_case(case: dict[str, Any], policy: Policy, decision: Decision) -> Case:
    """JSON holds 1.234 as text that could be read two ways, so the facts come from the decision, which has types."""
    values = {each.fact: each.value for each in (*decision.facts, *decision.set_aside) if each.source == "field"}
    return Case.model_validate(case | {"fields": typed_fields(policy, case.get("fields", {}), values)})


def setting_of(policy: object, context: Context) -> SettingRow:
    return setting_row(to_json({"policy": policy, "context": context}))


@lru_cache(maxsize=256)
def load_setting(digest: str) -> tuple[Policy, Context]:
    with store().read() as connection:
        content = orjson.loads(connection.execute(sa.select(settings.c.content).filter_by(digest=digest)).scalar_one())
    return Policy.model_validate(content["policy"]), Context.model_validate(content["context"])
