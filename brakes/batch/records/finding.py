"""Find the review that a person means by a case's id or a run's."""

from brakes.batch.records.identity import compare
from brakes.batch.records.recall import as_it_came
from brakes.errors import InputError
from brakes.schemas.case import Case
from brakes.schemas.policy import Policy
from brakes.storage.cases import open_records
from brakes.traces.finding import find_run, runs_of_case
from brakes.traces.reviews import Review, read_review
from brakes.wording import excerpt

# With fewer, a mistyped case id would too often be the start of some other person's run.
LEAST_OF_A_RUN_ID = 6
LEAST_DIGITS = 8
_RUNS_COMPARED = 50
_SHOWN = 8


def find_review(name: str) -> Review:
    """The latest review of the case with this id. Failing that, the run whose id starts so. `last` is the latest."""
    name, database = name.strip(), open_records()
    if name != "last" and (rows := runs_of_case(name, _RUNS_COMPARED)):
        latest, *others = (read_review(row) for row in rows)
        _check_one_case(name, latest, others)
        return latest
    if name != "last" and len(name) < (LEAST_DIGITS if name.isdecimal() else LEAST_OF_A_RUN_ID):
        raise InputError(
            f"{excerpt(name)!r}: no case in {database.name} has this id; "
            f"review it first, or give {LEAST_DIGITS} characters of a run id"
        )
    return read_review(find_run(name, "case or run"))


def why_apart(before: Case, now: Case, policy: Policy) -> str:
    """Why two cases with one id are not to be taken as one. Empty if they are."""
    person = compare(before, now, policy).person
    if person == "other":
        return "has been the id of more than one person"
    return (
        "is the id of a row in more than one file" if now.counted_in != before.counted_in and person != "same" else ""
    )


def _check_one_case(name: str, latest: Review, others: list[Review]) -> None:
    case, run = as_it_came(latest.case), latest.decision.run_id[:_SHOWN]
    for other in others:
        if other.policy.name != latest.policy.name:
            cause = f"was reviewed under {excerpt(latest.policy.name)!r} and {excerpt(other.policy.name)!r}"
        elif not (cause := why_apart(as_it_came(other.case), case, latest.policy)):
            continue
        raise InputError(
            f"{excerpt(name)!r}: {cause}, so give the run that you mean: "
            f"{run} is the latest, and {other.decision.run_id[:_SHOWN]} an earlier one"
        )
