"""What a batch may take over from its earlier runs."""

import time
from typing import NamedTuple

from brakes.batch.summary import is_cut_short
from brakes.guard.database import PATIENCE, StorageError
from brakes.schemas.decision import Decision
from brakes.schemas.expression import leaves
from brakes.schemas.policy import Policy
from brakes.schemas.work import Brief
from brakes.traces.results import find_results


def find_kept(keys: list[str]) -> dict[str, Decision]:
    """The stored result of each key that has one. Waits for a database that is restarting."""
    give_up = time.monotonic() + PATIENCE
    while True:
        try:
            found = find_results(keys) if keys else {}
            return {key: Decision.model_validate_json(content) for key, content in found.items()}
        except StorageError as error:
            if not error.transient or time.monotonic() > give_up:
                raise
        time.sleep(0.2)


class Earlier(NamedTuple):
    """What is stored under a case's key."""

    key: str
    run_id: str | None = None
    finished: Decision | None = None  # still the case's result
    unfinished: Decision | None = None  # holds verified facts to go on from


class Resume:
    def __init__(self, policy: Policy, *, is_possible: bool, fresh: bool) -> None:
        self.is_possible, self._fresh = is_possible, fresh
        trees = (policy.logic.eligible, *policy.logic.criteria.values())
        self._uses_date = any("as_of" in leaves(tree, "fact") for tree in trees)

    def look_up(self, cases: list[tuple[str, Brief]]) -> list[Earlier]:
        kept = find_kept([key for key, _ in cases]) if self.is_possible else {}
        return [self._judge(key, brief, kept[key]) if key in kept else Earlier(key) for key, brief in cases]

    def _judge(self, key: str, brief: Brief, kept: Decision) -> Earlier:
        if self._fresh:
            return Earlier(key, kept.run_id)
        if is_cut_short(kept) or (self._uses_date and kept.as_of != brief.as_of):
            # What was verified on another day is kept, and the policy is applied to it on this one.
            return Earlier(key, kept.run_id, unfinished=kept.model_copy(update={"as_of": brief.as_of}))
        return Earlier(key, kept.run_id, finished=kept)
