"""Where a person's latest follow-up of a case is kept, so that a later batch gives it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from pydantic_core import to_jsonable_python
from xxhash import xxh3_64_hexdigest

from brakes.batch.keys import digest
from brakes.errors import InputError
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision, Known
from brakes.schemas.policy import Policy, name_key
from brakes.schemas.work import Brief
from brakes.traces.results import find_run_ids, keep_result
from brakes.traces.reviews import Review, load_review
from brakes.traces.settings import detail


class FollowUps:
    """Those under one policy. People make few, so one query finds them all and a table's rows need none."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def find(self, brief: Brief) -> tuple[str, Brief] | None:
        """The key of the case's follow-up, and the case with any documents that were added to it."""
        if _tag(brief.case) not in self._tags or (key := key_of(brief)) not in self._run_ids:
            return None
        later = load_review(self._run_ids[key])
        if later.decision.documents_version == brief.case.documents_version:
            return key, brief
        case = brief.case.model_copy(update={"documents": later.case.documents, "unread": later.case.unread})
        return key, brief.model_copy(update={"case": case})

    @cached_property
    def _run_ids(self) -> dict[str, str]:
        return find_run_ids(_prefix(self._policy))

    @cached_property
    def _tags(self) -> set[str]:
        return {key.split(":")[-2] for key in self._run_ids}


def key_of(brief: Brief) -> str:
    return _key(brief.policy, brief.case, brief.given, brief.case.documents_version)


def keys_of_run(review: Review) -> set[str]:
    """The keys of a run's case, and of that case as it was before each document was added."""
    return {
        _key(each.policy, each.case, each.decision.facts, each.decision.documents_version) for each in _lineage(review)
    }


def keep_follow_up(keys: Iterable[str], decision: Decision) -> None:
    for key in keys if detail() == "full" else ():
        keep_result(key, decision, replaces=find_run_ids(key).get(key))


def _lineage(review: Review) -> Iterator[Review]:
    fields = _field_facts(review.decision.facts)
    with suppress(InputError):  # An earlier run was pruned.
        while _field_facts(review.decision.facts) == fields:
            yield review
            if not review.decision.follows:
                return
            review = load_review(review.decision.follows)


def _prefix(policy: Policy) -> str:
    return f"follow-up:{policy.version}:"


def _tag(case: Case) -> str:
    """The part of a key that is quick to make, and rules out nearly every row."""
    return xxh3_64_hexdigest(case.id.encode())


def _field_facts(facts: Iterable[Known]) -> list[tuple[str, str]]:
    return sorted((each.fact, str(each.value)) for each in facts if each.source == "field")


def _key(policy: Policy, case: Case, facts: Iterable[Known], documents_version: str | None) -> str:
    """Leaves out the model, the limits and Brakes' version, since what a person said outlasts them."""
    # Without documents, only the other columns tell next week's row 7 from this week's.
    others = {} if documents_version else to_jsonable_python(case.fields, fallback=str)
    columns = sorted(
        (name, str(raw)) for name, raw in others.items() if raw and name_key(name) not in policy.fact_by_key
    )
    content = digest(case.id, _field_facts(facts), documents_version, case.unread, columns)
    return f"{_prefix(policy)}{_tag(case)}:{content}"
